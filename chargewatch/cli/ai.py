"""`ai`, `drill` and `prompt`: the model reader, and working without it."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from chargewatch.cli.common import (
    ByFlag,
    DataDirFlag,
    JsonFlag,
    PolicyFlag,
    RedisUrlFlag,
    open_ledger,
    say,
    settings_from,
    tell,
    who,
)
from schemas.errors import ChargewatchError

if TYPE_CHECKING:
    from schemas.policy import Policy
    from schemas.settings import Settings

_Reason = Annotated[str | None, typer.Option("--reason", metavar="TEXT", help="Kept with the switch.")]

ai = typer.Typer(no_args_is_help=True, help="Switch the model reader off or on.\n\nExample: chargewatch ai off")
drill = typer.Typer(
    no_args_is_help=True, help="Practise real work with the model off.\n\nExample: chargewatch drill start"
)


@ai.command()
def off(
    by: ByFlag = None, reason: _Reason = None, redis_url: RedisUrlFlag = None, data_dir: DataDirFlag = None
) -> None:
    """Stop every worker's model calls at once. The work carries on offline.

    Example: chargewatch ai off --reason "supplier incident"
    """
    from ledger.model import switch

    switch.turn(open_ledger(settings_from(redis_url, data_dir)), on=False, by=who(by), reason=reason)
    say("The model is off. The work carries on offline.")


@ai.command()
def on(by: ByFlag = None, reason: _Reason = None, redis_url: RedisUrlFlag = None, data_dir: DataDirFlag = None) -> None:
    """Let workers call the model again, for entries that arrive from now on.

    Example: chargewatch ai on
    """
    from ledger.model import asks, switch

    ledger = open_ledger(settings_from(redis_url, data_dir))
    switch.turn(ledger, on=True, by=who(by), reason=reason)
    say("The model is on.")
    if unanswered := asks.counts(ledger).unanswered:
        tell(f"Unanswered questions: {unanswered}. `chargewatch ai retry` asks them again.")


@ai.command()
def retry(redis_url: RedisUrlFlag = None, data_dir: DataDirFlag = None) -> None:
    """Ask again whatever the model failed to answer, or missed while it was off.

    Example: chargewatch ai retry
    """
    from ledger.model import asks, switch

    ledger = open_ledger(settings_from(redis_url, data_dir))
    if not switch.read(ledger).on:
        raise ChargewatchError("The model is off. Switch it on with `chargewatch ai on` first.")
    say(f"Questions to be asked again: {asks.ask_again(ledger)}")


@ai.command()
def status(as_json: JsonFlag = False, redis_url: RedisUrlFlag = None, data_dir: DataDirFlag = None) -> None:
    """Show the switch, the calls and their cost, and the level that the drills support.

    Example: chargewatch ai status --json
    """
    from pydantic_core import to_json

    from chargewatch.cli.ai_status import describe, read_status

    now = read_status(open_ledger(settings_from(redis_url, data_dir)))
    say(to_json(now).decode() if as_json else describe(now))


@ai.command(hidden=True)
def calls() -> None:
    """Make a worker's model calls. Each worker starts this by itself.

    Example: chargewatch ai calls
    """
    from chargewatch.runtime.redis_server import service_url
    from monitoring.logs import configure_logging, log_event
    from worker.model.endpoint import endpoint_of
    from worker.model.process import calling

    configure_logging("worker")
    settings = settings_from()
    ledger = open_ledger(settings)
    ledger.on_event = log_event
    with suppress(KeyboardInterrupt), calling(ledger, endpoint_of(settings), service_url(settings)) as serving:
        serving.join()


@drill.command()
def start(
    by: ByFlag = None,
    others: Annotated[
        list[str] | None, typer.Option("--with", metavar="NAME", help="Somebody else who takes part. Repeatable.")
    ] = None,
    redis_url: RedisUrlFlag = None,
    data_dir: DataDirFlag = None,
) -> None:
    """Switch the model off and start the clock.

    Example: chargewatch drill start --with ada --with bo
    """
    from ledger.model import drills

    drills.start(open_ledger(settings_from(redis_url, data_dir)), who(by), others or ())
    say("The drill has started, and the model is off. Decide entries on the board, then run `chargewatch drill stop`.")


@drill.command()
def stop(
    failed: Annotated[str | None, typer.Option(metavar="WHY", help="Record that the drill failed.")] = None,
    as_json: JsonFlag = False,
    redis_url: RedisUrlFlag = None,
    data_dir: DataDirFlag = None,
) -> None:
    """Record the drill. The model stays off until `ai on`.

    Example: chargewatch drill stop --failed "nobody could sign in"
    """
    from chargewatch.cli.ai_status import describe_drill
    from ledger.model import drills

    why = None if failed is None else failed or "no reason given"
    done = drills.stop(open_ledger(settings_from(redis_url, data_dir)), why)
    say(done.model_dump_json() if as_json else describe_drill(done))
    tell("The model stays off until `chargewatch ai on`.")


def prompt(
    entry: Annotated[str, typer.Argument(metavar="ENTRY", help="An entry's id, or a file of records.")],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the request's body for the model that is set.")
    ] = False,
    policy: PolicyFlag = None,
    redis_url: RedisUrlFlag = None,
    data_dir: DataDirFlag = None,
) -> None:
    """Show exactly what a model would be sent about an entry. Nothing is sent.

    Example: chargewatch prompt TC-1003
    """
    from policy.loading import load_policy
    from policy.model.prompts import entry_prompt
    from worker.model.answering import prompts_for
    from worker.model.client import request_body
    from worker.model.endpoint import endpoint_of

    settings = settings_from(redis_url, data_dir)
    if os.path.isfile(entry):  # noqa: PTH113 - pathlib raises on an id too long to be a file's name
        rules = load_policy(policy)
        prompts = [entry_prompt(record, rules) for record in _records_in(Path(entry), settings, rules)]
    elif policy:
        raise ChargewatchError("A stored entry is read under the ledger's policy. Leave out --policy.")
    else:
        prompts = prompts_for(open_ledger(settings), entry)
    for each in prompts:
        say(json.dumps(request_body(each, endpoint_of(settings))) if as_json else f"{each.system}\n{each.user}")


def _records_in(path: Path, settings: "Settings", policy: "Policy") -> list[str]:
    """As they would be stored, with pseudonyms in the place of names."""
    from producers.options import ReadOptions
    from producers.pseudonyms import Pseudonyms, load_key
    from producers.sources import open_source
    from schemas.entries import Arrival, Record, Rejected

    records = []
    for outcome in open_source(path, ReadOptions(), Pseudonyms(load_key(settings), policy), policy):
        if isinstance(outcome, Rejected):
            raise ChargewatchError(f"{path}, row {outcome.row}: {outcome.reason}")
        if isinstance(outcome, Arrival):
            if not isinstance(outcome.entry, Record):
                raise ChargewatchError(f"{path} holds rows, which are read with the tables. Submit it, and give an id.")
            records.append(outcome.entry.text)
    return records
