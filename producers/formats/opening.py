"""Tells a file's format, and names the file in whatever refuses it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from policy.layout import TITLE, Section
from producers.formats.decoding import TextFile, open_text
from producers.formats.delimited import delimited_grid, has_a_header
from producers.formats.grid import Grid, Unreadable
from producers.formats.json_text import looks_like_json
from producers.formats.objects import json_grid
from producers.formats.workbook import looks_like_workbook, workbook_grids
from schemas.errors import InputRefused

_RECORD_LINE = re.compile(rf"^(?:{TITLE}|Employee reference:)", re.M | re.I)
_SECTION = re.compile("|".join(section for section in Section if section is not Section.HEADER), re.I)


class Opened(NamedTuple):
    grids: list[Grid]  # none where the file is text in the record layout
    text: TextFile | None  # none for a workbook

    @property
    def warnings(self) -> list[str]:
        if not (self.text and self.text.guessed):
            return []
        guess = "cp1252" if self.text.encoding == "utf-8" else self.text.encoding
        return [f"It is not UTF-8, and was read as {guess}. If that is wrong, give --encoding."]


def open_file(path: Path, encoding: str | None) -> Opened:
    if path.exists() and not path.is_file():
        raise Unreadable("it is not an ordinary file. Save it as one, or pipe it to standard input.")
    if looks_like_workbook(path):
        if not (grids := workbook_grids(path)):
            raise Unreadable("all of its sheets are hidden. Show the one to read.")
        return Opened(grids, None)
    text = open_text(path, encoding)
    head = text.head()
    if not head.strip() and not any(line.strip() for line in text.lines()):
        raise Unreadable("it is empty. Check that the export finished, and send it again.")
    if looks_like_json(head):
        return Opened([json_grid(text)], text)
    if head.lstrip().startswith("<"):
        raise Unreadable("it is a web page or XML. Export it as CSV, xlsx or JSON.")
    return Opened([] if _holds_records(head) else [delimited_grid(text)], text)


def _holds_records(head: str) -> bool:
    """A report's title or a row's remark may begin as a record does, so a header above any section outranks it."""
    return bool(_RECORD_LINE.search(head)) and not has_a_header(_SECTION.split(head, maxsplit=1)[0])


@contextmanager
def refusing(name: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as fault:
        raise InputRefused(f"{name}, row {fault.row}: {fault}" if fault.row else f"{name}: {fault}") from None
    except UnicodeError:
        raise InputRefused(f"{name}: it is not in the encoding given. Change or drop --encoding.") from None
    except OSError as error:
        raise InputRefused(f"{name}: {error.strerror}. Check the path and its permissions.") from None
