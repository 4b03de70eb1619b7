"""`up`, `worker` and `reader`: the service's processes."""

from contextlib import suppress
from typing import Annotated

import typer

from chargewatch.cli.shared.flag_groups import KEY, LEDGER, MODEL, ledger_flags, settings_flags
from chargewatch.cli.shared.flags import LOOPBACK, PORT, HostFlag, PolicyFlag, PortFlag, ReaderFlag, ReaderName
from chargewatch.cli.shared.terminal import say
from chargewatch.cli.shared.wiring import current_settings, given_policy, open_ledger

ConcurrencyFlag = Annotated[int, typer.Option(min=1, max=256, metavar="N", help="How many batches to judge at once.")]


@settings_flags(*LEDGER, *KEY, "reclaim_seconds", *MODEL)
def up(
    concurrency: ConcurrencyFlag = 2,
    host: HostFlag = LOOPBACK,
    port: PortFlag = PORT,
    policy: PolicyFlag = None,
    reader: ReaderFlag = None,
) -> None:
    """Run the whole service on this machine, with its own durable Redis unless one is set.

    Example: chargewatch up
    """
    from chargewatch.runtime.service import run_service
    from monitoring.logs import configure_logging
    from schemas.patterns import Reader

    configure_logging("up")
    parts = {
        "worker": ["worker", "--concurrency", str(concurrency)],
        "monitor": ["monitor"],
        "board": ["serve", "--host", host, "--port", str(port)],
    }
    with suppress(KeyboardInterrupt):
        run_service(current_settings(), given_policy(policy), Reader(reader) if reader else None, parts)


@settings_flags(*LEDGER, "reclaim_seconds", *MODEL)
def worker(
    concurrency: ConcurrencyFlag = 1,
    policy: PolicyFlag = None,
    reader: ReaderFlag = None,
    private: Annotated[bool, typer.Option("--private", hidden=True)] = False,
) -> None:
    """Run one worker. Start as many as you like, on any machine.

    Example: chargewatch worker --concurrency 4
    """
    from importlib.metadata import version

    import structlog

    from chargewatch.runtime.model_calls import endpoint_for, model_calls
    from chargewatch.runtime.redis_server import service_url
    from ledger import basis, pilots, status
    from monitoring.logs import configure_logging, log_event
    from schemas.patterns import Reader
    from worker.process import serve

    configure_logging("worker")
    settings = current_settings()
    rules, ledger = given_policy(policy), open_ledger()
    url, endpoint = service_url(settings), None
    if not private:  # `run` sets its own ledger up, and shows progress in place of a log
        wanted = Reader(reader) if reader else basis.current(ledger).reader
        endpoint = endpoint_for(settings, wanted, ledger)
        basis.join(ledger, policy=rules, reader=wanted)
        current, log = basis.current(ledger), structlog.get_logger()
        log.info(
            "worker.started", concurrency=concurrency, reader=current.reader, policy_version=current.policy.version
        )
        for warning in status.durability_warnings(ledger):
            log.warning("redis.not_durable", remedy=warning)
        ledger.on_event = log_event
        pilots.note_version(ledger, version("chargewatch") + (f" with {settings.model}" if settings.model else ""))
    with model_calls(ledger, endpoint, url):
        raise typer.Exit(serve(ledger, settings, url, concurrency, looks_out=not private))


@ledger_flags
def reader(
    name: Annotated[
        ReaderName | None,
        typer.Argument(
            metavar="READER", help="rules, cascade, model or exception. Leave it out to see the one in force."
        ),
    ] = None,
) -> None:
    """Show the service's reader, or change it and judge every entry again.

    Example: chargewatch reader cascade
    """
    from ledger import amending, basis
    from schemas.patterns import Reader

    ledger = open_ledger()
    if name:
        basis.join(ledger)
        amending.change_reader(ledger, Reader(name))
    say(basis.current(ledger).reader)
