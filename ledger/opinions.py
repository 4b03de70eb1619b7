"""Models' and analysts' readings of single entries."""

from ledger import codec, keys
from ledger.connection import Ledger
from schemas.determination import Opinion


def add(ledger: Ledger, entry_id: str, opinion: Opinion) -> None:
    """Keeps the opinion after any earlier ones, and has the entry judged again."""
    ledger.script("opinion", {"id": entry_id, "opinion": codec.OPINIONS.encode([opinion])[1:-1]})


def of(ledger: Ledger, entry_id: str) -> list[Opinion]:
    stored = ledger.redis.hget(keys.OPINIONS, entry_id)
    return codec.OPINIONS.decode(stored) if stored else []
