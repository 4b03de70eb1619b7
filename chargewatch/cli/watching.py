"""`monitor`, `stats` and `doctor`: knowing that the service is working."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from chargewatch.cli.common import (
    REJECTED_SOME,
    DataDirFlag,
    JsonFlag,
    RedisUrlFlag,
    open_ledger,
    say,
    settings_from,
    tell,
)

if TYPE_CHECKING:
    from monitoring.stats import Stats
    from schemas.figures import Latency

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


def monitor(redis_url: RedisUrlFlag = None, data_dir: DataDirFlag = None) -> None:
    """Raise and clear alarms: in the log, on the board, and to CHARGEWATCH_ALARM_WEBHOOK if it is set.

    Example: chargewatch monitor
    """
    import signal
    from threading import Event

    import structlog

    from monitoring.alarms.monitor import Monitor
    from monitoring.logs import configure_logging, log_event

    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    configure_logging("monitor")
    settings = settings_from(redis_url, data_dir)
    ledger = open_ledger(settings)
    ledger.on_event = log_event
    watcher = Monitor(ledger, settings)
    structlog.get_logger().info("monitor.started", redis=ledger.address, webhook=bool(settings.alarm_webhook))
    watcher.run(stop)


def stats(
    logs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="LOG", help="Saved logs, or - for standard input. Without any, the event stream."),
    ] = None,
    as_json: JsonFlag = False,
    redis_url: RedisUrlFlag = None,
    data_dir: DataDirFlag = None,
) -> None:
    """Count the entries of each pattern and give their latency, from the event stream or from saved logs alone.

    Example: chargewatch stats worker.log --json
    """
    from monitoring.saved_logs import read_log
    from monitoring.stats import summarise

    rejected: list[str] = []
    if logs:
        figures = summarise(event for path in logs for event in read_log(path, rejected.append))
    else:
        from ledger import events

        figures = summarise(events.read(open_ledger(settings_from(redis_url, data_dir))))
    say(figures.model_dump_json() if as_json else _describe(figures))
    if rejected:
        more = [f"{len(rejected) - 10:,} more lines are left out."] if len(rejected) > 10 else []
        tell("\n".join(rejected[:10] + more))
        raise typer.Exit(REJECTED_SOME)


def doctor(as_json: JsonFlag = False, redis_url: RedisUrlFlag = None, data_dir: DataDirFlag = None) -> None:
    """Check this deployment and give the remedy for each fault. The exit status is 1 if there is one.

    Example: chargewatch doctor
    """
    import json

    from ledger.connection import OUTAGES, unavailable
    from monitoring.doctor import check_ledger, check_machine, from_error
    from producers.pseudonyms import KEY_FILE, fingerprint, load_key
    from schemas.errors import ChargewatchError

    settings = settings_from(redis_url, data_dir)
    key_file, key = settings.data_dir / KEY_FILE, None
    checks = list(check_machine(settings, key_file))
    try:
        if settings.pseudonym_key or key_file.exists():  # otherwise, loading would make one
            key = fingerprint(load_key(settings))
    except ChargewatchError as error:
        checks.append(from_error("key", error))
    try:
        checks += check_ledger(open_ledger(settings), settings, key)
    except (ChargewatchError, *OUTAGES) as error:
        checks.append(from_error("redis", error if isinstance(error, ChargewatchError) else unavailable(error)))
    if as_json:
        say(json.dumps([check._asdict() for check in checks]))
    for check in () if as_json else checks:
        typer.secho(f"{check.result:<9}", fg=_COLOURS[check.result], nl=False)
        say(f"{check.name:<16}{check.found}")
        if check.remedy:
            say(f"{'':<25}{check.remedy}")
    if any(check.result == "fault" for check in checks):
        raise typer.Exit(1)


def _describe(figures: "Stats") -> str:
    counts = [*figures.patterns.items(), ("entries", figures.entries), ("divergent", figures.divergent)]
    latencies = [("latency", figures.latency_ms), ("model latency", figures.model_latency_ms)]
    lines = [f"{name:<22}{count:>11,}" for name, count in counts]
    return "\n".join([*lines, "", *(f"{name:<15}{_percentiles(latency)}" for name, latency in latencies)])


def _percentiles(latency: "Latency | None") -> str:
    if latency is None:
        return "not measured"
    return f"p50 {latency.p50:,} ms, p95 {latency.p95:,} ms, maximum {latency.max:,} ms (samples: {latency.samples:,})"
