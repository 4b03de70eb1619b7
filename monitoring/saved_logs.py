"""Reads events back from a saved log, or from the output of `chargewatch events --json`."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from schemas.errors import InputRefused
from schemas.events import EVENT_TYPES, Event, event_adapter

_ENVELOPE = ("level", "service")
_GZIP = b"\x1f\x8b"


def read_log(path: Path, on_rejected: Callable[[str], None]) -> Iterator[Event]:
    """Lines that are no event are passed over. One that claims to be an event and is not is told to `on_rejected`."""
    name = "standard input" if str(path) == "-" else str(path)
    any_text = any_object = False
    for number, line in enumerate(_lines(path), 1):
        any_text = any_text or bool(line.strip())
        try:
            fields = _object_in(line)
            any_object = any_object or "event" in fields
            if str(fields.get("event")) in EVENT_TYPES:
                yield event_adapter().validate_python({key: fields[key] for key in fields if key not in _ENVELOPE})
        except ValidationError as error:
            fault = error.errors()[0]
            on_rejected(f"{name}, line {number}: {fault['loc'][-1]!a}: {fault['msg']}. The event is left out.")
        except ValueError:
            on_rejected(f"{name}, line {number}: the JSON is cut short or damaged. The line is left out.")
    if any_text and not any_object:
        raise InputRefused(
            f"{name} holds no line of a chargewatch log. Save a service's standard error, "
            "or the output of `chargewatch events --json`."
        )


def _object_in(line: str) -> dict[str, Any]:
    """Docker Compose and journald put a prefix before the object."""
    start = line.find('{"')
    fields: dict[str, Any] = from_json(line[start:]) if start >= 0 else {}
    return fields


def _lines(path: Path) -> Iterator[str]:
    try:
        with ExitStack() as opened:
            raw: Any = sys.stdin.buffer if str(path) == "-" else opened.enter_context(path.open("rb"))
            stream: Any = io.BufferedReader(raw)
            if stream.peek(2).startswith(_GZIP):
                stream = opened.enter_context(gzip.open(stream))
            encoding = "utf-16" if stream.peek(2).startswith(codecs.BOM_UTF16_LE) else "utf-8-sig"  # PowerShell's `>`
            yield from io.TextIOWrapper(stream, encoding, errors="replace")
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "its compression is damaged"
        raise InputRefused(f"{path} cannot be read: {cause}. Check the file and try again.") from None
