"""The secret from which pseudonyms are made."""

import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from schemas.errors import ChargewatchError
from schemas.settings import Settings

KEY_FILE = "pseudonym.key"


def load_key(settings: Settings) -> bytes:
    """The key that is set, or else the data folder's, which is made on first use."""
    if settings.pseudonym_key:
        key = os.fsencode(settings.pseudonym_key.get_secret_value()).strip()
        if not key:
            raise ChargewatchError("CHARGEWATCH_PSEUDONYM_KEY holds only spaces. Give it a key or unset it.")
        return key
    path = settings.data_dir / KEY_FILE
    try:
        if not path.exists():
            _create_key(path)
        key = path.read_bytes().strip()
    except OSError as error:
        raise ChargewatchError(
            f"{path}: {error.strerror}. Set CHARGEWATCH_DATA_DIR to a folder that you can write to, "
            "or set CHARGEWATCH_PSEUDONYM_KEY."
        ) from error
    if not key:
        raise ChargewatchError(f"{path} is empty. Restore it from a backup, or delete it to make a new key.")
    return key


def _create_key(path: Path) -> None:
    """A link appears whole or not at all, and of two processes that race, only one makes it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, prefix=".key-") as draft:
        draft.write(secrets.token_hex(32) + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, path)


def fingerprint(key: bytes) -> str:
    """Tells two keys apart without giving either away."""
    return hmac.digest(key, b"fingerprint", "sha256").hex()[:16]
