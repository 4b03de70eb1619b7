"""The pilot's pages and /metrics, through the real `serve` and a real Prometheus."""

import json
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from ledger import accounts, answers, tokens
from monitoring.pilot import running
from schemas.access import Role
from tests.conftest import free_port, program, wait_for
from tests.monitoring.feeding import feed, rows
from tests.monitoring.piloting import start, stop

PASSWORD = "correct horse battery staple"


def answered(url, **query):
    with suppress(httpx.TransportError):
        reply = httpx.get(url, params=query, trust_env=False)
        return reply.is_success and reply


@pytest.fixture
def board(service):
    port = free_port()
    process = service.start("serve", "--port", port)
    wait_for(lambda: answered(f"http://127.0.0.1:{port}/healthz"))
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", follow_redirects=True, trust_env=False) as client:
        client.log = process.log
        yield client


def sign_in(board, ledger, role):
    accounts.add(ledger, role.value, role, PASSWORD, "test")
    return board.post("/sign-in", data={"name": role.value, "password": PASSWORD})


def hidden_fields(page):
    return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text))


def test_an_adjudicator_judges_blind_and_once_and_nobody_else_does(board, real_ledger):
    start(real_ledger)
    feed(real_ledger, [rows("late", 1, late=True)[0]._replace(remarks="<script>alert(1)</script>")])
    stop(real_ledger)
    answer = next(answers.current(real_ledger)).answer
    verdict = {"pilot": 1, "position": 1, "answer": "true", "pattern": "late-recorded"}
    sign_in(board, real_ledger, Role.OPERATOR)
    seen = board.get("/pilot")
    assert "0 of 1 record adjudicated" in seen.text and "Date worked" not in seen.text
    assert board.post("/pilot/verdict", data=hidden_fields(seen) | verdict).status_code == 403

    page = sign_in(board, real_ledger, Role.ADJUDICATOR)

    assert page.url.path == "/pilot" and "2026-04-20" in page.text
    assert not any(told in page.text for told in (answer.why, answer.entry_id, "<mark", "<script>alert", "<b>written"))
    assert {board.get(path).status_code for path in ("/", "/queues", "/api/v1/determinations")} == {403}
    assert board.get("/pilot/1/pilot.json").status_code == 404
    assert [board.post("/pilot/verdict", data=hidden_fields(page) | verdict).status_code for _ in "12"] == [200, 409]
    running.publish(real_ledger)
    assert sum(each["true"] for each in board.get("/pilot/1/pilot.json").json()["periods"][0]["product"]) == 1
    assert all(json.loads(line)["event"] for line in board.log.read_text().splitlines())


def test_prometheus_scrapes_the_board_with_the_shipped_configuration(board, real_ledger, tmp_path):
    feed(real_ledger, rows("late", 3, late=True))
    folder = shutil.copytree(Path(__file__).parents[2] / "deploy", tmp_path / "deploy")
    config, address = folder / "prometheus.yml", f"127.0.0.1:{free_port()}"
    config.write_text(config.read_text().replace("9260", str(board.base_url.port)).replace("15s", "1s"))
    (folder / "chargewatch.token").write_text(tokens.add(real_ledger, "prometheus", Role.VIEWER, "test") + "\n")
    flags = [f"--config.file={config}", f"--web.listen-address={address}", f"--storage.tsdb.path={tmp_path / 'tsdb'}"]

    def values(query):
        reply = answered(f"http://{address}/api/v1/query", query=query)
        return reply and [each["value"][1] for each in reply.json()["data"]["result"]]

    with subprocess.Popen([program("prometheus"), *flags], stderr=subprocess.DEVNULL) as prometheus:
        try:
            assert wait_for(lambda: values('chargewatch_determinations_total{pattern="late-recorded"}')) == ["3"]
            assert wait_for(lambda: values('ALERTS{alertname="ChargewatchNoWorker"}')) == ["1"]
        finally:
            prometheus.kill()
