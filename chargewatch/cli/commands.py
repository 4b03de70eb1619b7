"""Every command, grouped as --help lists them."""

from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from chargewatch.cli import (
    access,
    ai,
    auditing,
    continuous,
    dead_letters,
    drills,
    evaluating,
    generating,
    health,
    inspecting,
    keeping,
    piloting,
    policies,
    prompting,
    results,
    running,
    service,
    serving,
    showing,
    submitting,
)


class _Root(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        """Typer would put those that have subcommands last."""
        return [name for commands in _GROUPS.values() for name in commands]

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _hide_python_types(self, ctx)
        return super().parse_args(ctx, args)


def _hide_python_types(command: Any, ctx: Any) -> None:
    """Typer shows `<bool>` beside a switch, as if it took a value, and `<list[Path]>` beside an argument."""
    for parameter in command.get_params(ctx):
        if parameter.param_type_name == "argument" or parameter.is_flag:
            parameter.display_type_rich = lambda ctx: None
    for subcommand in getattr(command, "commands", {}).values():
        _hide_python_types(subcommand, ctx)


app = typer.Typer(
    cls=_Root,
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
        "monitor": health.monitor,
        "reader": service.reader,
    },
    "Send data": {
        "submit": submitting.submit,
        "watch": continuous.watch,
        "poll": continuous.poll,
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
        "doctor": health.doctor,
        "stats": health.stats,
        "policy": policies.policy,
        "dead": dead_letters.dead,
        "token": access.token,
        "account": access.account,
    },
    "Use a model, or do without": {
        "ai": ai.ai,
        "drill": drills.drill,
        "prompt": prompting.prompt,
    },
    "Keep": {
        "archive": keeping.archive,
        "backup": keeping.backup,
        "restore": keeping.restore,
    },
    "Measure": {
        "pilot": piloting.pilot,
        "eval": evaluating.evaluate,
        "generate": generating.generate,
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
