"""Starts, stops and publishes a pilot."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Protocol

from ledger import basis, events, pilots, status
from ledger.connection import Ledger
from monitoring.pilot.blinding import blinded
from monitoring.pilot.periods import study_of
from monitoring.pilot.results import aggregate_of
from monitoring.wording import counted
from policy.review import Review
from schemas.errors import ChargewatchError, NotFound
from schemas.events import PilotStarted, PilotStopped
from schemas.pilot import Aggregate, Pilot, Setup, Start, Study, Terms


class Explained(Protocol):
    @property
    def record(self) -> str | None: ...

    @property
    def review(self) -> Review | None: ...


def start(ledger: Ledger, terms: Terms, version: str) -> Pilot:
    """While a pilot runs, other terms begin a new period of it. `version` serves until a worker has told its own."""

    def started(pilot: Pilot | None) -> tuple[Pilot, PilotStarted]:
        now, in_force = _now(ledger), basis.current(ledger)
        if pilot is None or pilot.stopped_at:
            _check_new(ledger, pilot, terms, now)
            pilot = Pilot(number=pilot.number + 1 if pilot else 1, after=events.newest_id(ledger), starts=())
        elif pilot.starts[-1].terms == terms:
            raise ChargewatchError(f"Pilot {pilot.number} already runs on these terms. Nothing was changed.")
        if not max(terms.first_day, now.date()) <= terms.last_day <= now.date().replace(year=now.year + 10, day=1):
            raise ChargewatchError(
                f"The pilot cannot end on {terms.last_day}. Give --until a day from today and --from on, "
                "and within ten years."
            )
        setup = Setup(
            version=pilots.version(ledger) or version, policy_version=in_force.policy.version, reader=in_force.reader
        )
        starts = (*pilot.starts, Start(at=now, terms=terms, setup=setup))
        return pilot.model_copy(update={"starts": starts}), PilotStarted(pilot=pilot.number)

    return pilots.change(ledger, started)


def stop(ledger: Ledger, explain: Callable[[Ledger, str], Explained]) -> Study:
    """Draws the sample and freezes its records. Safe to repeat."""

    def stopped(pilot: Pilot | None) -> tuple[Pilot, PilotStopped]:
        pilot = _started(pilot)
        return pilot.model_copy(update={"stopped_at": _now(ledger)}), PilotStopped(pilot=pilot.number)

    pilot = _started(pilots.latest(ledger))
    if not pilot.stopped_at:
        pilot = pilots.change(ledger, stopped)
    if not (study := pilots.study(ledger, pilot.number)):
        study = study_of(pilot, events.read(ledger, after=pilot.after))
        explained = (explain(ledger, item.entry_id) for item in study.items)
        records = [blinded(each.record, each.review) for each in explained]
        pilots.freeze(ledger, pilot.number, study, records)
    return study


def publish(ledger: Ledger, *, unfinished: bool = False) -> Aggregate:
    """Ends the adjudication. Publishing again gives the same aggregate."""
    number = _started(pilots.latest(ledger)).number
    if aggregate := pilots.published(ledger, number):
        return aggregate
    if not (study := pilots.study(ledger, number)):
        raise ChargewatchError(f"Pilot {number} has no sample yet. End it with `chargewatch pilot stop`.")
    verdicts = pilots.verdicts(ledger, number)
    if (unanswered := len(study.items) - len(verdicts)) and not unfinished:
        raise ChargewatchError(
            f"No verdict yet on {unanswered:,} of {counted(len(study.items), 'sampled record')}, and publishing ends "
            "the adjudication. Finish it on the board at /pilot, or add --unfinished to publish them as missing."
        )
    pilots.publish(ledger, aggregate_of(_started(pilots.latest(ledger)), study, verdicts, _now(ledger)))
    return publish(ledger)


def _check_new(ledger: Ledger, last: Pilot | None, terms: Terms, now: datetime) -> None:
    if last and not pilots.published(ledger, last.number):
        raise ChargewatchError(
            f"Pilot {last.number} has stopped and is not published. Run `chargewatch pilot publish` first, "
            "so that no result is dropped."
        )
    if terms.first_day < now.date():
        raise ChargewatchError(
            f"A pilot's terms come before its data, so it cannot start on {terms.first_day}. "
            f"Give --from {now.date()} or later (days are in UTC), or leave it out."
        )
    if pending := status.read(ledger).pending:
        raise ChargewatchError(
            f"A pilot's terms come before its data, and the queue holds {counted(pending, 'entry', 'entries')}. "
            "Start it when `chargewatch status` shows none pending."
        )


def _started(pilot: Pilot | None) -> Pilot:
    if pilot is None:
        raise NotFound("No pilot has been started. Start one with `chargewatch pilot start`.")
    return pilot


def _now(ledger: Ledger) -> datetime:
    return datetime.fromtimestamp(ledger.now(), UTC)
