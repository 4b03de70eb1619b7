"""`dead list` and `dead retry`."""

import json
from typing import Annotated

import typer

from chargewatch.cli.common import DataDirFlag, JsonFlag, RedisUrlFlag, open_ledger, say, settings_from
from schemas.errors import NotFound

dead = typer.Typer(
    no_args_is_help=True, help="List and retry the entries that could not be judged.\n\nExample: chargewatch dead list"
)


@dead.command("list")
def list_dead(as_json: JsonFlag = False, redis_url: RedisUrlFlag = None, data_dir: DataDirFlag = None) -> None:
    """List the dead letters, each with its reason.

    Example: chargewatch dead list
    """
    from ledger import queue

    letters = queue.dead_letters(open_ledger(settings_from(redis_url, data_dir)))
    for entry_id, reason in letters.items():
        say(json.dumps({"entry_id": entry_id, "reason": reason}) if as_json else f"{entry_id}  {reason}")
    if not letters and not as_json:
        say("There are no dead letters.")


@dead.command()
def retry(
    entries: Annotated[list[str] | None, typer.Argument(metavar="ENTRY", help="Default: all of them.")] = None,
    redis_url: RedisUrlFlag = None,
    data_dir: DataDirFlag = None,
) -> None:
    """Queue dead letters to be judged again.

    Example: chargewatch dead retry
    """
    from ledger import queue

    ledger = open_ledger(settings_from(redis_url, data_dir))
    letters = queue.dead_letters(ledger)
    if unknown := [entry for entry in entries or () if entry not in letters]:
        raise NotFound(f"{unknown[0]!r} is not a dead letter. `chargewatch dead list` shows them.")
    queue.judge_again(ledger, entries or list(letters))
    say(f"Queued again: {len(entries or letters):,}")
