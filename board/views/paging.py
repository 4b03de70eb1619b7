"""One page of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from fastapi import Query

T = TypeVar("T")

PageNumber = Annotated[int, Query(ge=1)]

_SIZE = 50


@dataclass(frozen=True)
class Page(Generic[T]):
    items: Sequence[T]
    number: int
    total: int
    size: int = _SIZE

    @property
    def first(self) -> int:
        return (self.number - 1) * self.size

    @property
    def has_more(self) -> bool:
        return self.first + self.size < self.total


def page_of(items: Sequence[T], number: int) -> Page[T]:
    """A number past the end gives the last page, since lists shrink as they are worked."""
    number = max(1, min(number, -(-len(items) // _SIZE)))
    return Page(items[(number - 1) * _SIZE : number * _SIZE], number, len(items))
