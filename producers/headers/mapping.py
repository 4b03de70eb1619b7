"""Mappings: small TOML files that say what one system's columns mean."""

import tomllib
from collections.abc import Collection
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationError, field_validator

from producers.formats.decoding import open_text
from producers.formats.opening import refusing
from producers.headers.spellings import ENTRY_FIELDS, header_key
from producers.limits import MAX_MAPPING_BYTES
from producers.options import DateOrder, DecimalMark, DurationUnit
from schemas.base import Strict
from schemas.errors import InputRefused
from schemas.faults import describe_fault


class Condition(Strict):
    """Holds for a row whose `column` matches one of `values`, in any letter case; * stands for anything."""

    column: str
    values: tuple[str, ...] = Field(min_length=1)


class Skip(Condition):
    reason: str = "left out by the mapping"


class Mapping(Strict):
    name: str = "plain"  # set from the file's name
    recognise: tuple[str, ...] = ()
    daily: bool = True
    key: tuple[str, ...] = ()
    original: str | None = None  # the column in which a replacement names the row that it replaces
    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None
    duration_unit: DurationUnit | None = None
    columns: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    digits: dict[str, Annotated[int, Field(ge=1, le=40)]] = Field(default_factory=dict)
    skip: tuple[Skip, ...] = ()
    reversal: Condition | None = None

    @field_validator("columns", mode="before")
    @classmethod
    def _are_fields(cls, columns: object) -> object:
        if not isinstance(columns, dict):
            return columns
        if unknown := sorted(columns.keys() - ENTRY_FIELDS.keys()):
            raise ValueError(f"{unknown[0]} is not a field. The fields are {', '.join(ENTRY_FIELDS)}")
        return {field: [named] if isinstance(named, str) else named for field, named in columns.items()}


PLAIN = Mapping()


@cache
def builtin_mappings() -> dict[str, Mapping]:
    found = sorted(files("producers").joinpath("mappings").iterdir(), key=lambda file: file.name)
    mappings = [_parse(file.read_text("utf-8"), file.name) for file in found if file.name.endswith(".toml")]
    return {mapping.name: mapping for mapping in (PLAIN, *mappings)}


def recognised(header_keys: Collection[str]) -> Mapping:
    """The built-in mapping that knows most of this header."""
    fitting = (
        mapping
        for mapping in builtin_mappings().values()
        if all(header_key(column) in header_keys for column in mapping.recognise)
    )
    return max(fitting, key=lambda mapping: len(mapping.recognise))


def load_mapping(name_or_path: str) -> Mapping:
    if mapping := builtin_mappings().get(name_or_path.lower()):
        return mapping
    path = Path(name_or_path)
    with refusing(name_or_path):
        if not path.is_file():
            raise InputRefused(
                f"--mapping {name_or_path} is neither a file nor one of {', '.join(builtin_mappings())}."
            )
        if path.stat().st_size > MAX_MAPPING_BYTES:
            raise InputRefused(f"{path}: it is too large for a mapping. Check that this is the right file.")
        return _parse("".join(open_text(path, None).lines()), str(path))


def _parse(text: str, path: str) -> Mapping:
    remedy = "`chargewatch inspect FILE --write-mapping` writes a mapping to compare."
    if not text.strip():
        raise InputRefused(f"{path}: it is empty. {remedy}")
    try:
        return Mapping.model_validate({**tomllib.loads(text.replace("\xa0", " ")), "name": Path(path).stem})
    except ValidationError as error:
        raise InputRefused(f"{path}: {describe_fault(error.errors()[0])}. {remedy}") from None
    except (ValueError, RecursionError) as error:
        raise InputRefused(f"{path}: it is not valid TOML: {error}. Mend that line.") from None
