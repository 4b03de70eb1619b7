"""Signed-in sessions, and the limit on attempts to start one."""

from secrets import token_urlsafe

from ledger import accounts, keys
from ledger.connection import Ledger
from ledger.tokens import digest
from schemas.access import Account, Session

LIFETIME_SECONDS = 10 * 3600
ATTEMPT_WINDOW_SECONDS = 15 * 60
_ATTEMPTS_A_NAME = 10
_ATTEMPTS_AN_ADDRESS = 100  # a whole office may share one address


def start(ledger: Ledger, account: Account) -> str:
    """Returns the cookie's value."""
    secret = token_urlsafe(32)
    session = Session(name=account.name, password_stamp=digest(account.password_hash), csrf=token_urlsafe(24))
    ledger.redis.set(keys.session(digest(secret)), session.model_dump_json(), ex=LIFETIME_SECONDS)
    return secret


def resume(ledger: Ledger, secret: str) -> tuple[Account, Session] | None:
    if not (stored := ledger.redis.get(keys.session(digest(secret)))):
        return None
    session = Session.model_validate_json(stored)
    account = accounts.get(ledger, session.name)
    return (account, session) if account and digest(account.password_hash) == session.password_stamp else None


def end(ledger: Ledger, secret: str) -> None:
    ledger.redis.delete(keys.session(digest(secret)))


def may_attempt(ledger: Ledger, name: str, address: str) -> bool:
    """Counts the attempt before the password is tried, so that parallel guesses count too."""
    with ledger.redis.pipeline() as pipeline:
        for key in (_attempts("name", name), _attempts("address", address)):
            pipeline.set(key, 0, ex=ATTEMPT_WINDOW_SECONDS, nx=True).incr(key)
        _, by_name, _, by_address = pipeline.execute()
    return bool(by_name <= _ATTEMPTS_A_NAME and by_address <= _ATTEMPTS_AN_ADDRESS)


def forget_attempts(ledger: Ledger, name: str) -> None:
    ledger.redis.delete(_attempts("name", name))


def _attempts(kind: str, value: str) -> str:
    return keys.attempts(digest(f"{kind}\t{value}"))
