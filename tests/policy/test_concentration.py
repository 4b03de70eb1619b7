from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evals.benchmarks.elevation import SCENARIOS, measure
from policy.concentration import CellCounter
from policy.elevation import Cluster, elevated
from schemas.determination import Doubt
from tests.monitoring.answers import CLEAN, LATE, POLICY, UNDECIDED, an_answer


def cells_of(answers, rule=POLICY.concentration):
    counter = CellCounter()
    for answer in answers:
        counter.add(answer)
    return counter.cells(rule)


def flags(count, employees):
    return [an_answer(LATE, employee_ref=f"EMP-{n % employees}") for n in range(count)]


@pytest.mark.parametrize(
    ("flagged", "employees", "clean", "status"),
    [
        (3, 2, 0, "raised"),
        (2, 2, 0, "below"),
        (4, 2, 6, "raised"),
        (399, 2, 601, "below"),
        (3, 1, 0, "held-back"),
        (3, 1, 5, "below"),
    ],
)
def test_each_threshold_is_met_exactly_at_its_boundary(flagged, employees, clean, status):
    (cell,) = cells_of(flags(flagged, employees) + [an_answer(employee_ref="EMP-9")] * clean)

    assert (cell.status, cell.flagged, cell.distinct_employees) == (status, flagged, employees)


def test_share_is_compared_more_finely_than_a_float_can():
    rule = POLICY.concentration.model_copy(update={"min_share": Decimal("0.40000000000000000001")})

    assert cells_of(flags(4, 2) + [an_answer()] * 6, rule)[0].status == "below"


def test_undecided_entries_count_as_entries_and_two_anomalies_are_shown_beside():
    undecided = [an_answer(UNDECIDED)] * 3 + [an_answer(UNDECIDED, doubt=Doubt.TWO_ANOMALIES)] * 2

    (cell,) = cells_of(flags(3, 2) + undecided)

    assert (cell.status, cell.entries, cell.undecided, cell.two_anomalies) == ("below", 8, 5, 2)


def test_reversed_and_uncounted_entries_do_not_dilute_a_cell():
    outside = [an_answer(reversed=True)] * 9 + [an_answer(LATE, charge_number="PTO", counted=False)]

    assert [(cell.entries, cell.status) for cell in cells_of(flags(3, 2) + outside)] == [(3, "raised")]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from([CLEAN, LATE, UNDECIDED]), *[st.sampled_from("abc")] * 2)),
    st.randoms(),
)
def test_order_of_entries_changes_nothing(entries, random):
    answers = [an_answer(pattern, charge_number=number, employee_ref=who) for pattern, number, who in entries]

    assert cells_of(answers) == cells_of(random.sample(answers, len(answers)))
    assert sum(cell.entries for cell in cells_of(answers)) == len(answers)


def marks(clusters):
    usual = {f"CN-{n}": [Cluster(50, flagged) for flagged in (0, 1, 2, 1, 0, 2)] for n in range(50)}
    return elevated(usual | {"CN-X": clusters}, min_flagged=3, min_employees=2)


def test_flags_shared_among_employees_are_elevated_but_one_persons_run_is_not():
    assert marks([Cluster(50, 6)] * 6) == {"CN-X"}
    assert marks([Cluster(50, 36)] + [Cluster(50, 0)] * 5) == set()
    assert marks([Cluster(50, 31)] + [Cluster(50, 1)] * 5) == set()


def test_lone_charge_number_has_nothing_to_stand_out_from():
    assert elevated({"CN-1": [Cluster(50, 25)] * 9}, min_flagged=3, min_employees=2) == set()


def test_elevated_mark_finds_planted_charge_numbers_where_cr1_is_quiet():
    counts = measure(SCENARIOS[1], quarters=6, seed=0)

    assert counts["found"] >= 0.9 * counts["planted"] > 0
    assert counts["false"] <= 0.05 * counts["marked"]
    assert counts["raised"] == 0
