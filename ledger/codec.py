"""Stored values to and from JSON."""

from collections.abc import Callable
from typing import Generic, TypeVar

import msgspec
from pydantic import TypeAdapter

from schemas.determination import Opinion, Revision
from schemas.receipts import Version

T = TypeVar("T")


class Codec(Generic[T]):
    def __init__(self, shape: type[T], *, holds_entries: bool = False) -> None:
        # An entry is one of two shapes of array, which pydantic tells apart and msgspec does not.
        self.decode: Callable[[str], T] = (
            TypeAdapter(shape).validate_json if holds_entries else msgspec.json.Decoder(shape).decode
        )

    def encode(self, value: T) -> str:
        return msgspec.json.encode(value).decode()


VERSION = Codec(Version, holds_entries=True)
VERSIONS = Codec(list[Version], holds_entries=True)
REVISION = Codec(Revision)
OPINIONS = Codec(list[Opinion])
