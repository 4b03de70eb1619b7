"""Flags and output that several commands share."""

import getpass
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from ledger.connection import Ledger
    from schemas.policy import Policy
    from schemas.settings import Settings

REJECTED_SOME = 1
NOTHING_DONE = 2

RedisUrlFlag = Annotated[
    str | None,
    typer.Option("--redis-url", metavar="URL", help="Or CHARGEWATCH_REDIS_URL.", rich_help_panel="Settings"),
]
DataDirFlag = Annotated[
    Path | None, typer.Option("--data-dir", metavar="DIR", help="Or CHARGEWATCH_DATA_DIR.", rich_help_panel="Settings")
]
PolicyFlag = Annotated[Path | None, typer.Option("--policy", metavar="FILE", help="Replaces the built-in policy.")]
ReaderName = Literal["rules", "cascade", "model", "exception"]
ReaderFlag = Annotated[ReaderName | None, typer.Option("--reader", help="Who reads the entries. Default: rules.")]
ReferenceFlag = Annotated[Path | None, typer.Option("--reference", metavar="DIR", help="A folder of reference tables.")]
OutFlag = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write to.")]
ByFlag = Annotated[str | None, typer.Option("--by", metavar="NAME", help="Who does this. Default: your login.")]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def settings_from(redis_url: str | None = None, data_dir: Path | None = None, **others: object) -> "Settings":
    from schemas.settings import load_settings

    return load_settings(redis_url=redis_url, data_dir=data_dir, **others)


def open_ledger(settings: "Settings") -> "Ledger":
    from chargewatch.runtime.redis_server import service_url
    from ledger.connection import connect

    return connect(service_url(settings))


def given_policy(path: Path | None) -> "Policy | None":
    """With no file, a service's process takes the ledger's policy."""
    from policy.loading import load_policy

    return load_policy(path) if path else None


def say(text: str = "") -> None:
    """A result, on standard output."""
    print(_plain(text))


def tell(text: str) -> None:
    """Progress, a warning or an error, on standard error."""
    print(_plain(text), file=sys.stderr)


def _plain(text: str) -> str:
    """Users' text must not drive the terminal."""
    return "".join(c if c.isprintable() or c in "\n\t" else "\N{REPLACEMENT CHARACTER}" for c in text)


def who(name: str | None) -> str:
    """Whom an action is attributed to."""
    try:
        return name or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return f"uid {os.getuid()}"
