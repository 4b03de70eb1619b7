"""`token` and `account`: who may use the board and the HTTP API."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from chargewatch.cli.shared.flag_groups import ledger_flags
from chargewatch.cli.shared.terminal import say
from chargewatch.cli.shared.wiring import open_ledger, who

if TYPE_CHECKING:
    from schemas.access import Account, Token

Name = Annotated[str, typer.Argument(metavar="NAME", help="The name of the token or account.")]
RoleName = Literal["producer", "viewer", "analyst", "operator", "adjudicator"]
RoleFlag = Annotated[RoleName, typer.Option("--role", help="What it may do.")]

token = typer.Typer(
    no_args_is_help=True,
    help="Add, list and revoke API tokens.\n\nExample: chargewatch token add payroll --role producer",
)
account = typer.Typer(no_args_is_help=True, help="Manage the board's accounts.\n\nExample: chargewatch account list")


@token.command("add")
@ledger_flags
def add_token(name: Name, role: RoleFlag) -> None:
    """Print a new API token. It cannot be shown again.

    Example: chargewatch token add payroll --role producer
    """
    from ledger import tokens
    from schemas.access import Role

    say(tokens.add(open_ledger(), name, Role(role), by=who()))


@token.command("list")
@ledger_flags
def list_tokens() -> None:
    """List the tokens' names and roles.

    Example: chargewatch token list
    """
    from ledger import tokens

    _list(tokens.every(open_ledger()))


@token.command("revoke")
@ledger_flags
def revoke_token(name: Name) -> None:
    """Stop a token from working, at once.

    Example: chargewatch token revoke payroll
    """
    from ledger import tokens

    tokens.revoke(open_ledger(), name, by=who())
    say(f"Revoked {name}.")


@account.command("add")
@ledger_flags
def add_account(name: Name, role: RoleFlag) -> None:
    """Add an account. The password is asked for, or read from standard input.

    Example: chargewatch account add ada --role analyst
    """
    from ledger import accounts
    from schemas.access import Role

    ledger = open_ledger()
    say(f"Added {accounts.add(ledger, name, Role(role), _password(), by=who()).name}.")


@account.command("list")
@ledger_flags
def list_accounts() -> None:
    """List the accounts and their roles.

    Example: chargewatch account list
    """
    from ledger import accounts

    _list(accounts.every(open_ledger()))


@account.command("password")
@ledger_flags
def reset_password(name: Name) -> None:
    """Set a new password, end the account's sessions, and lift its limit on sign-in attempts.

    Example: chargewatch account password ada
    """
    from ledger import accounts, sessions

    ledger = open_ledger()
    changed = accounts.set_password(ledger, name, _password(), by=who())
    sessions.forget_attempts(ledger, changed.name)
    say(f"{changed.name} has a new password.")


@account.command("remove")
@ledger_flags
def remove_account(name: Name) -> None:
    """Remove an account and end its sessions. Its actions stay on record.

    Example: chargewatch account remove ada
    """
    from ledger import accounts

    accounts.remove(open_ledger(), name, by=who())
    say(f"Removed {name}.")


def _list(holders: Iterable["Account | Token"]) -> None:
    for each in holders:
        say(f"{each.name}\t{each.role}\t{each.created_at:%Y-%m-%d}")


def _password() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")
