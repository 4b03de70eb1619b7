"""Was the charge number closed for the date worked?"""

from datetime import date

from policy.checks.findings import CLEAN, Anomaly, Clean, Finding, Undecided, covers, latest
from schemas.facts import Fact, Facts, Kind
from schemas.policy import Policy


def check(stated: list[Fact], worked: date, facts: Facts, policy: Policy) -> Finding:
    if latest(stated, Kind.NOT_IN_MASTER):
        return Undecided("This direct charge number is not in the charge number master.")
    performance = latest(stated, Kind.PERFORMANCE)
    master = latest(stated, Kind.MASTER_CLOSED) or performance
    master_end = master.until if master else None
    past_end = worked > master_end if master_end else bool(master and master.kind is Kind.MASTER_CLOSED)

    governing = _governing(stated, worked)
    if governing is None:
        if past_end or (performance and performance.since and worked < performance.since):
            return Undecided("The master has the number closed on that date, and nothing says whether it lags.")
        return CLEAN if master else None
    if governing.kind is Kind.NOT_STARTED:
        return Anomaly(governing, f"The period of performance starts on {governing.since}, after the date worked.")
    if governing.kind is Kind.EXTENDED:
        return _under_extension(governing, worked, past_end)
    if governing.until is None:
        return Anomaly(governing, "No extension covers the date worked.") if past_end else Clean(governing)
    if worked > governing.until:
        return Anomaly(governing, f"The charge number closed on {governing.until}, before the date worked.")
    return Clean(governing)


def _governing(stated: list[Fact], worked: date) -> Fact | None:
    """The last word on when the number ends. A request counts only when nothing else speaks."""
    standing: list[Fact] = []
    for fact in stated:
        if fact.kind is Kind.EXTENSION_RESCINDED:
            if rescinded := latest(standing, Kind.EXTENDED):
                standing.remove(rescinded)
            if not latest(standing, Kind.EXTENDED):
                standing.append(fact)
        elif fact.kind is Kind.EXTENDED:
            # An earlier extension still covers the days before a later one takes effect.
            if not (fact.since and fact.since > worked and latest(standing, Kind.EXTENDED)):
                standing.append(fact)
        elif fact.kind in (Kind.CLOSED, Kind.NOT_STARTED):
            extension = latest(standing, Kind.EXTENDED)
            if not (extension and (extension.line == fact.line or fact.until is None)):
                standing.append(fact)
    return standing[-1] if standing else latest(stated, Kind.EXTENSION_PENDING)


def _under_extension(extension: Fact, worked: date, past_end: bool) -> Finding:
    if extension.until is None:
        return Undecided("An extension is named, but not the date that it runs to.") if past_end else CLEAN
    if covers(extension, worked):
        return Clean(extension)
    if not past_end:
        return CLEAN
    if worked > extension.until:
        return Anomaly(extension, f"The extension ends on {extension.until}, before the date worked.")
    return Anomaly(extension, f"The extension takes effect on {extension.since}, after the date worked.")
