import sys

import pytest

from ledger import status
from ledger.connection import connect
from producers.continuous.watching import Watcher
from schemas.errors import InputRefused, LedgerUnavailable
from tests.conftest import RedisServer, wait_for


class Folder:
    """A watched folder whose clock the test turns, and whose files may be set to fail."""

    def __init__(self, ledger, path):
        self.ledger, self.path, self.now = ledger, path, 0
        self.stored, self.refusals, self.failures = [], [], {}
        self.restart()

    def restart(self):
        self.watcher = Watcher(
            self.ledger, self.path, self.store, self.store, self.refusals.append, 5, lambda: self.now
        )

    def store(self, path):
        if failure := self.failures.get(path.name):
            raise failure
        self.stored.append(path.read_text())

    def drop(self, name, text):
        (self.path / name).parent.mkdir(exist_ok=True)
        (self.path / name).write_text(text)

    def watch_for(self, seconds):
        for _ in range(seconds):
            self.watcher.look()
            self.now += 1


@pytest.fixture
def folder(ledger, tmp_path):
    (tmp_path / "inbox").mkdir()
    return Folder(ledger, tmp_path / "inbox")


def test_a_growing_file_is_read_only_when_it_has_been_quiet(folder):
    for text in ("w", "who", "whole"):
        folder.drop("a.csv", text)
        folder.watch_for(4)
    assert folder.stored == []

    folder.watch_for(9)
    assert folder.stored == ["whole"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows which files are open")
def test_a_file_whose_writer_has_stalled_is_not_read(folder):
    with (folder.path / "a.csv").open("w", buffering=1) as file:
        file.write("half\n")
        folder.watch_for(9)
        assert folder.stored == []
    folder.watch_for(1)
    assert folder.stored == ["half\n"]


def test_a_restart_sends_only_what_changed(folder):
    folder.drop("a.csv", "a")
    folder.drop("b.csv", "b")
    folder.watch_for(6)
    folder.drop("b.csv", "b again")

    folder.restart()
    folder.watch_for(6)

    assert folder.stored == ["a", "b", "b again"]


def test_people_go_first_and_are_waited_for(folder):
    folder.drop("a.csv", "entries")
    folder.drop("reference/amendments.csv", "amendments")
    folder.watch_for(3)
    folder.drop("reference/people.csv", "people")
    folder.watch_for(9)
    assert folder.stored == ["people", "amendments", "entries"]


def test_a_refused_file_is_told_once_and_holds_up_no_other(folder):
    folder.failures["a.csv"] = InputRefused("ambiguous")
    folder.drop("a.csv", "a")
    folder.drop("b.csv", "b")
    folder.watch_for(9)
    assert (folder.stored, len(folder.refusals)) == (["b"], 1)

    folder.failures.clear()
    folder.restart()
    folder.watch_for(6)
    assert folder.stored == ["b", "a"]


def test_a_file_that_met_an_outage_is_stored_afterwards(folder):
    folder.failures["a.csv"] = LedgerUnavailable("down")
    folder.drop("a.csv", "a")
    with pytest.raises(LedgerUnavailable):
        folder.watch_for(6)

    folder.failures.clear()
    folder.watch_for(1)
    assert folder.stored == ["a"]


def test_watch_outlasts_a_bad_file_and_a_redis_outage(cli, tmp_path):
    server = RedisServer(tmp_path, "--appendonly", "yes", "--appendfsync", "always").start()
    cli.env["CHARGEWATCH_REDIS_URL"] = server.url
    inbox = tmp_path / "inbox"
    inbox.mkdir()
    (inbox / "bad.csv").write_text("no,such\ncolumns,here\n")
    (inbox / "roster.csv").write_text("employee,charge_number\nAda Roe,CN-1\n")
    try:
        watch = cli.start("watch", inbox, "--quiet-seconds", 0.1)
        wait_for(lambda: "file.refused" in watch.log.read_text())
        server.kill()
        (inbox / "good.csv").write_text("employee,charge_number,date,hours\nAda Roe,CN-1,2026-03-31,8\n")
        wait_for(lambda: "watch.failed" in watch.log.read_text())
        server.start()
        wait_for(lambda: status.read(connect(server.url)).accepted == 1)
    finally:
        server.kill()
    watch.terminate()

    assert watch.wait() == 0
    assert "reference.replaced" in watch.log.read_text()
