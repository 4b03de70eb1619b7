"""The published aggregate, as JSON and as one self-contained page."""

from pathlib import Path

from monitoring.files import render_json, whole_file
from monitoring.templating import templates_of
from schemas.pilot import Aggregate


def write_aggregate(aggregate: Aggregate, folder: Path) -> None:
    with whole_file(folder / "pilot.json") as data, whole_file(folder / "pilot.html") as page:
        data.write(render_json(aggregate))
        page.write(render_page(aggregate))


def render_page(aggregate: Aggregate) -> bytes:
    template = templates_of("monitoring.pilot", "monitoring.reports").get_template("pilot.html")
    return template.render(aggregate=aggregate).encode(errors="replace")
