"""Drives the ledger and the workers' own functions in one process, so that a test decides what happens when."""

import csv
import io
import tempfile
from pathlib import Path

from ledger import answers, closes, events, status
from producers.files import spooled
from producers.options import ReadOptions
from producers.submission import Producer
from producers.tables.replacing import read_for, replace_tables
from worker import draining, reporting

DATA = Path(__file__).parent / "data"
RECLAIM = 30
DEFAULTS = {"employee": "EMP-1", "charge_number": "CN-1", "date_worked": "2026-04-06", "hours": "8"}


def row(entry_id=None, **values):
    return ({"entry_id": entry_id} if entry_id else {}) | DEFAULTS | values


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for each in rows or [DEFAULTS] for name in each)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


class Workbench:
    def __init__(self, ledger, policy=None):
        self.ledger, self.producer = ledger, Producer(ledger, b"a key for tests", policy)

    def store(self, *rows, name="entries.csv", **how):
        with spooled(as_csv(rows).encode()) as path:
            return self.producer.submit(self.producer.open(path, ReadOptions(), name), **how).receipt

    def submit(self, *rows, **how):
        receipt = self.store(*rows, **how)
        self.drain()
        return receipt

    def tables(self, source=None, snapshot=None, confirmed=False, **texts):
        with tempfile.TemporaryDirectory() as folder:
            for name, text in texts.items():
                Path(folder, f"{name}.csv").write_text(text)
            files = read_for(self.producer, Path(folder), ReadOptions(), source)
        return replace_tables(self.ledger, files, source=source, snapshot=snapshot, confirmed=confirmed)

    def drain(self):
        draining.drain(self.ledger, RECLAIM, for_seconds=120)
        assert status.read(self.ledger).settled

    def close(self, period="2026-P02", control=None):
        for shard in range(2):
            reporting.settle_shard(self.ledger, period, shard, 2, RECLAIM)
        return closes.get(self.ledger, period, reporting.report_period(self.ledger, period, control, RECLAIM))

    def revisions(self):
        return {revision.answer.entry_id: revision for revision in answers.current(self.ledger)}

    def answers(self):
        return {entry_id: revision.answer for entry_id, revision in self.revisions().items()}

    def patterns(self):
        return {entry_id: answer.pattern.value for entry_id, answer in self.answers().items()}

    def events(self, name):
        return [event for event in events.read(self.ledger) if event.event == name]
