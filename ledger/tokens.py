"""API tokens. Only a digest is stored, which is enough for a secret of 256 random bits."""

from datetime import UTC, datetime
from hashlib import sha256
from secrets import token_urlsafe
from typing import Any

from ledger import actions, keys
from ledger.connection import Ledger
from schemas.access import Role, Token, checked_name
from schemas.casework import Act, Action
from schemas.errors import Conflict, NotFound


def digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()


def add(ledger: Ledger, name: str, role: Role, by: str) -> str:
    """Returns the secret, which cannot be shown again."""
    token = Token(name=checked_name(name), role=role, created_at=datetime.now(UTC))
    secret = f"cw_{token_urlsafe(32)}"

    def store(pipeline: Any) -> None:
        if _digest_of(ledger, token.name):
            raise Conflict(f"There is already a token named {token.name}. Revoke it, or choose another name.")
        pipeline.multi()
        pipeline.hset(keys.TOKENS, digest(secret), token.model_dump_json())
        actions.append(pipeline, Action(act=Act.GRANT, by=by, text=f"token {token.name}, as {role}"))

    ledger.redis.transaction(store, keys.TOKENS)
    return secret


def revoke(ledger: Ledger, name: str, by: str) -> None:
    name = checked_name(name)
    if not (found := _digest_of(ledger, name)):
        raise NotFound(f"There is no token named {name}. `chargewatch token list` shows them.")
    ledger.redis.hdel(keys.TOKENS, found)
    actions.record(ledger, Action(act=Act.REVOKE, by=by, text=f"token {name}"))


def holder(ledger: Ledger, secret: str) -> Token | None:
    stored = ledger.redis.hget(keys.TOKENS, digest(secret))
    return Token.model_validate_json(stored) if stored else None


def every(ledger: Ledger) -> list[Token]:
    return sorted(_by_digest(ledger).values(), key=lambda token: token.name)


def _digest_of(ledger: Ledger, name: str) -> str | None:
    return next((found for found, token in _by_digest(ledger).items() if token.name == name), None)


def _by_digest(ledger: Ledger) -> dict[str, Token]:
    return {found: Token.model_validate_json(stored) for found, stored in ledger.redis.hgetall(keys.TOKENS).items()}
