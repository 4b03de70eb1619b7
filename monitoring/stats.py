"""Counts and latencies, from events alone."""

from collections import Counter
from collections.abc import Iterable

from schemas.base import Strict
from schemas.events import EntryDetermined, EntryRemoved, Event, ModelCalled
from schemas.figures import Latency
from schemas.patterns import Pattern


class Stats(Strict):
    """`entries`, `patterns` and `divergent` count each entry once, by its latest revision."""

    entries: int
    patterns: dict[Pattern, int]
    divergent: int
    latency_ms: Latency | None
    model_latency_ms: Latency | None
    events: dict[str, int]


def summarise(events: Iterable[Event]) -> Stats:
    """The events may come in any order, and more than once, as they do in several processes' logs."""
    seen: set[str] = set()
    names: Counter[str] = Counter()
    latest: dict[str, tuple[int, Pattern | None, bool]] = {}
    latencies, model_latencies = [], []
    for event in events:
        if event.id in seen:
            continue
        if event.id:
            seen.add(event.id)
        names[event.event] += 1
        if isinstance(event, ModelCalled):
            model_latencies.append(event.latency_ms)
        if isinstance(event, EntryDetermined) and event.latency_ms is not None:
            latencies.append(event.latency_ms)
        if isinstance(event, EntryDetermined | EntryRemoved) and event.revision > latest.get(event.entry_id, (0,))[0]:
            latest[event.entry_id] = _standing(event)
    patterns = Counter(pattern for _, pattern, _ in latest.values() if pattern)
    return Stats(
        entries=patterns.total(),
        patterns={pattern: patterns[pattern] for pattern in Pattern},
        divergent=sum(divergent for _, _, divergent in latest.values()),
        latency_ms=Latency.of(latencies),
        model_latency_ms=Latency.of(model_latencies),
        events=dict(sorted(names.items())),
    )


def _standing(event: EntryDetermined | EntryRemoved) -> tuple[int, Pattern | None, bool]:
    if isinstance(event, EntryRemoved):
        return event.revision, None, False
    return event.revision, event.pattern, event.pattern is not event.surface_pattern
