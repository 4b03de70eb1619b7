"""A service's log: one JSON object a line on standard error, or plain lines on a terminal.

An exception's message and a library's arguments may quote an entry or a URL with its password, so neither is written.
"""

import logging
import os
import re
import sys
import threading
import traceback
import warnings
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

import structlog
from pydantic_core import to_json
from structlog.typing import EventDict

from schemas.events import BaseEvent

_HIDDEN = "[hidden]"
_PRIVATE = re.compile(r"(?<=://)\S+(?=@)|(?<=password=)[^&\s]+|\bEMP-\w+")
_TASK_FIELDS = ("name", "id")  # Celery's own, in its lines about a task
_FRAMES = 6
_WARNINGS = frozenset({"alarm.raised", "entry.dead", "entry.rejected"})

_service: str | None = None
_on_terminal = False


def configure_logging(service: str) -> None:
    """Takes over structlog, `logging`, warnings and uncaught exceptions for the whole process."""
    global _service, _on_terminal
    _service, _on_terminal = service, sys.stderr.isatty()
    structlog.configure(
        processors=[structlog.contextvars.merge_contextvars, _emit],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
    )
    logging.basicConfig(handlers=[_LibraryHandler()], level=logging.WARNING, force=True)
    logging.raiseExceptions = False
    warnings.showwarning = _log_warning
    sys.excepthook = lambda _type, error, _traceback: _log_uncaught(error)
    threading.excepthook = lambda caught: _log_uncaught(caught.exc_value)
    sys.unraisablehook = lambda caught: _log_uncaught(caught.exc_value)


def log_event(event: BaseEvent) -> None:
    """The event as `chargewatch events --json` gives it, with `level` and `service`."""
    level = "warning" if event.event in _WARNINGS else "info"
    if not _on_terminal:
        _write(f'{event.model_dump_json(exclude_none=True)[:-1]},"level":"{level}","service":"{_service}"}}')
    elif not event.event.startswith("entry."):  # a line for every entry would bury the rest
        _write_fields({"time": event.time, "level": level, **event.model_dump(mode="json", exclude_none=True)})


def log_refusal(message: str) -> bool:
    """Logs why a service cannot go on. False where this is no service, or a person is reading: print it instead."""
    if logged := bool(_service) and not _on_terminal:
        _log("error", None, event="service.refused", message=message)
    return logged


def _emit(_logger: object, level: str, fields: EventDict) -> EventDict:
    error = fields.pop("exc_info", None)
    if error and not isinstance(error, BaseException):
        error = error[1] if isinstance(error, tuple) else sys.exception()
    _log("error" if level == "exception" else level, error or None, **fields)
    raise structlog.DropEvent


class _LibraryHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        _log(record.levelname.lower(), error, event="library.message", logger=record.name, message=_outline(record))


def _outline(record: logging.LogRecord) -> str:
    """The first line of the library's sentence, with only its numbers and its task's name filled in."""
    if not isinstance(record.msg, str):
        return type(record.msg).__name__
    arguments: Any = record.args
    if isinstance(arguments, Mapping):
        arguments = {name: value if name in _TASK_FIELDS else _harmless(value) for name, value in arguments.items()}
    elif arguments:
        arguments = tuple(map(_harmless, arguments))
    try:
        message = record.msg % arguments if arguments else record.msg
    except (TypeError, ValueError, KeyError):
        message = record.msg
    return message.strip().partition("\n")[0]


def _harmless(value: object) -> object:
    if isinstance(value, BaseException):
        return type(value).__name__
    return value if isinstance(value, int | float) else _HIDDEN


def _log_warning(message: object, category: type[Warning], filename: str, lineno: int, *_: Any, **__: Any) -> None:
    _log("warning", None, event="python.warning", category=category.__name__, at=[_place(filename, lineno)])


def _log_uncaught(error: BaseException | None) -> None:
    if not isinstance(error, KeyboardInterrupt | SystemExit):
        _log("critical", error, event="python.uncaught")


def _log(level: str, error: BaseException | None, /, **fields: Any) -> None:
    if error:
        frames = list(traceback.walk_tb(error.__traceback__))[-_FRAMES:]
        fields.update(error=type(error).__name__, at=[_place(frame.f_code.co_filename, line) for frame, line in frames])
    fields = {name: _PRIVATE.sub(_HIDDEN, value) if isinstance(value, str) else value for name, value in fields.items()}
    _write_fields({"time": datetime.now(UTC), **fields, "level": level, "service": _service, "pid": os.getpid()})


def _place(filename: str, line: int) -> str:
    return f"{'/'.join(PurePath(filename).parts[-2:])}:{line}"


def _write_fields(fields: dict[str, Any]) -> None:
    if not _on_terminal:
        _write(to_json(fields, fallback=_harmless, inf_nan_mode="null").decode())
        return
    shown = {name: value for name, value in fields.items() if name not in ("time", "level", "pid", "id", "version")}
    head = f"{datetime.now():%H:%M:%S} {fields['level']:<8}{shown.pop('event')}"
    details = (f"{name}={to_json(value, fallback=_harmless).decode()}" for name, value in shown.items())
    _write("  ".join((head, *details)))


def _write(line: str) -> None:
    # One write a line, so that processes which share the stream do not interleave. Celery replaces sys.stderr.
    if stream := sys.__stderr__:
        stream.write(line + "\n")
        stream.flush()
