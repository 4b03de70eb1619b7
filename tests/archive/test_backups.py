import gzip
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger import activity, keys, queue, status
from ledger.archive import backups, container, keyspace, restoring
from ledger.connection import connect
from producers.options import ReadOptions
from schemas.errors import ChargewatchError, InputRefused, LedgerUnavailable
from tests.archive.conftest import HEADER, OLD, contents_of
from worker import draining


def test_backup_restores_every_key_of_every_type_with_its_groups(office, other_ledger):
    client = office.ledger.redis
    activity.fold(office.ledger)
    office.archive()
    client.set(b"cw:new:\xff", b"\x00\xfe\n", ex=500)
    client.zadd("cw:new:scores", {"low": float("-inf"), "third": 1 / 3})
    client.rpush("cw:new:list", *range(1_200))
    client.xdel("cw:new:stream", client.xadd("cw:new:stream", {"a": 1}, id="7-7"))
    client.set("not-ours", 1)

    backups.restore(other_ledger, backups.back_up(office.ledger, office.folder))

    assert contents_of(other_ledger) == contents_of(office.ledger)
    assert 400 < other_ledger.redis.ttl(b"cw:new:\xff") <= 500
    assert other_ledger.redis.xinfo_stream("cw:new:stream")["last-generated-id"] == "7-7"
    assert not other_ledger.redis.exists("not-ours")
    assert restoring.restore(other_ledger, OLD) == 0


def test_work_that_a_worker_held_is_finished_after_a_restore(office, other_ledger):
    (path := office.folder / "more.csv").write_text(HEADER + "NEW,EMP-0003,CN-2,2026-04-20,3,,\n")
    office.producer.submit(office.producer.open(path, ReadOptions()))
    assert queue.claim(office.ledger, "a worker that is lost with its machine", 30)

    backups.restore(other_ledger, backups.back_up(office.ledger, office.folder))
    draining.settle(other_ledger, 30)

    assert status.read(other_ledger)[:5] == (109, 109, 0, 0, True)


@pytest.mark.parametrize(
    "write",
    [("HSET", keys.RECEIPTS, "r", "1"), ("SET", "cw:a-new-key", "1"), ("INCR", keys.SEQUENCE), ("DEL", keys.ANSWERS)],
    ids=lambda write: write[0],
)
def test_a_write_during_the_copy_makes_it_start_again(office, other_ledger, monkeypatch, write):
    dump, writes = keyspace.dump, [write]

    def with_a_write_near_the_end(client, key, kind):
        if key == keys.TABLES and writes:
            client.execute_command(*writes.pop())
        return dump(client, key, kind)

    monkeypatch.setattr(keyspace, "dump", with_a_write_near_the_end)
    backups.restore(other_ledger, backups.back_up(office.ledger, office.folder))
    assert not writes and contents_of(other_ledger) == contents_of(office.ledger)


def test_a_ledger_that_never_rests_gives_no_file(office, monkeypatch):
    dump = keyspace.dump
    monkeypatch.setattr(keyspace, "dump", lambda client, *key: client.incr(keys.SEQUENCE) and dump(client, *key))
    with pytest.raises(LedgerUnavailable, match="kept changing"):
        backups.back_up(office.ledger, office.folder / "backups", patience=0)
    assert not list((office.folder / "backups").iterdir())
    assert not office.ledger.redis.exists(keys.BACKING_UP)


def test_a_producer_waits_for_a_backup_and_loses_nothing(office):
    office.ledger.script("pause", {"seconds": 60})
    producer = threading.Thread(target=office.submit, args=["NEW,EMP-0003,CN-2,2026-04-20,3,,\n"])
    producer.start()
    producer.join(0.3)
    assert not office.ledger.redis.hexists(keys.ENTRIES, "NEW")
    backups.back_up(office.ledger, office.folder)
    producer.join(30)
    assert "NEW" in office.answers()


def test_a_full_redis_can_be_backed_up(office):
    office.ledger.redis.config_set("maxmemory", 1)
    try:
        assert backups.back_up(office.ledger, office.folder).path.exists()
    finally:
        office.ledger.redis.config_set("maxmemory", 0)


def test_backup_goes_only_into_an_empty_ledger(office):
    backup, before = backups.back_up(office.ledger, office.folder), contents_of(office.ledger)
    with pytest.raises(ChargewatchError, match="not empty"):
        backups.restore(office.ledger, backup)
    assert contents_of(office.ledger) == before


def test_half_a_restore_is_refused_to_everyone_and_can_be_repeated(office, other_ledger, redis_url, monkeypatch):
    backup, load = backups.back_up(office.ledger, office.folder), keyspace.load

    def dying(pipeline, kind, key, values):
        if key == keys.RECEIPTS:
            raise KeyboardInterrupt
        load(pipeline, kind, key, values)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(keyspace, "load", dying)
        backups.restore(other_ledger, backup)
    with pytest.raises(LedgerUnavailable, match="only part of a backup"):
        connect(redis_url.removesuffix("0") + "1")
    backups.restore(other_ledger, backup)
    assert contents_of(other_ledger) == contents_of(office.ledger)


@pytest.fixture
def file(tmp_path):
    return container.write(tmp_path, lambda digest: "small.gz", "backup", {}, (["string", "cw:k", n] for n in "abc"))


@given(data=st.data())
def test_a_damaged_file_is_refused_or_reads_the_same(file, data):
    whole, copy = file.path.read_bytes(), file.path.with_name("copy.gz")
    place = data.draw(st.integers(0, len(whole) - 1))
    copy.write_bytes(whole[:place] + data.draw(st.sampled_from([b"", bytes([whole[place] ^ 4]) + whole[place + 1 :]])))
    try:
        assert list(container.verify(copy).lines()) == list(file.lines())
    except InputRefused as refusal:
        assert "copy.gz" in str(refusal)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"b"', b'"x"', "checksum does not match"),
        (b'"format":1', b'"format":2', "has format 2.*Upgrade chargewatch"),
        (b'{"chargewatch"', b"[[", "not an archive or a backup"),
    ],
)
def test_an_edited_or_newer_file_is_refused_with_the_cause(file, old, new, message):
    file.path.write_bytes(gzip.compress(gzip.decompress(file.path.read_bytes()).replace(old, new)))
    with pytest.raises(InputRefused, match=message):
        container.verify(file.path)
