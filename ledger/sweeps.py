"""Ceilings' crossings and flat lines: worked out again when stale, so that only entries that change side are judged."""

import json
from collections.abc import Iterable, Sequence
from datetime import date
from functools import partial
from hashlib import sha256
from itertools import islice

from ledger import indexes, keys, walks
from ledger.basis import Basis
from ledger.connection import Ledger, chunks
from policy.rows.books import Ceiling
from policy.rows.flat_lines import FlatLine, find_flat_line, rules_out_flat_line
from policy.rows.running_totals import Crossings, find_crossings

_SUBJECTS_A_STEP = 250
_DAYS_TO_SAMPLE = 4

# Subject, its stamp when read, its old and new values, and walks over the entries between them.
_Sweep = tuple[str, str, str, str, list[str]]


def sweep(ledger: Ledger, basis: Basis) -> bool:
    """Works out every subject that is stale now. False when there was none."""
    stale: dict[str, str] = dict(ledger.redis.hscan_iter(keys.STALE, count=1_000))
    if ancestors := _stale_ancestors(stale, basis):
        stale.update(dict.fromkeys(ancestors, mark_stale(ledger, ancestors)))
    for subjects in chunks(stale, _SUBJECTS_A_STEP):
        sweep_subjects(ledger, basis, {subject: stale[subject] for subject in subjects})
    return bool(stale)


def mark_stale(ledger: Ledger, subjects: Sequence[str]) -> str:
    """Returns the stamp that they were given."""
    return str(ledger.script("stale", {"subjects": subjects}))


def sweep_subjects(ledger: Ledger, basis: Basis, stamps: dict[str, str]) -> None:
    sweeps: list[_Sweep] = []
    for (subject, stamp), old in zip(stamps.items(), ledger.values(keys.DERIVED, list(stamps)), strict=True):
        kind, *names = subject.split("\t")
        work_out = _sweep_ceiling if kind == "ceiling" else _sweep_flat_line
        sweeps.append((subject, stamp, old or "", *work_out(ledger, basis, old or "", *names)))
    ledger.script("sweep", {"basis": basis.number, "sweeps": sweeps})


def decode_crossings(value: str | None) -> Crossings:
    return {date.fromisoformat(day): first for day, first in json.loads(value)["days"].items()} if value else {}


def decode_flat_line(value: str | None) -> FlatLine | None:
    return FlatLine(*json.loads(value)) if value and value.startswith("[") else None


def crossings_now(ledger: Ledger, ceiling: Ceiling) -> Crossings:
    return find_crossings(ceiling, indexes.day_totals(ledger, ceiling), partial(indexes.entries_on, ledger))


def _stale_ancestors(subjects: Iterable[str], basis: Basis) -> list[str]:
    numbers = [subject.partition("\t")[2] for subject in subjects if subject.startswith("ceiling\t")]
    ancestors = {ancestor for number in numbers for ancestor in basis.books.lineage(number)[1:]}
    return [keys.ceiling_subject(ancestor) for ancestor in sorted(ancestors) if basis.books.ceiling(ancestor)]


def _sweep_ceiling(ledger: Ledger, basis: Basis, old: str, number: str) -> tuple[str, list[str]]:
    ceiling = basis.books.ceiling(number)
    before, after = decode_crossings(old), crossings_now(ledger, ceiling) if ceiling else {}
    # A flag quotes the ceiling, so other terms mean another answer even on the same side.
    terms = sha256(repr(ceiling.facts).encode()).hexdigest()[:12] if ceiling and after else ""
    same_terms = not old or not after or json.loads(old)["terms"] == terms
    ranges = [
        _between(day, before.get(day), after.get(day)) if same_terms else keys.days(day, day)
        for day in sorted({*before, *after})
        if before.get(day) != after.get(day) or not same_terms
    ]
    changed = [walks.over(keys.by_number(member), bounds) for member in basis.books.family(number) for bounds in ranges]
    days = {day.isoformat(): first for day, first in after.items()}
    return json.dumps({"terms": terms, "days": days}) if after else "", changed


def _between(day: date, one: str | None, other: str | None) -> tuple[str, str]:
    """The part of a day's entries that lies between two crossings; `None` is the day's end."""
    firsts = sorted(first for first in (one, other) if first is not None)
    return f"[{day}\t{firsts[0]}", f"({day}\t{firsts[1]}" if len(firsts) == 2 else keys.days(day, day)[1]


def _sweep_flat_line(ledger: Ledger, basis: Basis, old: str, period: str, employee: str) -> tuple[str, list[str]]:
    policy, index = basis.policy_for(period), keys.by_employee(employee)
    days = policy.calendar.days_of(period)
    if not days:
        return "", []
    bounds = keys.days(days[0], days[-1])
    members = list(indexes.scan(ledger, index, bounds))
    first_days = set(islice(dict.fromkeys(member[0] for member in members), _DAYS_TO_SAMPLE))
    found = None
    try:
        sample = indexes.rows_by_id(ledger, [entry_id for day, entry_id, *_ in members if day in first_days])
        if not rules_out_flat_line(period, sample, policy):
            rows = indexes.rows_by_id(ledger, [entry_id for _, entry_id, *_ in members])
            found = find_flat_line(employee, period, rows, policy)
    except ValueError:  # raising would stop every worker; judged again, the unreadable row becomes a dead letter
        return "", [walks.over(index, bounds)]
    new = json.dumps(found) if found else ""
    return new, [walks.over(index, bounds)] if new != old else []
