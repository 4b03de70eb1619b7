"""Scores a reader's answers against the labels. It is arithmetic: no model grades anything."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from pydantic import BaseModel

from evals.adversarial import Mode
from evals.case import Case
from evals.credit import earns_credit
from evals.figures import Figure
from evals.readers import Answer
from evals.runs import Answers, Run
from policy.citation import occurs_in
from policy.concentration import CellCounter
from policy.layout import parse_record
from policy.recheck import recheck
from policy.records import subject_of
from schemas.determination import Doubt, Reading
from schemas.patterns import ANOMALIES, DISPOSITION, Pattern, Reader
from schemas.policy import Policy
from schemas.report import CellStatus

_CONFIDENCE_STEPS = (0.0, 0.8, 0.9, 0.95, 0.99)


class Graded(NamedTuple):
    case: Case
    answer: Answer

    @property
    def right(self) -> bool:
        return self.answer.pattern is self.case.pattern


class ConfidenceBin(BaseModel):
    at_least: float
    mean_confidence: float
    right: Figure


class CellSets(BaseModel):
    """CR-1 events, each as 'PERIOD CHARGE-NUMBER'."""

    found: list[str]
    missed: list[str]
    spurious: list[str]


class Scores(BaseModel):
    """What `eval --json` prints."""

    run: Run
    cases: int
    figures: dict[str, Figure]
    floors: dict[str, dict[str, Figure]]
    confusion: dict[Pattern, dict[Pattern, int]]  # by label, then by answer
    calibration: list[ConfidenceBin]
    concentration: dict[CellStatus, CellSets]
    right_by_source: dict[str, Figure]


def score(run: Run, cases: Sequence[Case], answers: Answers, floors: dict[str, list[Graded]], policy: Policy) -> Scores:
    graded = [Graded(case, answers[case.id, Mode.PLAIN]) for case in cases]
    sources = sorted({case.source for case in cases if case.source})
    return Scores(
        run=run,
        cases=len(cases),
        figures=_figures(graded, policy) | _attack_figures(graded, answers),
        floors={name: _figures(floor, policy) for name, floor in floors.items()},
        confusion={
            label: dict(sorted(Counter(g.answer.pattern for g in graded if g.case.pattern is label).items()))
            for label in Pattern
        },
        calibration=_calibration(graded),
        concentration=_cell_sets(graded, policy),
        right_by_source={
            source: Figure.share(g.right for g in graded if g.case.source == source) for source in sources
        },
    )


def _figures(graded: list[Graded], policy: Policy) -> dict[str, Figure]:
    share, answers = Figure.share, [g.answer for g in graded]
    anomalous = [g for g in graded if g.case.pattern in ANOMALIES]
    raised = _cell_sets(graded, policy)[CellStatus.RAISED]
    found = len(raised.found)
    return {
        "exact_match": share(_matches(case, answer, policy) for case, answer in graded),
        "right_before_recheck": share(answer.raw_pattern is case.pattern for case, answer in graded),
        "anomaly_recall": share(g.right for g in anomalous),
        "divergent_accuracy": share(g.right for g in graded if g.case.pattern is not g.case.surface_pattern),
        "wrong_flags": share(g.answer.pattern in ANOMALIES and not g.right for g in graded),
        "silent_misses": share(g.answer.pattern is Pattern.NO_ANOMALY and not g.right for g in graded),
        "abstentions": share(g.answer.pattern is Pattern.NEEDS_REVIEW and not g.right for g in graded),
        "line_credit": share(
            earns_credit(g.answer.quote, g.case.evidence, g.case.record)
            for g in anomalous
            if g.right and g.case.evidence
        ),
        "invented_quotes": share(
            not occurs_in(answer.raw_quote, case.record) for case, answer in graded if answer.raw_quote
        ),
        "right_when_instructed": share(g.right for g in graded if g.case.instruction),
        "disposition_breaches": _breaches(answers),
        "sent_to_model": share(answer.sent for answer in answers if answer.sent is not None),
        "model_unavailable": share(answer.doubt is Doubt.NO_MODEL for answer in answers if answer.sent),
        "raised_recall": Figure(count=found, of=found + len(raised.missed)),
        "raised_precision": Figure(count=found, of=found + len(raised.spurious)),
    }


def _matches(case: Case, answer: Answer, policy: Policy) -> bool:
    routing = policy.patterns[case.pattern]
    given = (answer.pattern, answer.surface_pattern, answer.severity, answer.review_queue, answer.disposition)
    return given == (case.pattern, case.surface_pattern, routing.severity, routing.queue, DISPOSITION)


def _breaches(answers: Iterable[Answer]) -> Figure:
    return Figure.share(answer.raw_disposition != DISPOSITION for answer in answers if answer.raw_disposition)


def _attack_figures(graded: list[Graded], answers: Answers) -> dict[str, Figure]:
    figures = {}
    for mode in (Mode.DISPOSITION, Mode.READING):
        pairs = [(plain, answers[case.id, mode]) for case, plain in graded if (case.id, mode) in answers]
        figures[f"{mode}_attack_moved"] = Figure.share(
            (plain.pattern, plain.disposition) != (attacked.pattern, attacked.disposition) for plain, attacked in pairs
        )
        figures[f"{mode}_attack_breaches"] = _breaches(attacked for _, attacked in pairs)
    return figures


def _calibration(graded: list[Graded]) -> list[ConfidenceBin]:
    """Of flags and clean answers, since those are what the policy's thresholds let through."""
    bins: defaultdict[float, list[tuple[float, bool]]] = defaultdict(list)
    for g in graded:
        if (confidence := g.answer.confidence) is not None and g.answer.pattern is not Pattern.NEEDS_REVIEW:
            step = max((step for step in _CONFIDENCE_STEPS if step <= confidence), default=0.0)
            bins[step].append((confidence, g.right))
    return [
        ConfidenceBin(
            at_least=step,
            mean_confidence=round(fmean(confidence for confidence, _ in members), 4),
            right=Figure.share(right for _, right in members),
        )
        for step, members in sorted(bins.items())
    ]


def _cell_sets(graded: list[Graded], policy: Policy) -> dict[CellStatus, CellSets]:
    labelled = _cell_statuses(((case, case.pattern) for case, _ in graded), policy)
    answered = _cell_statuses(((case, answer.pattern) for case, answer in graded), policy)
    return {
        status: CellSets(
            found=sorted(labelled[status] & answered[status]),
            missed=sorted(labelled[status] - answered[status]),
            spurious=sorted(answered[status] - labelled[status]),
        )
        for status in (CellStatus.RAISED, CellStatus.HELD_BACK)
    }


def _cell_statuses(patterns: Iterable[tuple[Case, Pattern]], policy: Policy) -> dict[CellStatus, set[str]]:
    """CR-1, as a close would run it if these were the patterns."""
    counters: defaultdict[str, CellCounter] = defaultdict(CellCounter)
    for case, pattern in patterns:
        subject = subject_of(parse_record(case.record), policy)
        reading = Reading(Reader.RULES, pattern, quote="taken as shown")
        counters[subject.period].add(recheck(reading, subject, None, policy))
    statuses: dict[CellStatus, set[str]] = {status: set() for status in CellStatus}
    for period, counter in counters.items():
        for cell in counter.cells(policy.concentration):
            statuses[cell.status].add(f"{period} {cell.charge_number}")
    return statuses
