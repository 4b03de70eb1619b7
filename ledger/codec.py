"""Stored values to and from JSON."""

from typing import Generic, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

from schemas.determination import Opinion, Revision
from schemas.receipts import Version

T = TypeVar("T")


class Codec(Generic[T]):
    def __init__(self, shape: type[T]) -> None:
        self.decode = TypeAdapter(shape).validate_json

    def encode(self, value: T) -> str:
        return to_json(value).decode()


VERSION = Codec(Version)
VERSIONS = Codec(list[Version])
REVISION = Codec(Revision)
OPINIONS = Codec(list[Opinion])
