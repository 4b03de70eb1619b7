"""A file of control totals: the hours that the labor distribution holds for each charge number."""

from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import TypeVar

from producers.conventions import Rows, settle_table
from producers.filler import filler_reason, is_total
from producers.formats.grid import Grid, Unreadable, chosen_sheets
from producers.formats.opening import open_file, refusing
from producers.headers.columns import Column, Header, candidate_headers, places_of
from producers.headers.spellings import ENTRY_FIELDS
from producers.limits import MAX_TABLE_HOURS
from producers.options import DateOrder, DecimalMark, ReadOptions
from producers.values.dates import parse_stamp
from producers.values.durations import parse_duration
from producers.values.text import BadValue, one_line, parse_code
from schemas.closing import ControlTotal

_Value = TypeVar("_Value")

_FIELDS = {
    "charge_number": ENTRY_FIELDS["charge_number"],
    "hours": [*ENTRY_FIELDS["hours"], "distributed hours", "control hours", "total"],
    "week_ending": ["week ending", "week ending date", "week ended", "week end", "week end date", "w/e"],
    "week_starting": ["week starting", "week beginning", "week commencing", "week start", "week of"],
    "period": ENTRY_FIELDS["period"],
}
_DAYS_TO_WEEK_END = {"week_ending": 0, "week_starting": 6}


def read_control(path: Path, options: ReadOptions) -> tuple[ControlTotal, ...]:
    """One bad row refuses the file, since part of a control could pass a period that is not whole."""
    with refusing(one_line(path.name)):
        header, columns = _header(open_file(path, options.encoding).grids, options.sheet)
        rows = _data(header, columns)
        dated, numbered = places_of(columns, _DAYS_TO_WEEK_END), places_of(columns, ["hours"])
        order, mark = settle_table(rows, dated, numbered, options, header.grid.usual_mark)
        return tuple(_total(row, cells, columns, order, mark) for row, cells in rows)


def _header(grids: list[Grid], sheet: str | None) -> tuple[Header, dict[str, Column]]:
    chosen = chosen_sheets(grids, sheet)
    headers = [header for grid in chosen if (header := next(filter(_has_totals, candidate_headers(grid)), None))]
    if not headers:
        raise Unreadable(
            f"{'that sheet' if sheet else 'it'} holds no control totals. "
            "Give it the columns charge_number and hours, and week_ending if the totals are weekly."
        )
    if len(headers) > 1:
        raise Unreadable("more than one sheet holds control totals. Choose this period's with --sheet.")
    header, columns = headers[0], headers[0].fields(_FIELDS)
    if "week" in header.keys and not columns.keys() & _DAYS_TO_WEEK_END.keys():
        raise Unreadable("a week may be given by its first or last day. Name it week_starting or week_ending.")
    header.refuse_repeats(columns.values())
    return header, columns


def _has_totals(header: Header) -> bool:
    return header.fields(_FIELDS).keys() >= {"charge_number", "hours"}


def _data(header: Header, columns: dict[str, Column]) -> Rows:
    rows: Rows = []
    identifying = [columns[field] for field in ("charge_number", *_DAYS_TO_WEEK_END) if field in columns]
    for row, cells in header.whole_body("Sum it by charge number."):
        if isinstance(cells, str):
            raise Unreadable(cells, row)
        if not (filler_reason(header, row, cells) or is_total(cells, [each.read(cells) for each in identifying])):
            rows.append((row, cells))
    if not rows:
        raise Unreadable("it has a header and no totals. Check that the export finished.")
    if "period" in columns and len({columns["period"].read(cells) for _, cells in rows} - {""}) > 1:
        raise Unreadable("it holds totals for more than one period. Keep only the rows of the one being closed.")
    return rows


def _total(
    row: int, cells: list[str], columns: dict[str, Column], order: DateOrder | None, mark: DecimalMark | None
) -> ControlTotal:
    def required(field: str, parse: Callable[[str], _Value | None]) -> _Value:
        try:
            if (value := parse(columns[field].read(cells))) is None:
                raise BadValue("is empty. Fill it in")
        except BadValue as fault:
            raise Unreadable(f"{columns[field].label} {fault} and close the period again.", row) from None
        return value

    week_ends = (
        required(field, lambda text: parse_stamp(text, order).day) + timedelta(days=days)
        for field, days in _DAYS_TO_WEEK_END.items()
        if field in columns and columns[field].read(cells)
    )
    return ControlTotal(
        required("charge_number", parse_code),
        required("hours", lambda text: parse_duration(text, "hours", mark, MAX_TABLE_HOURS)),
        next(week_ends, None),
    )
