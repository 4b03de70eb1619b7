"""report.html: one self-contained page, with no script, that prints well."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from jinja2 import Template

from monitoring.reports import wording
from monitoring.templating import templates_of
from schemas.determination import Determination, Revision
from schemas.patterns import ANOMALY_OF
from schemas.report import CellStatus, Report

MAX_LISTED = 200  # in any one list; the workbook has the rest
MAX_BELOW = 6  # charge numbers charted that are neither raised, held back nor elevated


class Listing:
    """The first entries of each pattern and each doubt, so that a common one never crowds out a rare one."""

    def __init__(self) -> None:
        self.groups: dict[str, list[Determination]] = defaultdict(list)

    def add(self, revision: Revision) -> None:
        answer = revision.answer
        group = self.groups[answer.doubt or answer.pattern]
        if len(group) < MAX_LISTED and not revision.removed:
            group.append(answer)

    def watching(self, revisions: Iterable[Revision]) -> Iterator[Revision]:
        for revision in revisions:
            self.add(revision)
            yield revision


def render_page(report: Report, listing: Listing) -> bytes:
    notable = [cell for cell in report.concentration if cell.status is not CellStatus.BELOW or cell.elevated]
    below = [cell for cell in report.concentration[len(notable) :] if cell.flagged or cell.two_anomalies]
    page = _template().render(
        report=report,
        groups=listing.groups,
        charted=notable[:MAX_LISTED] + below[:MAX_BELOW],
        raised=report.cells(CellStatus.RAISED),
        held_back=report.cells(CellStatus.HELD_BACK),
        checked_for={ANOMALY_OF[row.topic]: row.checked for row in report.coverage},
        shortfalls=wording.shortfalls(report),
        share_needed=wording.share_needed(report),
        max_listed=MAX_LISTED,
    )
    return page.encode(errors="replace")


@cache
def _template() -> Template:
    return templates_of("monitoring.reports").get_template("report.html")
