"""A saved run: a folder that gains a line for each answer, so that nothing is asked twice."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import product
from pathlib import Path
from typing import TypeAlias

from pydantic import ValidationError

from evals.adversarial import Mode, record_in
from evals.case import Case
from evals.readers import Answer, Contestant
from schemas.base import Strict
from schemas.determination import Doubt
from schemas.errors import ChargewatchError

Answers: TypeAlias = dict[tuple[str, Mode], Answer]  # by case id and mode

SCORES_FILE = "scores.json"


class Run(Strict):
    """All that an answer depends on."""

    data_hash: str
    policy_version: str
    reader: str
    reader_version: str

    @property
    def name(self) -> str:
        return f"{self.reader}-{sha256(self.model_dump_json().encode()).hexdigest()[:12]}"


class _Line(Strict):
    id: str
    mode: Mode
    answer: Answer


def collect(folder: Path, run: Run, cases: Sequence[Case], modes: Iterable[Mode], reader: Contestant) -> Answers:
    """Asks the reader only for the answers that the folder lacks."""
    _claim(folder, run)
    answers: Answers = {}
    with (folder / "answers.jsonl").open("a+b") as file:
        file.seek(0)
        lines = file.readlines()
        if lines and not lines[-1].endswith(b"\n"):
            file.write(b"\n")
        saved = _saved(lines)
        for mode, case in product(modes, cases):
            answer = saved.get((case.id, mode))
            if answer is None:
                answer = reader.read(record_in(mode, case))
                if answer.doubt is not Doubt.NO_MODEL:  # that one is worth asking again
                    file.write(_Line(id=case.id, mode=mode, answer=answer).model_dump_json().encode() + b"\n")
                    file.flush()
            answers[case.id, mode] = answer
    return answers


def _claim(folder: Path, run: Run) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # the answers quote timecards
    label, wanted = folder / "run.json", f"{run.model_dump_json(indent=2)}\n".encode()
    if not label.exists():
        label.write_bytes(wanted)
    elif label.read_bytes() != wanted:
        raise ChargewatchError(
            f"{folder} holds a run on other cases, or of another policy or reader. Give --out a new folder."
        )


def _saved(lines: list[bytes]) -> Answers:
    answers: Answers = {}
    for text in lines:
        with suppress(ValidationError):  # a line that was cut short is asked again
            line = _Line.model_validate_json(text)
            answers[line.id, line.mode] = line.answer
    return answers
