"""The one shape that CSV, workbooks and JSON are all read into."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from producers.options import DecimalMark


class Unreadable(Exception):
    """The whole file is refused. The message gives the cause and the remedy; the catcher adds the file."""

    def __init__(self, message: str, row: int | None = None) -> None:
        super().__init__(message)
        self.row = row


# A row's number as its user sees it, then its cells, or the reason that it has none.
Line: TypeAlias = tuple[int, list[str] | str]


@dataclass(frozen=True)
class Grid:
    format: str
    lines: Callable[[], Iterator[Line]]  # from the top, each time that it is called
    keys: list[str] | None = None  # JSON names its values, so none of its lines is a header
    sheet: str | None = None
    usual_mark: DecimalMark | None = "point"  # where no number in the file shows it


def chosen_sheets(grids: list[Grid], name: str | None) -> list[Grid]:
    """The sheet that --sheet names. The flag means nothing to a file that has no sheets."""
    if name is None or not any(grid.sheet for grid in grids):
        return grids
    if named := [grid for grid in grids if str(grid.sheet).strip().casefold() == name.strip().casefold()]:
        return named
    sheets = ", ".join(str(grid.sheet) for grid in grids)
    raise Unreadable(f"it shows no sheet named {name}. Give --sheet one of: {sheets}.")
