import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import quote

import pytest

from ledger.connection import connect
from schemas.errors import ChargewatchError, LedgerUnavailable
from tests.conftest import RedisServer, free_port, program
from tests.faults.conftest import PERIOD, ROWS, logged, report_in

PASSWORD = "hunter2@:/?#% hunter2"
ENCODED = quote(PASSWORD, safe="")


def commands(entries):
    return [
        *("worker", "monitor", "reader", "status", "events", "stats", "receipts", "dead list", "dead retry"),
        *(f"up --port {free_port()}", f"serve --port {free_port()}", f"submit {entries}", "watch .", "withdraw r1"),
        *(f"poll http://127.0.0.1:{free_port()}/", "show R-1", "export --out out", f"close {PERIOD} --out out"),
        *(
            f"pack {PERIOD} --out pack.zip",
            "ai status",
            "ai off",
            "policy show --in-force",
            "token list",
            "account list",
        ),
    ]


def test_every_command_gives_one_clear_line_when_redis_is_frozen(cli, own_redis, entries):
    own_redis.process.send_signal(signal.SIGSTOP)
    address = f"127.0.0.1:{own_redis.port}"
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("each_command.py"), json.dumps(commands(entries))],
        env=os.environ | {"CHARGEWATCH_REDIS_URL": f"redis://:{ENCODED}@{address}/0"},
        cwd=cli.folder,
        capture_output=True,
        timeout=180,
    )

    for command, (status, output) in json.loads(done.stdout).items():
        assert (status, output.count("\n")) == (2, 1), (command, output)
        assert f"Cannot reach Redis at {address}" in output
        assert "hunter2" not in output


@pytest.mark.parametrize("fault", [signal.SIGSTOP, signal.SIGKILL], ids=["frozen", "down"])
def test_connecting_gives_up_within_five_seconds(own_redis, fault):
    own_redis.process.send_signal(fault)
    os.waitid(os.P_PID, own_redis.process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
    started = time.monotonic()

    with pytest.raises(LedgerUnavailable, match="Cannot reach Redis"):
        connect(own_redis.url)

    assert time.monotonic() - started < 5


@pytest.fixture
def guarded(tmp_path):
    """A Redis with a password, on TLS and on a socket."""
    certificate, key, port = tmp_path / "redis.crt", tmp_path / "redis.key", free_port()
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=redis"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([program("openssl"), *request.split(), *names], check=True, capture_output=True)
    tls = ["--tls-port", str(port), "--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]
    user = ["--user", "watcher", "on", ">hunter2-too", "~*", "&*", "+@all"]
    server = RedisServer(tmp_path, *tls, "--requirepass", PASSWORD, *user).start()
    server.tls, server.certificate = f"127.0.0.1:{port}", certificate
    yield server
    server.kill()


@pytest.mark.parametrize(
    "url",
    ["rediss://:{password}@{tls}/3?ssl_ca_certs={certificate}", "redis://watcher:hunter2-too@127.0.0.1:{port}"],
    ids=["tls", "user"],
)
def test_submit_worker_and_close_work_behind_a_password_and_never_show_it(cli, guarded, entries, url):
    cli.env["CHARGEWATCH_REDIS_URL"] = url.format(password=ENCODED, **vars(guarded))
    cli.env["CELERY_BROKER_URL"] = cli.env["CELERY_RESULT_BACKEND"] = "another-programs://"
    worker = cli.start("worker")
    done = [cli("submit", entries), cli("close", PERIOD, "--out", "out")]
    guarded.kill()
    done.append(cli("status", status=2))
    worker.terminate()

    assert worker.wait(60) == 0
    assert report_in(cli.folder / "out")["totals"]["entries"] == ROWS
    assert "hunter2" not in repr([logged(worker), *(each.stdout + each.stderr for each in done)])


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("rediss://:{password}@{tls}", "certificate that is not trusted"),
        ("redis://:hunter2@127.0.0.1:{port}", "refused the password"),
        ("redis://127.0.0.1:{port}", "refused the password"),
        ("redis://127.0.0.1:{port}?password=hunter2@hunter2", "refused the password"),
        ("redis://:hunter2/hunter2@127.0.0.1:{port}", "percent-encoded"),
        (":hunter2@127.0.0.1:{port}", "not a Redis URL"),
    ],
)
def test_a_faulty_url_is_explained_without_its_password(guarded, url, cause):
    with pytest.raises(ChargewatchError, match=cause) as refusal:
        connect(url.format(password=ENCODED, **vars(guarded)))

    assert "hunter2" not in str(refusal.value)
