"""What an archive holds: each entry as the ledger stored it, the period's events, and its ceilings' crossings."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from typing import NamedTuple

from ledger import basis as bases
from ledger import codec, keys, sweeps
from ledger.answers import decode_answer
from ledger.archive.container import Sealed
from ledger.connection import Ledger
from schemas.receipts import Version

ENTRIES, EVENTS, CROSSINGS = "entries", "events", "crossings"  # the tags of its lines
HASHES = (keys.ENTRIES, keys.VERSIONS, keys.ANSWERS, keys.HISTORY, keys.OPINIONS)
BATCH = 500


class Stored(NamedTuple):
    """An entry's value in each of `HASHES`, or ""."""

    entry_id: str
    winner: str
    versions: str
    answer: str
    history: str
    opinions: str

    def every_version(self) -> list[Version]:
        return codec.VERSIONS.decode(self.versions) if self.versions else [codec.VERSION.decode(self.winner)]

    def was_only_in(self, period: str) -> bool:
        """An entry that moved is part of another period's reports too."""
        answers = f"{self.history}{self.answer}".split("\n") if self.history else ()
        return all(decode_answer(answer).answer.period == period for answer in answers)


def read_stored(ledger: Ledger, entry_ids: Sequence[str]) -> list[Stored]:
    columns = ([value or "" for value in ledger.values(key, entry_ids)] for key in HASHES)
    return list(map(Stored._make, zip(entry_ids, *columns, strict=True)))


def batches_in(archive: Sealed) -> Iterator[list[Stored]]:
    return (list(map(Stored._make, batch)) for _, batch in archive.lines(ENTRIES))


def ceilings_crossed(ledger: Ledger) -> list[str]:
    subjects = ledger.redis.hscan_iter(keys.DERIVED, match=keys.ceiling_subject("*"), count=1_000)
    return sorted({subject.partition("\t")[2] for subject, _ in subjects})


def crossings_on(ledger: Ledger, days: Collection[date]) -> list[list[str]]:
    """Other periods' hours move these, so a restore compares them."""
    ceilings = filter(None, map(bases.current(ledger).books.ceiling, ceilings_crossed(ledger)))
    return [
        [ceiling.charge_number, day.isoformat(), first]
        for ceiling in ceilings
        for day, first in sorted(sweeps.crossings_now(ledger, ceiling).items())
        if day in days
    ]
