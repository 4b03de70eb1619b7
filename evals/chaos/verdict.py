"""What a run ended with, and each way in which that breaks a promise."""

import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from evals.generate.quarter import PERIOD
from ledger import events
from ledger.connection import Ledger
from schemas.events import EntryDetermined


class Closed(NamedTuple):
    answers: dict[str, dict[str, Any]]
    revisions: dict[str, int]
    report: dict[str, Any]


def read_close(folder: Path) -> Closed:
    answers, revisions = {}, {}
    with (folder / "determinations.jsonl").open("rb") as file:
        for answer in map(json.loads, file):
            revisions[answer["entry_id"]] = answer.pop("revision")
            answers[answer["entry_id"]] = answer
    return Closed(answers, revisions, json.loads((folder / PERIOD.name / "report.json").read_bytes()))


def announced_revisions(ledger: Ledger) -> Counter[tuple[str, int]]:
    return Counter((each.entry_id, each.revision) for each in events.read(ledger) if isinstance(each, EntryDetermined))


def differences(closed: Closed, calm: Closed, expected: Mapping[str, str]) -> list[str]:
    patterns = {entry_id: answer["pattern"] for entry_id, answer in closed.answers.items()}
    parts = ("totals", "concentration", "completeness")
    return [
        *_unequal("answers that differ from the undisturbed run's", closed.answers, calm.answers),
        *_unequal("patterns that are not the planted ones", patterns, expected),
        *(f"the report's {part} changed" for part in parts if closed.report[part] != calm.report[part]),
    ]


def event_faults(closed: Closed, announced: Counter[tuple[str, int]]) -> list[str]:
    once_each = {(entry_id, n): 1 for entry_id, last in closed.revisions.items() for n in range(1, last + 1)}
    return _unequal("revisions without exactly one event", announced, once_each)


def _unequal(what: str, found: Mapping[Any, object], wanted: Mapping[Any, object]) -> list[str]:
    keys = sorted(key for key in {*found, *wanted} if found.get(key) != wanted.get(key))
    if not keys:
        return []
    return [f"{what}: {len(keys):,}; {keys[0]} has {found.get(keys[0])}, not {wanted.get(keys[0])}"]
