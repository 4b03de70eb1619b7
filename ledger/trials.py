"""Reads stored entries as they would stand under a proposal, storing nothing."""

from collections.abc import Iterable, Iterator

from ledger import dossiers, indexes, keys, sweeps, walks
from ledger.amending import Proposal
from ledger.basis import Basis
from ledger.connection import Ledger, chunks
from ledger.dossiers import Dossier
from policy.rows.books import Ceiling
from policy.rows.running_totals import Crossings

_BATCH = 1_000


def touched_entries(ledger: Ledger, proposal: Proposal) -> list[str]:
    entry_ids = {entry_id: None for walk in proposal.walks for entry_id in walks.entries_of(ledger, walk)}
    for ceiling in filter(None, map(proposal.basis.books.ceiling, proposal.ceilings)):
        if days := sweeps.crossings_now(ledger, ceiling):
            for number in ceiling.members:
                members = indexes.scan(ledger, keys.by_number(number), keys.days(min(days), max(days)))
                entry_ids.update((member[1], None) for member in members)
    return list(entry_ids)


def read_under(ledger: Ledger, basis: Basis, entry_ids: Iterable[str]) -> Iterator[Dossier]:
    known: dict[str, Crossings] = {}

    def crossings_of(ceiling: Ceiling) -> Crossings:
        if ceiling.charge_number not in known:
            known[ceiling.charge_number] = sweeps.crossings_now(ledger, ceiling)
        return known[ceiling.charge_number]

    for batch in chunks(entry_ids, _BATCH):
        yield from dossiers.read(ledger, basis, batch, crossings_of)
