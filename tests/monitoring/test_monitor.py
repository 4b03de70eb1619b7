import json
from datetime import UTC, datetime, timedelta

import pytest

from ledger import activity, alarms, events, keys, queue, status, vitals
from ledger.connection import connect
from ledger.model import calls
from monitoring.alarms.monitor import Monitor
from monitoring.metrics import render_metrics
from schemas.errors import ChargewatchError
from schemas.events import ModelCalled, SubmissionStored
from schemas.settings import Settings
from tests.conftest import RedisServer, wait_for
from tests.monitoring.feeding import feed, rows, store

NEVER_OVERDUE = 100_000


@pytest.fixture
def ledger(real_ledger):
    """A monitor only ever runs beside a service, which needs a real Redis."""
    return real_ledger


class Clock:
    now = 0

    def __call__(self):
        return self.now


def a_monitor(ledger, receiver=None, clock=None):
    settings = Settings(alarm_webhook=receiver and receiver.url, alarm_close_days=NEVER_OVERDUE)
    return Monitor(ledger, settings, clock or Clock())


def told(ledger):
    return [(event.event, event.alarm) for event in events.read(ledger) if event.event.startswith("alarm.")]


def kill_an_entry(ledger):
    store(ledger, rows("D", 1))
    queue.bury(ledger, "D-0000", "judging it raised ValueError")


def test_an_alarm_is_raised_once_and_cleared_once_even_across_a_restart(ledger, receiver):
    kill_an_entry(ledger)
    first = a_monitor(ledger, receiver)
    first.turn(), first.turn()
    ledger.redis.delete(keys.MONITOR)  # as when a dead monitor's lease runs out
    second = a_monitor(ledger, receiver)
    second.turn()
    assert [alarm.summary for alarm in alarms.active(ledger)] == ["1 of 1 entry could not be judged."]

    queue.judge_again(ledger, ["D-0000"])
    feed(ledger)
    second.turn(), second.turn()

    expected = [("alarm.raised", "dead-letters"), ("alarm.cleared", "dead-letters")]
    assert told(ledger) == [(post["event"], post["alarm"]) for post in receiver.posts] == expected
    assert alarms.active(ledger) == []


def test_a_second_monitor_stands_by(ledger):
    a_monitor(ledger).turn()
    kill_an_entry(ledger)

    a_monitor(ledger).turn()

    assert told(ledger) == []


def test_a_webhook_that_fails_gets_the_alarm_later_and_once(ledger, receiver):
    kill_an_entry(ledger)
    status.worker_seen(ledger, "w")
    monitor = a_monitor(ledger, receiver, clock := Clock())
    receiver.status = 503
    monitor.turn()
    receiver.status = 200
    monitor.turn()
    assert (len(alarms.active(ledger)), receiver.posts) == (1, [])

    clock.now = 30
    monitor.turn(), monitor.turn()

    assert [post["id"] for post in receiver.posts] == [alarms.active(ledger)[0].id]


@pytest.mark.parametrize(
    "address",
    [
        "hooks/s3cret",
        "ftp://127.0.0.1/s3cret",
        "http://127.0.0.1:s3cret/",
        "http://127.0.0.1:99999/s3cret",
        "http:/s3cret",
    ],
)
def test_a_webhook_that_is_no_web_address_is_refused_without_being_shown(real_ledger, address):
    with pytest.raises(ChargewatchError, match="CHARGEWATCH_ALARM_WEBHOOK") as refusal:
        Monitor(real_ledger, Settings(alarm_webhook=address))
    assert "s3cret" not in str(refusal.value)


def test_a_worker_gets_time_to_start(ledger):
    monitor = a_monitor(ledger, clock=(clock := Clock()))
    monitor.turn()
    assert told(ledger) == []

    clock.now = 15
    monitor.turn()
    status.worker_seen(ledger, "w")
    monitor.turn()

    assert told(ledger) == [("alarm.raised", "no-worker"), ("alarm.cleared", "no-worker")]


def test_events_that_were_missed_or_left_unacknowledged_count_once_past_an_unreadable_one(ledger):
    activity.fold(ledger)
    ledger.redis.xadd(keys.EVENTS, {"json": '{"event":"period.changed","period":"P1","employee":"EMP-1"}'})
    feed(ledger, rows("C", 150) + rows("L", 50, late=True))
    ledger.redis.xreadgroup(keys.MONITOR_GROUP, "monitor", {keys.EVENTS: ">"}, count=70)  # by one that then died
    monitor = a_monitor(ledger)

    assert [monitor.turn() for _ in range(3)] == [False, True, True]
    assert [(each.alarm, each.figure, each.denominator) for each in alarms.active(ledger)] == [("flag-rate", 50, 200)]


def test_counts_age_from_recent_to_earlier_and_then_go(ledger):
    feed(ledger, rows("C", 3))
    activity.fold(ledger)

    seen = [activity.read(ledger, datetime.now(UTC) + timedelta(days=days)) for days in (0, 2, 16, 0)]

    counts = [(each.recent["pattern:no-anomaly"], each.earlier["pattern:no-anomaly"]) for each in seen]
    assert counts == [(3, 0), (0, 3), (0, 0), (0, 0)]


def test_a_feed_that_only_repeats_itself_is_still_silent(ledger):
    counts = dict.fromkeys(("new", "corrected", "skipped", "rejected", "superseded"), 0)
    events.publish(ledger, SubmissionStored(receipt="r", rows_read=5, duplicate=5, **counts))

    activity.fold(ledger)

    assert list(activity.read(ledger, datetime.now(UTC)).latest) == ["submission.stored"]


def test_a_model_s_faults_and_its_spent_budget_raise_alarms(ledger):
    assert calls.admit(ledger, 0, limit=1) is None
    tokens = {"input_tokens": 9, "cached_tokens": 0, "output_tokens": 1}
    calls.record(
        ledger, ModelCalled(model="m", outcome="answered", latency_ms=5, breach=True, invented_quote=True, **tokens)
    )
    assert calls.admit(ledger, 0, limit=1)

    a_monitor(ledger).turn()

    assert {alarm for _, alarm in told(ledger)} == {"breach", "invented-quote", "budget-spent"}


def test_losing_redis_reaches_the_webhook_and_so_does_its_return(tmp_path, receiver):
    server = RedisServer(tmp_path).start()
    try:
        monitor = a_monitor(connect(server.url), receiver, clock := Clock())
        monitor.turn()
        server.kill()
        clock.now = 15
        monitor.turn(), monitor.turn()
        server.start()
        monitor.turn()
    finally:
        server.kill()

    assert [post["event"] for post in receiver.posts] == ["alarm.raised", "alarm.cleared"]
    assert {post["alarm"] for post in receiver.posts} == {"ledger-unreachable"}


def test_a_redis_that_cannot_write_to_its_disk_reaches_the_webhook(failing_disk, receiver):
    url, fail = failing_disk
    monitor = a_monitor(connect(url), receiver, clock := Clock())
    monitor.turn()
    fail()
    clock.now = 15

    monitor.turn()

    assert [post["alarm"] for post in receiver.posts] == ["ledger-unreachable"]


def test_a_full_redis_can_still_raise_its_alarm(tmp_path):
    server = RedisServer(tmp_path).start()
    try:
        monitor = a_monitor(ledger := connect(server.url))
        monitor.turn()
        ledger.redis.config_set("maxmemory", 1)
        monitor.turn()
        assert told(ledger) == [("alarm.raised", "ledger-filling")]
        assert b'chargewatch_alarms{alarm="ledger-filling"} 1' in render_metrics(ledger)
    finally:
        server.kill()


def test_a_table_that_is_sent_again_unchanged_is_fresh(service, real_ledger, tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables" / "roster.csv").write_text("charge_number,employee\nCN-1,EMP-1\n")
    service("submit", "--reference", "tables")
    first = vitals.read(real_ledger).tables["roster"]

    service("submit", "--reference", "tables")

    assert vitals.read(real_ledger).tables["roster"] > first


def test_the_command_logs_only_json_and_stops_cleanly(service, real_ledger, receiver):
    kill_an_entry(real_ledger)
    service.env["CHARGEWATCH_ALARM_WEBHOOK"] = receiver.url
    process = service.start("monitor")
    wait_for(lambda: receiver.posts)
    process.terminate()

    assert process.wait() == 0
    log = process.log.read_text()
    assert [json.loads(line)["event"] for line in log.splitlines()] == ["monitor.started", "alarm.raised"]
    assert "s3cret" not in log and not alarms.monitor_running(real_ledger)


def test_a_service_that_cannot_start_says_why_in_json(cli, tmp_path):
    line = json.loads(cli("monitor", "--redis-url", f"unix://:hunter2@{tmp_path}/none.sock", status=2).stderr)

    assert "Cannot reach Redis" in line["message"] and "hunter2" not in line["message"]
