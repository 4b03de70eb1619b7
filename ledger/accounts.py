"""People's accounts, and the one-time link that creates the first."""

from datetime import UTC, datetime
from functools import cache
from secrets import token_urlsafe
from typing import Any

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from ledger import actions, keys
from ledger.connection import Ledger
from ledger.tokens import digest
from schemas.access import Account, Role, checked_name
from schemas.casework import Act, Action
from schemas.errors import Conflict, InputRefused, NotFound

MIN_PASSWORD = 12
MAX_PASSWORD = 256
_INVITATION_SECONDS = 24 * 3600

_hasher = PasswordHasher()


def add(ledger: Ledger, name: str, role: Role, password: str, by: str, *, only_if_first: bool = False) -> Account:
    if role is Role.PRODUCER:
        raise InputRefused("A producer only posts entries, so it has no use for an account. Give it a token.")
    account = Account(name=checked_name(name), role=role, password_hash=_hash(password), created_at=datetime.now(UTC))

    def store(pipeline: Any) -> None:
        if only_if_first and pipeline.hlen(keys.ACCOUNTS):
            raise Conflict("The first account has already been created. Sign in with it.")
        if pipeline.hexists(keys.ACCOUNTS, account.name):
            raise Conflict(f"There is already an account named {account.name}. Choose another name.")
        pipeline.multi()
        pipeline.hset(keys.ACCOUNTS, account.name, account.model_dump_json())
        actions.append(pipeline, Action(act=Act.GRANT, by=by, text=f"account {account.name}, as {role}"))

    ledger.redis.transaction(store, keys.ACCOUNTS)
    return account


def set_password(ledger: Ledger, name: str, password: str, by: str) -> Account:
    """Ends the account's sessions."""
    password_hash = _hash(password)

    def store(pipeline: Any) -> Account:
        account = _existing(ledger, name).model_copy(update={"password_hash": password_hash})
        pipeline.multi()
        pipeline.hset(keys.ACCOUNTS, account.name, account.model_dump_json())
        actions.append(pipeline, Action(act=Act.GRANT, by=by, text=f"a new password for {account.name}"))
        return account

    changed: Account = ledger.redis.transaction(store, keys.ACCOUNTS, value_from_callable=True)
    return changed


def remove(ledger: Ledger, name: str, by: str) -> None:
    account = _existing(ledger, name)
    ledger.redis.hdel(keys.ACCOUNTS, account.name)
    actions.record(ledger, Action(act=Act.REVOKE, by=by, text=f"account {account.name}"))


def get(ledger: Ledger, name: str) -> Account | None:
    stored = ledger.redis.hget(keys.ACCOUNTS, name)
    return Account.model_validate_json(stored) if stored else None


def every(ledger: Ledger) -> list[Account]:
    return [Account.model_validate_json(stored) for _, stored in sorted(ledger.redis.hgetall(keys.ACCOUNTS).items())]


def verified(ledger: Ledger, name: str, password: str) -> Account | None:
    """Takes as long for a name that has no account, so that timing does not list the names."""
    account = get(ledger, name)
    try:
        _hasher.verify(account.password_hash if account else _decoy(), password)
    except VerificationError:
        return None
    return account


def invite_first(ledger: Ledger) -> str | None:
    """A code that creates the first operator, while there is no account."""
    if ledger.redis.hlen(keys.ACCOUNTS):
        return None
    code = token_urlsafe(24)
    ledger.redis.set(keys.invitation(digest(code)), "", ex=_INVITATION_SECONDS)
    return code


def is_invited(ledger: Ledger, code: str) -> bool:
    return bool(ledger.redis.exists(keys.invitation(digest(code)))) and not ledger.redis.hlen(keys.ACCOUNTS)


def add_first(ledger: Ledger, code: str, name: str, password: str) -> Account:
    account = add(ledger, name, Role.OPERATOR, password, by=checked_name(name), only_if_first=True)
    ledger.redis.delete(keys.invitation(digest(code)))
    return account


def _existing(ledger: Ledger, name: str) -> Account:
    if account := get(ledger, checked_name(name)):
        return account
    raise NotFound(f"There is no account named {checked_name(name)}. `chargewatch account list` shows them.")


def _hash(password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise InputRefused(f"A password has {MIN_PASSWORD} to {MAX_PASSWORD} characters. A few words make a good one.")
    return _hasher.hash(password)


@cache
def _decoy() -> str:
    return _hasher.hash(token_urlsafe())
