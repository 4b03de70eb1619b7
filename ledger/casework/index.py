"""Every case, held in this process so that any filter or search is quick."""

from threading import Lock

from ledger import keys
from ledger.casework import cases
from ledger.connection import Ledger
from schemas.casework import Case


def urgency(case: Case) -> tuple[int, float, str]:
    """The order of a queue: most severe first, then longest open."""
    return -case.weight, case.opened_at.timestamp(), case.id


class CaseIndex:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._lock = Lock()
        self._turn = 0
        self._cases: dict[str, tuple[tuple[int, float, str], Case]] = {}
        self._order: list[str] = []
        self._listed: list[Case] = []

    def current(self) -> list[Case]:
        """In order of `urgency`. Only the cases that changed since the last call are read."""
        with self._lock:
            changed = self._ledger.redis.zrangebyscore(keys.CASE_TURNS, f"({self._turn}", "+inf", withscores=True)
            if changed:
                self._take_in(cases.load(self._ledger, [case_id for case_id, _ in changed]))
                self._turn = int(changed[-1][1])
            return self._listed

    def _take_in(self, changed: list[Case]) -> None:
        self._order += [case.id for case in changed if case.id not in self._cases]
        self._cases.update({case.id: (urgency(case), case) for case in changed})
        self._order.sort(key=lambda case_id: self._cases[case_id][0])  # nearly sorted already, so this is linear
        self._listed = [self._cases[case_id][1] for case_id in self._order]
