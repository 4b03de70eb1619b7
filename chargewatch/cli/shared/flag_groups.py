"""The flags that commands take in groups. Typer reads flags from a signature, so a decorator adds them to it."""

import inspect
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import typer

from producers.options import DateOrder, DecimalMark, DurationUnit, ReadOptions

Command = Callable[..., None]


class _Flag(NamedTuple):
    kind: Any
    metavar: str | None  # none where the choices are shown
    help: str


_READING = {
    "mapping": _Flag(str, "NAME|FILE", "A built-in mapping or your own. Default: by the header."),
    "date_order": _Flag(DateOrder, None, "Whether 03/04 has the day or month first."),
    "employee": _Flag(str, "REF", "Whose hours these are, for an export with no employee column."),
    "decimal_mark": _Flag(DecimalMark, None, "The mark before decimals, where 1.234 could be either."),
    "duration_unit": _Flag(DurationUnit, None, "What a bare number in the duration column counts."),
    "sheet": _Flag(str, "NAME", "The sheet of entries, where a workbook has several."),
    "encoding": _Flag(str, "NAME", "The encoding of a file that is not Unicode, such as cp1251."),
}

_SECRET = "Other users can see a flag, so prefer the variable."
_SETTINGS = {
    "redis_url": _Flag(str, "URL", "The service's ledger."),
    "data_dir": _Flag(Path, "DIR", "Holds the pseudonym key, and the Redis of `up`."),
    "pseudonym_key": _Flag(str, "KEY", _SECRET),
    "reclaim_seconds": _Flag(float, "SECONDS", "How long a silent worker keeps its entries."),
    "model": _Flag(str, "NAME", "The model's name on its server."),
    "model_provider": _Flag(Literal["openai", "anthropic"], None, "The server's protocol."),
    "model_base_url": _Flag(str, "URL", "For openai, it ends in /v1."),
    "model_api_key": _Flag(str, "KEY", _SECRET),
    "max_calls_per_day": _Flag(int, "N", "The most calls to the model in a UTC day."),
}

LEDGER = ("redis_url", "data_dir")
KEY = ("pseudonym_key",)
MODEL = ("model", "model_provider", "model_base_url", "model_api_key", "max_calls_per_day")


def reading_flags(*, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """The fields of `ReadOptions`, which the command gets as its parameter `options`."""
    flags = {name: flag for name, flag in _READING.items() if name not in without}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            command(options=ReadOptions(**{name: given.pop(name) for name in flags}), **given)

        return _taking(run, flags, "Reading files", in_place_of="options")

    return decorate


def settings_flags(*names: str) -> Callable[[Command], Command]:
    """Each sets its variable while the command runs, so the processes that the command starts have it too."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            values = {f"CHARGEWATCH_{name.upper()}": given.pop(name) for name in names}
            with _in_environment({variable: str(value) for variable, value in values.items() if value is not None}):
                command(**given)

        return _taking(run, {name: _SETTINGS[name] for name in names}, "Settings, each also a CHARGEWATCH_ variable")

    return decorate


ledger_flags = settings_flags(*LEDGER)


def _taking(command: Any, flags: Mapping[str, _Flag], panel: str, in_place_of: str = "") -> Command:
    parameters = [each for each in inspect.signature(command).parameters.values() if each.name != in_place_of]
    for name, flag in flags.items():
        option = typer.Option(
            f"--{name.replace('_', '-')}", metavar=flag.metavar, help=flag.help, rich_help_panel=panel
        )
        annotation = Annotated[flag.kind | None, option]  # type: ignore[name-defined]
        parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation))
    command.__signature__ = inspect.Signature(parameters)
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command  # type: ignore[no-any-return]


@contextmanager
def _in_environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)
