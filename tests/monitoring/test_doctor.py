import json

from ledger import basis, status
from ledger.connection import connect
from tests.conftest import RedisServer


def not_ok(done):
    checks = [check for check in json.loads(done.stdout) if check["result"] != "ok"]
    assert all(check["remedy"] for check in checks)
    return {check["name"]: check["result"] for check in checks}


def test_a_sound_deployment_passes_and_the_doctor_makes_no_key(cli, tmp_path):
    server = RedisServer(tmp_path, "--appendonly", "yes").start()
    try:
        status.worker_seen(connect(server.url), "w")
        found = not_ok(cli("doctor", "--json", "--redis-url", server.url))
    finally:
        server.kill()

    assert (found["monitor"], found["tables"]) == ("warning", "warning")
    assert not (tmp_path / "data-dir").exists()


def test_each_fault_is_named_with_its_remedy(service, real_ledger, tmp_path):
    basis.join(real_ledger, key="another")
    (key := tmp_path / "data-dir" / "pseudonym.key").parent.mkdir()
    key.write_text("mine")
    key.chmod(0o644)
    service.env["CHARGEWATCH_ALARM_WEBHOOK"] = "no address"

    found = not_ok(service("doctor", "--json", status=1))

    faults = {name for name, result in found.items() if result == "fault"}
    assert faults == {"key-file", "webhook", "durability", "key", "no-worker"}


def test_an_unreachable_redis_is_a_finding_that_hides_the_password(cli, tmp_path):
    done = cli("doctor", "--redis-url", f"unix://:hunter2@{tmp_path}/none.sock", status=1)

    assert "Cannot reach Redis" in done.stdout and "chargewatch up" in done.stdout
    assert "hunter2" not in done.stdout + done.stderr
