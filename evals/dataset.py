"""Reads labelled cases, and names a set of them by its content."""

import json
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path

from pydantic import ValidationError

from evals.case import Case
from evals.training.corpus import load_cases
from policy.layout import MalformedRecord, parse_record
from schemas.errors import InputRefused

_FORMAT = "Each line is one JSON object with id, record, pattern, surface_pattern and evidence."


def read_cases(path: Path) -> list[Case]:
    """From a .jsonl file, a .cases file or a folder of .cases files."""
    cases: dict[str, Case] = {}
    try:
        for place, case in _corpus(path) if path.is_dir() or path.suffix == ".cases" else _json_lines(path):
            if cases.setdefault(case.id, case) is not case:
                raise InputRefused(f"{path}, {place}: the id {case.id!r} is used twice. Change one of them.")
            _check_record(case, f"{path}, {place}")
    except OSError as error:
        raise InputRefused(f"{path}: {error.strerror}. Check the path of the labelled cases.") from error
    except UnicodeDecodeError as error:
        raise InputRefused(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    if not cases:
        raise InputRefused(f"{path} holds no cases. Give a .jsonl file, or a folder of .cases files.")
    return list(cases.values())


def content_hash(cases: Sequence[Case]) -> str:
    """Changes with a record or a label, and not with their order, a rationale or a source."""
    lines = sorted(case.model_dump_json(exclude={"rationale", "source"}) for case in cases)
    return sha256("\n".join(lines).encode()).hexdigest()[:16]


def _corpus(path: Path) -> Iterator[tuple[str, Case]]:
    for case in load_cases(path):
        yield f"case {case.id}", Case.model_validate(case, from_attributes=True)


def _json_lines(path: Path) -> Iterator[tuple[str, Case]]:
    raw = path.read_bytes()
    for number, line in enumerate(raw.decode(json.detect_encoding(raw)).split("\n"), 1):
        if not line.strip():
            continue
        try:
            yield f"line {number}", Case.model_validate_json(line)
        except ValidationError as error:
            fault = error.errors()[0]
            cause = ": ".join((*map(str, fault["loc"][:1]), fault["msg"]))
            raise InputRefused(f"{path}, line {number}: {cause}. {_FORMAT}") from None


def _check_record(case: Case, place: str) -> None:
    try:
        parse_record(case.record)
    except MalformedRecord as error:
        raise InputRefused(f"{place}: the record cannot be read: {error}") from None
