"""Writes the contractor's files, and the commands that feed them in night by night."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from importlib.resources import files
from pathlib import Path

from evals.generate.contractor import company, tables
from evals.generate.contractor.company import DAYS, Employee
from evals.generate.contractor.timesheets import Line, all_lines
from evals.generate.files import create, write_csv
from evals.generate.procedure import DAY

_WINDOW = 20 * DAY  # each night's export goes this far back
_EXPORT_COLUMNS = ("Staff No", "Project", "Work Date", "Line Type", "Hours", "Entered On", "Posted On", "Transfer Form")


def write_contractor(folder: Path, employees: int = 60, seed: int = 0) -> None:
    """nightly/ and feed.sh give the books as they arrived. final/ gives their last state as one load."""
    staff = company.staff(employees)
    lines = sorted(all_lines(staff, seed), key=lambda line: line.worked)
    final = [line for line in lines if line.gone == date.max]
    for name in ("policy.toml", "mapping.toml"):
        with create(folder / name) as file:
            file.write(files(__package__).joinpath(name).read_text("utf-8"))
    with create(folder / "feed.sh") as file:
        file.write('#!/bin/sh\nset -e\ncd "$(dirname "$0")"\n')
        for night in _nights(lines):
            submissions = [*_write_tables(folder, night, staff, final), *_write_export(folder, night, lines)]
            file.writelines(f"chargewatch submit --policy policy.toml {given}\n" for given in submissions)
    _write_final(folder / "final", staff, final)
    write_csv(
        folder / "expected.csv",
        ("employee_ref", "charge_number", "date_worked", "hours", "pattern", "reversed"),
        ((x.employee.reference, x.number, x.worked, x.hours, x.pattern, x.reversed) for x in final),
    )


def _nights(lines: list[Line]) -> list[date]:
    """The first, and each one on which anything changes."""
    changes = {night for line in lines for night in (line.edited or line.entered, line.gone)} - {date.max}
    return sorted(changes | {DAYS[0], company.OPENING_REFRESHED, company.LEAVERS_DROPPED, company.AMENDMENT_ARRIVES})


def _write_tables(folder: Path, night: date, staff: list[Employee], final: list[Line]) -> Iterator[str]:
    """Yields the arguments that submit each folder."""
    office = f"nightly/{night}/office"
    if night == DAYS[0]:
        tables.write_people(folder / office, staff)
        tables.write_master(folder / office, final, DAYS[0] - DAY)
    if night == company.OPENING_REFRESHED:
        tables.write_master(folder / office, final, night)
    if night in (DAYS[0], company.AMENDMENT_ARRIVES):
        tables.write_amendments(folder / office, night)
    if (folder / office).exists():
        yield f"--reference {office}"
    if night in (DAYS[0], company.LEAVERS_DROPPED):
        for program in company.PROGRAMS:
            tables.write_managers_roster(folder / f"nightly/{night}/{program}", staff, program, night)
            yield f"--reference nightly/{night}/{program} --source {program} --snapshot {night}"


def _write_export(folder: Path, night: date, lines: list[Line]) -> Iterator[str]:
    first, name = night - _WINDOW, f"nightly/{night}/labor.csv"
    if standing := [line for line in lines if line.worked >= first and line.stands_on(night)]:
        _write_lines(folder / name, standing)
        yield f"{name} --mapping mapping.toml --source labor --replaces {first}..{night}"


def _write_final(folder: Path, staff: list[Employee], final: list[Line]) -> None:
    _write_lines(folder / "labor.csv", final)
    reference = folder / "reference"
    tables.write_people(reference, staff)
    tables.write_master(reference, final, company.OPENING_REFRESHED)
    tables.write_amendments(reference, date.max)
    tables.write_whole_roster(reference, staff)
    quarter_hours: Counter[str] = Counter()
    for line in final:
        quarter_hours[line.number] += int(4 * line.hours)
    totals = ((number, quarters / 4) for number, quarters in sorted(quarter_hours.items()))
    write_csv(folder / "distribution.csv", ("charge_number", "hours"), totals)


def _write_lines(path: Path, lines: Iterable[Line]) -> None:
    rows = (
        (x.employee.staff_number, x.number, x.worked, x.kind, x.hours, x.entered, x.posted, x.approval) for x in lines
    )
    write_csv(path, _EXPORT_COLUMNS, rows)
