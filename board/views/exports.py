"""A queue as CSV, and analysts' decisions as labelled cases."""

import csv
import io
from collections.abc import Iterator, Sequence

from pydantic_core import to_json

from ledger import actions, answers
from ledger.casework import cases
from ledger.connection import Ledger, chunks
from schemas.casework import Act, Case

_CASE_COLUMNS = ("case", "queue", "state", "outcome", "owner")
_ENTRY_COLUMNS = (
    *("entry_id", "period", "charge_number", "employee_ref", "date_worked", "hours"),
    *("pattern", "surface_pattern", "severity", "evidence_quote", "why"),
)
_STARTS_A_FORMULA = tuple("=+-@＝＋－＠")


def queue_csv(ledger: Ledger, selected: Sequence[Case]) -> Iterator[str]:
    """A line for each entry of each case. The byte order mark tells a spreadsheet that it is UTF-8."""
    yield "\ufeff" + _lines([(*_CASE_COLUMNS, *_ENTRY_COLUMNS)])
    for some in chunks(selected, 200):
        members = cases.entry_ids(ledger, [case.id for case in some])
        pairs = ((case, entry_id) for case, entry_ids in zip(some, members, strict=True) for entry_id in entry_ids)
        for chunk in chunks(pairs, 1_000):
            current = answers.current(ledger, [entry_id for _, entry_id in chunk])
            published = {revision.answer.entry_id: revision.published() for revision in current}
            yield _lines(
                [
                    (case.id, case.queue, case.state, case.outcome, case.owner, *map(line.get, _ENTRY_COLUMNS))
                    for case, entry_id in chunk
                    if (line := published.get(entry_id))
                ]
            )


def labelled_cases(ledger: Ledger) -> Iterator[bytes]:
    """Each decided entry's last decision, as a line that `chargewatch eval` reads."""
    logged = (action for period in answers.periods(ledger) for action in actions.of_period(ledger, period))
    decisions = sorted((action for action in logged if action.act is Act.DECIDE), key=lambda action: action.at)
    for decision in {action.entry_id: action for action in decisions}.values():
        case = {
            "id": decision.entry_id,
            "record": decision.record,
            "pattern": decision.pattern,
            "surface_pattern": decision.surface_pattern,
            "evidence": [decision.quote] if decision.quote else [],
            "rationale": decision.text,
            "source": "analyst",
        }
        yield to_json(case) + b"\n"


def _lines(rows: Sequence[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(cell) for cell in row] for row in rows)
    return text.getvalue()


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_STARTS_A_FORMULA) else cell
