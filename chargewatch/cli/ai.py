"""`ai`: the model reader's switch, and its calls."""

from contextlib import suppress
from typing import Annotated

import typer

from chargewatch.cli.shared.flag_groups import ledger_flags
from chargewatch.cli.shared.flags import ByFlag, JsonFlag
from chargewatch.cli.shared.terminal import say, say_json, tell
from chargewatch.cli.shared.wiring import current_settings, open_ledger, who
from schemas.errors import ChargewatchError

_Reason = Annotated[str | None, typer.Option("--reason", metavar="TEXT", help="Kept with the switch.")]

ai = typer.Typer(no_args_is_help=True, help="Switch the model reader off or on.\n\nExample: chargewatch ai off")


@ai.command()
@ledger_flags
def off(by: ByFlag = None, reason: _Reason = None) -> None:
    """Stop every worker's model calls at once. The work carries on offline.

    Example: chargewatch ai off --reason "supplier incident"
    """
    from ledger.model import switch

    switch.turn(open_ledger(), on=False, by=who(by), reason=reason)
    say("The model is off. The work carries on offline.")
    tell("`run` and `eval` use no service, so they still call a model if given --reader model or cascade.")


@ai.command()
@ledger_flags
def on(by: ByFlag = None, reason: _Reason = None) -> None:
    """Let workers call the model again, for entries that arrive from now on.

    Example: chargewatch ai on
    """
    from ledger.model import asks, switch

    ledger = open_ledger()
    switch.turn(ledger, on=True, by=who(by), reason=reason)
    say("The model is on.")
    if unanswered := asks.counts(ledger).unanswered:
        tell(f"Unanswered questions: {unanswered}. `chargewatch ai retry` asks them again.")


@ai.command()
@ledger_flags
def retry() -> None:
    """Ask again whatever the model failed to answer, or missed while it was off.

    Example: chargewatch ai retry
    """
    from ledger.model import asks, switch

    ledger = open_ledger()
    if not switch.read(ledger).on:
        raise ChargewatchError("The model is off. Switch it on with `chargewatch ai on` first.")
    say(f"Questions to be asked again: {asks.ask_again(ledger)}")


@ai.command()
@ledger_flags
def status(as_json: JsonFlag = False) -> None:
    """Show the switch, the calls and their cost, and the level that the drills support.

    Example: chargewatch ai status --json
    """
    from chargewatch.cli.shared.ai_status import describe, read_status

    now = read_status(open_ledger())
    if as_json:
        say_json(now.model_dump_json())
    else:
        say(describe(now))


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
    settings = current_settings()
    ledger = open_ledger()
    ledger.on_event = log_event
    with suppress(KeyboardInterrupt), calling(ledger, endpoint_of(settings), service_url(settings)) as serving:
        serving.join()
