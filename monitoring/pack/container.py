"""The pack as a file: a zip whose manifest holds each member's SHA-256. The digest is the manifest's own."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from lzma import LZMAError
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from pydantic import BaseModel, ValidationError

from monitoring.files import chunks_of
from schemas.errors import InputRefused

FORMAT = 1
MANIFEST = "manifest.json"
MAX_VALUE_BYTES = 512_000_000  # of one line, or of a member that is read whole

# What zipfile raises, variously, for a file that was cut short, damaged or encrypted.
_UNREADABLE = (BadZipFile, zlib.error, LZMAError, EOFError, OSError, RuntimeError, ValueError, OverflowError)


class Manifest(BaseModel):
    format: int
    software: str = ""
    period: str = ""
    revision: int = 0
    sha256: dict[str, str] = {}


class Damaged(Exception):
    """A member cannot be read as what it should be."""


class PackWriter:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._hashes: dict[str, str] = {}

    def add(self, name: str, chunks: Iterable[bytes]) -> None:
        member = ZipInfo(name)  # it bears no time, so the same contents give the same file
        member.compress_type = ZIP_DEFLATED
        member.external_attr = 0o644 << 16
        digest = sha256()
        with self._archive.open(member, "w", force_zip64=True) as file:
            for chunk in chunks:
                digest.update(chunk)
                file.write(chunk)
        self._hashes[name] = digest.hexdigest()

    def seal(self, software: str, period: str, revision: int) -> str:
        """Writes the manifest, and gives the pack's digest."""
        manifest = Manifest(format=FORMAT, software=software, period=period, revision=revision, sha256=self._hashes)
        self.add(MANIFEST, [manifest.model_dump_json(indent=2).encode(), b"\n"])
        return self._hashes[MANIFEST]


class PackReader:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        text = self.read(MANIFEST)
        self.digest = sha256(text).hexdigest()
        self.manifest = Manifest.model_validate_json(text)

    def read(self, name: str) -> bytes:
        with self._open(name) as file:
            return _within_limit(name, file.read(MAX_VALUE_BYTES + 1))

    def lines(self, name: str) -> Iterator[bytes]:
        with self._open(name) as file:
            while line := file.readline(MAX_VALUE_BYTES + 1):
                yield _within_limit(name, line)

    def alterations(self) -> Iterator[str]:
        """How the members differ from the manifest."""
        listed = self.manifest.sha256
        for name, count in Counter(self._archive.namelist()).items():
            if name not in listed and name != MANIFEST:
                yield f"{name} was added: the manifest does not list it."
            elif count > 1:
                yield f"{name} is in the pack {count} times."
        for name, expected in listed.items():
            try:
                if self._hash(name) != expected:
                    yield f"{name} was altered: its SHA-256 is not the manifest's."
            except Damaged as damage:
                yield str(damage)

    def _hash(self, name: str) -> str:
        digest = sha256()
        with self._open(name) as file:
            for chunk in chunks_of(file):
                digest.update(chunk)
        return digest.hexdigest()

    @contextmanager
    def _open(self, name: str) -> Iterator[IO[bytes]]:
        if name not in self._archive.namelist():
            raise Damaged(f"{name} is missing.")
        try:
            with self._archive.open(name) as file:
                yield file
        except _UNREADABLE as error:
            raise Damaged(f"{name} is damaged and cannot be unpacked.") from error


@contextmanager
def open_pack(path: Path) -> Iterator[PackReader]:
    not_a_pack = f"{path} is not a whole audit pack. Copy it again, or make one with `chargewatch pack PERIOD`."
    try:
        archive = ZipFile(path)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputRefused(f"{path}: {error.strerror}. Check the path of the pack.") from error
    except _UNREADABLE as error:
        raise InputRefused(not_a_pack) from error
    with archive:
        try:
            pack = PackReader(archive)
        except (Damaged, ValidationError) as error:
            raise InputRefused(not_a_pack) from error
        if pack.manifest.format != FORMAT:
            raise InputRefused(
                f"{path} is in pack format {pack.manifest.format}, and this chargewatch reads format {FORMAT}. "
                "Verify it with the version that its manifest.json names."
            )
        yield pack


def _within_limit(name: str, value: bytes) -> bytes:
    if len(value) > MAX_VALUE_BYTES:
        raise Damaged(f"{name} holds a value of over {MAX_VALUE_BYTES // 1_000_000} MB, which no pack does.")
    return value
