"""A model's facts about a note. They are taken whole or not at all, and every value must occur in the note."""

import re
from datetime import date
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, Field, ValidationError, field_validator

from policy.model.prompts import NOTE_KINDS
from policy.model.replies import object_with
from policy.prose.date_spellings import When
from policy.prose.dates import find_dates, spell_out_ranges
from policy.prose.figures import FIGURE, hours_in
from schemas.facts import Fact, Kind, NoteFact
from schemas.hours import Millis, to_millis
from schemas.policy import Policy
from schemas.tables import Note

_ID = re.compile(r"\b[a-z]+-\d[\w.-]*")


class _Stated(BaseModel):
    kind: Kind
    employee: str | None = None
    charge_number: str | None = None
    since: date | None = None
    until: date | None = None
    hours: Decimal | None = Field(default=None, gt=-(10**9), lt=10**9)

    @field_validator("kind", mode="before")
    @classmethod
    def _in_any_case(cls, kind: Any) -> Any:
        return kind.strip().lower() if isinstance(kind, str) else kind


class _Reply(BaseModel):
    facts: list[_Stated]


def parse_note_facts(text: str, note: Note, policy: Policy) -> tuple[NoteFact, ...] | None:
    try:
        stated = _Reply.model_validate(object_with("facts", text)).facts
    except ValidationError:
        return None
    days, figures = _values_in(note, policy)
    facts = []
    for each in stated:
        hours = None if each.hours is None else to_millis(each.hours)
        employee = _as_written(each.employee, note.employee, note)
        number = _as_written(each.charge_number, note.charge_number, note)
        if (
            each.kind not in NOTE_KINDS
            or not {each.since, each.until} <= {None, *days}
            or (hours is not None and abs(hours) not in figures)
            or (each.employee and not employee)
            or (each.charge_number and not number)
        ):
            return None
        facts.append(NoteFact(Fact(each.kind, note.line, each.since, each.until, hours, note.date), employee, number))
    return tuple(facts)


def _values_in(note: Note, policy: Policy) -> tuple[set[date], set[Millis]]:
    """The digits of an id or a date are no figure."""
    text = spell_out_ranges(_ID.sub("#", note.text.lower()))
    mentions = find_dates(text, When(note.date, None, policy.calendar))
    days = {day for mention in mentions for span in mention.meanings for day in (span.first, span.last)}
    for mention in reversed(mentions):
        text = f"{text[: mention.start]} # {text[mention.end :]}"
    return days, {hours_in(figure[0]) for figure in re.finditer(rf"\b(?:{FIGURE})", text)}


def _as_written(named: str | None, column: str | None, note: Note) -> str | None:
    """An id as the note spells it. A fact that names nobody is about the note's column."""
    if not named or named.casefold() == (column or "").casefold():
        return column
    found = re.search(rf"(?<![\w-]){re.escape(named)}(?!\w|[-.]\w)", note.text, re.I)
    return found[0] if found else None
