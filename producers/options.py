"""What a user may say about a file, where the file itself does not."""

from dataclasses import dataclass, fields
from typing import Literal, TypeAlias, get_args

from schemas.errors import InputRefused

DateOrder: TypeAlias = Literal["dmy", "mdy"]
DecimalMark: TypeAlias = Literal["point", "comma"]
DurationUnit: TypeAlias = Literal["hours", "minutes", "seconds"]

_CHOICES = {"date_order": DateOrder, "decimal_mark": DecimalMark, "duration_unit": DurationUnit}


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the flag of the same name."""

    mapping: str | None = None
    date_order: DateOrder | None = None
    employee: str | None = None
    decimal_mark: DecimalMark | None = None
    duration_unit: DurationUnit | None = None
    sheet: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            choices = get_args(_CHOICES.get(field.name))
            if choices and getattr(self, field.name) not in (None, *choices):
                raise InputRefused(f"--{field.name.replace('_', '-')} must be {' or '.join(choices)}.")
