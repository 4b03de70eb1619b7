"""What pydantic found wrong with a file that a person wrote, in that person's terms."""

from pydantic_core import ErrorDetails

_CAUSES = {"missing": "is missing; add it", "extra_forbidden": "is not a setting; check its spelling or remove it"}


def describe_fault(fault: ErrorDetails) -> str:
    """The place, with lists counted from 1, and then the cause."""
    place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
    cause = _CAUSES.get(fault["type"], fault["msg"].removeprefix("Value error, "))
    return f"{place}: {cause}" if place else cause
