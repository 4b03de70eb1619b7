"""The Jinja environment of every page: the board's, the report's and the pilot's."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from monitoring import wording
from schemas.hours import format_hours


def templates_of(*packages: str) -> Environment:
    """A template is looked for in each package's templates/, in turn."""
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in packages]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals.update(caution=wording.CAUTION, percent=wording.percent)
    templates.filters.update(
        name=wording.name,
        counted=wording.counted,
        moment=wording.moment,
        hours=format_hours,
        number="{:,}".format,
        decimal="{:,.2f}".format,
    )
    return templates
