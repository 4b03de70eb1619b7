from datetime import date, timedelta

import pytest

from ledger import answers, keys, status
from ledger.archive import archiving, keyspace
from ledger.casework import projection
from ledger.connection import connect
from producers.options import ReadOptions
from producers.submission import Producer
from producers.tables.replacing import read_for, replace_tables
from worker import draining, reporting

OLD, NEW = "2026-P01", "2026-P02"
HEADER = "entry_id,employee,charge_number,date_worked,hours,start,end\n"


def timecards():
    """Three people, every day from the middle of one period into the next. CN-1 crosses its ceiling on 2 April."""
    for offset in range(36):
        day = date(2026, 3, 2) + timedelta(days=offset)
        for person, number in enumerate(("CN-1", "CN-1", "CN-2"), 1):
            yield f"R-{day:%m%d}-{person},EMP-000{person},{number},{day},{4 + (offset + person) % 2},,\n"


class Office:
    """Drives a ledger as producers and workers do, in this process."""

    def __init__(self, ledger, folder):
        self.ledger, self.folder = ledger, folder
        self.producer = Producer(ledger, b"a key")
        self.tables()
        self.first = self.submit(*timecards())
        self.close(OLD)

    def tables(self, ceiling=283, cn_2_ends="2026-12-31"):
        path = self.folder / "charge_numbers.csv"
        path.write_text(
            "charge_number,start,end,ceiling_hours\n"
            f"CN-1,2026-01-01,2026-12-31,{ceiling}\nCN-2,2026-01-01,{cn_2_ends},9000\n"
        )
        replace_tables(self.ledger, read_for(self.producer, path, ReadOptions()), confirmed=True)
        self.settle()

    def submit(self, *lines, name="entries.csv", **options):
        (path := self.folder / name).write_text((HEADER if name.endswith(".csv") else "") + "".join(lines))
        receipt = self.producer.submit(self.producer.open(path, ReadOptions()), **options).receipt
        self.settle()
        return receipt

    def settle(self):
        draining.drain(self.ledger, 30, for_seconds=60)
        assert status.read(self.ledger).settled

    def close(self, period):
        reporting.settle_shard(self.ledger, period, 0, 1, 30)
        return reporting.report_period(self.ledger, period, None, 30)

    def archive(self, period=OLD):
        return archiving.archive(self.ledger, period, self.folder / "archives")

    def answers(self, period=None):
        found = (revision.answer for revision in answers.current(self.ledger))
        return {answer.entry_id: answer for answer in found if period in (None, answer.period)}

    def data(self):
        """Every key, without the bookkeeping that any step moves on."""
        projection.catch_up(self.ledger)
        moving = (keys.META, keys.SEQUENCE, keys.SWEPT, keys.INTAKE)
        return {key: value for key, value in contents_of(self.ledger).items() if key not in moving}


def contents_of(ledger):
    """Read with plain commands, so that it shares no fault with the backup."""
    client = keyspace.verbatim(ledger.redis)

    def stream(key):
        groups = [
            (group["name"], group["last-delivered-id"], client.xpending(key, group["name"]))
            for group in client.xinfo_groups(key)
        ]
        return client.xrange(key), groups

    read = {
        "string": client.get,
        "hash": client.hgetall,
        "set": client.smembers,
        "list": lambda key: client.lrange(key, 0, -1),
        "zset": lambda key: client.zrange(key, 0, -1, withscores=True),
        "stream": stream,
    }
    return {key: read[client.type(key)](key) for key in client.keys("cw:*")}


@pytest.fixture
def office(real_ledger, tmp_path):
    return Office(real_ledger, tmp_path)


@pytest.fixture
def other_ledger(redis_url):
    return connect(redis_url.removesuffix("0") + "1")


@pytest.fixture
def twin(other_ledger, tmp_path):
    """The same ledger, never archived."""
    return Office(other_ledger, tmp_path)


class Crash(Exception):
    pass


@pytest.fixture
def crash_at(monkeypatch):
    """Runs an action that dies before its nth script. False if it got to its end."""

    def run(ledger, step, action):
        script, left = ledger.script, iter(range(step))

        def dying(name, arguments):
            if next(left, None) is None:
                raise Crash
            return script(name, arguments)

        with monkeypatch.context() as patch:
            patch.setattr(ledger, "script", dying)
            try:
                action()
            except Crash:
                return True
        return False

    return run
