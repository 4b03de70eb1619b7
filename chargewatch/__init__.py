"""Labor-charging monitoring for government contractors."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from chargewatch.api import submit
    from schemas.errors import ChargewatchError
    from schemas.receipts import Receipt

__all__ = ["ChargewatchError", "Receipt", "submit"]


def __getattr__(name: str) -> object:
    """Loaded on first use, so that the command line starts at once."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("chargewatch.api"), name)
