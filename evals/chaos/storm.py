"""The faults. Each one counts only if its victim is seen, frozen, with work in hand."""

import json
import random
from collections import Counter
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

from evals.chaos.feed import Feed, File
from evals.chaos.service import Process, Service, wait_until
from evals.generate.quarter import PERIOD
from ledger import intake, queue, receipts, status
from worker.app import RULES_QUEUE
from worker.closing import close_in_hand

_SPARE_FILES = 3  # a fault that misses its moment is tried again on the next file

_Fault = Callable[[File, Process], bool]


class Storm:
    """Of two workers, `victim` is killed and replaced. `survivor` never is, and finishes the closes alone."""

    def __init__(self, service: Service, seed: int, tell: Callable[[str], None]) -> None:
        self._service, self._random, self._tell = service, random.Random(seed), tell
        self._survivor, self._victim = service.start_worker(), service.start_worker()
        self._faults: dict[str, _Fault] = {
            "worker killed mid-batch": self._kill_worker,
            "worker frozen past the reclaim time": self._freeze_worker,
            "Redis killed mid-batch": self._kill_redis,
            "producer killed mid-file": self._kill_producer,
        }
        self.struck = Counter(dict.fromkeys(self._faults, 0))

    def stream(self, feed: Feed) -> None:
        self._service.start("submit", "--reference", feed.first_tables).must_succeed()
        schedule = list(islice(cycle(self._faults), len(feed.files) - _SPARE_FILES))
        self._random.shuffle(schedule)
        for file in feed.files:
            producer = self._service.start("submit", file.path)
            if schedule and self._faults[schedule[0]](file, producer):
                self._note(schedule.pop(0), True)
            if not producer.succeeds():
                self._service.start("submit", file.path).must_succeed()
        self._service.start("submit", "--reference", feed.amended_tables, "--yes").must_succeed()

    def close_twice(self, folders: list[Path]) -> None:
        self._survivor.freeze()
        self._victim.freeze()
        closes = [self._service.start("close", PERIOD.name, "--out", folder) for folder in folders]

        def in_chord() -> bool:
            return close_in_hand(self._service.ledger)

        def over() -> bool:
            return not all(close.running for close in closes)

        wait_until(lambda: self._chords_queued() == len(closes) or over(), "both closes to start")
        self._note("two closes at once", not over())
        self._victim.wake()
        self._note("worker killed mid-chord", _catch(self._victim, in_chord, over))
        self._victim.kill()
        self._survivor.wake()
        self._note("Redis killed mid-chord", _catch(self._survivor, in_chord, over))
        self._restart_redis(then_wake=self._survivor)
        for close in closes:
            close.must_succeed()

    def _chords_queued(self) -> int:
        ledger = self._service.ledger
        if not status.read(ledger).workers:
            status.worker_seen(ledger, "held still")  # or a close that is slow to start would wait for a worker
        messages = map(json.loads, ledger.redis.lrange(RULES_QUEUE, 0, -1))
        return len({message["headers"]["group"] for message in messages} - {None})

    def _note(self, fault: str, struck: bool) -> None:
        self.struck[fault] += struck
        self._tell(f"  {fault}" if struck else f"  missed its moment: {fault}")

    def _kill_worker(self, file: File, producer: Process) -> bool:
        if caught := self._catch_mid_batch(self._victim, producer):
            self._victim.kill()
            self._victim = self._service.start_worker()
        return caught

    def _freeze_worker(self, file: File, producer: Process) -> bool:
        if caught := self._catch_mid_batch(self._survivor, producer):
            wait_until(lambda: not self._service.packets_held(self._survivor), "a frozen worker's batch to be taken")
            self._survivor.wake()
        return caught

    def _kill_redis(self, file: File, producer: Process) -> bool:
        if caught := self._catch_mid_batch(self._survivor, producer):
            self._restart_redis(then_wake=self._survivor)
        return caught

    def _kill_producer(self, file: File, producer: Process) -> bool:
        ledger = self._service.ledger
        stored = status.read(ledger).accepted + self._random.randrange(0, file.rows, intake.BATCH)

        def mid_file() -> bool:
            return bool(status.read(ledger).accepted >= stored and receipts.unresolved(ledger))

        if caught := _catch(producer, mid_file, lambda: not producer.running):
            producer.kill()
        return caught

    def _catch_mid_batch(self, worker: Process, producer: Process) -> bool:
        """The other worker is held still meanwhile, or it might take every batch."""
        other = self._victim if worker is self._survivor else self._survivor
        other.freeze()
        caught = _catch(
            worker,
            lambda: self._service.packets_held(worker),
            lambda: not (producer.running or queue.has_work(self._service.ledger)),
        )
        other.wake()
        return caught

    def _restart_redis(self, then_wake: Process) -> None:
        self._service.redis.kill()
        then_wake.wake()
        self._service.start_redis()


def _catch(process: Process, busy: Callable[[], object], too_late: Callable[[], bool]) -> bool:
    """Leaves the process frozen if it was caught."""
    while True:
        wait_until(lambda: busy() or too_late(), "a moment to strike")
        process.freeze()
        if busy():
            return True
        process.wake()
        if too_late():
            return False
