"""Progress bars, receipts and period summaries on the terminal."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from chargewatch.cli.shared.terminal import say, tell
from monitoring.reports.wording import shortfalls
from monitoring.wording import counted, percent
from schemas.receipts import Receipt, Rejection
from schemas.report import CellStatus, Report

_REJECTIONS_SHOWN = 10
_CELLS_SHOWN = 10


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function of (done, total). Off a terminal it shows nothing."""
    console = Console(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def show_receipt(receipt: Receipt, *, with_id: bool = True) -> None:
    parts = ("new", "duplicate", "corrected", "skipped", "rejected")
    line = f"{receipt.file}: {counted(receipt.rows_read, 'row')} read = "
    line += " + ".join(f"{getattr(receipt, part):,} {part}" for part in parts)
    line += "" if receipt.table else f"; {receipt.hours:,.2f} hours"
    line += f"; {receipt.superseded:,} superseded" if receipt.superseded else ""
    say(line)
    if with_id:
        state = "; withdrawn" if receipt.withdrawn_at else "" if receipt.finished else "; not finished"
        say(f"  receipt {receipt.id} at {receipt.at:%Y-%m-%d %H:%M} UTC, sha256 {receipt.sha256}{state}")


def show_warnings(receipt: Receipt, rejections: Iterable[Rejection], where_the_rest_are: str) -> None:
    for warning in receipt.warnings:
        tell(f"Warning: {receipt.file}: {warning}")
    for rejection in islice(rejections, _REJECTIONS_SHOWN):
        tell(f"{rejection.source}, row {rejection.row}: {rejection.reason}")
    if receipt.rejected > _REJECTIONS_SHOWN:
        tell(f"... and {receipt.rejected - _REJECTIONS_SHOWN:,} more: {where_the_rest_are}")


def show_report(report: Report, folder: Path) -> None:
    totals, compared = report.totals, report.exception_report
    revision = f" (revision {report.revision})" if report.revision > 1 else ""
    say(f"\n{report.period}{revision}: {counted(totals.entries, 'entry', 'entries')}, {totals.hours:,.2f} hours")
    say(f"  {totals.flagged:,} flagged, {totals.undecided:,} for an analyst, {totals.clean:,} clean")
    show_table([f"{each.flagged:,}", each.pattern] for each in report.anomalies if each.flagged)
    if compared.agreed or compared.misnamed or compared.false_alarms:
        say(
            f"  The exception report: {compared.agreed:,} right, {compared.missed:,} missed, "
            f"{compared.misnamed:,} misnamed, {counted(compared.false_alarms, 'false alarm')}"
        )
    elif compared.missed:
        say("  No decided entry has a known exception code, so every flag counts as missed by the exception report.")
    for status in (CellStatus.RAISED, CellStatus.HELD_BACK):
        cells = report.cells(status)
        for cell in cells[:_CELLS_SHOWN]:
            share = f"{cell.flagged:,} of {cell.entries:,} flagged ({percent(cell.flagged, cell.entries)})"
            say(f"  CR-1 {status}: {cell.charge_number}, {share}, {counted(cell.distinct_employees, 'employee')}")
        if len(cells) > _CELLS_SHOWN:
            say(f"  ... and {len(cells) - _CELLS_SHOWN:,} more {status}")
    for shortfall in shortfalls(report):
        say(f"  Incomplete: {shortfall}")
    say(f"  Report: {folder / report.period / 'report.html'}")


def show_table(rows: Iterable[Sequence[str]]) -> None:
    """Figures first, aligned to the right; the last column is text."""
    listed = list(rows)
    widths = [max(map(len, column)) for column in zip(*listed, strict=True)]
    for row in listed:
        say("    " + "  ".join([*(cell.rjust(width) for cell, width in zip(row[:-1], widths, strict=False)), row[-1]]))
