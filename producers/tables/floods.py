"""Holds back tables that would raise a flood of flags, which is more often a wrong file than a finding."""

from collections import Counter

from ledger import trials
from ledger.amending import Proposal
from ledger.basis import Basis
from ledger.connection import Ledger
from ledger.dossiers import Dossier
from policy.rows.review import review_row
from schemas.entries import Row
from schemas.errors import ChargewatchError
from schemas.patterns import ANOMALIES, Pattern

_CELLS_SHOWN = 15


class NeedsConfirming(ChargewatchError):
    """The tables would raise more flags than the policy allows unasked. Nothing was stored."""


def refuse_a_flood(ledger: Ledger, basis: Basis, proposal: Proposal) -> None:
    limit = basis.policy.thresholds.confirm_above_flags
    touched = trials.touched_entries(ledger, proposal)
    if len(touched) <= limit:
        return
    after = {
        dossier.version.entry.entry_id: cell
        for dossier in trials.read_under(ledger, proposal.basis, touched)
        if (cell := _flag_on(dossier, proposal.basis))
    }
    for dossier in trials.read_under(ledger, basis, list(after)):
        if _flag_on(dossier, basis) == after[dossier.version.entry.entry_id]:
            del after[dossier.version.entry.entry_id]
    if len(after) > limit:
        cells = Counter(after.values()).most_common(_CELLS_SHOWN)
        shown = "".join(f"\n  {count:>7,}  {pattern} on {number}" for (number, pattern), count in cells)
        raise NeedsConfirming(
            f"These tables would raise {len(after):,} new flags, above the policy's {limit:,}:{shown}\n"
            "Nothing was stored. If the file is one of several, name its --source; if it drops leavers, add "
            "--snapshot DATE; if it is right, submit it again with --yes."
        )


def _flag_on(dossier: Dossier, basis: Basis) -> tuple[str, Pattern] | None:
    row, around = dossier.version.entry, dossier.around
    if not isinstance(row, Row) or around is None:
        return None
    pattern = review_row(row, around, basis.books, basis.policy_for(around.period)).reading.pattern
    return (row.charge_number, pattern) if pattern in ANOMALIES else None
