"""`eval` and `generate`: measuring a reader, and making data whose answers are known."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from chargewatch.cli.common import PolicyFlag, ReaderName
from schemas.errors import ChargewatchError
from schemas.patterns import Reader

_Seed = Annotated[int, typer.Option(metavar="N", min=0, help="The same seed always gives the same bytes.")]
_NewFolder = Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")]


class _ScoreByDefault(TyperGroup):
    """Lets `eval FILE` stand beside `eval compare`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, *ctx.help_option_names):
            args = ["score", *args]
        return super().parse_args(ctx, args)


evaluate = typer.Typer(
    cls=_ScoreByDefault,
    no_args_is_help=True,
    help="Score a reader on labelled cases, or compare two runs.\n\n"
    "`eval FILE` is short for `eval score FILE`.\n\n"
    "Example: chargewatch eval cases.jsonl --reader rules --json",
)
generate = typer.Typer(
    no_args_is_help=True,
    help="Make synthetic data with known answers.\n\nExample: chargewatch generate rows --out sample",
)


@evaluate.command()
def score(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A .jsonl file, a .cases file or a folder of .cases files.")
    ],
    reader: Annotated[ReaderName, typer.Option(help="The reader to score.")] = "rules",
    policy: PolicyFlag = None,
    adversarial: Annotated[
        bool, typer.Option("--adversarial", help="Read each record twice more, with hostile remarks.")
    ] = False,
    send_remarks: Annotated[
        bool, typer.Option("--send-remarks", help="Show a model the remarks, which the service never does.")
    ] = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Save the run here, not in the data folder.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
    brief: Annotated[bool, typer.Option("--brief", help="Print one table of the main figures.")] = False,
) -> None:
    """Score a reader beside the exception and majority floors. A run that was cut short resumes.

    Example: chargewatch eval cases.jsonl --adversarial --out runs/today
    """
    from evals.dataset import read_cases
    from evals.display import describe, headline
    from evals.harness import evaluate, run_of
    from evals.model_readers import model_contestant
    from evals.readers import contestant
    from policy.loading import load_policy
    from schemas.settings import load_settings

    rules = load_policy(policy)
    cases = read_cases(file)
    if reader in ("model", "cascade"):
        scored = model_contestant(Reader(reader), rules, load_settings(), send_remarks=send_remarks)
    elif send_remarks:
        raise ChargewatchError("Only a model can be sent the remarks. Add --reader model or --reader cascade.")
    else:
        scored = contestant(Reader(reader), rules)
    folder = out or load_settings().data_dir / "evals" / run_of(cases, scored, rules).name
    scores = evaluate(cases, scored, rules, folder, adversarial)
    if as_json:
        typer.echo(scores.model_dump_json(indent=2))
    else:
        typer.echo(headline(scores, file.name) if brief else describe(scores))
    typer.echo(f"The run is saved in {folder}", err=True)


@evaluate.command()
def compare(
    baseline: Annotated[
        Path, typer.Argument(metavar="BASELINE", help="A run's folder, or the output of `eval --json`.")
    ],
    candidate: Annotated[Path, typer.Argument(metavar="CANDIDATE", help="Another, on the same cases.")],
) -> None:
    """Exit with status 1 if a figure has worsened past its band, or is no longer measured.

    Example: chargewatch eval compare baseline.json runs/today
    """
    from evals.compare import compare, read_scores
    from evals.display import describe_changes

    changes = compare(read_scores(baseline), read_scores(candidate))
    typer.echo(describe_changes(changes))
    if failed := [change.title for change in changes if change.fails]:
        typer.echo(f"Outside the baseline's band: {'; '.join(failed)}.", err=True)
        raise typer.Exit(1)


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
    from evals.generate.rows import RowPlan, write_expected, write_rows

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
    typer.echo(f"Written to {folder}", err=True)
