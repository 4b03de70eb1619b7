"""The corpus's labels as the reader's answers, and as facts."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from evals.training.corpus import Label, label_date
from policy.layout import Prose
from policy.prose.questions import CEILING_CUT, QUESTIONS, REOPENED, Answer
from schemas.facts import NO_END, Fact, Kind
from schemas.hours import to_millis

_SINCE = ("from", "on")
_UNTIL = ("to", "last", "for")
_HOURS = ("hours", "by", "to")


class Target(NamedTuple):
    question: int
    column: int
    fact: Fact

    @property
    def answer(self) -> Answer:
        return QUESTIONS[self.question][self.column - 1]


def targets_of(prose: Prose, labels: Sequence[Label]) -> Iterator[Target]:
    """What the line says about this entry: at most one answer to each question."""
    own = {_answer_label(label): label.values for label in labels if not label.about_another}
    for question, answers in enumerate(QUESTIONS):
        for column, answer in enumerate(answers, 1):
            if answer.label in own:
                yield Target(question, column, _fact(answer, own[answer.label], prose))
                break


def _answer_label(label: Label) -> str:
    if label.name == "extended" and label.values.get("to") == "open":
        return REOPENED.label
    if label.name == "removed" and "last" in label.values:
        return "last_day_on"
    if label.name == "ceiling" and "by" in label.values:
        return CEILING_CUT.label if label.values["by"].startswith("-") else "ceiling_raised"
    return label.name


def _fact(answer: Answer, values: dict[str, str], prose: Prose) -> Fact:
    def given(keys: tuple[str, ...]) -> str | None:
        return next((values[key] for key in keys if values.get(key, "?") != "?"), None)

    def day(keys: tuple[str, ...]) -> date | None:
        return label_date(text) if (text := given(keys)) else None

    at_stamp = answer.kind is Kind.ENTERED or (answer.kind is Kind.MOVED and prose.in_audit_trail)
    since = prose.stamp if at_stamp and "on" not in values else day(_SINCE)
    until = NO_END if answer is REOPENED else None if answer.until is None else day(_UNTIL)
    hours = None if answer.hours is None else given(_HOURS)
    return Fact(answer.kind, prose.line, since, until, to_millis(hours) if hours else None, prose.stamp)
