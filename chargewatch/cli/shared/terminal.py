"""How a command answers: results on standard output, all else on standard error, and an exit status."""

import json
import sys
from enum import IntEnum
from unicodedata import category


class ExitStatus(IntEnum):
    DONE = 0
    DONE_WITH_FAULTS = 1  # some input was rejected, or a check found something
    NOTHING_DONE = 2


def say(text: str = "") -> None:
    """A result, on standard output."""
    print(_plain(text))


def say_json(line: str, *, flush: bool = False) -> None:
    """What `say` would replace is escaped, so that the values are kept."""
    if not line.isprintable():
        line = "".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in line)
    print(line, flush=flush)


def tell(text: str) -> None:
    """Progress, a warning or an error, on standard error."""
    print(_plain(text), file=sys.stderr)


def _plain(text: str) -> str:
    """Users' text must not drive the terminal."""
    return "".join(c if _is_harmless(c) else "\N{REPLACEMENT CHARACTER}" for c in text)


def _is_harmless(character: str) -> bool:
    return character.isprintable() or character in "\n\t" or category(character) == "Zs"
