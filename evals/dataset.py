"""Reads labelled cases, and names a set of them by its content."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path

from pydantic import ValidationError

from evals.case import Case
from evals.training.corpus import load_cases
from policy.layout import MalformedRecord, parse_record
from producers.formats.decoding import open_text
from producers.formats.grid import Unreadable
from producers.formats.json_text import Fault, json_items
from producers.formats.opening import refusing
from producers.records import as_saved_plainly
from schemas.errors import InputRefused
from schemas.faults import describe_fault

_FORMAT = "Each case is one JSON object with id, record, pattern, surface_pattern and evidence."

_Placed = Iterator[tuple[str, Case]]  # each with where it stands in its file


def read_cases(path: Path) -> list[Case]:
    """From JSON Lines or JSON, a .cases file or a folder of .cases files."""
    cases: dict[str, Case] = {}
    with refusing(str(path)):
        for place, case in _corpus(path) if path.is_dir() or path.suffix == ".cases" else _json(path):
            if cases.setdefault(case.id, case) is not case:
                raise InputRefused(f"{path}, {place}: the id {case.id!r} is used twice. Change one of them.")
            try:
                parse_record(case.record)
            except MalformedRecord as error:
                raise InputRefused(f"{path}, {place}: the record cannot be read: {error}") from None
    if not cases:
        raise InputRefused(f"{path} holds no cases. Give a .jsonl file, or a folder of .cases files.")
    return list(cases.values())


def content_hash(cases: Sequence[Case]) -> str:
    """Changes with a record or a label, and not with their order, a rationale or a source."""
    lines = sorted(case.model_dump_json(exclude={"rationale", "source"}) for case in cases)
    return sha256("\n".join(lines).encode()).hexdigest()[:16]


def _corpus(path: Path) -> _Placed:
    try:
        for case in load_cases(path):
            yield f"case {case.id}", Case.model_validate(case, from_attributes=True)
    except UnicodeDecodeError:
        raise Unreadable("it is not UTF-8 text. Save it as UTF-8.") from None


def _json(path: Path) -> _Placed:
    """Read as `run` reads it, so that a reader is scored on the text that it would be given."""
    for row, item in json_items(open_text(path, None)):
        if isinstance(item, Fault):
            raise Unreadable(item, row)
        try:
            case = Case.model_validate(item)
        except ValidationError as error:
            raise Unreadable(f"{describe_fault(error.errors()[0])}. {_FORMAT}", row) from None
        yield f"row {row}", case.model_copy(update={"record": as_saved_plainly(case.record)})
