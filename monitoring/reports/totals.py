"""A period's totals, the exception report's errors, and what each check could cover."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from typing import NamedTuple

from schemas.determination import Determination, Doubt
from schemas.hours import Millis, as_hours
from schemas.patterns import ANOMALIES, ANOMALY_OF, Pattern, Reader, Topic
from schemas.policy import Policy
from schemas.report import Anomalies, Comparison, Coverage, Totals, compared


class _Kind(NamedTuple):
    """Answers that count alike. A period has few kinds, so an entry costs one look-up."""

    pattern: Pattern
    surface: Pattern
    not_checked: tuple[Topic, ...]
    reader: Reader
    doubt: Doubt | None
    reversed: bool
    counted: bool


class Tally:
    def __init__(self) -> None:
        self.employees: set[str] = set()
        self._charge_numbers: set[str] = set()
        self._kinds: dict[_Kind, int] = defaultdict(int)
        self._hours: dict[Pattern, Millis] = defaultdict(int)

    def add(self, answer: Determination) -> None:
        kind = _Kind(
            answer.pattern,
            answer.surface_pattern,
            answer.not_checked,
            answer.reader,
            answer.doubt,
            answer.reversed,
            answer.counted,
        )
        self._kinds[kind] += 1
        self._hours[answer.pattern] += answer.hours or 0
        self.employees.add(answer.employee_ref)
        self._charge_numbers.add(answer.charge_number)

    def totals(self) -> Totals:
        patterns: Counter[Pattern] = Counter()
        doubts: Counter[Doubt | None] = Counter()
        readers: Counter[Reader] = Counter()
        for kind, count in self._kinds.items():
            patterns[kind.pattern] += count
            doubts[kind.doubt] += count
            readers[kind.reader] += count
        return Totals(
            entries=patterns.total(),
            flagged=sum(patterns[pattern] for pattern in ANOMALIES),
            undecided=patterns[Pattern.NEEDS_REVIEW],
            clean=patterns[Pattern.NO_ANOMALY],
            divergent=self._count(lambda kind: kind.pattern != kind.surface),
            reversed=self._count(lambda kind: kind.reversed),
            outside_concentration=self._count(lambda kind: kind.reversed or not kind.counted),
            hours=as_hours(sum(self._hours.values())),
            flagged_hours=as_hours(sum(self._hours[pattern] for pattern in ANOMALIES)),
            employees=len(self.employees),
            charge_numbers=len(self._charge_numbers),
            by_pattern={pattern: patterns[pattern] for pattern in Pattern},
            by_doubt={doubt: doubts[doubt] for doubt in Doubt if doubts[doubt]},
            by_reader={reader: readers[reader] for reader in Reader if readers[reader]},
        )

    def anomalies(self, policy: Policy) -> tuple[Anomalies, ...]:
        """The most severe first, taking the policy's severities as listed from the least."""
        rows = [self._anomalies(pattern, policy) for pattern in ANOMALY_OF.values()]
        return tuple(sorted(rows, key=lambda row: -policy.vocabulary.severities.index(row.severity)))

    def comparison(self, patterns: Collection[Pattern] = ANOMALIES) -> Comparison:
        answers: Counter[tuple[Pattern, Pattern]] = Counter()
        for kind, count in self._kinds.items():
            answers[compared(kind.pattern, kind.surface, is_reversed=kind.reversed)] += count
        return Comparison.of(answers, patterns)

    def coverage(self) -> tuple[Coverage, ...]:
        return tuple(map(self._coverage, Topic))

    def _anomalies(self, pattern: Pattern, policy: Policy) -> Anomalies:
        return Anomalies(
            pattern=pattern,
            severity=policy.patterns[pattern].severity,
            review_queue=policy.patterns[pattern].queue,
            flagged=self._count(lambda kind: kind.pattern == pattern),
            exception_report=self.comparison({pattern}),
        )

    def _coverage(self, topic: Topic) -> Coverage:
        not_checked = self._count(lambda kind: topic in kind.not_checked)
        return Coverage(topic=topic, checked=sum(self._kinds.values()) - not_checked, not_checked=not_checked)

    def _count(self, matches: Callable[[_Kind], bool]) -> int:
        return sum(count for kind, count in self._kinds.items() if matches(kind))
