import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitoring.saved_logs import read_log
from monitoring.stats import summarise
from schemas.errors import InputRefused
from schemas.figures import Latency


def line(number, entry, revision=1, pattern="no-anomaly", **more):
    head = {"id": f"{number}-0", "time": "2026-01-05T00:00:00Z", "event": "entry.determined", "version": 1}
    where = {"entry_id": entry, "revision": revision, "period": "P1", "charge_number": "CN-1"}
    answer = {"pattern": pattern, "surface_pattern": "no-anomaly", "reader": "rules"} if pattern else {}
    return json.dumps({**head, **where, **answer, "level": "info", "service": "worker", **more})


LOG = [
    '{"event":"worker.started","level":"info"}',
    line(1, "A", latency_ms=10),
    line(2, "B", pattern="late-recorded", latency_ms=20),
    line(3, "A", 2, "ceiling-exceeded", latency_ms=90),
    line(4, "C"),
    line(5, "C", 2, None, event="entry.removed"),
]


def stats_of(tmp_path, content, on_rejected=pytest.fail):
    (tmp_path / "log").write_bytes(content if isinstance(content, bytes) else "\n".join(content).encode())
    return summarise(read_log(tmp_path / "log", on_rejected))


def test_each_entry_counts_once_by_its_latest_revision(tmp_path):
    stats = stats_of(tmp_path, LOG)

    assert {pattern: n for pattern, n in stats.patterns.items() if n} == {"late-recorded": 1, "ceiling-exceeded": 1}
    assert (stats.entries, stats.divergent) == (2, 2)
    assert stats.latency_ms == Latency(samples=3, p50=20, p95=90, max=90)


@pytest.mark.parametrize(
    "content",
    [
        LOG[::-1] + LOG,
        [f"worker-1  | {each}" for each in ["Attaching to worker-1", *LOG]],
        gzip.compress("\n".join(LOG).encode()),
        "\r\n".join(LOG).encode("utf-16"),
        "\r\n".join(LOG).encode("utf-8-sig"),
    ],
    ids=["overlapping", "compose", "gzip", "powershell", "notepad"],
)
def test_a_log_as_people_save_it_gives_the_same_figures(tmp_path, content):
    assert stats_of(tmp_path, content) == stats_of(tmp_path, LOG)


def test_nothing_measured_is_null_and_never_zero(tmp_path):
    stats = stats_of(tmp_path, [line(1, "A")]).model_dump()

    assert (stats["entries"], stats["latency_ms"], stats["model_latency_ms"]) == (1, None, None)


def test_an_unknown_field_and_a_cut_line_are_named_and_left_out(tmp_path):
    rejected = []

    stats = stats_of(tmp_path, [line(1, "A"), line(2, "B", employee="EMP-1"), line(3, "C")[:40]], rejected.append)

    assert stats.entries == 1
    assert "line 2: 'employee'" in rejected[0] and "line 3: the JSON is cut short" in rejected[1]


@pytest.mark.parametrize("content", [b"employee,hours\nEMP-1,8\n", b"\x1f\x8b\x08 broken", b"\xff\xfe\x00"])
def test_a_file_that_is_no_log_is_refused(tmp_path, content):
    with pytest.raises(InputRefused, match="log"):
        stats_of(tmp_path, content)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 500), min_size=1, max_size=120))
def test_a_percentile_is_the_least_measured_value_that_covers_its_share(values):
    latency = Latency.of(values)

    for percent, found in ((50, latency.p50), (95, latency.p95), (100, latency.max)):
        assert found == min(v for v in values if 100 * sum(each <= v for each in values) >= percent * len(values))
