"""The header spellings that need no mapping. For each field, the best one that a file has is used."""

import re
import unicodedata

from schemas.tables import Table

Spellings = dict[str, list[str]]


def header_key(header: str) -> str:
    """The same for `Work Date`, `work_date` and `workDate`. `Employee?` is a question, and stays apart."""
    text = unicodedata.normalize("NFKC", header).casefold().replace("#", "number")
    return re.sub(r"[^\w?]|_", "", text)


def _spellings(**fields: str) -> Spellings:
    return {field: text.split(", ") for field, text in fields.items()}


_STAFF = (
    "employee ref, employee reference, employee id, employee number, employee no, employee code, emp id, "
    "empl id, emp no, emp, staff number, staff id, staff no, personnel number, worker id, badge, badge number"
)
_NAMES = (
    "email, email address, employee email, user email, username, user id, employee name, full name, "
    "user, person, worker, resource, staff, member, team member, first name + last name, name, mitarbeiter"
)
_EMPLOYEE = f"employee, {_STAFF}, {_NAMES}"
_CHARGE_NUMBER = (
    "charge number, charge no, charge num, charge code, charge id, charge, cn, project code, project number, "
    "project no, project id, proj id, job code, job number, job no, wbs, wbs element, cost code"
)
_PROJECT = "project, project name, job, projekt"
_ANY_CHARGE = f"{_CHARGE_NUMBER}, {_PROJECT}"

ENTRY_FIELDS = _spellings(
    entry_id="entry id, time entry id, timecard entry id, entry number, entry no, line id, row id, id",
    employee=_EMPLOYEE,
    charge_number=_ANY_CHARGE,
    date_worked="date worked, work date, worked date, date of work, worked on, hours date, labor date, "
    "spent date, charge date, date, start date, datum, day",
    hours="hours, hours worked, worked hours, hours claimed, hours charged, entered hours, labor hours, "
    "work hours, hrs, hrs worked, hours (h), hours (decimal), decimal hours, duration (decimal), "
    "time (decimal), total hours, stunden",
    duration="duration, duration (h), duration (hh:mm:ss), duration (hh:mm), duration (hours), time (h), "
    "hours (hh:mm), time spent, time worked, duration (seconds), duration (s), duration (sec), "
    "time spent (seconds), seconds, duration (minutes), duration (min), minutes, minutes worked, dauer",
    period="period, monitoring period",
    recorded="recorded, date recorded, recorded date, recorded on, recorded at, entry recorded, "
    "date entered, entered date, entered on, entered at, entered, created, created on, created at, "
    "created date, date created, creation date, date of creation",
    modified="modified, last modified, modified on, modified at, modified date, date modified, updated, "
    "updated at, last updated",
    start="start time, start, start timestamp, start datetime, started, started at, start at, time in, "
    "clock in, begin, from, von",
    end="end time, end, end timestamp, end datetime, ended, ended at, end at, stop, stop time, time out, "
    "clock out, finish, to, bis",
    end_date="end date, stop date",
    zone="time zone, tz",
    exception_code="exception code, exception, ex code",
    transferred_from="transferred from, transfer from",
    transferred_on="transferred on, transfer date, date transferred, transferred date",
    transfer_approval="transfer approval, transfer approved, transfer approval ref",
    posted="posted, post date, posted on, posted date, posting date, date posted",
    remarks="remarks, remark, comments, comment, notes, note, description, memo",
    names=f"{_STAFF}, {_NAMES}",
    record="record",
)
PROJECT_NAMES = _PROJECT.split(", ")

TABLE_FIELDS = {
    Table.CHARGE_NUMBERS: _spellings(
        charge_number=_ANY_CHARGE,
        work_authorisation="work authorisation, work authorization, work auth, wa",
        start="start, start date, pop start, period of performance start, begin, from",
        end="end, end date, pop end, period of performance end, finish, to",
        ceiling_hours="ceiling hours, ceiling, funded ceiling, funded hour ceiling, hour ceiling, "
        "hours ceiling, funded hours",
        opening_hours="opening hours, opening, opening balance",
        parent="parent, parent charge number, parent project, parent id",
        opening_as_of="opening as of, opening date, as of",
    ),
    Table.ROSTER: _spellings(
        employee=_EMPLOYEE,
        charge_number=_ANY_CHARGE,
        effective_from="effective from, from, from date, valid from, start, start date, effective, "
        "effective date, effective start",
        effective_to="effective to, to, to date, valid to, end, end date, until, through, effective until, "
        "effective end",
        full_time="full time, full time?, is full time",
    ),
    Table.AMENDMENTS: _spellings(
        amendment="amendment, amendment id, amendment number, amendment no, modification, mod, mod number, id",
        charge_number=_ANY_CHARGE,
        effective="effective, effective date, effective from, effective on, date",
        new_end="new end, new end date, extended to, end, end date",
        new_ceiling="new ceiling, new ceiling hours, ceiling hours, ceiling",
    ),
    Table.NOTES: _spellings(
        date="date, note date, dated, written",
        text="text, note, notes, note text, comment",
        charge_number=_ANY_CHARGE,
        employee=_EMPLOYEE,
    ),
    Table.PEOPLE: _spellings(
        employee=f"employee, {_STAFF}",
        alias="alias, also known as, aka, name, employee name, full name, email",
    ),
}

KNOWN_HEADERS = frozenset(
    header_key(spelling)
    for fields in (ENTRY_FIELDS, *TABLE_FIELDS.values())
    for spellings in fields.values()
    for spelling in spellings
)
