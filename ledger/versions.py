"""Which version of an entry wins. Pure: `intake` reads and writes the versions."""

from typing import Literal

from schemas.receipts import Version

StoreOutcome = Literal["new", "duplicate", "corrected"]


def winner(versions: list[Version]) -> Version:
    """The later `modified`, else the later arrival. It is `removed` if nothing of the entry stands."""
    best: Version | None = None
    for version in versions:
        if not version.withdrawn and (best is None or version.overrides or not _is_older(version, best)):
            best = version
    return best or versions[-1]._replace(removed=True)


def with_arrival(versions: list[Version], arrival: Version) -> tuple[list[Version], StoreOutcome]:
    standing = [version for version in versions if not version.withdrawn]
    if not standing:
        outcome: StoreOutcome = "new"
    elif not arrival.overrides:
        outcome = "duplicate" if any(version.entry == arrival.entry for version in standing) else "corrected"
    elif (best := winner(versions)).removed:
        outcome = "new"
    else:
        outcome = "duplicate" if best.entry == arrival.entry else "corrected"
    # A source that replaces its dates takes over a row that was first sent without it.
    if outcome == "duplicate" and not (arrival.overrides and winner(versions).source != arrival.source):
        return versions, outcome
    return [*versions, arrival._replace(number=len(versions) + 1)], outcome


def superseded(versions: list[Version], receipt: str) -> list[Version]:
    best = winner(versions)
    if best.removed:
        return versions
    return [*versions, best._replace(receipt=receipt, row=0, number=len(versions) + 1, overrides=True, removed=True)]


def without_submission(versions: list[Version], receipt: str) -> list[Version]:
    return [version._replace(withdrawn=True) if version.receipt == receipt else version for version in versions]


def _is_older(version: Version, than: Version) -> bool:
    mine, theirs = version.entry.modified, than.entry.modified
    return bool(mine and theirs and mine < theirs and not than.removed)
