"""What a pack holds. docs/reports.md describes each member."""

from collections.abc import Iterable
from datetime import date
from importlib.metadata import version
from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic_core import to_json

from policy.rows.facts import Surroundings
from schemas.determination import Opinion, Revision
from schemas.facts import Facts
from schemas.hours import Millis
from schemas.receipts import Version

CLOSING = "closing.json"
POLICY = "policy.toml"
TABLES = "tables.json"
ENTRIES = "entries.jsonl"
CARRIED_IN = "carried-in.jsonl"
RECEIPTS = "receipts.jsonl"
ACTIONS = "actions.jsonl"
REPORT = "report.json"
PAGE = "report.html"
WORKBOOK = "report.xlsx"
MEMBERS = (CLOSING, POLICY, TABLES, ENTRIES, CARRIED_IN, RECEIPTS, ACTIONS, REPORT, PAGE, WORKBOOK)

_NESTED = (tuple, list, dict)


class Stored(NamedTuple):
    sequence: int
    revision: Revision


class PackedEntry(NamedTuple):
    entry_id: str
    versions: list[Version]
    revisions: list[Stored]  # oldest first, up to the close
    opinions: list[Opinion]
    facts: Facts | None = None  # none where it was removed, or its facts no longer give its answer
    around: Surroundings | None = None  # what other rows contribute to a row's facts

    def standing(self, period: str, sequence: int | None) -> Revision | None:
        """The revision that stood then. One that had moved to another period shows as removed."""
        for stored, revision in reversed(self.revisions):
            if sequence is not None and stored <= sequence:
                return revision if revision.answer.period == period else revision._replace(removed=True)
        return None


class CarriedIn(NamedTuple):
    """A day's hours under a ceiling, from rows of other periods."""

    charge_number: str
    date_worked: date
    hours: Millis


def software() -> str:
    return f"chargewatch {version('chargewatch')}"


def json_line(value: Any) -> bytes:
    return to_json(_named(value)) + b"\n"


def _named(value: Any) -> Any:
    """The ledger keeps named tuples as arrays. An auditor needs the names."""
    if isinstance(value, dict):
        return dict(zip(value, _each_named(value.values()), strict=True))
    if fields := getattr(value, "_fields", None):
        return dict(zip(fields, _each_named(value), strict=True))
    return _each_named(value) if isinstance(value, _NESTED) else value


def _each_named(values: Iterable[Any]) -> list[Any]:
    return [_named(value) if isinstance(value, _NESTED) else value for value in values]


def json_document(model: BaseModel, without: str = "") -> bytes:
    return json_line({name: value for name, value in model if name != without})
