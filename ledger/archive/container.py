"""The file that holds an archive or a backup: gzipped JSON lines.

The first line is a header, the last holds the SHA-256 of all before it, and each line between them is a list.
"""

import gzip
import json
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, Literal, NamedTuple

from ledger import keys
from schemas.errors import ChargewatchError, InputRefused

Kind = Literal["archive", "backup"]
Line = list[Any]

_COMPRESSION = 4
_MAX_LINE = 512 * 2**20


class Sealed(NamedTuple):
    """A file that has been read to its end and found whole."""

    path: Path
    digest: str
    header: dict[str, Any]

    def lines(self, tag: str | None = None) -> Iterator[Line]:
        """Those that start with `tag`, or all."""
        start = f'["{tag}"'.encode() if tag else b"["
        return (json.loads(line) for line in _raw_lines(self.path) if line.startswith(start))


def write(
    folder: Path, name: Callable[[str], str], kind: Kind, header: dict[str, Any], lines: Iterable[Line]
) -> Sealed:
    """The file takes its name, made from its digest, only once it is on the disk and has been read back."""
    with _writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=folder, prefix=".", suffix=".partial", delete=False) as file:
            partial = Path(file.name)
            try:
                with gzip.GzipFile("", "wb", _COMPRESSION, file) as packed:
                    digest = sha256(first := _encode({"chargewatch": kind, "format": keys.FORMAT, **header}))
                    packed.write(first)
                    for line in map(_encode, lines):
                        digest.update(line)
                        packed.write(line)
                    packed.write(_encode({"sha256": digest.hexdigest()}))
                file.flush()
                os.fsync(file.fileno())
                sealed = verify(partial)
                path = partial.replace(folder.resolve() / name(sealed.digest))
            finally:
                partial.unlink(missing_ok=True)
        _sync(folder)
    return sealed._replace(path=path)


def verify(path: Path) -> Sealed:
    lines = _raw_lines(path)
    last = next(lines, b"")
    header, digest = _header(path, last), sha256()
    for line in lines:
        digest.update(last)
        last = line
    if last != _encode({"sha256": digest.hexdigest()}):
        raise _damaged(path, "its checksum does not match")
    return Sealed(path, digest.hexdigest(), header)


def _header(path: Path, line: bytes) -> dict[str, Any]:
    try:
        header: dict[str, Any] = json.loads(line)
        known, newer = header["chargewatch"] in ("archive", "backup"), header["format"] > keys.FORMAT
    except (ValueError, TypeError, KeyError, RecursionError):
        raise _foreign(path) from None
    if newer:
        raise InputRefused(
            f"{path} has format {header['format']}, and this version reads up to {keys.FORMAT}. Upgrade chargewatch."
        )
    if not known:
        raise _foreign(path)
    return header


def _raw_lines(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            if file.read(2) != b"\x1f\x8b":
                raise _foreign(path)
            file.seek(0)
            with gzip.open(file) as unpacked:
                while line := unpacked.readline(_MAX_LINE):
                    yield line
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise _damaged(path, "it is cut short or altered") from None
    except OSError as error:
        raise InputRefused(f"{path} cannot be read: {error.strerror}. Check where the file is.") from None


def _encode(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"


def _foreign(path: Path) -> InputRefused:
    return InputRefused(f"{path} is not an archive or a backup. Give the .gz file just as chargewatch wrote it.")


def _damaged(path: Path, how: str) -> InputRefused:
    return InputRefused(f"{path} is damaged: {how}. Use another copy of the file.")


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ChargewatchError(
            f"Cannot write to {folder}: {error.strerror}. Check its free space, or choose another --out."
        ) from None
