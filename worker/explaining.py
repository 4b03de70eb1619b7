"""Everything about one entry, for `show` and the board."""

from typing import NamedTuple

from ledger import answers, dossiers, intake, queue, receipts
from ledger import basis as bases
from ledger.archive import stubs
from ledger.connection import Ledger
from policy.determining import evidence_digest
from policy.review import Review
from policy.rows.rendering import render_row
from schemas.determination import Opinion, Revision
from schemas.entries import Row
from schemas.errors import NotFound
from schemas.policy import Policy
from schemas.receipts import Receipt, Version
from worker.judging import review_of


class Explanation(NamedTuple):
    """`record`, `evidence` and `review` are absent for an entry that is removed or cannot be judged."""

    version: Version  # the winning one
    receipt: Receipt  # of the file that it came from
    versions: list[Version]
    revisions: list[Revision]  # oldest first
    current: Revision | None  # none before its first answer, and once it is removed
    state: str  # determined, pending, removed, or "dead: " and the reason
    opinions: list[Opinion]
    policy: Policy
    record: str | None = None  # a row's has the hours to date
    evidence: str | None = None  # the digest that an `Opinion` of it must carry
    review: Review | None = None


def explain(ledger: Ledger, entry_id: str) -> Explanation:
    stubs.refuse_to_show(ledger, entry_id)
    versions = intake.versions_of(ledger, [entry_id])[entry_id]
    if not versions:
        raise NotFound(f"There is no entry {entry_id!r}. `chargewatch export` lists the ids.")
    basis = bases.current(ledger)
    (dossier,) = dossiers.read(ledger, basis, [entry_id])
    version, waiting = dossier.version, queue.state_of(ledger, entry_id)
    explanation = Explanation(
        version=version,
        receipt=receipts.get(ledger, version.receipt),
        versions=versions,
        revisions=[revision for _, revision in answers.history(ledger, [entry_id])[entry_id]],
        current=next(answers.current(ledger, [entry_id]), None),
        state=waiting or ("removed" if version.removed else "determined"),
        opinions=dossier.opinions,
        policy=basis.policy,
    )
    if version.removed or explanation.state.startswith("dead"):
        return explanation
    review, policy = review_of(dossier, basis)
    if isinstance(entry := version.entry, Row):
        record = render_row(entry, review, policy, dossiers.hours_to_date(ledger, basis, entry))
    else:
        record = entry.text
    evidence = evidence_digest(entry, review, policy)
    return explanation._replace(policy=policy, record=record, evidence=evidence, review=review)
