"""The flags that say how to read a file. Each is a field of `ReadOptions`."""

from typing import Annotated, Any

import typer

from producers.options import DateOrder, DecimalMark, DurationUnit


def _flag(name: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(name, help=text, metavar=metavar, rich_help_panel="Reading files", show_default=False)


MappingFlag = Annotated[
    str | None, _flag("--mapping", "A built-in mapping or your own. Default: by the header.", "NAME|FILE")
]
DateOrderFlag = Annotated[DateOrder | None, _flag("--date-order", "Whether 03/04 has the day or month first.")]
EmployeeFlag = Annotated[
    str | None, _flag("--employee", "Whose hours these are, for an export with no employee column.", "REF")
]
DecimalMarkFlag = Annotated[
    DecimalMark | None, _flag("--decimal-mark", "The mark before decimals, where 1.234 could be either.")
]
DurationUnitFlag = Annotated[
    DurationUnit | None, _flag("--duration-unit", "What a bare number in the duration column counts.")
]
SheetFlag = Annotated[str | None, _flag("--sheet", "The sheet of entries, where a workbook has several.", "NAME")]
EncodingFlag = Annotated[
    str | None, _flag("--encoding", "The encoding of a file that is not Unicode, such as cp1251.", "NAME")
]
