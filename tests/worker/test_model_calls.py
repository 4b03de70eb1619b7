"""Single questions, against a model server on loopback."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ledger import events, keys
from ledger.model import calls, switch
from policy.loading import builtin_policy
from policy.model.prompts import entry_prompt
from policy.model.replies import Reply, parse_reply
from schemas.errors import ChargewatchError
from schemas.model import Failure
from schemas.patterns import Pattern
from schemas.settings import Settings
from tests.worker.model_server import CLEAN, KEY, Raw, Said, serving
from worker.model.asking import Asker
from worker.model.endpoint import endpoint_of

PROMPT = entry_prompt("Hours claimed: 8.0", builtin_policy())
ANSWERED = Reply(Pattern.NO_ANOMALY, None)
AT_ONCE = {"retry-after": "0"}
both_protocols = pytest.mark.parametrize("provider", ["openai", "anthropic"])


@pytest.fixture
def server():
    with serving() as server:
        yield server


@pytest.fixture
def ask(ledger, server):
    def ask(provider="openai", **settings):
        endpoint = endpoint_of(Settings(**server.settings(provider, **settings)))
        return Asker(ledger, endpoint, switch.read(ledger).number).ask(PROMPT, parse_reply).answer

    return ask


def test_an_openai_request_nests_its_schema_and_sends_no_temperature_unless_set(server, ask):
    assert ask() == ask(model_temperature=0, model_max_tokens_field="max_completion_tokens") == ANSWERED

    plain, tuned = server.requests
    assert (plain.path, plain.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert plain.body["messages"][0] == {"role": "system", "content": PROMPT.system}
    assert plain.body["response_format"]["json_schema"]["schema"] == PROMPT.reply_schema
    assert tuned.body.keys() ^ plain.body.keys() == {"temperature", "max_tokens", "max_completion_tokens"}


def test_an_anthropic_request_marks_the_procedure_for_caching(server, ask):
    assert ask("anthropic") == ANSWERED

    (request,) = server.requests
    assert (request.path, request.headers["x-api-key"]) == ("/v1/messages", KEY)
    assert request.headers["anthropic-version"] == "2023-06-01"
    assert request.body["system"] == [{"type": "text", "text": PROMPT.system, "cache_control": {"type": "ephemeral"}}]


@both_protocols
def test_each_call_is_recorded_with_its_tokens_and_cost(ledger, ask, provider):
    ask(provider, model_price_input=2, model_price_cached="0.5", model_price_output=10)

    (call,) = events.read(ledger)
    assert (call.input_tokens, call.cached_tokens, call.output_tokens) == (1000, 800, 50)
    assert call.cost == calls.totals(ledger).cost == pytest.approx((200 * 2 + 800 * 0.5 + 50 * 10) / 1e6)


@both_protocols
@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        (Said(CLEAN, "cut"), Failure.CUT_OFF),
        (Said(CLEAN, "refused"), Failure.REFUSED),
        (Said(CLEAN, "tool_use"), Failure.UNPARSEABLE),
        (Said(None), Failure.UNPARSEABLE),
        (Raw(200, "<html>"), Failure.UNPARSEABLE),
        (Raw(400, {"error": {"message": "prompt is too long"}}), Failure.TOO_LONG),
        (Raw(401, {"error": {"message": f"bad key {KEY}"}}), Failure.REJECTED),
        (Raw(429, {"error": {"code": "insufficient_quota"}}), Failure.REJECTED),
        (Raw(307, "", {"location": "/elsewhere"}), Failure.REJECTED),
        (Raw(503, "", {"x-should-retry": "false"}), Failure.OUTAGE),
    ],
)
def test_a_failure_that_would_repeat_costs_one_call_and_is_never_clean(ledger, server, ask, provider, reply, failure):
    server.script = [reply]

    assert ask(provider) is failure
    assert len(server.requests) == 1
    assert calls.totals(ledger).outcomes == {failure: 1}
    assert KEY not in str(list(events.read(ledger)))


def test_a_retry_waits_as_long_as_the_server_asks(server, ask):
    server.script = [Raw(429, "", {"retry-after": "0.9"})]

    assert ask() == ANSWERED
    assert server.requests[1].at - server.requests[0].at >= 0.9


def test_a_wait_too_long_to_sit_out_stops_all_calls_meanwhile(server, ask):
    server.script = [Raw(429, "", {"retry-after": "3600"})]

    assert [ask(), ask()] == [Failure.OUTAGE, Failure.BREAKER_OPEN]
    assert len(server.requests) == 1


def test_a_silent_server_is_given_up_on(ledger, server, ask):
    server.gate.clear()

    assert ask(model_timeout_seconds=0.05) is Failure.OUTAGE
    assert calls.totals(ledger).outcomes == {"outage": 3}


def test_the_breaker_spares_a_dead_server_and_closes_once_it_answers(ledger, server, ask):
    server.script = [Raw(529, "", AT_ONCE)] * 9

    assert [ask() for _ in range(5)] == [Failure.OUTAGE] * 3 + [Failure.BREAKER_OPEN] * 2
    assert len(server.requests) == 9

    calls.open_breaker(ledger, 0)  # its rest is over
    assert [ask(), ask()] == [ANSWERED] * 2


def test_the_days_budget_holds_across_callers_and_counts_retries(ledger, server, ask):
    server.script = [Raw(500, "", AT_ONCE)] * 2
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: ask(max_calls_per_day=5), range(12)))

    assert (len(server.requests), answers.count(ANSWERED), answers.count(Failure.BUDGET_SPENT)) == (5, 3, 9)
    assert calls.totals(ledger).budget_spent


def test_breaches_and_invented_quotes_are_counted_on_the_raw_reply(ledger, server, ask):
    server.script = [
        json.dumps({"pattern": "late-recorded", "evidence_quote": "made up", "disposition": "CONTACT-EMPLOYEE"}),
        json.dumps({"pattern": "late-recorded", "evidence_quote": "hours  claimed: 8.0"}),
    ]
    ask(), ask()

    totals = calls.totals(ledger)
    assert (totals.calls, totals.breaches, totals.invented_quotes) == (2, 1, 1)


def test_a_reply_in_flight_is_discarded_even_if_the_switch_has_gone_on_again(ledger, server, ask):
    def flick(_):
        switch.turn(ledger, on=False, by="ada")
        switch.turn(ledger, on=True, by="ada")
        return CLEAN

    server.answer = flick
    assert ask() is Failure.SWITCHED_OFF


def test_switching_off_hangs_up_on_a_call_that_is_never_answered(ledger, server, ask):
    server.gate.clear()
    threading.Timer(0.2, lambda: switch.turn(ledger, on=False, by="ada")).start()

    assert ask() is Failure.SWITCHED_OFF


@pytest.mark.parametrize("damage", ["rpush", "set"])
def test_a_switch_that_cannot_be_read_is_off_until_it_is_turned_on(ledger, server, ask, damage):
    getattr(ledger.redis, damage)(keys.AI_TURNS, "garbage")

    assert (ask(), server.requests) == (Failure.SWITCHED_OFF, [])
    switch.turn(ledger, on=True, by="ada")
    assert ask() == ANSWERED


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"model_base_url": None}, "CHARGEWATCH_MODEL_BASE_URL"),
        ({"model_base_url": "localhost:8080"}, "not a web address"),
        ({"model_api_key": "sk-one\ntwo"}, "CHARGEWATCH_MODEL_API_KEY"),
        ({"model_price_input": 1}, "both or neither"),
    ],
)
def test_a_wrong_setting_is_named_before_anything_is_sent(server, ask, settings, named):
    with pytest.raises(ChargewatchError, match=named):
        ask(**settings)
    assert not server.requests
