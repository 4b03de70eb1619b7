import re
import subprocess
from datetime import UTC, datetime
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from ledger import basis, committing, dossiers, events, queue, status
from ledger.model import calls
from monitoring.metrics import render_metrics
from monitoring.stats import summarise
from schemas.events import ModelCalled
from tests.conftest import program
from tests.monitoring.feeding import feed, rows, store
from worker.judging import judge

DEPLOY = Path(__file__).parents[2] / "deploy"


def scrape(ledger):
    families = text_string_to_metric_families(render_metrics(ledger).decode())
    samples = [sample for family in families for sample in family.samples]
    return {" ".join((each.name.removeprefix("chargewatch_"), *each.labels.values())): each.value for each in samples}


def test_the_figures_agree_with_the_events_with_no_monitor_running(ledger):
    feed(ledger, rows("C", 5) + rows("L", 3, late=True) + rows("X", 2, late=True, code="EX-23"))
    store(ledger, rows("P", 2))
    queue.bury(ledger, "P-0000", "judging it raised ValueError")
    status.worker_seen(ledger, "w")

    found = scrape(ledger)

    assert [found[f"entries {state}"] for state in ("determined", "pending", "dead")] == [10, 1, 1]
    assert [found[f"determinations_total {each}"] for each in ("no-anomaly", "late-recorded")] == [5, 5]
    assert found["divergent_determinations_total"] == summarise(events.read(ledger)).divergent == 3
    waits = [event.latency_ms for event in events.read(ledger) if event.event == "entry.determined"]
    assert found["determination_latency_seconds_sum"] == sum(waits) / 1000
    assert found["determination_latency_seconds_bucket 0.1"] == sum(wait <= 100 for wait in waits)
    assert found["determination_latency_seconds_count"] == 10
    assert (found["workers"], found["monitor_running"]) == (1, 0)
    assert found["backlog_age_seconds"] > 0


def test_a_batch_that_is_committed_twice_counts_once(ledger):
    store(ledger, rows("C", 4))
    in_force, packets = basis.current(ledger), queue.claim(ledger, "w", 30)
    stamps = committing.read_stamps(ledger, packets)
    read = dossiers.read(ledger, in_force, list(stamps))
    judged = [committing.Judged(each, judge(each, in_force, datetime.now(UTC))) for each in read]

    for _ in range(2):
        committing.commit(ledger, in_force, packets, stamps, judged)

    assert scrape(ledger)["determinations_total no-anomaly"] == 4


def test_the_model_s_calls_cost_and_faults_are_given(ledger):
    use = {"latency_ms": 5, "input_tokens": 9, "cached_tokens": 0, "output_tokens": 1, "cost": 0.25}
    for breach in (True, False):
        calls.record(ledger, ModelCalled(model="m", outcome="answered", breach=breach, invented_quote=True, **use))

    found = scrape(ledger)

    names = ("calls_total answered", "cost_total", "breaches_total", "invented_quotes_total")
    assert [found[f"model_{name}"] for name in names] == [2, 0.5, 1, 2]


def test_a_scrape_costs_the_same_at_any_size(real_ledger):
    def commands():
        real_ledger.redis.config_resetstat()
        render_metrics(real_ledger)
        return {name: stats["calls"] for name, stats in real_ledger.redis.info("commandstats").items()}

    feed(real_ledger, rows("A", 1))
    render_metrics(real_ledger)
    small = commands()
    feed(real_ledger, rows("B", 2_500))

    assert commands() == small
    assert not any("scan" in name or name.endswith("_keys") for name in small)


def test_the_rules_and_the_manual_name_only_metrics_that_exist(real_ledger):
    real_ledger.redis.config_set("maxmemory", "4gb")
    try:
        exposed = set(re.findall(r"# TYPE chargewatch_(\w+)", render_metrics(real_ledger).decode()))
    finally:
        real_ledger.redis.config_set("maxmemory", 0)
    table = (DEPLOY.parent / "docs" / "monitoring.md").read_text().partition("| Metric, after")[2]
    documented = {name for row in table.splitlines()[2:] for name in re.findall(r"`(\w+)", row.split("|")[1])}

    assert set(re.findall(r"chargewatch_(\w+)", (DEPLOY / "alerts.yml").read_text())) <= exposed == documented


def test_promtool_accepts_the_metrics_and_sees_the_rules_fire(real_ledger):
    promtool = program("promtool")

    subprocess.run([promtool, "check", "metrics"], input=render_metrics(real_ledger), check=True)
    subprocess.run([promtool, "check", "config", "--syntax-only", DEPLOY / "prometheus.yml"], check=True)
    subprocess.run([promtool, "test", "rules", Path(__file__).with_name("alerts_test.yml")], check=True)
