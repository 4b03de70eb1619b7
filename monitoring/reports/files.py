"""The report as three files: written to a folder, or one at a time for a download."""

from collections.abc import Iterable
from pathlib import Path

from monitoring.files import render_json, whole_file
from monitoring.reports.page import Listing, render_page
from monitoring.reports.workbook import write_workbook
from schemas.determination import Revision
from schemas.report import Report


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


def render_html(report: Report, revisions: Iterable[Revision]) -> bytes:
    listing = Listing()
    for revision in revisions:
        listing.add(revision)
    return render_page(report, listing)
