"""/metrics. Every figure is read from the ledger's counters, so any board gives the same for the whole service."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import accumulate

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from ledger import alarms, counters, vitals
from ledger.connection import Ledger
from ledger.model import asks, calls, switch
from schemas.alarms import Alarm
from schemas.patterns import Pattern

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


def render_metrics(ledger: Ledger) -> bytes:
    return generate_latest(_LedgerCollector(ledger))


class _LedgerCollector(Collector):
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def collect(self) -> Iterator[Metric]:
        yield from _state(vitals.read(self._ledger))
        yield from _work(counters.read(self._ledger))
        yield from _model(self._ledger)
        yield from _alarms(self._ledger)


def _state(now: vitals.Vitals) -> Iterator[Metric]:
    status = now.status
    states = {"determined": status.determined, "pending": status.pending, "dead": status.dead}
    ages = {table.value: (now.now - at).total_seconds() for table, at in now.tables.items()}
    periods = {"open": len(now.open_periods), "closed": len(now.closed_periods)}
    yield _gauges("entries", "Accepted entries: pending is the backlog, and dead the dead letters.", "state", states)
    yield _gauge("backlog_age_seconds", "How long the oldest queued entry has waited.", now.backlog_seconds)
    yield _gauge("workers", "Workers that are running.", status.workers)
    yield _gauges("reference_age_seconds", "Time since each reference table was submitted.", "table", ages)
    yield _gauges("periods", "Periods that have entries or a report.", "state", periods)
    if now.memory_used is not None:
        yield _gauge("ledger_memory_ratio", "The share of Redis's maxmemory in use.", now.memory_used)


def _work(counts: Counter[str]) -> Iterator[Metric]:
    rows = {outcome: counts[f"rows:{outcome}"] for outcome in counters.ROW_OUTCOMES}
    patterns = {pattern.value: counts[f"pattern:{pattern}"] for pattern in Pattern}
    yield _counters("rows", "Rows of finished submissions.", "outcome", rows)
    yield _counters("determinations", "Answers stored, one for each revision of an entry.", "pattern", patterns)
    yield _counter("divergent_determinations", "Answers that differ from the exception code.", counts["divergent"])
    bounds = [*(str(bound / 1000) for bound in counters.LATENCY_BOUNDS_MS), "+Inf"]
    within = accumulate(counts[f"latency:{bucket}"] for bucket in range(len(bounds)))
    yield HistogramMetricFamily(
        "chargewatch_determination_latency_seconds",
        "From being queued to being answered.",
        buckets=list(zip(bounds, within, strict=True)),
        sum_value=counts["latency-ms"] / 1000,
    )


def _model(ledger: Ledger) -> Iterator[Metric]:
    totals = calls.totals(ledger)
    tokens = {"input": totals.input_tokens, "cached": totals.cached_tokens, "output": totals.output_tokens}
    yield _counters("model_calls", "Calls to the model.", "outcome", {"answered": 0, **totals.outcomes})
    yield _counters("model_tokens", "Tokens that the model's server reported.", "kind", tokens)
    yield _counter("model_wait_seconds", "Time spent waiting for the model.", totals.latency_ms / 1000)
    yield _counter("model_cost", "Cost of the calls, at the configured prices.", totals.cost or 0)
    yield _counter("model_breaches", "Raw replies that went beyond flagging.", totals.breaches)
    yield _counter("model_invented_quotes", "Raw replies whose quote is not evidence.", totals.invented_quotes)
    yield _gauge("model_backlog", "Readings that the model has yet to give.", asks.counts(ledger).outstanding)
    yield _gauge("model_budget_spent", "1 once today's calls have reached the limit.", totals.budget_spent)
    yield _gauge("model_on", "0 while the model is switched off.", switch.read(ledger).on)


def _alarms(ledger: Ledger) -> Iterator[Metric]:
    standing = Counter(each.alarm for each in alarms.active(ledger))
    stored = {alarm.value: standing[alarm] for alarm in Alarm if alarm is not Alarm.LEDGER_UNREACHABLE}
    yield _gauges("alarms", "Alarms that the monitor has raised and not cleared.", "alarm", stored)
    yield _gauge("monitor_running", "1 while a monitor is at work.", alarms.monitor_running(ledger))


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"chargewatch_{name}", meaning, value)


def _counter(name: str, meaning: str, value: float) -> Metric:
    return CounterMetricFamily(f"chargewatch_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    return _filled(GaugeMetricFamily(f"chargewatch_{name}", meaning, labels=[label]), values)


def _counters(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    return _filled(CounterMetricFamily(f"chargewatch_{name}", meaning, labels=[label]), values)


def _filled(family: GaugeMetricFamily | CounterMetricFamily, values: Mapping[str, float]) -> Metric:
    for label, value in values.items():
        family.add_metric([label], value)
    return family
