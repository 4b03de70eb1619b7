"""`drill`: practising real work without the model."""

from typing import Annotated

import typer

from chargewatch.cli.shared.flag_groups import ledger_flags
from chargewatch.cli.shared.flags import ByFlag, JsonFlag
from chargewatch.cli.shared.terminal import say, say_json, tell
from chargewatch.cli.shared.wiring import open_ledger, who

drill = typer.Typer(
    no_args_is_help=True, help="Practise real work with the model off.\n\nExample: chargewatch drill start"
)


@drill.command()
@ledger_flags
def start(
    by: ByFlag = None,
    others: Annotated[
        list[str] | None, typer.Option("--with", metavar="NAME", help="Somebody else who takes part. Repeatable.")
    ] = None,
) -> None:
    """Switch the model off and start the clock.

    Example: chargewatch drill start --with ada --with bo
    """
    from ledger.model import drills

    drills.start(open_ledger(), who(by), others or ())
    say("The drill has started, and the model is off. Decide entries on the board, then run `chargewatch drill stop`.")


@drill.command()
@ledger_flags
def stop(
    failed: Annotated[str | None, typer.Option(metavar="WHY", help="Record that the drill failed.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Record the drill. The model stays off until `ai on`.

    Example: chargewatch drill stop --failed "nobody could sign in"
    """
    from chargewatch.cli.shared.ai_status import describe_drill
    from ledger.model import drills

    why = None if failed is None else failed or "no reason given"
    done = drills.stop(open_ledger(), why)
    if as_json:
        say_json(done.model_dump_json())
    else:
        say(describe_drill(done))
    tell("The model stays off until `chargewatch ai on`.")
