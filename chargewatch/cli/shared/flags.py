"""The flags that several commands take, one at a time."""

from pathlib import Path
from typing import Annotated, Literal

import typer

ReaderName = Literal["rules", "cascade", "model", "exception"]

PolicyFlag = Annotated[Path | None, typer.Option("--policy", metavar="FILE", help="Replaces the built-in policy.")]
ReaderFlag = Annotated[
    ReaderName | None,
    typer.Option("--reader", metavar="READER", help="rules (the default), cascade, model or exception."),
]
ReferenceFlag = Annotated[Path | None, typer.Option("--reference", metavar="DIR", help="A folder of reference tables.")]
SourceFlag = Annotated[str | None, typer.Option("--source", metavar="NAME", help="Whose rows or tables these are.")]
OutFlag = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write to.")]
ByFlag = Annotated[str | None, typer.Option("--by", metavar="NAME", help="Who does this. Default: your login.")]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]

LOOPBACK, PORT = "127.0.0.1", 9260

HostFlag = Annotated[str, typer.Option("--host", metavar="ADDRESS", help="The address that the board listens on.")]
PortFlag = Annotated[
    int, typer.Option("--port", metavar="PORT", min=0, max=65_535, help="The board's port; 0 is any free one.")
]
