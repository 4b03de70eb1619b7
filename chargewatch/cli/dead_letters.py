"""`dead`: the entries that could not be judged."""

import json
from typing import Annotated, NamedTuple

import typer

from chargewatch.cli.shared.flag_groups import ledger_flags
from chargewatch.cli.shared.flags import JsonFlag
from chargewatch.cli.shared.terminal import say, say_json
from chargewatch.cli.shared.wiring import open_ledger
from schemas.errors import NotFound

dead = typer.Typer(
    no_args_is_help=True, help="List and retry the entries that could not be judged.\n\nExample: chargewatch dead list"
)


class DeadLetter(NamedTuple):
    """A line of `dead list --json`."""

    entry_id: str
    reason: str


@dead.command("list")
@ledger_flags
def list_dead(as_json: JsonFlag = False) -> None:
    """List the dead letters, each with its reason.

    Example: chargewatch dead list
    """
    from ledger import queue

    letters = queue.dead_letters(open_ledger())
    for entry_id, reason in letters.items():
        if as_json:
            say_json(json.dumps(DeadLetter(entry_id, reason)._asdict()))
        else:
            say(f"{entry_id}  {reason}")
    if not letters and not as_json:
        say("There are no dead letters.")


@dead.command()
@ledger_flags
def retry(
    entries: Annotated[list[str] | None, typer.Argument(metavar="ENTRY", help="Default: all of them.")] = None,
) -> None:
    """Queue dead letters to be judged again.

    Example: chargewatch dead retry
    """
    from ledger import queue

    ledger = open_ledger()
    letters = queue.dead_letters(ledger)
    if unknown := [entry for entry in entries or () if entry not in letters]:
        raise NotFound(f"{unknown[0]!r} is not a dead letter. `chargewatch dead list` shows them.")
    queue.judge_again(ledger, entries or list(letters))
    say(f"Queued again: {len(entries or letters):,}")
