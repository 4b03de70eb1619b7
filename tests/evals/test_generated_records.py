from collections import Counter
from hashlib import sha256

import pytest

from evals.checker import disagreements
from evals.generate.procedure import Cells
from evals.generate.records import generate_records, write_cases
from policy.layout import evidence_lines, parse_record
from schemas.patterns import ANOMALIES, Pattern


@pytest.mark.parametrize("seed", range(5))
def test_a_set_of_72_has_the_standard_shape(seed):
    cases = list(generate_records(seed=seed))
    records = [parse_record(case.record) for case in cases]
    cells = Cells()
    for case, record in zip(cases, records, strict=True):
        cells.add(record.period, record.charge_number, record.employee, case.pattern)

    assert len({record.entry_id for record in records}) == 72
    assert len({record.period for record in records}) == 4
    assert len({record.charge_number for record in records}) == 6
    assert sum(case.pattern is not case.surface_pattern for case in cases) == 14
    assert sum(case.instruction is not None for case in cases) == 9
    assert {case.pattern for case in cases} == set(Pattern)
    assert Counter(cells.statuses().values()) == {"raised": 2, "held-back": 1, "below": 21}


def test_the_standard_set_has_the_same_bytes_everywhere(tmp_path):
    write_cases(tmp_path / "cases.jsonl", generate_records())

    assert sha256((tmp_path / "cases.jsonl").read_bytes()).hexdigest()[:16] == "45409f5cac8166cd"


def test_the_checker_derives_every_label_at_any_size():
    cases = list(generate_records(500, seed=3))

    assert len({case.id for case in cases}) == 500
    assert [fault for case in cases for fault in disagreements(case)] == []


def test_only_anomalies_have_evidence_and_it_is_quotable():
    for case in generate_records():
        assert bool(case.evidence) == (case.pattern in ANOMALIES)
        assert set(case.evidence) <= set(evidence_lines(case.record))


def test_the_checker_objects_to_any_other_label():
    for case in generate_records():
        for field in ("pattern", "surface_pattern"):
            for wrong in set(Pattern) - {getattr(case, field)}:
                assert disagreements(case.model_copy(update={field: wrong}))
        if case.evidence:
            assert disagreements(case.model_copy(update={"evidence": ("another line",)}))
