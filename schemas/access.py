"""Who may use the board and the HTTP API."""

import re
from datetime import datetime
from enum import StrEnum

from schemas.base import Strict
from schemas.errors import InputRefused

_NAME = re.compile(r"\w[\w.@+ -]{0,63}")


class Role(StrEnum):
    PRODUCER = "producer"  # only posts entries
    VIEWER = "viewer"  # only reads
    ANALYST = "analyst"  # also works cases, imports and closes periods
    OPERATOR = "operator"  # also runs the service
    ADJUDICATOR = "adjudicator"  # only gives a pilot's verdicts, so never sees the product's answers


class Principal(Strict):
    """Whom an action is attributed to."""

    name: str
    role: Role


class Account(Principal):
    password_hash: str
    created_at: datetime


class Token(Principal):
    created_at: datetime


class Session(Strict):
    name: str
    password_stamp: str  # so that a new password ends every older session
    csrf: str


def checked_name(name: str) -> str:
    """Names differ by more than case, so that one person's actions cannot pass for another's."""
    folded = " ".join(name.split()).casefold()
    if not _NAME.fullmatch(folded):
        raise InputRefused("A name has 1 to 64 letters, digits, spaces or any of . _ @ + -. Choose another.")
    return folded
