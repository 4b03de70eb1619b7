"""Output files, which are written whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import IO

from pydantic import BaseModel

from schemas.errors import ChargewatchError


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes its name only once it is whole. On any failure, an earlier one stays."""
    partial = path.with_name(f".{token_hex(8)}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("xb") as file:
            yield file
        partial.replace(path)
    except OSError as error:
        raise ChargewatchError(
            f"{path} cannot be written: {error.strerror}. "
            "Check the folder and its free space, close the file if it is open, and try again."
        ) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def render_json(document: BaseModel) -> bytes:
    return document.model_dump_json(indent=2).encode() + b"\n"


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(1 << 20), b"")
