"""`serve`: the board, for a service or for the demo."""

import json
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from chargewatch.cli.shared.flag_groups import KEY, LEDGER, settings_flags
from chargewatch.cli.shared.flags import LOOPBACK, PORT, HostFlag, PolicyFlag, PortFlag
from chargewatch.cli.shared.terminal import say
from chargewatch.cli.shared.wiring import current_settings, given_policy, open_ledger

if TYPE_CHECKING:
    import socket

    from celery import Celery

    from chargewatch.runtime.private import Runtime
    from producers.submission import Producer
    from schemas.settings import Settings


@settings_flags(*LEDGER, *KEY)
def serve(host: HostFlag = LOOPBACK, port: PortFlag = PORT, policy: PolicyFlag = None) -> None:
    """Serve the board and the HTTP API. The first start prints a link that creates the operator.

    Example: chargewatch serve --port 9260
    """
    import structlog

    from board.server import address_of, listen
    from chargewatch.runtime.redis_server import service_url
    from monitoring.logs import configure_logging, log_event
    from producers.pseudonym_key import load_key
    from producers.submission import Producer
    from worker.app import create_app

    configure_logging("board")
    settings = current_settings()
    ledger = open_ledger()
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
