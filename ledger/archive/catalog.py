"""Which periods are archived. The list lives beside the basis, so a worker learns it at no cost."""

from collections.abc import Mapping
from datetime import date

from ledger import keys
from ledger.connection import Ledger
from schemas.base import Strict
from schemas.errors import ChargewatchError

_FIELD = "archived:"


class Archived(ChargewatchError):
    """What was asked for is in an archive."""

    def __init__(self, period: str, what: str = "") -> None:
        said = f"{what} {period}, which is archived" if what else f"{period} is archived"
        super().__init__(f"{said}. Bring it back with `chargewatch restore {period}`, then try again.")


class ArchivedPeriod(Strict):
    period: str
    file: str
    digest: str
    entries: int
    days: frozenset[date]  # that its rows were worked on
    emptied: frozenset[date]  # those whose rows have left the ledger
    restoring: bool = False


def field(period: str) -> str:
    return _FIELD + period


def from_meta(meta: Mapping[str, str]) -> dict[str, ArchivedPeriod]:
    found = (ArchivedPeriod.model_validate_json(meta[name]) for name in sorted(meta) if name.startswith(_FIELD))
    return {each.period: each for each in found}


def read(ledger: Ledger) -> dict[str, ArchivedPeriod]:
    return from_meta(ledger.redis.hgetall(keys.META))


def refuse_if_archived(ledger: Ledger, period: str, what: str = "") -> None:
    if ledger.redis.hexists(keys.META, field(period)):
        raise Archived(period, what)


def refuse_to_replace(ledger: Ledger, first: date, last: date) -> None:
    """The ledger can no longer tell which of a source's rows on an archived day a file has dropped."""
    for each in read(ledger).values():
        if any(first <= day <= last for day in each.emptied):
            raise Archived(each.period, f"Unless it starts after {max(each.days)}, --replaces covers days of")


def record(ledger: Ledger, period: str, old: ArchivedPeriod | None, new: ArchivedPeriod | None) -> None:
    """Changes the basis too, so that no answer which is under way is stored."""
    arguments = {
        "field": field(period),
        "old": _stored(ledger, period, old),
        "new": new.model_dump_json() if new else "",
    }
    if not ledger.script("catalog", arguments):
        raise overtaken(period)


def overtaken(period: str) -> ChargewatchError:
    return ChargewatchError(f"Another command is archiving or restoring {period}. Let it finish, then try again.")


def _stored(ledger: Ledger, period: str, expected: ArchivedPeriod | None) -> str:
    stored: str = ledger.redis.hget(keys.META, field(period)) or ""
    if (ArchivedPeriod.model_validate_json(stored) if stored else None) != expected:
        raise overtaken(period)
    return stored
