"""Moves entries into and out of cases as their answers change."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ledger import actions, keys
from ledger.basis import Basis
from ledger.casework import cases
from ledger.casework.causes import case_id, causes_of
from ledger.connection import Ledger
from ledger.writes import Writes
from schemas.casework import UNDECIDED, Act, Action, Case, Cause, State
from schemas.determination import Determination, Revision
from schemas.patterns import ANOMALIES

_NUMBERS_KEPT = 5


class Step(NamedTuple):
    """An entry's answer, and the one that it replaced."""

    before: Revision | None
    after: Revision


class Regrouping:
    """Reads all that some steps touch, applies them in memory, and writes the result in the caller's transaction."""

    def __init__(self, ledger: Ledger, basis: Basis, steps: Sequence[Step]) -> None:
        self._basis = basis
        wanted = [(step, causes_of(step.after, basis.books)) for step in steps]
        wanted = [(step, causes) for step, causes in wanted if causes or step.before]
        entry_ids = list({step.after.answer.entry_id for step, _ in wanted})
        held = zip(entry_ids, ledger.values(keys.CASES_OF, entry_ids), strict=True)
        self._cases_of = {entry_id: stored.split() for entry_id, stored in held if stored}
        needed = {case_id(cause) for _, causes in wanted for cause in causes}.union(*self._cases_of.values())
        self.cases = {case.id: case for case in cases.load(ledger, list(needed))}
        self._members: dict[tuple[str, str], bool] = {}
        self._reopened: list[Action] = []
        for step, causes in wanted:
            self._apply(step, causes)

    def write(self, pipeline: Any) -> None:
        writes = Writes()
        for (case, member), belongs in self._members.items():
            writes.add("ZADD" if belongs else "ZREM", keys.case_entries(case), *(["0"] * belongs), member)
        for entry_id, held in self._cases_of.items():
            writes.add("HSET" if held else "HDEL", keys.CASES_OF, entry_id, *([" ".join(held)] if held else []))
        for each in self.cases.values():
            writes.add("SADD", keys.period_cases(each.cause.period), each.id)
        for command, key, arguments in writes.listed():
            pipeline.execute_command(command, key, *arguments)
        for action in self._reopened:
            actions.append(pipeline, action)

    def _apply(self, step: Step, causes: dict[Cause, str]) -> None:
        entry_id = step.after.answer.entry_id
        held = self._cases_of.get(entry_id, [])
        joined = {self._case_for(cause, held, step): why for cause, why in causes.items()}
        for each in held:
            if step.before:
                self._count(each, step.before.answer, -1)
        for each, why in joined.items():
            if each not in held:
                self._admit(each, step.after, why)
            self._count(each, step.after.answer, +1)
            self._route(each)
        if held or joined:
            self._cases_of[entry_id] = list(joined)

    def _case_for(self, cause: Cause, held: list[str], step: Step) -> str:
        """An entry whose pattern stays does not move to a new case because a date in its line was corrected."""
        for each in held:
            if self.cases[each].cause._replace(day=cause.day) == cause:
                return each
        found = case_id(cause)
        self.cases.setdefault(found, Case(found, cause, step.after.at))
        return found

    def _admit(self, found: str, revision: Revision, why: str) -> None:
        case, answer = self.cases[found], revision.answer
        if case.outcome:
            self._reopened.append(
                Action(act=Act.REOPEN, by=None, period=answer.period, case=found, entry_id=answer.entry_id)
            )
        if case.state is not State.OPEN:
            case = case._replace(opened_at=revision.at, reopened=bool(case.outcome), outcome=None, summary=why)
        numbers = tuple(dict.fromkeys((*case.charge_numbers, answer.charge_number)))[:_NUMBERS_KEPT]
        self.cases[found] = case._replace(charge_numbers=numbers, version=case.version + 1)

    def _count(self, found: str, answer: Determination, sign: int) -> None:
        case = self.cases[found]
        self.cases[found] = case._replace(entries=case.entries + sign, hours=case.hours + sign * (answer.hours or 0))
        self._members[found, cases.member(answer)] = sign > 0

    def _route(self, found: str) -> None:
        case = self.cases[found]
        policy = self._basis.policy_for(case.cause.period)
        routing = policy.patterns[case.cause.pattern]
        self.cases[found] = case._replace(
            queue=routing.queue if case.cause.pattern in ANOMALIES else UNDECIDED,
            severity=routing.severity,
            weight=policy.vocabulary.severities.index(routing.severity),
        )
