"""One entry's dossier into its next revision."""

from datetime import datetime

from ledger.basis import Basis
from ledger.dossiers import Dossier
from policy.checks.findings import Clean
from policy.determining import SecondReader, determine
from policy.records import review_record
from policy.review import Review
from policy.rows.review import review_row
from schemas.determination import Determination, Revision, Withdrawal
from schemas.entries import Row
from schemas.patterns import TOPIC_OF, Reader
from schemas.policy import Policy


def judge(dossier: Dossier, basis: Basis, now: datetime, second_reader: SecondReader | None = None) -> Revision | None:
    """`None` where neither the answer nor the entry has changed."""
    version, previous = dossier.version, dossier.previous
    if version.removed:
        if previous is None or previous.removed:
            return None
        return previous._replace(number=previous.number + 1, at=now, removed=True, withdrawal=None)
    review, policy = review_of(dossier, basis)
    answer = determine(version.entry, dossier.opinions, review, policy, basis.reader, second_reader)
    from_row = isinstance(version.entry, Row)
    if previous is None:
        return Revision(answer, 1, now, version.number, from_row=from_row)
    if (previous.answer, previous.version, previous.removed) == (answer, version.number, False):
        return None
    withdrawal = _withdrawal(dossier, previous, review, answer, basis, now)
    return Revision(answer, previous.number + 1, now, version.number, withdrawal=withdrawal, from_row=from_row)


def review_of(dossier: Dossier, basis: Basis) -> tuple[Review, Policy]:
    """The rules' review of an entry that is not removed, and the policy that its period is under."""
    entry = dossier.version.entry
    if isinstance(entry, Row):
        assert dossier.around is not None
        policy = basis.policy_for(dossier.around.period)
        return review_row(entry, dossier.around, basis.books, policy), policy
    review = review_record(entry.text, basis.policy)
    policy = basis.policy_for(review.subject.period)
    return (review if policy.version == basis.policy.version else review_record(entry.text, policy)), policy


def _withdrawal(
    dossier: Dossier, previous: Revision, review: Review, answer: Determination, basis: Basis, now: datetime
) -> Withdrawal | None:
    flag = previous.answer.pattern
    if answer.flagged or previous.removed:
        return None
    if not previous.answer.flagged:
        return previous.withdrawal
    if any(candidate.pattern is flag and candidate.evidence_quote for candidate in answer.candidates):
        return None  # it still stands, beside a second anomaly
    if previous.version != dossier.version.number:
        return Withdrawal(flag, "The entry was corrected at source.", None, now)
    if answer.reversed:
        return Withdrawal(flag, "The entry was reversed.", answer.date_worked, now)
    if answer.reader is not Reader.RULES:
        return Withdrawal(flag, f"The {answer.reader} reader read the record otherwise.", None, now)
    if previous.answer.policy_version != answer.policy_version:
        return Withdrawal(flag, f"The policy changed to version {answer.policy_version}.", None, now)
    # A table's change is dated by its submission, which may be well before a worker got to it.
    changed_at = basis.reference.changed_at
    tables_changed = changed_at is not None and changed_at >= previous.at
    arrived = changed_at if changed_at and tables_changed else now
    finding = review.findings.get(TOPIC_OF[flag])
    if isinstance(finding, Clean) and finding.fact:
        return Withdrawal(flag, finding.fact.line, finding.fact.since, arrived)
    return Withdrawal(flag, f"{'The tables' if tables_changed else 'Other entries'} changed.", None, arrived)
