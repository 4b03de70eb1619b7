"""The data of `chargewatch demo`."""

from pathlib import Path

from evals.generate.files import create
from evals.generate.quarter import PERIOD, RowPlan
from evals.generate.records import STANDARD_SIZE, generate_records
from evals.generate.rows import write_rows


def write_demo(folder: Path) -> None:
    """One quarter: entries.csv, records.txt and reference/."""
    write_rows(folder, RowPlan(rows=3000))
    cases = generate_records(2 * STANDARD_SIZE)
    with create(folder / "records.txt") as file:
        file.write("\n".join(case.record for case in cases if f"period:    {PERIOD.name}" in case.record))
