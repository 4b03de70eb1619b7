"""`eval`: measuring a reader."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from chargewatch.cli.shared.flag_groups import MODEL, settings_flags
from chargewatch.cli.shared.flags import PolicyFlag, ReaderName
from chargewatch.cli.shared.terminal import ExitStatus, say, say_json, tell
from chargewatch.cli.shared.wiring import current_settings
from schemas.errors import ChargewatchError
from schemas.patterns import Reader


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


@evaluate.command()
@settings_flags("data_dir", *MODEL)
def score(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A .jsonl file, a .cases file or a folder of .cases files.")
    ],
    reader: Annotated[ReaderName, typer.Option(metavar="READER", help="rules, cascade, model or exception.")] = "rules",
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
    from policy.model.choosing import ASKS_A_MODEL

    rules = load_policy(policy)
    cases = read_cases(file)
    if reader in ASKS_A_MODEL:
        scored = model_contestant(Reader(reader), rules, current_settings(), send_remarks=send_remarks)
    elif send_remarks:
        raise ChargewatchError("Only a model can be sent the remarks. Add --reader model or --reader cascade.")
    else:
        scored = contestant(Reader(reader), rules)
    folder = out or current_settings().data_dir / "evals" / run_of(cases, scored, rules).name
    scores = evaluate(cases, scored, rules, folder, adversarial)
    if as_json:
        say_json(scores.model_dump_json(indent=2))
    else:
        say(headline(scores, file.name) if brief else describe(scores))
    tell(f"The run is saved in {folder}")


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
    say(describe_changes(changes))
    if failed := [change.title for change in changes if change.fails]:
        tell(f"Outside the baseline's band: {'; '.join(failed)}.")
        raise typer.Exit(ExitStatus.DONE_WITH_FAULTS)
