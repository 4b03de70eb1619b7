"""The contractor's calendar, programs and staff. policy.toml states the same calendar."""

from datetime import date
from enum import Enum, auto
from typing import NamedTuple

from evals.generate.procedure import DAY

PERIOD = "2027-M05"
DAYS = [date(2027, 5, 3) + offset * DAY for offset in range(35)]  # five weeks from a Monday
HOLIDAY = date(2027, 5, 31)

OVERHEAD, LEAVE, HOLIDAY_PAY, PAYOUT = "OH-100", "PTO", "HOL", "PAYOUT"

# Dates, ceilings and rosters sit on a program. People charge its two tasks.
MAIN_PROGRAMS = ("P100", "P200", "P300")
OVERRUN, EXTENDED = "P400", "P500"
PROGRAMS = (*MAIN_PROGRAMS, OVERRUN, EXTENDED)
CLOSED_ON = date(2027, 4, 30)  # the end of a third task, which has its own dates
UNKNOWN_TASK = "P900.01"

LEAVERS_DROPPED = DAYS[20]  # a Sunday, as are the next two
OPENING_REFRESHED = DAYS[13]
CEILING_REACHED = DAYS[27]
FIRST_END, AMENDMENT_ARRIVES = DAYS[18], DAYS[32]  # of the extended program; a timesheet comes in between

_SURNAMES = ("Roe", "Doe", "Poe", "Moe", "Loe", "Noe", "Coe")
_GIVEN_NAMES = ("Ada", "Ben", "Cy", "Dee", "Eli", "Fay", "Gus", "Hal", "Ida")


class Role(Enum):
    ORDINARY = auto()
    OVERHEAD = auto()  # the same hours every day, on a number where that is no flat line
    FULL_TIME = auto()  # the same hours every day, and the roster says why
    FLAT_LINER = auto()
    LEAVER = auto()
    LEAVER_STILL_CHARGING = auto()


class Employee(NamedTuple):
    reference: str
    staff_number: str
    name: str
    program: str
    role: Role
    nine_eighty: bool

    def is_off(self, day: date) -> bool:
        return day.weekday() > 4 or (self.nine_eighty and (day - DAYS[0]).days % 14 == 11)


# Every twenty people hold the same parts. Those with none are ordinary, on a main program.
TEAM = 20
_ROLES = {
    0: Role.FLAT_LINER,
    1: Role.FLAT_LINER,
    2: Role.FULL_TIME,
    3: Role.OVERHEAD,
    4: Role.LEAVER,
    5: Role.LEAVER_STILL_CHARGING,
}
_SMALL_PROGRAMS = {6: OVERRUN, 7: OVERRUN, 8: EXTENDED}


def staff(size: int) -> list[Employee]:
    return [_employee(index) for index in range(size)]


def closed_task(program: str) -> str:
    return f"{program}.09"


def week_end(day: date) -> date:
    return day + (6 - day.weekday()) * DAY


def _employee(index: int) -> Employee:
    nine_eighty = index % 2 == 1
    return Employee(
        reference=f"EMP-{2 if nine_eighty else 1}{index:05}",
        staff_number=f"{4512 + index:06}",
        name=_name(index),
        program=_SMALL_PROGRAMS.get(index % TEAM, MAIN_PROGRAMS[index % len(MAIN_PROGRAMS)]),
        role=_ROLES.get(index % TEAM, Role.ORDINARY),
        nine_eighty=nine_eighty,
    )


def _name(index: int) -> str:
    """Namesakes are told apart by initials."""
    index, surname = divmod(index, len(_SURNAMES))
    index, given = divmod(index, len(_GIVEN_NAMES))
    initials = ""
    while index:
        index, letter = divmod(index - 1, 26)
        initials += f" {chr(ord('A') + letter)}."
    return f"{_SURNAMES[surname]}, {_GIVEN_NAMES[given]}{initials}"
