"""`generate`: data whose answers are known."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from chargewatch.cli.shared.terminal import tell
from schemas.errors import ChargewatchError

_Seed = Annotated[int, typer.Option(metavar="N", min=0, help="The same seed always gives the same bytes.")]
_NewFolder = Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")]

generate = typer.Typer(
    no_args_is_help=True,
    help="Make synthetic data with known answers.\n\nExample: chargewatch generate rows --out sample",
)


@generate.command()
def rows(
    out: _NewFolder,
    size: Annotated[int, typer.Option(metavar="N", min=1, help="How many rows.")] = 3000,
    seed: _Seed = 0,
    shuffled: Annotated[bool, typer.Option("--shuffled", help="In random order, not by date.")] = False,
    one_number: Annotated[
        bool, typer.Option("--one-number", help="All on one charge number, whose ceiling is crossed.")
    ] = False,
    elevated: Annotated[bool, typer.Option("--elevated", help="Plant several times the anomalies.")] = False,
) -> None:
    """Write one period as entries.csv and reference/, with the right answers in expected/.

    Example: chargewatch generate rows --size 100000 --shuffled --out sample
    """
    from evals.generate.quarter import RowPlan
    from evals.generate.rows import write_expected, write_rows

    plan = RowPlan(size, seed, shuffled, one_number, elevated)
    with _filling(out):
        write_rows(out, plan)
        write_expected(out / "expected", plan)


@generate.command()
def records(
    out: _NewFolder,
    size: Annotated[int, typer.Option(metavar="N", min=1, help="How many records.")] = 72,
    seed: _Seed = 0,
) -> None:
    """Write labelled records as cases.jsonl. With no options, they are the standard set.

    Example: chargewatch generate records --out standard
    """
    from evals.generate.records import generate_records, write_cases

    with _filling(out):
        write_cases(out / "cases.jsonl", generate_records(size, seed))


@generate.command()
def contractor(
    out: _NewFolder,
    employees: Annotated[int, typer.Option(metavar="N", min=20, max=100_000, help="How many people.")] = 60,
    seed: _Seed = 0,
) -> None:
    """Write five weeks of a contractor's nightly exports and rosters, with its policy and mapping.

    Example: chargewatch generate contractor --out sample
    """
    from evals.generate.contractor.books import write_contractor

    with _filling(out):
        write_contractor(out, employees, seed)


@contextmanager
def _filling(folder: Path) -> Iterator[None]:
    """Generated files bear the same names as real ones, so they never go beside any."""
    try:
        if folder.exists() and any(folder.iterdir()):
            raise ChargewatchError(f"{folder} is not empty. Give --out a new or empty folder.")
        yield
    except OSError as error:
        raise ChargewatchError(f"{folder}: {error.strerror}. Give --out a folder that you can write to.") from error
    tell(f"Wrote in {folder}: {', '.join(sorted(each.name for each in folder.iterdir()))}")
