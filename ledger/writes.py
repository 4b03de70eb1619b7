"""Plain writes that a script makes for its caller, grouped into few commands."""

import time

from ledger.connection import Ledger

_RETRY_SECONDS = 0.05


class Writes:
    def __init__(self) -> None:
        self._arguments: dict[tuple[str, str], list[str]] = {}

    def add(self, command: str, key: str, *arguments: str) -> None:
        self._arguments.setdefault((command, key), []).extend(arguments)

    def listed(self) -> list[tuple[str, str, list[str]]]:
        """Removals go first, so that a member which is removed and added again stays."""
        writes = [(command, key, arguments) for (command, key), arguments in self._arguments.items()]
        return sorted(writes, key=lambda write: write[0] != "ZREM")


def store_entries(ledger: Ledger, arguments: dict[str, object]) -> bool:
    """False, after a pause, if another producer or a backup was in the way: read the entries and try again."""
    if not (stored := bool(ledger.script("intake", arguments))):
        time.sleep(_RETRY_SECONDS)
    return stored
