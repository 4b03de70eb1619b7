"""Every version of the reference tables, stored by content."""

import base64
import zlib
from datetime import datetime
from hashlib import sha256
from typing import Any

from ledger import keys
from ledger.connection import Ledger
from schemas.base import Strict
from schemas.tables import Reference, Table


class TableVersion(Strict):
    table: Table
    source: str | None
    content: str
    receipt: str
    at: datetime


class ReferenceState(Strict):
    """The table submissions that are not withdrawn, oldest first. Each source's last one is in force."""

    version: str = ""
    tables: tuple[TableVersion, ...] = ()
    note_readings: str | None = None
    changed_at: datetime | None = None

    def in_force(self) -> dict[tuple[Table, str | None], TableVersion]:
        return {(version.table, version.source): version for version in self.tables}


def load_state(ledger: Ledger, version: str | None) -> ReferenceState:
    return (
        ReferenceState.model_validate_json(ledger.redis.hget(keys.REFERENCES, version)) if version else ReferenceState()
    )


def merged(ledger: Ledger, state: ReferenceState) -> Reference:
    """The tables in force, with all sources' rows together; where two give one charge number, the later wins."""
    tables: dict[str, Any] = {}
    for version in sorted(state.in_force().values(), key=lambda version: version.at):
        rows = load_content(ledger, version.content).rows(version.table) or ()
        tables[version.table.value] = (*tables.get(version.table.value, ()), *rows)
    if state.note_readings:
        tables["note_readings"] = load_content(ledger, state.note_readings).note_readings
    return Reference.model_construct(**tables)


def save_content(ledger: Ledger, part: Reference) -> str:
    text = part.model_dump_json(exclude_unset=True).encode()
    content = sha256(text).hexdigest()[:24]
    ledger.redis.hsetnx(keys.TABLES, content, base64.b64encode(zlib.compress(text)))
    return content


def load_content(ledger: Ledger, content: str) -> Reference:
    return Reference.model_validate_json(zlib.decompress(base64.b64decode(ledger.redis.hget(keys.TABLES, content))))
