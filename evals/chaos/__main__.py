"""`python -m evals.chaos`. The exit status is 1 if a promise was broken, or a fault never struck."""

import signal
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from evals.chaos import verdict
from evals.chaos.feed import Feed, write_feed
from evals.chaos.service import service_in
from evals.chaos.storm import Storm
from evals.generate.quarter import PERIOD
from schemas.errors import ChargewatchError

_RECLAIM_SECONDS = 2

_say = partial(print, flush=True)


def chaos(
    size: Annotated[int, typer.Option(min=1_000, help="How many rows.")] = 100_000,
    seed: Annotated[int, typer.Option(min=0, help="Fixes the rows and the order of the faults.")] = 0,
    keep: Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder, to keep the logs in.")] = None,
) -> None:
    """Stream rows through a service while breaking it, and check that nothing is lost or changed.

    Example: python -m evals.chaos --size 20000 --seed 3
    """
    if keep and keep.exists():
        raise typer.BadParameter(f"{keep} exists. Name a new folder.")
    started = time.monotonic()
    with ExitStack() as stack:
        folder = keep.resolve() if keep else Path(stack.enter_context(TemporaryDirectory(prefix="chaos-")))
        feed = write_feed(folder / "feed", size, seed)
        try:
            _say(f"{size:,} rows in {len(feed.files)} files, undisturbed")
            calm = _run_calmly(folder / "calm", feed)
            _say("The same again, with faults:")
            broken = _run_in_storm(folder / "storm", feed, seed, calm)
        except ChargewatchError as error:
            broken = [str(error)]
    for promise in broken:
        _say(f"FAILED: {promise}")
    if broken:
        raise typer.Exit(1)
    _say(f"Held: the same answers and CR-1, and one event a revision ({time.monotonic() - started:.0f} s)")


def _run_calmly(folder: Path, feed: Feed) -> verdict.Closed:
    with service_in(folder) as service:
        service.start("worker")
        service.start("submit", "--reference", feed.first_tables, *(file.path for file in feed.files)).must_succeed()
        service.start("submit", "--reference", feed.amended_tables, "--yes", "--wait").must_succeed()
        service.start("close", PERIOD.name, "--out", folder / "out").must_succeed()
    return verdict.read_close(folder / "out")


def _run_in_storm(folder: Path, feed: Feed, seed: int, calm: verdict.Closed) -> list[str]:
    outs = [folder / "one-close", folder / "other-close"]
    with service_in(folder, reclaim_seconds=_RECLAIM_SECONDS) as service:
        storm = Storm(service, seed, _say)
        storm.stream(feed)
        storm.close_twice(outs)
        announced = verdict.announced_revisions(service.ledger)
    _say(f"{storm.struck.total()} faults, {announced.total():,} revisions")
    broken = [f"never struck: {fault}" for fault, count in storm.struck.items() if not count]
    for closed in map(verdict.read_close, outs):
        broken += verdict.differences(closed, calm, feed.expected) + verdict.event_faults(closed, announced)
    return list(dict.fromkeys(broken))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    typer.run(chaos)
