"""`monitor`, `stats` and `doctor`: knowing that the service is working."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from chargewatch.cli.shared.flag_groups import KEY, LEDGER, ledger_flags, settings_flags
from chargewatch.cli.shared.flags import JsonFlag
from chargewatch.cli.shared.terminal import ExitStatus, say, say_json, tell
from chargewatch.cli.shared.wiring import current_settings, open_ledger

if TYPE_CHECKING:
    from monitoring.stats import Stats
    from schemas.figures import Latency

_REJECTIONS_SHOWN = 10
_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


@ledger_flags
def monitor() -> None:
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
    settings = current_settings()
    ledger = open_ledger()
    ledger.on_event = log_event
    watcher = Monitor(ledger, settings)
    structlog.get_logger().info("monitor.started", redis=ledger.address, webhook=bool(settings.alarm_webhook))
    watcher.run(stop)


@ledger_flags
def stats(
    logs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="LOG", help="Saved logs, or - for standard input. Without any, the event stream."),
    ] = None,
    as_json: JsonFlag = False,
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

        figures = summarise(events.read(open_ledger()))
    if as_json:
        say_json(figures.model_dump_json())
    else:
        say(_describe(figures))
    if rejected:
        tell("\n".join(rejected[:_REJECTIONS_SHOWN]))
        if more := len(rejected[_REJECTIONS_SHOWN:]):
            tell(f"{more:,} more lines are left out.")
        raise typer.Exit(ExitStatus.DONE_WITH_FAULTS)


@settings_flags(*LEDGER, *KEY)
def doctor(as_json: JsonFlag = False) -> None:
    """Check this deployment and give the remedy for each fault. The exit status is 1 if there is one.

    Example: chargewatch doctor
    """
    import json

    from ledger.connection import OUTAGES, unavailable
    from monitoring.doctor import check_ledger, check_machine, from_error
    from producers.pseudonym_key import KEY_FILE, fingerprint, load_key
    from schemas.errors import ChargewatchError

    settings = current_settings()
    key_file, key = settings.data_dir / KEY_FILE, None
    checks = list(check_machine(settings, key_file))
    try:
        if settings.pseudonym_key or key_file.exists():  # otherwise, loading would make one
            key = fingerprint(load_key(settings))
    except ChargewatchError as error:
        checks.append(from_error("key", error))
    try:
        checks += check_ledger(open_ledger(), settings, key)
    except (ChargewatchError, *OUTAGES) as error:
        checks.append(from_error("redis", error if isinstance(error, ChargewatchError) else unavailable(error)))
    if as_json:
        say_json(json.dumps([check._asdict() for check in checks]))
    for check in () if as_json else checks:
        typer.secho(f"{check.result:<9}", fg=_COLOURS[check.result], nl=False)
        say(f"{check.name:<16}{check.found}")
        if check.remedy:
            say(f"{'':<25}{check.remedy}")
    if any(check.result == "fault" for check in checks):
        raise typer.Exit(ExitStatus.DONE_WITH_FAULTS)


def _describe(figures: "Stats") -> str:
    counts = [*figures.patterns.items(), ("entries", figures.entries), ("divergent", figures.divergent)]
    latencies = [("latency", figures.latency_ms), ("model latency", figures.model_latency_ms)]
    lines = [f"{name:<22}{count:>11,}" for name, count in counts]
    return "\n".join([*lines, "", *(f"{name:<15}{_percentiles(latency)}" for name, latency in latencies)])


def _percentiles(latency: "Latency | None") -> str:
    if latency is None:
        return "not measured"
    return f"p50 {latency.p50:,} ms, p95 {latency.p95:,} ms, maximum {latency.max:,} ms (samples: {latency.samples:,})"
