"""CR-1: which charge numbers hold a concentration of anomalies within one period."""

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction

from policy.elevation import Cluster, elevated
from schemas.determination import Determination, Doubt
from schemas.patterns import ANOMALIES
from schemas.policy import Concentration
from schemas.report import Cell, CellStatus, Tests


class _Counts:
    __slots__ = ("entries", "flagged", "two_anomalies", "undecided")

    def __init__(self) -> None:
        self.entries: dict[str, int] = {}  # by employee, as is `flagged`
        self.flagged: dict[str, int] = {}
        self.undecided = 0
        self.two_anomalies = 0

    def clusters(self) -> list[Cluster]:
        return [Cluster(entries, self.flagged.get(employee, 0)) for employee, entries in self.entries.items()]


class CellCounter:
    """Takes a period's answers one at a time. Employees are counted here, and never leave."""

    def __init__(self) -> None:
        self._counts: Mapping[str, _Counts] = defaultdict(_Counts)

    def add(self, answer: Determination) -> None:
        if answer.reversed or not answer.counted:
            return
        counts = self._counts[answer.charge_number]
        employee = answer.employee_ref
        counts.entries[employee] = counts.entries.get(employee, 0) + 1
        if answer.pattern in ANOMALIES:
            counts.flagged[employee] = counts.flagged.get(employee, 0) + 1
        elif answer.doubt:
            counts.undecided += 1
            counts.two_anomalies += answer.doubt is Doubt.TWO_ANOMALIES

    def cells(self, rule: Concentration) -> list[Cell]:
        """Every charge number: raised, then held back, then elevated, each with the most flags first."""
        clusters = {number: self._counts[number].clusters() for number in sorted(self._counts)}
        marked = elevated(clusters, rule.min_flagged, rule.min_employees)
        cells = [_cell(number, counts, rule, number in marked) for number, counts in self._counts.items()]
        order = list(CellStatus)
        return sorted(cells, key=lambda c: (order.index(c.status), not c.elevated, -c.flagged, c.charge_number))


def _cell(charge_number: str, counts: _Counts, rule: Concentration, is_elevated: bool) -> Cell:
    entries, flagged = sum(counts.entries.values()), sum(counts.flagged.values())
    passes = tests_passed(entries, flagged, len(counts.flagged), rule)
    return Cell(
        charge_number=charge_number,
        entries=entries,
        flagged=flagged,
        share=flagged / entries,
        distinct_employees=len(counts.flagged),
        status=status_of(passes),
        passes=passes,
        undecided=counts.undecided,
        two_anomalies=counts.two_anomalies,
        elevated=is_elevated,
    )


def tests_passed(entries: int, flagged: int, employees: int, rule: Concentration) -> Tests:
    return Tests(
        flagged=flagged >= rule.min_flagged,
        share=Fraction(flagged, entries) >= rule.min_share,
        employees=employees >= rule.min_employees,
    )


def status_of(passes: Tests) -> CellStatus:
    if not (passes.flagged and passes.share):
        return CellStatus.BELOW
    return CellStatus.RAISED if passes.employees else CellStatus.HELD_BACK
