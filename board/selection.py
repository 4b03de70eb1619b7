"""A queue's filters and search. They travel with a case's address, so that "next" keeps to them."""

from bisect import bisect_left, bisect_right
from dataclasses import asdict, dataclass
from typing import Annotated, Literal

from fastapi import Depends, Query

from board.context import Board
from board.rendering import link
from ledger.casework import cases
from ledger.casework.index import urgency
from schemas.casework import UNDECIDED, Case
from schemas.patterns import ANOMALIES
from schemas.policy import Policy


@dataclass(frozen=True)
class Selection:
    queue: str = ""
    state: Literal["open", "closed", "cleared", "any"] = "open"
    pattern: str = ""
    period: str = ""
    owner: Literal["", "me", "nobody"] = ""
    search: Annotated[str, Query(max_length=200)] = ""

    @property
    def query(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value != getattr(Selection, name)}

    def in_any_queue(self, board: Board, me: str) -> list[Case]:
        """Every filter but the queue, whose tabs each show a count."""
        found = board.cases.current()
        if self.state != "any":
            found = [case for case in found if case.state == self.state]
        if self.period:
            found = [case for case in found if case.cause.period == self.period]
        if self.pattern:
            found = [case for case in found if self.pattern in (case.cause.pattern, *case.cause.candidates)]
        if self.owner:
            found = [case for case in found if case.owner == (me if self.owner == "me" else None)]
        if search := self.search.strip():
            holding = {case.id for case in cases.of_entry(board.ledger, search)}
            wanted = search.casefold()
            found = [case for case in found if case.id in holding or wanted in _searchable(case)]
        return found

    def in_its_queue(self, found: list[Case]) -> list[Case]:
        return [case for case in found if case.queue == self.queue] if self.queue else found

    def cases(self, board: Board, me: str) -> list[Case]:
        return self.in_its_queue(self.in_any_queue(board, me))

    def around(self, board: Board, case: Case, me: str) -> tuple[Case | None, Case | None]:
        """The cases before and after one, which need not be in the selection itself."""
        queue, place = self.cases(board, me), urgency(case)
        before, later = bisect_left(queue, place, key=urgency), bisect_right(queue, place, key=urgency)
        return queue[before - 1] if before else None, queue[later] if later < len(queue) else None

    def address_of(self, case_id: str) -> str:
        return link(f"/cases/{case_id}", **self.query)

    def address_after(self, board: Board, case: Case, me: str) -> str:
        """Where to go when a case is done with: the next one, or back to the queue."""
        _, following = self.around(board, case, me)
        return self.address_of(following.id) if following else link("/queues", **self.query)


Selected = Annotated[Selection, Depends()]


def queues_of(policy: Policy, *others: str) -> list[str]:
    """The policy's queues, any others that still hold cases, and the undecided list."""
    routed = {policy.patterns[pattern].queue for pattern in ANOMALIES}.union(others) - {UNDECIDED}
    return [*sorted(routed), UNDECIDED]


def _searchable(case: Case) -> str:
    cause = case.cause
    numbers = " ".join(case.charge_numbers)
    return f"{numbers} {cause.employee or ''} {cause.day or ''} {cause.note or ''} {case.summary}".casefold()
