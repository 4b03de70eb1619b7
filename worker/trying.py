"""What a proposed policy would change. Nothing is stored."""

from collections import Counter
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from ledger import amending, answers, trials
from ledger import basis as bases
from ledger.basis import Basis
from ledger.connection import Ledger
from ledger.dossiers import Dossier
from policy.concentration import CellCounter
from policy.determining import determine
from policy.model.choosing import needs_a_model
from schemas.determination import Determination
from schemas.patterns import Pattern, Reader
from schemas.policy import Concentration, Policy
from schemas.report import CellStatus
from worker.judging import review_of

_NEARBY: dict[str, list[Decimal] | list[int]] = {
    "min_share": [Decimal(share) for share in ("0.05", "0.10", "0.20", "0.30", "0.40", "0.50")],
    "min_flagged": [2, 3, 5, 10],
    "min_employees": [2, 3, 5],
}


class Trial(NamedTuple):
    entries: int
    changes: Counter[tuple[Pattern, Pattern]]  # from, to
    changes_in_closed_periods: int  # among `changes`; applying the policy would leave these alone
    raised_now: int
    raised_by_rule: list[tuple[Concentration, int]]  # the proposal's own rule first


def try_policy(ledger: Ledger, policy: Policy) -> Trial:
    now = bases.current(ledger)
    reference = now.books.reference
    books = amending.books_of(reference, reference.note_readings, policy, read_again=True)
    proposed = replace(now, policy=policy, books=books, closed=dict.fromkeys(now.closed, policy))

    before: dict[str, CellCounter] = {}
    after: dict[str, CellCounter] = {}
    changes: Counter[tuple[Pattern, Pattern]] = Counter()
    entries = in_closed = 0
    entry_ids = [revision.answer.entry_id for revision in answers.current(ledger)]
    for dossier in trials.read_under(ledger, proposed, entry_ids):
        if dossier.previous is None or dossier.version.removed:
            continue
        old = dossier.previous.answer
        new = _answer_under(proposed, dossier, old)
        entries += 1
        before.setdefault(old.period, CellCounter()).add(old)
        after.setdefault(new.period, CellCounter()).add(new)
        if old.pattern is not new.pattern:
            changes[old.pattern, new.pattern] += 1
            in_closed += old.period in now.closed
    raised_now = sum(_raised(cells, now.policy_for(period).concentration) for period, cells in before.items())
    by_rule = [
        (rule, sum(_raised(cells, rule) for cells in after.values())) for rule in _variations(policy.concentration)
    ]
    return Trial(entries, changes, in_closed, raised_now, by_rule)


def _answer_under(proposed: Basis, dossier: Dossier, old: Determination) -> Determination:
    """No model is asked, so where one would be asked again, its answer is taken to stand."""
    review, policy = review_of(dossier, proposed)
    new = determine(dossier.version.entry, dossier.opinions, review, policy, proposed.reader)
    if old.reader is Reader.MODEL and needs_a_model(proposed.reader, review.reading):
        return old._replace(period=new.period, counted=new.counted)
    return new


def _raised(cells: CellCounter, rule: Concentration) -> int:
    return sum(cell.status is CellStatus.RAISED for cell in cells.cells(rule))


def _variations(rule: Concentration) -> list[Concentration]:
    """The rule, then the rule with one threshold changed at a time."""
    varied = (rule.model_copy(update={name: value}) for name, values in _NEARBY.items() for value in values)
    return [rule, *(each for each in varied if each != rule)]
