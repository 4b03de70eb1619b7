"""The report as three files: written to a folder, or one at a time for a download."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import IO

from monitoring.reports.page import Listing, render_page
from monitoring.reports.workbook import write_workbook
from schemas.determination import Revision
from schemas.errors import ChargewatchError
from schemas.report import Report

__all__ = ["render_html", "render_json", "whole_file", "write_reports", "write_workbook"]


def write_reports(report: Report, revisions: Iterable[Revision], folder: Path) -> None:
    """`revisions` gives the period's flagged and undecided entries in entry id order, and is read once."""
    listing = Listing()
    with (
        whole_file(folder / "report.json") as data,
        whole_file(folder / "report.html") as page,
        whole_file(folder / "report.xlsx") as workbook,
    ):
        write_workbook(report, listing.watching(revisions), workbook)
        page.write(render_page(report, listing))
        data.write(render_json(report))


def render_json(report: Report) -> bytes:
    return report.model_dump_json(indent=2).encode() + b"\n"


def render_html(report: Report, revisions: Iterable[Revision]) -> bytes:
    listing = Listing()
    for revision in revisions:
        listing.add(revision)
    return render_page(report, listing)


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes its name only once it is whole. On any failure, an earlier one stays."""
    partial = path.with_name(f".{token_hex(8)}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("xb") as file:
            yield file
        partial.replace(path)
    except OSError as error:
        raise ChargewatchError(
            f"{path} cannot be written: {error.strerror}. "
            "Check the folder and its free space, close the file if it is open, and try again."
        ) from error
    finally:
        with suppress(OSError):
            partial.unlink()
