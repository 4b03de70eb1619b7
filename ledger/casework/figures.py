"""Running counts for each period: its totals, its flags by day, and CR-1's cells."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from ledger import keys
from ledger.casework.regrouping import Step
from ledger.connection import Ledger
from schemas.determination import Revision
from schemas.patterns import ANOMALIES, Pattern, Topic
from schemas.report import Comparison, compared

# The tables, each with what its counters are named by.
_ANSWERS = "answers"  # "pattern surface-pattern", as they are compared
_NOT_CHECKED = "not-checked"  # topic; and _ROWS, the rows that a flat line waits on until the period's close
_DAYS = "days"  # date worked, of flagged entries
_ENTRIES = "entries"  # charge number, as are the next two
_FLAGGED = "flagged"
_EMPLOYEES = "employees"
_PAIRS = "pairs"  # "charge number<tab>employee", of flagged entries; only there to keep _EMPLOYEES distinct

_ROWS = "rows"


class CellCount(NamedTuple):
    charge_number: str
    entries: int
    flagged: int
    employees: int


@dataclass
class Figures:
    answers: Counter[tuple[Pattern, Pattern]] = field(default_factory=Counter)  # by pattern and surface pattern
    not_checked: Counter[Topic] = field(default_factory=Counter)
    flags_by_day: Counter[date] = field(default_factory=Counter)

    @property
    def entries(self) -> int:
        return self.answers.total()

    @property
    def flagged(self) -> int:
        return self.count(*ANOMALIES)

    @property
    def undecided(self) -> int:
        return self.count(Pattern.NEEDS_REVIEW)

    def count(self, *patterns: Pattern) -> int:
        return sum(count for (pattern, _), count in self.answers.items() if pattern in patterns)

    def exception_report(self) -> Comparison:
        return Comparison.of(self.answers)


def read(ledger: Ledger, periods: Iterable[str]) -> Figures:
    figures = Figures()
    for period in periods:
        with ledger.redis.pipeline() as pipeline:
            for table in (_ANSWERS, _NOT_CHECKED, _DAYS):
                pipeline.hgetall(keys.figures(period, table))
            answers, not_checked, days, closed = pipeline.hexists(keys.CLOSED, period).execute()
        for name, count in answers.items():
            pattern, surface = name.split()
            figures.answers[Pattern(pattern), Pattern(surface)] += int(count)
        figures.not_checked.update({topic: int(not_checked.get(topic, 0)) for topic in Topic})
        figures.not_checked[Topic.FLAT_LINE] += 0 if closed else int(not_checked.get(_ROWS, 0))
        figures.flags_by_day.update({date.fromisoformat(day): int(n) for day, n in days.items() if int(n)})
    return figures


def flagged_cells(ledger: Ledger, period: str) -> list[CellCount]:
    """The charge numbers that have a flag which counts in CR-1."""
    flagged = ledger.redis.hgetall(keys.figures(period, _FLAGGED))
    numbers = list(flagged)
    entries, employees = (ledger.values(keys.figures(period, table), numbers) for table in (_ENTRIES, _EMPLOYEES))
    counts = zip(numbers, map(int, entries), map(int, flagged.values()), map(int, employees), strict=True)
    return [cell for cell in map(CellCount._make, counts) if cell.flagged and cell.entries]


class Recount:
    """What some steps add to and take from the counters."""

    def __init__(self, ledger: Ledger, steps: Sequence[Step]) -> None:
        self._changes: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        for before, after in steps:
            if before:
                self._add(before, -1)
            self._add(after, +1)
        for period, tables in self._changes.items():
            pairs = tables[_PAIRS]
            stored = ledger.values(keys.figures(period, _PAIRS), list(pairs))
            for (pair, change), count in zip(pairs.items(), (int(each or 0) for each in stored), strict=True):
                tables[_EMPLOYEES][pair.rpartition("\t")[0]] += (count + change > 0) - (count > 0)

    def write(self, pipeline: Any) -> None:
        for period, tables in self._changes.items():
            for table, changes in tables.items():
                for name, change in changes.items():
                    pipeline.hincrby(keys.figures(period, table), name, change)

    def _add(self, revision: Revision, sign: int) -> None:
        if revision.removed:
            return
        answer = revision.answer
        tables = self._changes[answer.period]
        tables[_ANSWERS][" ".join(compared(answer.pattern, answer.surface_pattern, is_reversed=answer.reversed))] += (
            sign
        )
        for topic in answer.not_checked:
            tables[_NOT_CHECKED][topic] += sign
        if revision.from_row and Topic.FLAT_LINE not in answer.not_checked:
            tables[_NOT_CHECKED][_ROWS] += sign
        if answer.flagged and answer.date_worked:
            tables[_DAYS][str(answer.date_worked)] += sign
        if answer.counted and not answer.reversed:
            tables[_ENTRIES][answer.charge_number] += sign
            if answer.flagged:
                tables[_FLAGGED][answer.charge_number] += sign
                tables[_PAIRS][f"{answer.charge_number}\t{answer.employee_ref}"] += sign
