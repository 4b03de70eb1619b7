"""Reads and validates a policy file."""

import codecs
import json
import tomllib
import unicodedata
from decimal import Decimal
from functools import lru_cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from pydantic import ValidationError

from schemas.errors import PolicyInvalid
from schemas.faults import describe_fault
from schemas.policy import Policy

MAX_POLICY_BYTES = 1_000_000


def builtin_policy() -> Policy:
    return parse_policy(files("policy").joinpath("tk-4-2026.toml").read_text("utf-8"), "the built-in policy")


def load_policy(path: Path | None) -> Policy:
    """The policy in `path`, or the built-in one."""
    if path is None:
        return builtin_policy()
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_POLICY_BYTES + 1)
    except OSError as error:
        raise PolicyInvalid(f"{path}: {error.strerror}. Check the path of the policy file.") from error
    if len(raw) > MAX_POLICY_BYTES:
        raise PolicyInvalid(f"{path}: a policy may be 1 MB at most. Check that this is the right file.")
    return parse_policy(_decode(raw).replace("\xa0", " "), str(path))  # as pasted from a web page


@lru_cache(maxsize=32)
def parse_policy(text: str, name: str = "the stored policy") -> Policy:
    text = unicodedata.normalize("NFC", text)  # as the entries' text is, which it must match
    try:
        content = tomllib.loads(text, parse_float=Decimal)
    except (ValueError, RecursionError) as error:
        raise PolicyInvalid(f"{name} is not valid TOML: {error}. Mend that line and load it again.") from error
    try:
        policy = Policy.model_validate({**content, "version": "", "text": text})
    except ValidationError as error:
        faults = "".join(f"\n  {describe_fault(fault)}" for fault in error.errors())
        raise PolicyInvalid(
            f"{name} is not a valid policy:{faults}\n`chargewatch policy show` prints a whole one to compare."
        ) from error
    return policy.model_copy(update={"version": _version_of(policy)})


def _version_of(policy: Policy) -> str:
    """A hash of what the file means. Stored answers carry it, so this may never give a policy another.

    Defaults are left out, so that a setting which is added later changes nothing.
    """
    values = policy.model_dump(by_alias=True, exclude_defaults=True, exclude={"version", "text"})
    return sha256(json.dumps(values, sort_keys=True, default=_one_spelling).encode()).hexdigest()[:12]


def _one_spelling(value: object) -> str | list[str]:
    if isinstance(value, frozenset | set):
        return sorted(map(str, value))
    return str(value.normalize() if isinstance(value, Decimal) else value)


def _decode(raw: bytes) -> str:
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return raw.decode("utf-16", errors="replace")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("cp1252", errors="replace")
