"""`status`, `export`, `close` and `events`: what comes out of a service's ledger."""

import json
import re
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from chargewatch.cli.shared.flag_groups import ledger_flags, reading_flags
from chargewatch.cli.shared.flags import JsonFlag, OutFlag
from chargewatch.cli.shared.terminal import say, say_json, tell
from chargewatch.cli.shared.wiring import current_settings, open_ledger
from producers.options import ReadOptions
from schemas.errors import ChargewatchError

if TYPE_CHECKING:
    from ledger.connection import Ledger

_WORKER_WAIT_SECONDS = 30


@ledger_flags
def status(as_json: JsonFlag = False) -> None:
    """Count the entries that are accepted, determined, pending and dead.

    Example: chargewatch status --json
    """
    from ledger.archive import catalog
    from ledger.status import read

    now = read(ledger := open_ledger())
    if as_json:
        say_json(json.dumps(now._asdict()))
        return
    say(f"{now.accepted:,} accepted = {now.determined:,} determined + {now.pending:,} pending + {now.dead:,} dead")
    say(f"{'Settled' if now.settled else 'Not settled'}; workers running: {now.workers}")
    if not (now.settled or now.workers):
        tell("Nothing will be judged until you start `chargewatch worker` or `up`.")
    if now.dead:
        tell("`chargewatch dead list` says why each dead entry could not be judged.")
    for each in catalog.read(ledger).values():
        say(f"{each.period} is archived in {each.file}; entries, counted above: {each.entries:,}")


@ledger_flags
def export(out: OutFlag) -> None:
    """Write the current determinations.jsonl, and rejected.jsonl for files not yet sent again whole.

    Example: chargewatch export --out out
    """
    ledger = open_ledger()

    from chargewatch import outputs
    from ledger import answers, receipts
    from ledger.archive import catalog
    from ledger.status import read

    outputs.prepare(out)
    archived = catalog.read(ledger)
    count = outputs.write_determinations((r for r in answers.current(ledger) if r.answer.period not in archived), out)
    outputs.write_rejections(outputs.rejections_of(ledger, receipts.unresolved(ledger)), out)
    say(f"Wrote {count:,} determinations to {out / 'determinations.jsonl'}")
    if archived:
        tell(f"Left out, being archived: {', '.join(archived)}. `chargewatch restore PERIOD` brings one back.")
    if (now := read(ledger)).pending or now.dead:
        tell(f"Warning: {now.pending:,} entries are pending and {now.dead:,} dead, so the file is not final.")


@ledger_flags
@reading_flags(without=("mapping", "employee", "duration_unit"))
def close(
    period: Annotated[str, typer.Argument(metavar="PERIOD", help="Such as 2026-P02.")],
    out: OutFlag,
    control: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The labor distribution's hours, to reconcile with.")
    ] = None,
    *,
    options: ReadOptions,
) -> None:
    """Close a period, and write its determinations and reports. Safe to run again.

    Example: chargewatch close 2026-P02 --out out
    """
    settings = current_settings()
    ledger = open_ledger()

    from chargewatch import outputs
    from chargewatch.cli.shared.display import progress, show_report
    from chargewatch.runtime.redis_server import service_url
    from ledger.archive.catalog import refuse_if_archived
    from ledger.status import read
    from producers.control import read_control
    from worker.app import create_app
    from worker.closing import close_period

    refuse_if_archived(ledger, period)
    totals = read_control(control, options) if control else None
    outputs.prepare(out)
    _wait_for_a_worker(ledger)
    with progress(f"Closing {period}") as show:

        def tick() -> None:
            now = read(ledger)
            show(now.accepted - now.pending, now.accepted)

        closed = close_period(create_app(ledger, settings, service_url(settings)), ledger, period, totals, tick)
        outputs.write_close(ledger, closed, out, with_determinations=True)
    show_report(closed.report, out)


@ledger_flags
def events(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON on a terminal too.")] = False,
    follow: Annotated[bool, typer.Option("--follow", help="Keep waiting for new events.")] = False,
    since: Annotated[str, typer.Option(metavar="ID", help="Start after this event.", show_default=False)] = "0",
) -> None:
    """Print the event stream from its start, one JSON object a line.

    Example: chargewatch events --json --follow
    """
    from ledger.events import read

    if not re.fullmatch(r"[0-9]{1,18}(-[0-9]{1,18})?", since):
        raise ChargewatchError(f"--since {since!r} is not an event's id. Copy one, such as 1767225600000-0.")
    for event in read(open_ledger(), after=since, follow=follow):
        if as_json or not sys.stdout.isatty():
            say_json(event.model_dump_json(), flush=follow)
        else:
            fields = event.model_dump(mode="json", exclude={"id", "time", "event", "version"})
            say(f"{event.time:%Y-%m-%d %H:%M:%S} {event.event} " + " ".join(f"{k}={v}" for k, v in fields.items()))


def _wait_for_a_worker(ledger: "Ledger") -> None:
    """A chord that nobody takes now would close the period whenever a worker next starts."""
    from ledger.status import read

    deadline = time.monotonic() + _WORKER_WAIT_SECONDS
    if not read(ledger).workers:
        tell("Waiting for a worker.")
    while not read(ledger).workers:
        if time.monotonic() > deadline:
            raise ChargewatchError("No worker is running. Start `chargewatch worker` or `up`, then close again.")
        time.sleep(0.2)
