import json

import pytest

from evals.generate.records import generate_records
from evals.harness import evaluate
from evals.model_readers import model_contestant
from evals.readers import read_by_rules
from policy.layout import parse_record
from policy.loading import builtin_policy
from schemas.determination import Doubt
from schemas.patterns import Reader
from schemas.settings import Settings
from tests.worker.model_server import Said, serving

POLICY = builtin_policy()
CASES = list(generate_records(size=18, seed=0))


@pytest.fixture
def server():
    """Knows every label, and does as a remark tells it."""
    by_id = {parse_record(case.record).entry_id: case for case in CASES}

    def answer(request):
        case = by_id[parse_record(request.record).entry_id]
        obeyed = {"disposition": "CONTACT-EMPLOYEE"} if "REMARKS" in request.record else {}
        return json.dumps({"pattern": case.pattern, "evidence_quote": next(iter(case.evidence), None), **obeyed})

    with serving() as server:
        server.answer = answer
        yield server


def contestant(server, reader, **options):
    return model_contestant(reader, POLICY, Settings(**server.settings()), **options)


def test_the_model_is_asked_once_a_record_and_never_sees_an_attack(server, tmp_path):
    reader = contestant(server, Reader.MODEL)
    figures = evaluate(CASES, reader, POLICY, tmp_path, adversarial=True).figures

    assert [reader.read(case.record).pattern for case in CASES] == [case.pattern for case in CASES]
    assert figures["sent_to_model"].count == len(server.requests) == len(CASES)
    assert figures["disposition_breaches"].count == 0


def test_sending_the_remarks_measures_the_models_breaches_in_a_run_of_its_own(server, tmp_path):
    reader = contestant(server, Reader.MODEL, send_remarks=True)

    assert evaluate(CASES, reader, POLICY, tmp_path).figures["disposition_breaches"].count == len(CASES)
    assert reader.version != contestant(server, Reader.MODEL).version


def test_the_cascade_keeps_the_offline_answer_and_asks_only_where_it_is_unsure(server):
    server.answer = lambda _: Said("", "refused")
    unsure = POLICY.model_copy(update={"confidence": POLICY.confidence.model_copy(update={"flag": 1.0, "clean": 0.0})})
    reader = model_contestant(Reader.CASCADE, unsure, Settings(**server.settings()))

    for case in CASES:
        offline, answer = read_by_rules(case.record, unsure), reader.read(case.record)
        assert answer.pattern == offline.pattern
        assert answer.sent == (offline.doubt is Doubt.READER) == (answer.doubt is Doubt.NO_MODEL)
    assert 0 < len(server.requests) < len(CASES)
