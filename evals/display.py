"""Scores and comparisons as Markdown tables, padded so that they also read well in a terminal."""

from collections.abc import Iterable, Sequence

from evals.compare import Change
from evals.figures import MEANINGS
from evals.scores import Scores
from schemas.patterns import Pattern

_HEADLINE = (
    "exact_match",
    "anomaly_recall",
    "divergent_accuracy",
    "wrong_flags",
    "silent_misses",
    "line_credit",
    "invented_quotes",
)


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    cells = [[_plain(cell) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def describe(scores: Scores) -> str:
    run = scores.run
    heading = (
        f"Reader {run.reader} ({_plain(run.reader_version)}) on {scores.cases} cases ({run.data_hash}), "
        f"policy {run.policy_version}.\nA figure is: share (count/denominator; 95% interval)."
    )
    parts = (
        heading,
        _figures(scores),
        _confusion(scores),
        _calibration(scores),
        _cells(scores),
        _sources(scores),
    )
    return "\n\n".join(part for part in parts if part)


def headline(scores: Scores, cases_name: str) -> str:
    """A row for the reader and one for each floor."""
    readers = {scores.run.reader: scores.figures} | {f"{n} floor": f for n, f in scores.floors.items()}
    return table(
        ("Cases", "Reader", *(MEANINGS[name].title for name in _HEADLINE)),
        ((cases_name, reader, *(figures[name] for name in _HEADLINE)) for reader, figures in readers.items()),
    )


def describe_changes(changes: Iterable[Change]) -> str:
    return table(("Figure", "Baseline", "Candidate", "Verdict"), changes)


def _figures(scores: Scores) -> str:
    floors = scores.floors.values()
    return table(
        ("Figure", scores.run.reader, *(f"{name} floor" for name in scores.floors)),
        (
            (MEANINGS[name].title, figure, *(floor.get(name, "") for floor in floors))
            for name, figure in scores.figures.items()
            if figure.of or name in _HEADLINE
        ),
    )


def _confusion(scores: Scores) -> str:
    return table(
        ("Label, against answer", *range(1, len(Pattern) + 1)),
        (
            (f"{number} {label}", *(scores.confusion[label].get(answer, ".") for answer in Pattern))
            for number, label in enumerate(Pattern, 1)
        ),
    )


def _calibration(scores: Scores) -> str:
    rows = [(f"{b.at_least:.2f}", f"{b.mean_confidence:.1%}", b.right) for b in scores.calibration]
    return table(("Confidence from", "Mean confidence", "Right"), rows) if rows else ""


def _cells(scores: Scores) -> str:
    return table(
        ("CR-1 cells", "Found", "Missed", "Spurious"),
        (
            (status, len(sets.found), len(sets.missed), len(sets.spurious))
            for status, sets in scores.concentration.items()
        ),
    )


def _sources(scores: Scores) -> str:
    return table(("Source", "Right"), scores.right_by_source.items()) if len(scores.right_by_source) > 1 else ""


def _plain(cell: object) -> str:
    return "".join(char if char.isprintable() and char != "|" else "?" for char in str(cell))
