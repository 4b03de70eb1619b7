"""The commands, grouped for --help, and the one place where an error becomes a message and an exit status."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from chargewatch.cli import (
    ai,
    auditing,
    dead_letters,
    evaluating,
    feeds,
    inspecting,
    keeping,
    piloting,
    policies,
    results,
    running,
    service,
    serving,
    showing,
    submitting,
    watching,
)
from chargewatch.cli.common import NOTHING_DONE, tell
from schemas.errors import ChargewatchError

app = typer.Typer(
    help="Finds what a labor system's exception report gets wrong, and quotes the line that shows it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

_GROUPS: dict[str, dict[str, Callable[..., None] | typer.Typer]] = {
    "Without a service": {
        "demo": running.demo,
        "run": running.run,
        "inspect": inspecting.inspect,
    },
    "Run the service": {
        "up": service.up,
        "worker": service.worker,
        "serve": serving.serve,
        "monitor": watching.monitor,
        "reader": service.reader,
    },
    "Send data": {
        "submit": submitting.submit,
        "watch": feeds.watch,
        "poll": feeds.poll,
        "receipts": submitting.receipts,
        "withdraw": submitting.withdraw,
    },
    "Get results": {
        "status": results.status,
        "show": showing.show,
        "pseudonym": inspecting.pseudonym,
        "export": results.export,
        "close": results.close,
        "events": results.events,
    },
    "Audit": {
        "pack": auditing.pack,
        "verify": auditing.verify,
    },
    "Operate": {
        "doctor": watching.doctor,
        "stats": watching.stats,
        "policy": policies.policy,
        "dead": dead_letters.dead,
        "token": serving.token,
        "account": serving.account,
    },
    "Use a model, or do without": {
        "ai": ai.ai,
        "drill": ai.drill,
        "prompt": ai.prompt,
    },
    "Keep": {
        "archive": keeping.archive,
        "backup": keeping.backup,
        "restore": keeping.restore,
    },
    "Measure": {
        "pilot": piloting.pilot,
        "eval": evaluating.evaluate,
        "generate": evaluating.generate,
    },
}

for _group, _commands in _GROUPS.items():
    for _name, _command in _commands.items():
        if isinstance(_command, typer.Typer):
            app.add_typer(_command, name=_name, rich_help_panel=_group)
        else:
            app.command(_name, rich_help_panel=_group)(_command)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"chargewatch {version('chargewatch')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_version)] = False,
) -> None:
    pass


def main() -> None:
    # Each process works on one core; a BLAS thread pool would only fight the other workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A batch makes thousands of short-lived tuples and no cycles; the default would collect all the while.
    gc.set_threshold(50_000, 20, 20)
    # So that private processes and temporary files are cleaned up on these, as on Ctrl-C.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) is not signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)
    try:
        app(prog_name="chargewatch")
    except Exception as error:
        from monitoring.logs import log_refusal

        if (known := _explained(error)) is None:
            # A defect keeps its traceback, but not Python's status of 1, which here says "done".
            sys.excepthook(type(error), error, error.__traceback__)
        elif not log_refusal(str(known)):
            tell(str(known))
        sys.exit(NOTHING_DONE)


def _explained(error: Exception) -> ChargewatchError | None:
    if isinstance(error, ChargewatchError):
        return error
    from ledger.connection import OUTAGES, cannot_save, unavailable

    if isinstance(error, OUTAGES) or cannot_save(error):
        return unavailable(error)
    return None
