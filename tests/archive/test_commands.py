import json

from chargewatch.runtime.redis_server import redis_in
from ledger.connection import connect
from ledger.local_server import socket_in
from tests.archive.conftest import OLD, contents_of


def test_each_command_gives_a_clear_answer_about_an_archived_period(office, service, tmp_path):
    before = office.answers()
    assert f"Archived {OLD}: 84 entries" in service("archive", OLD, "--out", "archives").stdout

    shown = service("status").stdout
    assert "108 accepted = 108 determined" in shown and f"{OLD} is archived in" in shown
    assert OLD in service("export", "--out", "out").stderr
    exported = [json.loads(line) for line in (tmp_path / "out/determinations.jsonl").read_text().splitlines()]
    assert len(exported) == 24
    for command in (["show", "R-0311-2"], ["close", OLD, "--out", "out"], ["withdraw", office.first.id]):
        assert f"`chargewatch restore {OLD}`" in service(*command, status=2).stderr

    (tmp_path / "archives").rename(tmp_path / "moved")
    assert "no longer at" in service("restore", OLD, status=2).stderr
    assert f"Restored {OLD}" in service("restore", *(tmp_path / "moved").iterdir()).stdout
    assert office.answers() == before


def test_backup_leaves_the_key_out_and_fills_a_new_data_folder(office, cli, redis_url, tmp_path):
    made = cli("backup", "--out", "backups", "--redis-url", redis_url)
    assert "pseudonym key is not in the backup" in made.stderr and "Keep it apart" in made.stderr
    (file,) = (tmp_path / "backups").iterdir()
    assert file.stat().st_mode & 0o077 == 0

    cli("restore", file, "--data-dir", "new")

    with redis_in(tmp_path / "new", durable=True):
        assert contents_of(connect(f"unix://{socket_in(tmp_path / 'new')}")) == contents_of(office.ledger)
