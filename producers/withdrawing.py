"""Undoes a submission."""

from datetime import UTC, date, datetime

from ledger import amending, events, intake, receipts
from ledger.connection import Ledger
from schemas.events import SubmissionWithdrawn
from schemas.receipts import Receipt


def withdraw(ledger: Ledger, receipt_id: str) -> Receipt:
    """Takes back what a submission changed, keeping its history. Safe to repeat."""
    receipt = receipts.get(ledger, receipt_id)
    intake.undo(ledger, receipt_id)
    amending.withdraw_tables(ledger, receipt_id)
    if not receipt.withdrawn_at:
        receipt = receipt.model_copy(update={"withdrawn_at": datetime.now(UTC)})
        receipts.save(ledger, receipt)
        events.publish(ledger, SubmissionWithdrawn(receipt=receipt_id))
    return receipt


def may_rest_on(ledger: Ledger, withdrawn: Receipt) -> list[Receipt]:
    """Later submissions whose duplicates may be rows of this one. A duplicate is not stored, so those went with it."""
    return [
        later
        for later in receipts.every(ledger)
        if later.at > withdrawn.at and later.duplicate and not later.withdrawn_at and _may_overlap(later, withdrawn)
    ]


def _may_overlap(one: Receipt, other: Receipt) -> bool:
    if one.table or other.table:
        return (one.table, one.source, one.new, one.superseded) == (other.table, other.source, 0, 0)
    first = max(one.first_day or date.min, other.first_day or date.min)
    return first <= min(one.last_day or date.max, other.last_day or date.max)
