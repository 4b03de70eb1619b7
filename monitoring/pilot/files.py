"""The published aggregate, as JSON and as one self-contained page."""

from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from monitoring.reports import wording
from monitoring.reports.files import whole_file
from schemas.pilot import Aggregate


def write_aggregate(aggregate: Aggregate, folder: Path) -> None:
    with whole_file(folder / "pilot.json") as data, whole_file(folder / "pilot.html") as page:
        data.write(render_json(aggregate))
        page.write(render_page(aggregate))


def render_json(aggregate: Aggregate) -> bytes:
    return aggregate.model_dump_json(indent=2).encode() + b"\n"


def render_page(aggregate: Aggregate) -> bytes:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader("monitoring.pilot"), PackageLoader("monitoring.reports")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(counted=wording.counted, percent=wording.percent)
    environment.filters.update(name=wording.NAMES.get, moment=wording.moment, number="{:,}".format)
    return environment.get_template("pilot.html").render(aggregate=aggregate).encode(errors="replace")
