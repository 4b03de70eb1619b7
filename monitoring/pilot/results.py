"""A pilot's aggregate: counts with their denominators, and what is missing."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime

from monitoring.pilot.periods import StratumKey, stratum_of
from monitoring.wording import NAMES, counted
from schemas.figures import wilson
from schemas.patterns import ANOMALY_OF, Pattern
from schemas.pilot import (
    Aggregate,
    Group,
    Item,
    PeriodResult,
    Pilot,
    PilotPeriod,
    ProductScore,
    Score,
    Study,
    Unflagged,
    Verdict,
)

CAUTION = "A finding is not proof of intent. It says what a record shows, and nothing of why."

_FEW = 10
_PLACES = 3
_UNFLAGGED: dict[Group, StratumKey] = {
    "clean-without-code": (Pattern.NO_ANOMALY, False),
    "clean-with-code": (Pattern.NO_ANOMALY, True),
    "undecided": (Pattern.NEEDS_REVIEW, None),
}

_Sample = list[tuple[Item, Verdict | None]]


def aggregate_of(pilot: Pilot, study: Study, verdicts: Mapping[int, Verdict], now: datetime) -> Aggregate:
    sample = [(item, verdicts.get(position)) for position, item in enumerate(study.items, 1)]
    return Aggregate(
        pilot=pilot.number,
        consent_recorded=pilot.starts[0].at,
        planned_end=pilot.starts[-1].terms.last_day,
        stopped=pilot.stopped_at or now,
        published=now,
        caution=CAUTION,
        periods=tuple(
            _result(each, [pair for pair in sample if pair[0].period == each.number]) for each in study.periods
        ),
    )


def _result(period: PilotPeriod, sample: _Sample) -> PeriodResult:
    sizes = Counter({(stratum.pattern, stratum.coded): stratum.entries for stratum in period.strata})
    scores = [_score(each, sizes[each, None], sample, lambda item: item.pattern) for each in ANOMALY_OF.values()]
    product = [
        ProductScore(**dict(each), true_share=wilson(each.true, each.true + each.false, _PLACES)) for each in scores
    ]
    return PeriodResult(
        number=period.number,
        began=period.began,
        ended=period.ended,
        cause=period.cause,
        setup=period.setup,
        rule=period.terms.rule,
        seed=period.terms.seed,
        entries=sizes.total(),
        sampled=len(sample),
        product=tuple(product),
        exception_report=tuple(
            _score(pattern, fires, sample, lambda item: item.surface_pattern)
            for pattern, fires in period.exception_fires.items()
        ),
        unflagged=tuple(_unflagged(group, sizes[key], sample) for group, key in _UNFLAGGED.items()),
        left_to_analyst=sizes[Pattern.NEEDS_REVIEW, None],
        analyst_decided=period.analyst_decided,
        latency_ms=period.latency,
        missing=tuple(_missing(period, sample, scores)),
    )


def _score(pattern: Pattern, fires: int, sample: _Sample, claim: Callable[[Item], Pattern]) -> Score:
    """A fire is true only where the adjudicator found that same pattern."""
    fired = [verdict for item, verdict in sample if claim(item) is pattern]
    answers = Counter(verdict.answer if verdict else None for verdict in fired)
    true = sum(pattern in verdict.patterns for verdict in fired if verdict)
    return Score(
        pattern=pattern,
        fires=fires,
        sampled=len(fired),
        true=true,
        false=answers["false"] + answers["true"] - true,
        unclear=answers["unclear"],
        unanswered=answers[None],
        missed=sum(pattern in verdict.patterns for _, verdict in sample if verdict) - true,
    )


def _unflagged(group: Group, entries: int, sample: _Sample) -> Unflagged:
    answers = Counter(
        verdict.answer if verdict else None
        for item, verdict in sample
        if stratum_of(item.pattern, item.surface_pattern) == _UNFLAGGED[group]
    )
    return Unflagged(
        group=group,
        entries=entries,
        sampled=answers.total(),
        anomaly=answers["true"],
        clean=answers["false"],
        unclear=answers["unclear"],
        unanswered=answers[None],
        anomaly_share=wilson(answers["true"], answers["true"] + answers["false"], _PLACES),
    )


def _missing(period: PilotPeriod, sample: _Sample, scores: list[Score]) -> Iterator[str]:
    for count, what in (
        (sum(verdict is None for _, verdict in sample), "in the sample got no verdict"),
        (sum(item.judged_again for item, _ in sample), "in the sample changed after the period, before being shown"),
        (period.rejected, "could not be read and never reached the product"),
        (period.dead, "could not be judged"),
        (period.removed, "left the count on being superseded or withdrawn"),
    ):
        if count:
            yield f"{counted(count, 'entry', 'entries')} {what}."
    if never := [NAMES[each.pattern] for each in scores if not each.fires]:
        yield f"Never fired, so nothing is known of its flags: {', '.join(never)}."
    if few := [NAMES[each.pattern] for each in scores if each.fires and each.true + each.false < _FEW]:
        yield f"Fewer than {_FEW} verdicts of true or false, too few to rely on: {', '.join(few)}."
    if not period.closes:
        yield "No monitoring period closed in this time, and rows are checked for flat lines only from a close on."
    yield "Each record has one adjudicator's verdict, so their own errors are not measured."
    yield "A row is shown as the product read it, with the totals that it worked out. Errors there are not measured."
    yield "Only the records were judged. What they leave out, such as hours that were never worked, is not measured."
