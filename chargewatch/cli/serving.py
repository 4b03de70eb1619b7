"""`serve`, `token` and `account`: the board, and who may use it."""

import json
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from chargewatch.cli.common import (
    DataDirFlag,
    PolicyFlag,
    RedisUrlFlag,
    given_policy,
    open_ledger,
    say,
    settings_from,
    who,
)

if TYPE_CHECKING:
    import socket

    from celery import Celery

    from chargewatch.runtime.private import Runtime
    from producers.submission import Producer
    from schemas.settings import Settings

LOOPBACK, PORT = "127.0.0.1", 9260

HostFlag = Annotated[str, typer.Option(metavar="ADDRESS", help="The address that the board listens on.")]
PortFlag = Annotated[
    int, typer.Option(metavar="PORT", min=0, max=65_535, show_default=True, help="The board's port; 0 is any free one.")
]
Name = Annotated[str, typer.Argument(metavar="NAME", help="The name of the token or account.")]
RoleName = Literal["producer", "viewer", "analyst", "operator", "adjudicator"]
RoleFlag = Annotated[RoleName, typer.Option("--role", help="What it may do.")]

token = typer.Typer(
    no_args_is_help=True,
    help="Add, list and revoke API tokens.\n\nExample: chargewatch token add payroll --role producer",
)
account = typer.Typer(no_args_is_help=True, help="Manage the board's accounts.\n\nExample: chargewatch account list")


def serve(
    host: HostFlag = LOOPBACK,
    port: PortFlag = PORT,
    policy: PolicyFlag = None,
    redis_url: RedisUrlFlag = None,
    data_dir: DataDirFlag = None,
) -> None:
    """Serve the board and the HTTP API. The first start prints a link that creates the operator.

    Example: chargewatch serve --port 9260
    """
    import structlog

    from board.server import address_of, listen
    from chargewatch.runtime.redis_server import service_url
    from monitoring.logs import configure_logging, log_event
    from producers.pseudonyms import load_key
    from producers.submission import Producer
    from worker.app import create_app

    configure_logging("board")
    settings = settings_from(redis_url, data_dir)
    ledger = open_ledger(settings)
    producer = Producer(ledger, load_key(settings), given_policy(policy), settings.max_backlog)
    ledger.on_event = log_event
    with listen(host, port) as listener:
        structlog.get_logger().info("board.started", address=address_of(listener))
        run_board(listener, producer, create_app(ledger, settings, service_url(settings)), settings)


def run_board(listener: "socket.socket", producer: "Producer", tasks: "Celery", settings: "Settings") -> None:
    """Until Ctrl-C."""
    from board.app import create_app
    from board.server import address_of, server_for
    from ledger import accounts

    app = create_app(producer, tasks, settings)
    if code := accounts.invite_first(producer.ledger):
        # The link is a secret, so it stays out of the log, but the two streams are often collected together.
        message = f"Create the operator's account at {address_of(listener)}/setup?code={code} (it works once)."
        say(message if sys.stdout.isatty() else json.dumps({"event": "board.setup", "message": message}))
        sys.stdout.flush()
    with suppress(KeyboardInterrupt):
        server_for(app).run([listener])


def serve_privately(runtime: "Runtime", producer: "Producer", settings: "Settings", port: int) -> None:
    """The board on a throwaway runtime, whose workers need a lookout to notice what analysts do."""
    from board.server import listen
    from worker.lookout import Lookout

    lookout = Lookout(runtime.app, runtime.ledger, "demo", runtime.slots, settings.reclaim_seconds)
    with listen(LOOPBACK, port) as listener:
        say("\nThe board runs until Ctrl-C, and keeps nothing afterwards.")
        lookout.start()
        try:
            run_board(listener, producer, runtime.app, settings)
        finally:
            lookout.stop()


@token.command("add")
def add_token(name: Name, role: RoleFlag, redis_url: RedisUrlFlag = None, data_dir: DataDirFlag = None) -> None:
    """Print a new API token. It cannot be shown again.

    Example: chargewatch token add payroll --role producer
    """
    from ledger import tokens
    from schemas.access import Role

    say(tokens.add(open_ledger(settings_from(redis_url, data_dir)), name, Role(role), by=who(None)))


@token.command("list")
def list_tokens(redis_url: RedisUrlFlag = None, data_dir: DataDirFlag = None) -> None:
    """List the tokens' names and roles.

    Example: chargewatch token list
    """
    from ledger import tokens

    for each in tokens.every(open_ledger(settings_from(redis_url, data_dir))):
        say(f"{each.name}\t{each.role}\t{each.created_at:%Y-%m-%d}")


@token.command("revoke")
def revoke_token(name: Name, redis_url: RedisUrlFlag = None, data_dir: DataDirFlag = None) -> None:
    """Stop a token from working, at once.

    Example: chargewatch token revoke payroll
    """
    from ledger import tokens

    tokens.revoke(open_ledger(settings_from(redis_url, data_dir)), name, by=who(None))
    say(f"Revoked {name}.")


@account.command("add")
def add_account(name: Name, role: RoleFlag, redis_url: RedisUrlFlag = None, data_dir: DataDirFlag = None) -> None:
    """Add an account. The password is asked for, or read from standard input.

    Example: chargewatch account add ada --role analyst
    """
    from ledger import accounts
    from schemas.access import Role

    ledger = open_ledger(settings_from(redis_url, data_dir))
    say(f"Added {accounts.add(ledger, name, Role(role), _password(), by=who(None)).name}.")


@account.command("list")
def list_accounts(redis_url: RedisUrlFlag = None, data_dir: DataDirFlag = None) -> None:
    """List the accounts and their roles.

    Example: chargewatch account list
    """
    from ledger import accounts

    for each in accounts.every(open_ledger(settings_from(redis_url, data_dir))):
        say(f"{each.name}\t{each.role}\t{each.created_at:%Y-%m-%d}")


@account.command("password")
def reset_password(name: Name, redis_url: RedisUrlFlag = None, data_dir: DataDirFlag = None) -> None:
    """Set a new password, end the account's sessions, and lift its limit on sign-in attempts.

    Example: chargewatch account password ada
    """
    from ledger import accounts, sessions

    ledger = open_ledger(settings_from(redis_url, data_dir))
    changed = accounts.set_password(ledger, name, _password(), by=who(None))
    sessions.forget_attempts(ledger, changed.name)
    say(f"{changed.name} has a new password.")


@account.command("remove")
def remove_account(name: Name, redis_url: RedisUrlFlag = None, data_dir: DataDirFlag = None) -> None:
    """Remove an account and end its sessions. Its actions stay on record.

    Example: chargewatch account remove ada
    """
    from ledger import accounts

    accounts.remove(open_ledger(settings_from(redis_url, data_dir)), name, by=who(None))
    say(f"Removed {name}.")


def _password() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")
