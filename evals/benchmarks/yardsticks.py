"""The two things that `run` is measured against: a task an entry, and the bare policy with no queue."""

import multiprocessing
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from celery import Celery

from evals.benchmarks.rig import KEY
from evals.chaos.service import Service, wait_until
from ledger import codec
from policy.loading import builtin_policy
from policy.periods import period_of
from policy.recheck import recheck
from policy.rows.books import Books
from policy.rows.day import work_out_day
from policy.rows.facts import Surroundings
from policy.rows.review import review_row
from producers.options import ReadOptions
from producers.pseudonyms import Pseudonyms
from producers.sources import open_source
from producers.tables.reading import read_tables
from schemas.determination import Determination
from schemas.entries import Arrival, Row
from schemas.receipts import Version
from schemas.tables import Reference

_ANSWERS = "baseline-answers"


class Bare:
    """Reads a folder and judges its rows a day at a time. It leaves out notes, running totals and flat lines."""

    def __init__(self, folder: Path) -> None:
        self.policy = builtin_policy()
        tables = read_tables(folder / "reference", ReadOptions(), KEY, self.policy)
        self.books = Books(Reference.model_validate({file.table.value: file.rows for file in tables}))
        source = open_source(folder / "entries.csv", ReadOptions(), Pseudonyms(KEY, self.policy))
        self.rows = [each.entry for each in source if isinstance(each, Arrival) and isinstance(each.entry, Row)]

    def judge(self, day: list[Row]) -> list[Determination]:
        policy = self.policy
        worked_out = work_out_day(day[0].date_worked, day, policy)
        around = Surroundings(period_of(day[0], policy), worked_out, {}, period_closed=False, flat_line=None)
        reviews = [review_row(row, around, self.books, policy) for row in day]
        return [recheck(review.reading, review.subject, None, policy) for review in reviews]


def bare_policy_seconds(folder: Path) -> tuple[float, float]:
    """To read the file, and to judge it."""
    started = time.perf_counter()
    bare = Bare(folder)
    read = time.perf_counter()
    days: dict[tuple[str, date], list[Row]] = defaultdict(list)
    for row in bare.rows:
        days[row.employee, row.date_worked].append(row)
    for day in days.values():
        bare.judge(day)
    return read - started, time.perf_counter() - read


@contextmanager
def task_an_entry(service: Service, folder: Path) -> Iterator[Callable[[], float]]:
    """Measures entries a second with a Celery task and a write for each, on a warm worker with a slot a core.

    It is spared start-up, reading, the checks that span rows, events, the close and the reports.
    """
    bare = Bare(folder)
    app = Celery("baseline", broker=service.url.replace("unix://", "redis+socket://"), set_as_current=False)
    app.conf.update(task_acks_late=True, task_ignore_result=True)

    def judge_one(payload: str) -> None:
        row = codec.VERSION.decode(payload).entry
        assert isinstance(row, Row)
        service.ledger.redis.hset(_ANSWERS, row.entry_id, repr(bare.judge([row])))

    task = app.task(judge_one, name="baseline.judge_one")
    worker = multiprocessing.get_context("fork").Process(target=_serve, args=(app, service.folder / "baseline.log"))
    worker.start()

    def judge_all(rows: list[Row]) -> None:
        service.ledger.redis.delete(_ANSWERS)
        for row in rows:
            task.delay(codec.VERSION.encode(Version(row, "", 0)))
        wait_until(lambda: service.ledger.redis.hlen(_ANSWERS) == len(rows), "the baseline's tasks")

    def rate() -> float:
        started = time.perf_counter()
        judge_all(bare.rows)
        return len(bare.rows) / (time.perf_counter() - started)

    try:
        judge_all(bare.rows[:20])
        yield rate
    finally:
        worker.terminate()
        worker.join()


def _serve(app: Celery, log: Path) -> None:
    """Celery prints its warnings and farewells to the descriptors themselves."""
    with log.open("wb") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    os.environ.setdefault("C_FORCE_ROOT", "1")
    app.worker_main(["--quiet", "worker", "--loglevel=ERROR", "--without-mingle", "--without-gossip"])
