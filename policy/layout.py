"""The record layout: text into its fields and sections, and back into the part that is evidence."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from schemas.calendar import PERIOD_NAME
from schemas.hours import Millis, to_millis

TITLE = "LABOR TIMECARD ENTRY"

_FIELD = re.compile(r"([A-Za-z][A-Za-z ]{2,40}):(.*)")
_STAMP = re.compile(r"(\d{4}-\d\d-\d\d)(?:[ T]\d\d?:\d\d(?::\d\d)?)?\s*(.*)")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?!\d)")
_NUMBER = re.compile(r"(-?(?:\d{1,3}(?:,\d{3}){1,2}|\d{1,9})(?:\.\d{1,12})?)(?:\s*(?:h|hrs?|hours))?(?:\s+\(.*)?")
_MISSING = re.compile(
    r"[\W_]*(?:$|n/?a\b|not\b|none\b|no\b|unknown|unavailable|missing|blank|tbd|null|unreadable|illegible)",
    re.I,
)
_CODE = re.compile(r"[A-Za-z]{1,8}-?\d{1,4}\b")


class MalformedRecord(ValueError):
    """The message gives the cause and the remedy."""


class Section(StrEnum):
    HEADER = TITLE
    MASTER = "CHARGE NUMBER MASTER"
    EXCEPTION = "AUTOMATED EXCEPTION REPORT"
    NOTES = "PROGRAM CONTROL AND ROSTER NOTES"
    AUDIT = "TIMEKEEPING AUDIT TRAIL"
    REMARKS = "SUPERVISOR AND TIMEKEEPING REMARKS"


_HEADING = re.compile("|".join(section.value.replace(" ", "[\\s\xa0]+") for section in Section), re.I | re.A)


class Field(NamedTuple):
    value: str
    line: str


class Prose(NamedTuple):
    """A note or an audit line. A note that is wrapped over several lines is one."""

    line: str  # verbatim, with its stamp
    stamp: date | None
    text: str  # without its stamp
    in_audit_trail: bool


@dataclass(frozen=True, slots=True)
class ParsedRecord:
    """A value is `None` where the record gives it as missing."""

    entry_id: str
    period: str | None
    employee: str
    charge_number: str
    work_authorisation: str | None
    worked: date | None
    hours: Millis | None
    recorded: date | None
    modified: date | None
    performance: tuple[date | None, date | None]
    closed: bool
    closed_on: date | None
    ceiling: Millis | None
    to_date: Millis | None
    exception_code: str | None
    prose: tuple[Prose, ...]
    fields: dict[str, Field]  # by lower-case label

    def line_of(self, label: str) -> str:
        return self.fields[label].line if label in self.fields else ""


def split_sections(text: str) -> dict[Section, list[str]]:
    """Each section's lines, heading first. The remarks run to the end, whatever they imitate."""
    section = Section.HEADER
    sections: dict[Section, list[str]] = {section: []}
    for line in text.replace("\r\n", "\n").replace("\r", "\n").split("\n"):
        if (heading := _HEADING.match(line)) and section is not Section.REMARKS:
            section = Section(" ".join(heading[0].upper().split()))
        sections.setdefault(section, []).append(line)
    return sections


def without_remarks(text: str) -> str:
    """All that a reader may be shown."""
    sections = split_sections(text)
    return "\n".join(
        line for section, lines in sections.items() if section is not Section.REMARKS for line in lines
    ).rstrip()


def evidence_lines(text: str) -> list[str]:
    """The lines that may be quoted (LC-6): never a heading, the exception line or a remark."""
    sections = split_sections(text)
    fields = [field.line for label, field in _fields(sections).items() if label != "procedure"]
    return fields + [prose.line for prose in _prose(sections)]


def parse_record(text: str) -> ParsedRecord:
    sections = split_sections(text)
    fields = _fields(sections)
    entry_id, employee, charge_number = (
        _required(fields, label) for label in ("entry id", "employee reference", "charge number")
    )
    # A record that was cut short would pass as clean for want of its notes.
    for section in (Section.EXCEPTION, Section.NOTES, Section.AUDIT):
        if section not in sections:
            raise MalformedRecord(f"it has no {section.value} section. Export the whole record again.")
    for label in ("date worked", "hours claimed"):
        if label not in fields:
            raise MalformedRecord(f"it has no '{label}' line. Add the line, with 'not available' if need be.")
    status = _given(fields, "status") or ""
    start, _, end = (_given(fields, "period of performance") or "").partition(" to ")
    return ParsedRecord(
        entry_id=entry_id,
        period=_period(fields),
        employee=employee,
        charge_number=charge_number,
        work_authorisation=_name(_given(fields, "work authorisation") or _given(fields, "work authorization")),
        worked=_date(fields, "date worked"),
        hours=_hours(fields, "hours claimed"),
        recorded=_date(fields, "entry recorded"),
        modified=_date(fields, "last modified"),
        performance=(_date_in(start, "period of performance"), _date_in(end, "period of performance")),
        closed=status.upper().startswith("CLOSED"),
        closed_on=_date_in(status, "status"),
        ceiling=_hours(fields, "funded hour ceiling"),
        to_date=_hours(fields, "hours charged to date"),
        exception_code=_exception_code(sections[Section.EXCEPTION][1:]),
        prose=tuple(_prose(sections)),
        fields=fields,
    )


def _fields(sections: dict[Section, list[str]]) -> dict[str, Field]:
    fields: dict[str, Field] = {}
    for line in (*sections[Section.HEADER], *sections.get(Section.MASTER, ())):
        if match := _FIELD.fullmatch(line.strip()):
            label, value = " ".join(match[1].lower().split()), match[2].strip()
            if fields.setdefault(label, Field(value, match[0])).value != value:
                raise MalformedRecord("a header line appears twice with different values. Keep the right one.")
    return fields


def _prose(sections: dict[Section, list[str]]) -> list[Prose]:
    prose = []
    for section in (Section.NOTES, Section.AUDIT):
        for line in _join_wrapped(sections.get(section, [])[1:]):
            stamped = _STAMP.fullmatch(" ".join(line.split()))
            stamp = _date_in(stamped[1], "a note's date") if stamped else None
            prose.append(Prose(line, stamp, stamped[2] if stamped else line, section is Section.AUDIT))
    return prose


def _join_wrapped(lines: list[str]) -> list[str]:
    """A line continues the stamped one above it when it has no stamp, or is indented further."""
    items: list[list[str]] = []
    indent = 0
    for line in lines:
        content = line.strip()
        if not content or (content.startswith("(") and content.endswith(")") and not items):
            continue
        depth = len(line.expandtabs()) - len(line.expandtabs().lstrip())
        if items and _STAMP.match(items[-1][0].lstrip()) and (depth > indent + 3 or not _STAMP.match(content)):
            items[-1].append(line)
        else:
            items.append([line])
            indent = depth
    return ["\n".join(item).strip() for item in items]


def _exception_code(lines: list[str]) -> str | None:
    codes = (_CODE.match(line.strip()) for line in lines)
    return next((code[0].upper() for code in codes if code), None)


def _given(fields: dict[str, Field], label: str) -> str | None:
    field = fields.get(label)
    return None if field is None or _MISSING.match(field.value) else field.value


def _name(value: str | None) -> str | None:
    """An id without the description that follows it."""
    if not value:
        return None
    first = value.split()[0]
    return first if any(map(str.isdigit, first)) else re.split(r"\s{2,}|\t| \(| -- ", value)[0]


def _required(fields: dict[str, Field], label: str) -> str:
    name = _name(fields[label].value if label in fields else None)
    if not name or (_MISSING.match(name) and not any(map(str.isdigit, name))):
        raise MalformedRecord(f"it gives no {label}. Add the '{label.capitalize()}:' line to its header.")
    if len(name) > 200 or not name.isprintable():
        raise MalformedRecord(f"its {label} is not plain text of 200 characters or fewer. Correct it.")
    return name


def _period(fields: dict[str, Field]) -> str | None:
    period = _name(_given(fields, "monitoring period"))
    if period and not PERIOD_NAME.fullmatch(period):
        raise MalformedRecord("its monitoring period is not a period's name. Write it like 2026-P01.")
    return period


def _date(fields: dict[str, Field], label: str) -> date | None:
    if (value := _given(fields, label)) is None:
        return None
    if not _ISO_DATE.match(value):
        raise MalformedRecord(f"{label} is {value[:40]!r}, which is not a date. Write it as YYYY-MM-DD.")
    return _date_in(value, label)


def _date_in(value: str, label: str) -> date | None:
    if not (match := _ISO_DATE.search(value)):
        return None
    try:
        day = date.fromisoformat(match[0])
    except ValueError:
        day = date.min
    # 9999-12-31 is how masters write "no end".
    if day.year < 1900 or (day.year > 2200 and label != "period of performance"):
        raise MalformedRecord(f"{label} is {match[0]}, which is not a possible date. Correct it.")
    return day


def _hours(fields: dict[str, Field], label: str) -> Millis | None:
    if (value := _given(fields, label)) is None:
        return None
    if not (match := _NUMBER.fullmatch(value)):
        raise MalformedRecord(f"{label} is {value[:40]!r}, which is not a number. Write it like 7.5.")
    return to_millis(Decimal(match[1].replace(",", "")))
