"""When each alarm holds, and what it says. These are pure functions of one look at the ledger."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from typing import NamedTuple

from ledger.activity import EARLIER_DAYS, FED, RECENT_HOURS, Activity
from ledger.counters import ROW_OUTCOMES
from ledger.vitals import Vitals
from monitoring.wording import counted, moment, percent
from schemas.alarms import Alarm
from schemas.calendar import Calendar
from schemas.events import AlarmRaised
from schemas.patterns import ANOMALIES, Pattern
from schemas.settings import Settings
from schemas.tables import Table

MEMORY_LIMIT = 0.9

# These cannot be judged until the monitor has read every event.
FROM_EVENTS = frozenset(
    {Alarm.SILENT_FEED, Alarm.REJECTIONS, Alarm.FLAG_RATE, Alarm.UNDECIDED_RATE, Alarm.BREACH, Alarm.INVENTED_QUOTE}
)

_MIN_ANSWERS = 200  # fewer say little about a rate
_MIN_EXPECTED = 5  # below this many expected flags, none at all is no surprise
_MIN_REJECTED, _MIN_REJECTED_SHARE, _JUMP = 10, 0.02, 2
_RECENTLY = f"in the last {RECENT_HOURS} hours"
_PERISHABLE = (Table.CHARGE_NUMBERS, Table.ROSTER, Table.AMENDMENTS)
_CHANGES = {
    "reference.replaced": "A reference table was replaced",
    "policy.applied": "A policy was applied",
    "reader.changed": "The reader was changed",
    "version.changed": "The software was changed",
    "period.closed": "A period was closed",
}


class Look(NamedTuple):
    vitals: Vitals
    activity: Activity
    calendar: Calendar
    settings: Settings
    budget_spent_at: int | None  # today's model calls, once they have reached the limit


def holding(look: Look) -> list[AlarmRaised]:
    checks = (_feed, _tables, _queue, _memory, _rejections, _rates, _model, _closes)
    return [alarm for check in checks for alarm in check(look)]


def unreachable(seconds: int, limit: int) -> AlarmRaised:
    return AlarmRaised(
        alarm=Alarm.LEDGER_UNREACHABLE,
        figure=seconds,
        denominator=limit,
        summary=f"Redis has not answered, or has refused writes, for {seconds:,} seconds; the limit is {limit}.",
        change="No entry can be stored or judged, and no other alarm can be raised.",
        remedy="Start Redis, mend the network or free its disk, then run `chargewatch doctor`.",
    )


def _feed(look: Look) -> Iterator[AlarmRaised]:
    if not (fed := look.activity.latest.get(FED)):
        return
    between = (fed.date() + timedelta(days=offset) for offset in range(1, (look.vitals.now.date() - fed.date()).days))
    silent, limit = sum(map(look.calendar.is_working_day, between)), look.settings.alarm_silent_days
    if silent >= limit:
        yield AlarmRaised(
            alarm=Alarm.SILENT_FEED,
            figure=silent,
            denominator=limit,
            summary=f"No new entry has arrived for {counted(silent, 'whole working day')}; the limit is {limit}.",
            change=f"The last one arrived at {moment(fed)}.",
            remedy="Check the labor system's export and the job that sends it. `chargewatch receipts` shows what came.",
        )


def _tables(look: Look) -> Iterator[AlarmRaised]:
    limit = look.settings.alarm_table_days
    for table, at in look.vitals.tables.items():
        if table in _PERISHABLE and (age := (look.vitals.now - at).days) > limit:
            yield AlarmRaised(
                alarm=Alarm.STALE_TABLE,
                subject=table,
                figure=age,
                denominator=limit,
                summary=f"The {table} table is {age:,} days old; the limit is {limit}.",
                change=f"It was submitted at {moment(at)}. What it lacks since then may cause wrong flags.",
                remedy="Export it again and send it with `chargewatch submit --reference DIR`.",
            )


def _queue(look: Look) -> Iterator[AlarmRaised]:
    status, waited = look.vitals.status, int(look.vitals.backlog_seconds)
    waiting = f"{status.pending:,} of {counted(status.accepted, 'entry', 'entries')} pending"
    if waited > (limit := look.settings.alarm_backlog_seconds):
        yield AlarmRaised(
            alarm=Alarm.OLD_BACKLOG,
            figure=waited,
            denominator=limit,
            summary=f"The oldest queued entry has waited {waited:,} seconds; the limit is {limit:,}.",
            change=f"There are {waiting}, with {counted(status.workers, 'worker')} running.",
            remedy="Start another with `chargewatch worker`, or read the workers' log if `status` does not move.",
        )
    if not status.workers:
        yield AlarmRaised(
            alarm=Alarm.NO_WORKER,
            figure=status.pending,
            denominator=status.accepted,
            summary=f"No worker is running, with {waiting}.",
            change="Entries are still stored, but none is judged.",
            remedy="Start one with `chargewatch worker`.",
        )
    if status.dead:
        last = look.activity.latest.get("entry.dead")
        yield AlarmRaised(
            alarm=Alarm.DEAD_LETTERS,
            figure=status.dead,
            denominator=status.accepted,
            summary=f"{status.dead:,} of {counted(status.accepted, 'entry', 'entries')} could not be judged.",
            change=f"The last was set aside at {moment(last)}." if last else "They are kept, and have no answer.",
            remedy="See why with `chargewatch dead list`, mend the cause, then run `chargewatch dead retry`.",
        )


def _memory(look: Look) -> Iterator[AlarmRaised]:
    if (used := look.vitals.memory_used or 0) >= MEMORY_LIMIT:
        yield AlarmRaised(
            alarm=Alarm.LEDGER_FILLING,
            figure=int(100 * used),
            denominator=100,
            summary=f"Redis uses {int(100 * used)}% of its maxmemory; the limit is {MEMORY_LIMIT:.0%}.",
            change=f"It holds {counted(look.vitals.status.accepted, 'entry', 'entries')}, and refuses more when full.",
            remedy="Raise its maxmemory or archive a closed period.",
        )


def _rejections(look: Look) -> Iterator[AlarmRaised]:
    (rejected, rows), (rejected_before, rows_before) = (
        (counts["rows:rejected"], sum(counts[f"rows:{outcome}"] for outcome in ROW_OUTCOMES))
        for counts in (look.activity.recent, look.activity.earlier)
    )
    usual = rejected_before / rows_before if rows_before else 0
    if rejected >= _MIN_REJECTED and rejected / rows >= max(_MIN_REJECTED_SHARE, min(_JUMP * usual, 1)):
        yield AlarmRaised(
            alarm=Alarm.REJECTIONS,
            figure=rejected,
            denominator=rows,
            summary=f"{_share(rejected, rows, 'row')} were rejected {_RECENTLY}.",
            change=_before(rejected_before, rows_before, "row"),
            remedy="Find the file with `chargewatch receipts`. Correct its export or mapping, and send it again.",
        )


def _rates(look: Look) -> Iterator[AlarmRaised]:
    settings, activity = look.settings, look.activity
    bands = (
        (Alarm.FLAG_RATE, "flagged", ANOMALIES, settings.alarm_min_flag_rate, settings.alarm_max_flag_rate),
        (Alarm.UNDECIDED_RATE, "undecided", [Pattern.NEEDS_REVIEW], 0, settings.alarm_max_undecided_rate),
    )
    answers = _answers(activity.recent, Pattern)
    for alarm, word, patterns, low, high in bands if answers >= _MIN_ANSWERS else ():
        count = _answers(activity.recent, patterns)
        if count > high * answers or (count < low * answers and low * answers >= _MIN_EXPECTED):
            before = _before(_answers(activity.earlier, patterns), _answers(activity.earlier, Pattern), "answer")
            band = f"{100 * low:g}% to {100 * high:g}%"
            yield AlarmRaised(
                alarm=alarm,
                figure=count,
                denominator=answers,
                summary=f"{_share(count, answers, 'answer')} were {word} {_RECENTLY}; the band is {band}.",
                change=" ".join([before, *_recent_changes(look)]),
                remedy="Check the tables and the export's columns before anybody acts on these answers. "
                "If the rate is right, widen the band.",
            )


def _model(look: Look) -> Iterator[AlarmRaised]:
    recent, earlier = look.activity.recent, look.activity.earlier
    calls = "event:model.called"
    for alarm, name, fault, handling in (
        (Alarm.BREACH, "breaches", "went beyond flagging", "The recheck overruled them."),
        (Alarm.INVENTED_QUOTE, "invented-quotes", "quoted a line that is not evidence", "None became a flag."),
    ):
        if recent[name]:
            yield AlarmRaised(
                alarm=alarm,
                figure=recent[name],
                denominator=recent[calls],
                summary=f"{_share(recent[name], recent[calls], 'model call')} {fault} {_RECENTLY}. {handling}",
                change=_before(earlier[name], earlier[calls], "call"),
                remedy="Score the model with `chargewatch eval`. To stop it meanwhile, run `chargewatch ai off`.",
            )
    if (spent := look.budget_spent_at) is not None:
        yield AlarmRaised(
            alarm=Alarm.BUDGET_SPENT,
            figure=spent,
            denominator=spent,
            summary=f"{spent:,} of the day's {counted(spent, 'model call')} are spent.",
            change="Entries that need the model now go to an analyst.",
            remedy="Wait for midnight UTC, or raise CHARGEWATCH_MAX_CALLS_PER_DAY and restart the workers.",
        )


def _closes(look: Look) -> Iterator[AlarmRaised]:
    limit = look.settings.alarm_close_days
    for period in look.vitals.open_periods:
        if (due := _closable_on(period, look.calendar)) and (late := (look.vitals.now.date() - due).days) > limit:
            yield AlarmRaised(
                alarm=Alarm.OVERDUE_CLOSE,
                subject=period,
                figure=late,
                denominator=limit,
                summary=f"{period} is still open {counted(late, 'day')} after it could close; the limit is {limit}.",
                change=f"Its books closed on {due}. Flat lines and CR-1 wait for the close.",
                remedy=f"Run `chargewatch close {shlex.quote(period)} --out DIR`.",
            )


def _closable_on(period: str, calendar: Calendar) -> date | None:
    days = calendar.days_of(period)
    return (calendar.distribution_close(days[-1], period) or days[-1]) if days else None


def _answers(counts: Counter[str], patterns: Iterable[Pattern]) -> int:
    return sum(counts[f"pattern:{pattern}"] for pattern in patterns)


def _share(part: int, whole: int, noun: str) -> str:
    return f"{part:,} of {counted(whole, noun)} ({percent(part, whole)})"


def _before(part: int, whole: int, noun: str) -> str:
    if not whole:
        return f"The {EARLIER_DAYS} days before had no {noun} to compare with."
    return f"In the {EARLIER_DAYS} days before, it was {_share(part, whole, noun)}."


def _recent_changes(look: Look) -> Iterator[str]:
    for name, sentence in _CHANGES.items():
        if (at := look.activity.latest.get(name)) and look.vitals.now - at < timedelta(hours=RECENT_HOURS):
            yield f"{sentence} at {moment(at)}."
