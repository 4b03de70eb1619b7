"""Writes a generated quarter: its rows, its reference tables and its right answers."""

import csv
import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from tempfile import TemporaryFile

from evals.generate import quarter as story
from evals.generate.files import write_csv
from evals.generate.procedure import DAY, PERIODS, Cells
from evals.generate.quarter import DAYS, PERIOD, PlantedRow, Quarter, RowPlan

_YEAR_START, _YEAR_END = PERIODS[0].first, PERIODS[-1].last
_OPENING_HOURS = 400.0
_SHUFFLE_PILES = 64


def write_rows(folder: Path, plan: RowPlan) -> None:
    """entries.csv and reference/."""
    quarter = Quarter(plan)
    rows: Iterable[Sequence[object]] = (row[:-1] for row in quarter.rows())
    if plan.shuffled:
        rows = _shuffled(rows, random.Random(plan.seed))
    write_csv(folder / "entries.csv", PlantedRow._fields[:-1], rows)
    _write_reference(folder / "reference", quarter)


def write_expected(folder: Path, plan: RowPlan) -> None:
    """patterns.csv and concentration.csv: the answers once the period is closed."""
    cells = Cells()

    def patterns() -> Iterator[tuple[str, str]]:
        for row in Quarter(plan).rows():
            cells.add(PERIOD.name, row.charge_number, row.employee, row.pattern)
            yield row.entry_id, row.pattern

    write_csv(folder / "patterns.csv", ("entry_id", "pattern"), patterns())
    write_csv(
        folder / "concentration.csv",
        ("period", "charge_number", "status"),
        ((*cell, status) for cell, status in cells.statuses().items()),
    )


def _shuffled(rows: Iterable[Sequence[object]], chance: random.Random) -> Iterator[list[str]]:
    """Deals the rows into piles on disk, so that only one pile is ever in memory."""
    with ExitStack() as stack:
        piles = [stack.enter_context(TemporaryFile("w+", newline="")) for _ in range(_SHUFFLE_PILES)]
        writers = [csv.writer(pile) for pile in piles]
        for row in rows:
            chance.choice(writers).writerow(row)
        for pile in piles:
            pile.seek(0)
            dealt = list(csv.reader(pile))
            chance.shuffle(dealt)
            yield from dealt


def _write_reference(folder: Path, quarter: Quarter) -> None:
    numbers = sorted({number for _, number in quarter.seats})
    write_csv(
        folder / "charge_numbers.csv",
        ("charge_number", "work_authorisation", "start", "end", "ceiling_hours", "opening_hours"),
        (
            (
                number,
                f"WA-{1000 + index}",
                _YEAR_START,
                _end(number),
                _ceiling(number, quarter),
                _OPENING_HOURS,
            )
            for index, number in enumerate(numbers)
        ),
    )
    write_csv(
        folder / "roster.csv",
        ("employee", "charge_number", "effective_from", "effective_to", "full_time"),
        (
            (
                employee,
                number,
                _YEAR_START,
                story.LEAVERS_LAST_DAY if employee in quarter.leavers else None,
                "yes" if employee in quarter.full_timers else "no",
            )
            for employee, number in sorted(quarter.seats)
        ),
    )
    amendments = (
        ("A-1", story.EXTENDED, DAYS[30], date(2026, 9, 30), None),
        ("A-2", story.TOPPED_UP, DAYS[35], None, _ample(story.TOPPED_UP, quarter)),
    )
    write_csv(
        folder / "amendments.csv",
        ("amendment", "charge_number", "effective", "new_end", "new_ceiling"),
        (amendment for amendment in amendments if amendment[1] in numbers),
    )
    notes = (
        (DAYS[3], "The quarterly program review has moved to the large conference room.", story.OVERRUN),
        (
            DAYS[16],
            f"An extension of {story.CLOSED} has been requested and is not yet approved.",
            story.CLOSED,
        ),
        (DAYS[30], f"Amendment A-1 extends {story.EXTENDED} through 2026-09-30.", story.EXTENDED),
    )
    write_csv(
        folder / "notes.csv",
        ("date", "text", "charge_number"),
        (note for note in notes if note[2] in numbers),
    )


def _end(number: str) -> date:
    return {story.CLOSED: story.CLOSED_ON, story.EXTENDED: story.EXTENDED_FROM - DAY}.get(number, _YEAR_END)


def _ceiling(number: str, quarter: Quarter) -> float:
    """A ceiling that is to be crossed is reached exactly on the day before."""
    crossed_on = {story.OVERRUN: quarter.overrun_from, story.TOPPED_UP: story.TOPPED_UP_FROM}.get(number)
    return _hours_before(crossed_on, number, quarter) if crossed_on else _ample(number, quarter)


def _ample(number: str, quarter: Quarter) -> float:
    return 3 * round(_hours_before(date.max, number, quarter), -2)


def _hours_before(limit: date, number: str, quarter: Quarter) -> float:
    return _OPENING_HOURS + sum(quarter.hours[number, day] for day in DAYS if day < limit) / 4
