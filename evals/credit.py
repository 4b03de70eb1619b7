"""Whether a quote earns credit for a labelled line."""

from collections.abc import Iterable, Iterator

from policy.citation import fold

_MIN_PERCENT_OF_LINE = 60
_MIN_PERCENT_OF_QUOTE = 30


def earns_credit(quote: str | None, evidence: Iterable[str], record: str) -> bool:
    """It is in the record, covers most of a labelled line, and is not mostly something else."""
    text = fold(record)
    lines = [span for line in evidence for span in _spans(fold(line), text)]
    return any(_covers(quoted, line) for quoted in _spans(fold(quote or ""), text) for line in lines)


def _covers(quoted: range, line: range) -> bool:
    shared = min(quoted.stop, line.stop) - max(quoted.start, line.start)
    return 100 * shared >= max(_MIN_PERCENT_OF_LINE * len(line), _MIN_PERCENT_OF_QUOTE * len(quoted))


def _spans(part: str, text: str) -> Iterator[range]:
    start = -1
    while part and (start := text.find(part, start + 1)) >= 0:
        yield range(start, start + len(part))
