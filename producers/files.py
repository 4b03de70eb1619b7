"""Input as a file on disk, whatever it holds."""

import hashlib
import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from schemas.errors import InputRefused


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_version(path: Path) -> tuple[int, int]:
    """Changes whenever the file is written to."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns


@contextmanager
def spooled(content: bytes | IO[bytes]) -> Iterator[Path]:
    """`content` as a file that can be read twice. It holds names, so it is private and never outlives this."""
    with tempfile.NamedTemporaryFile(prefix="chargewatch-") as file:
        try:
            shutil.copyfileobj(io.BytesIO(content) if isinstance(content, bytes) else content, file)
            file.flush()
        except OSError as error:
            raise InputRefused(
                f"The input could not be copied: {error.strerror}. Set TMPDIR to a folder with room for it."
            ) from None
        yield Path(file.name)
