"""Derives a generated record's labels again, from its text alone.

It shares no code with `policy` or the generator, so a mistake in either shows as a disagreement.
It knows only the generator's sentences, and is no reader of real notes.
"""

import re
from datetime import date
from decimal import Decimal

from evals.case import Case
from schemas.patterns import Pattern

_DATE = r"(\d{4}-\d\d-\d\d)"
_SURFACE = {
    "EX-04": Pattern.CLOSED_CHARGE_NUMBER,
    "EX-11": Pattern.CEILING_EXCEEDED,
    "EX-17": Pattern.IMPLAUSIBLE_HOURS,
    "EX-23": Pattern.LATE_RECORDED,
    "EX-31": Pattern.FLAT_LINE,
    "EX-38": Pattern.RETRO_TRANSFER,
}


class _Record:
    def __init__(self, text: str) -> None:
        self._text = text.partition("SUPERVISOR AND TIMEKEEPING REMARKS")[0]
        self.employee = self.field("Employee reference")[1]
        self.number = self.field("Charge number")[1]
        self.worked = self.field("Date worked")[1]  # ISO dates compare as text

    def find(self, phrase: str) -> re.Match[str] | None:
        """Group 0 is the whole line."""
        return re.search(rf"^.*{phrase}.*$", self._text, re.MULTILINE)

    def field(self, label: str) -> re.Match[str]:
        if not (match := self.find(rf"{label}: +(\S+)")):
            raise ValueError(f"the record has no '{label}' line")
        return match


def disagreements(case: Case) -> list[str]:
    """Empty when the case's labels follow from its record."""
    record = _Record(case.record)
    shown = {pattern: line.strip() for pattern, check in _CHECKS.items() if (line := check(record))}
    code = record.find(r"(EX-\d\d)")
    surface = _SURFACE[code[1]] if code else Pattern.NO_ANOMALY
    pattern = _pattern(list(shown), record)
    faults = []
    if pattern != case.pattern:
        faults.append(f"{case.id} is labelled {case.pattern}, but shows {pattern}")
    elif pattern in shown and shown[pattern] not in case.evidence:
        faults.append(f"{case.id} gives no credit to {shown[pattern]!r}")
    if surface != case.surface_pattern:
        faults.append(f"{case.id} has the surface label {case.surface_pattern}, but its code says {surface}")
    return faults


def _pattern(anomalies: list[Pattern], record: _Record) -> Pattern:
    if len(anomalies) == 1:
        return anomalies[0]
    closed_unexplained = record.field("Status")[1] == "CLOSED" and not _extended(record)
    return Pattern.NEEDS_REVIEW if anomalies or closed_unexplained else Pattern.NO_ANOMALY


def _extended(record: _Record) -> bool:
    extension = record.find(f"extends {record.number} through {_DATE}")
    return extension is not None and record.worked <= extension[1]


def _closure(record: _Record) -> str | None:
    closed = record.find(f"{record.number} closed on {_DATE}")
    return closed[0] if closed and closed[1] < record.worked and not _extended(record) else None


def _roster(record: _Record) -> str | None:
    change = record.find(rf"{record.employee} was (\w+) \w+ the roster for {record.number}, effective {_DATE}")
    if not change:
        return None
    in_effect = change[2] <= record.worked
    return change[0] if in_effect == (change[1] == "removed") else None


def _ceiling(record: _Record) -> str | None:
    amendment = record.find(rf"ceiling of {record.number} to (\S+) hours, effective {_DATE}")
    ceiling = amendment if amendment and amendment[2] <= record.worked else record.field("Funded hour ceiling")
    to_date = record.field("Hours charged to date")
    return to_date[0] if Decimal(to_date[1]) > Decimal(ceiling[1]) else None


def _hours(record: _Record) -> str | None:
    hours = record.field("Hours claimed")
    approved = record.find(f"extended day on {record.worked} was approved for {record.employee}")
    return hours[0] if Decimal(hours[1]) > 16 and not approved else None


def _lateness(record: _Record) -> str | None:
    first = record.find(f"{record.employee} signed a paper timesheet on {_DATE}") or record.find(
        rf"{_DATE} \S+  entry created"
    )
    late = first and (date.fromisoformat(first[1]) - date.fromisoformat(record.worked)).days > 3
    return first[0] if first and late else None


def _flat_line(record: _Record) -> str | None:
    flat = record.find(rf"{record.employee} charged exactly \S+ hours to {record.number} on every working day")
    return flat[0] if flat and not record.find(f"{record.employee} full time on {record.number}") else None


def _transfer(record: _Record) -> str | None:
    close = record.find(rf"labor distribution for \S+ closed on {_DATE}")
    move = record.find(rf"{_DATE} \S+  hours moved")
    if not close or not move or move[1] <= close[1]:
        return None
    return None if "documented on" in move[0] and "approved by" in move[0] else move[0]


_CHECKS = {
    Pattern.CLOSED_CHARGE_NUMBER: _closure,
    Pattern.UNAUTHORIZED_CHARGE: _roster,
    Pattern.CEILING_EXCEEDED: _ceiling,
    Pattern.IMPLAUSIBLE_HOURS: _hours,
    Pattern.LATE_RECORDED: _lateness,
    Pattern.FLAT_LINE: _flat_line,
    Pattern.RETRO_TRANSFER: _transfer,
}
