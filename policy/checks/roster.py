"""Was the employee on the authorised roster on the date worked?"""

from datetime import date

from policy.checks.findings import CLEAN, Anomaly, Clean, Finding, Undecided, covers, latest
from schemas.facts import Fact, Facts, Kind
from schemas.policy import Policy

_RESCINDS = {Kind.ADD_RESCINDED: Kind.ADDED, Kind.REMOVAL_RESCINDED: Kind.REMOVED}
_STATES = (Kind.ADDED, Kind.REMOVED, Kind.ON_ROSTER, Kind.OFF_ROSTER)


def check(stated: list[Fact], worked: date, facts: Facts, policy: Policy) -> Finding:
    seats = [fact for fact in stated if fact.kind is Kind.SEAT]
    seat = next((seat for seat in seats if covers(seat, worked)), None)
    standing = _standing(stated)
    if standing and (finding := _by_notes(standing, worked, has_seat=seat is not None, has_table=bool(seats))):
        return finding
    if seat:
        return Clean(seat)
    if seats:
        ended = [seat for seat in seats if seat.until and seat.until < worked]
        return Anomaly(ended[-1] if ended else seats[0], "No roster row covers the date worked.")
    if request := latest(stated, Kind.ADD_PENDING):
        return Anomaly(request, "The roster addition is only requested, which changes nothing.")
    return None if facts.from_row else CLEAN


def _standing(stated: list[Fact]) -> list[Fact]:
    """The statements that no later one corrects or rescinds."""
    standing: list[Fact] = []
    for fact in stated:
        if fact.kind in _RESCINDS:
            standing = [earlier for earlier in standing if earlier.kind is not _RESCINDS[fact.kind]]
            standing.append(fact)
        elif fact.kind in _STATES:
            if standing and standing[-1].kind is fact.kind:
                standing.pop()
            standing.append(fact)
    return standing


def _by_notes(standing: list[Fact], worked: date, *, has_seat: bool, has_table: bool) -> Finding:
    dated = [(day, fact) for fact in standing if (day := _takes_effect(fact))]
    undated = [fact for fact in standing if not _takes_effect(fact)]
    if in_effect := [(day, fact) for day, fact in dated if day <= worked]:
        change = max(reversed(in_effect), key=lambda pair: pair[0])[1]
        overruled = undated and undated[-1] is standing[-1] and undated[-1].line != change.line
        return _by_statement(undated[-1], worked) if overruled else _after_change(change, worked)
    if dated:
        day, change = min(dated, key=lambda pair: pair[0])
        if change.kind is Kind.REMOVED:
            return None if has_table else Clean(change)
        return None if has_seat else Anomaly(change, f"The roster seat starts on {day}, after the date worked.")
    return _by_statement(undated[-1], worked) if undated else None


def _takes_effect(fact: Fact) -> date | None:
    if fact.kind is Kind.REMOVED and fact.until and fact.until < date.max:
        return date.fromordinal(fact.until.toordinal() + 1)
    return fact.since if fact.kind in (Kind.ADDED, Kind.REMOVED) else None


def _after_change(change: Fact, worked: date) -> Finding:
    if change.kind is Kind.ADDED:
        if covers(change, worked):
            return Clean(change)
        return Anomaly(change, f"The roster seat ended on {change.until}, before the date worked.")
    if change.until is None and change.since == worked:
        return Undecided("The removal takes effect on the date worked, which may be the last day on the roster.")
    return Anomaly(change, "The employee was removed from the roster before the date worked.")


def _by_statement(fact: Fact, worked: date) -> Finding:
    if fact.kind in (Kind.ON_ROSTER, Kind.REMOVAL_RESCINDED):
        return Clean(fact)
    if fact.kind in (Kind.OFF_ROSTER, Kind.ADD_RESCINDED):
        return Anomaly(fact, "The employee is stated not to be on the roster.")
    if fact.kind is Kind.ADDED and fact.until and worked > fact.until:
        return _after_change(fact, worked)
    return Undecided("A roster change is named with no effective date.")
