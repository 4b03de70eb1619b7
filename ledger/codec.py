"""Stored values to and from JSON."""

from collections.abc import Callable
from typing import Generic, TypeVar

import msgspec
from pydantic import TypeAdapter

from schemas.determination import Opinion, Revision
from schemas.entries import Row
from schemas.receipts import Version

T = TypeVar("T")


class Codec(Generic[T]):
    def __init__(self, shape: type[T], decode: Callable[[str], T] | None = None) -> None:
        self.decode: Callable[[str], T] = decode or msgspec.json.Decoder(shape).decode

    def encode(self, value: T) -> str:
        return msgspec.json.encode(value).decode()


class _RowVersion(Version):
    entry: Row


_as_row = msgspec.json.Decoder(_RowVersion).decode
_as_either = TypeAdapter(Version).validate_json


def _decode_version(stored: str) -> Version:
    """An entry is one of two shapes of array. Only pydantic tells them apart, and takes thrice as long."""
    try:
        return Version._make(_as_row(stored))
    except msgspec.DecodeError:
        return _as_either(stored)


VERSION = Codec(Version, _decode_version)
VERSIONS = Codec(list[Version], TypeAdapter(list[Version]).validate_json)
REVISION = Codec(Revision)
OPINIONS = Codec(list[Opinion])
