"""Flags that were withdrawn, and what changed since the period's previous close."""

from collections import Counter

from schemas.closing import Closing
from schemas.determination import Determination, Revision, Withdrawal
from schemas.patterns import Pattern
from schemas.report import Change, Changes, WithdrawnFlag

MAX_LISTED = 1_000


class History:
    def __init__(self, closing: Closing) -> None:
        self.withdrawn: list[WithdrawnFlag] = []
        self.withdrawn_left_out = 0
        self._closed_before = closing.revision > 1
        self._moves: Counter[tuple[Pattern | None, Pattern | None]] = Counter()
        self._changes: list[Change] = []
        self._changes_left_out = 0

    def add(self, revision: Revision, previous: Revision | None) -> None:
        if revision.withdrawal and not revision.removed:
            self._add_withdrawal(revision.answer, revision.withdrawal)
        if self._closed_before and (previous is None or previous.number != revision.number):
            self._add_change(revision.answer, _pattern(previous), _pattern(revision))

    def changes(self) -> Changes | None:
        if not self._closed_before:
            return None
        moves = self._moves.items()
        return Changes(
            added=sum(count for (before, now), count in moves if now and not before),
            removed=sum(count for (before, now), count in moves if before and not now),
            changed_pattern=sum(count for (before, now), count in moves if before and now and before != now),
            revised=sum(count for (before, now), count in moves if now and before == now),
            entries=tuple(self._changes),
            entries_left_out=self._changes_left_out,
        )

    def _add_withdrawal(self, answer: Determination, withdrawal: Withdrawal) -> None:
        if len(self.withdrawn) == MAX_LISTED:
            self.withdrawn_left_out += 1
            return
        flag = WithdrawnFlag(
            entry_id=answer.entry_id,
            charge_number=answer.charge_number,
            date_worked=answer.date_worked,
            pattern=withdrawal.pattern,
            now=answer.pattern,
            cause=withdrawal.cause,
            effective=withdrawal.effective,
            arrived=withdrawal.arrived,
        )
        self.withdrawn.append(flag)

    def _add_change(self, answer: Determination, before: Pattern | None, now: Pattern | None) -> None:
        self._moves[before, now] += 1
        if before == now or {before, now} == {None, Pattern.NO_ANOMALY}:
            return
        if len(self._changes) == MAX_LISTED:
            self._changes_left_out += 1
            return
        self._changes.append(
            Change(entry_id=answer.entry_id, charge_number=answer.charge_number, before=before, now=now)
        )


def _pattern(revision: Revision | None) -> Pattern | None:
    return None if revision is None or revision.removed else revision.answer.pattern
