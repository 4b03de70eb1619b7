"""The contractor's reference tables, as they stand on a given night."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from evals.generate.contractor import company
from evals.generate.contractor.company import Employee, Role
from evals.generate.contractor.timesheets import Line
from evals.generate.files import write_csv
from evals.generate.procedure import DAY

_START, _END = date(2027, 1, 4), date(2027, 12, 31)
_FIRST_OPENING_HOURS = 1200.0
_LEAVERS = (Role.LEAVER, Role.LEAVER_STILL_CHARGING)
_ROSTER_COLUMNS = ("employee", "charge_number", "effective_from", "full_time")


def write_people(folder: Path, staff: list[Employee]) -> None:
    aliases = ((person.reference, alias) for person in staff for alias in (person.staff_number, person.name))
    write_csv(folder / "people.csv", ("employee", "alias"), aliases)


def write_master(folder: Path, final: list[Line], opening_as_of: date) -> None:
    write_csv(
        folder / "charge_numbers.csv",
        ("charge_number", "parent", "start", "end", "ceiling_hours", "opening_hours", "opening_as_of"),
        (row for program in company.PROGRAMS for row in _program(program, final, opening_as_of)),
    )


def write_amendments(folder: Path, night: date) -> None:
    backdated = ("Mod 4", company.EXTENDED, company.FIRST_END - DAY, _END, None)
    write_csv(
        folder / "amendments.csv",
        ("amendment", "charge_number", "effective", "new_end", "new_ceiling"),
        [backdated] if night >= company.AMENDMENT_ARRIVES else [],
    )


def write_managers_roster(folder: Path, staff: list[Employee], program: str, night: date) -> None:
    """A manager deletes a leaver's row, and gives no end date."""
    dropped = _LEAVERS if night >= company.LEAVERS_DROPPED else ()
    team = (person for person in staff if person.program == program and person.role not in dropped)
    write_csv(folder / "roster.csv", _ROSTER_COLUMNS, map(_seat, team))


def write_whole_roster(folder: Path, staff: list[Employee]) -> None:
    """What the managers' rosters add up to."""
    write_csv(
        folder / "roster.csv",
        (*_ROSTER_COLUMNS, "effective_to"),
        ((*_seat(person), company.LEAVERS_DROPPED if person.role in _LEAVERS else None) for person in staff),
    )


def _seat(person: Employee) -> tuple[object, ...]:
    return person.name, person.program, _START, "yes" if person.role is Role.FULL_TIME else "no"


def _program(program: str, final: list[Line], opening_as_of: date) -> Iterator[tuple[object, ...]]:
    def hours_through(day: date) -> float:
        charged = (line.hours for line in final if line.number.startswith(program) and line.worked <= day)
        return _FIRST_OPENING_HOURS + sum(charged)

    overrun = program == company.OVERRUN
    ceiling = hours_through(company.CEILING_REACHED) if overrun else 2 * round(hours_through(_END), -2)
    end = company.FIRST_END if program == company.EXTENDED else _END
    yield program, None, _START, end, ceiling, hours_through(opening_as_of), opening_as_of
    for task in (f"{program}.01", f"{program}.02"):
        yield task, program, None, None, None, None, None
    yield company.closed_task(program), program, None, company.CLOSED_ON, None, None, None
