"""Finds a text file's encoding, and reads its lines."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TextIO

from producers.formats.grid import Unreadable
from producers.limits import MAX_ROW_CHARS

_CHUNK = 1 << 20
_SAMPLE = 1 << 16
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_WESTERN = ["cp1251", "cp932", "gb18030", "cp949", "big5", "cp1253", "cp1255", "cp1256", "koi8_r"]
_STRAY_BYTES = "chargewatch-stray-bytes"


def _read_as_western(error: UnicodeError) -> tuple[str, int]:
    """A line added to a UTF-8 file by an older Windows program costs nothing."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _read_as_western)


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    guessed: bool = False

    def open(self) -> TextIO:
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        return self.path.open(encoding=encoding, errors=_STRAY_BYTES)

    def head(self) -> str:
        with self.open() as file:
            return file.read(_SAMPLE)

    def lines(self) -> Iterator[str]:
        """Each ends in a line feed, whatever the file uses, except perhaps the last."""
        with self.open() as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_ROW_CHARS + 1), ""), 1):
                if len(line) > MAX_ROW_CHARS:
                    raise too_long(number)
                yield line


def too_long(row: int) -> Unreadable:
    return Unreadable(f"it is longer than the limit of {MAX_ROW_CHARS:,} characters. Shorten it.", row)


def open_text(path: Path, encoding: str | None) -> TextFile:
    with path.open("rb") as file:
        start = file.read(4096)
    if marked := next((name for mark, name in _MARKS if start.startswith(mark)), None):
        return TextFile(path, marked)
    if encoding:
        return TextFile(path, _known(encoding))
    for name, zeros in (("utf-16-le", start[1::2]), ("utf-16-be", start[::2])):
        if zeros.count(0) > len(start) / 4 and start.count(0) < zeros.count(0) * 1.2:
            return TextFile(path, name)
    if start.startswith(b"%PDF") or len(re.findall(rb"[\x00-\x08\x0e-\x1a]", start)) > 8 + len(start) / 25:
        raise Unreadable("it is neither text nor an xlsx workbook. Unpack it, or export it as CSV.")
    if (sample := _first_that_is_not_utf8(path)) is None:
        return TextFile(path, "utf-8")
    return TextFile(path, _guess(sample), guessed=True)


def _known(encoding: str) -> str:
    try:
        b"text".decode(encoding, "ignore")
    except (LookupError, ValueError):
        raise Unreadable("--encoding names no encoding. Give one such as cp1252 or shift_jis.") from None
    return codecs.lookup(encoding).name


def _first_that_is_not_utf8(path: Path) -> bytes | None:
    decoder = codecs.getincrementaldecoder("utf-8")()
    with path.open("rb") as file:
        for chunk in iter(partial(file.read, _CHUNK), b""):
            try:
                decoder.decode(chunk)
            except UnicodeDecodeError:
                return chunk
    return None


def _guess(sample: bytes) -> str:
    """Western text has its accents one or two at a time, among plain letters. Other scripts come in runs."""
    runs = re.findall(rb"[\x80-\xff]+", sample)
    if sum(len(run) for run in runs if len(run) > 2) * 2 <= sum(map(len, runs)):
        return "utf-8"  # whose stray bytes are read as cp1252
    from charset_normalizer import from_bytes

    words = b" ".join(re.findall(rb"[\x80-\xff][\x40-\xff ]*", sample))[:_SAMPLE]
    best = from_bytes(words, cp_isolation=_NOT_WESTERN).best()
    return best.encoding if best else "utf-8"
