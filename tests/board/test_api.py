import json
from pathlib import Path

import pytest

from ledger import answers, status
from ledger.connection import connect
from tests.board.conftest import Site
from tests.conftest import RedisServer, wait_for

RECORD = (Path(__file__).parents[1] / "data/sample-record.txt").read_text()


def row(number, **changes):
    entry = {"entry_id": f"E{number}", "employee": f"EMP-{number}", "charge_number": "CN-1"}
    return {**entry, "date_worked": "2026-04-07", "hours": 8, **changes}


def every_page(client, address):
    items = []
    while address:
        page = client.get(address).json()
        items, address = items + page["items"], page["next"]
    return items, page["cursor"]


@pytest.mark.parametrize("kind", ["json", "x-ndjson"])
def test_posted_entries_are_stored_without_a_worker_and_bad_ones_are_named(site, kind):
    entries = [row(1), row(2, hours="seven"), {"record": RECORD}]
    body = json.dumps(entries) if kind == "json" else "\n".join(map(json.dumps, entries))

    response = site.client("producer").post(
        "/api/v1/entries", content=body, headers={"Content-Type": f"application/{kind}"}
    )

    assert (response.status_code, response.json()["accepted"]) == (202, 2)
    (rejected,) = response.json()["rejected"]
    assert rejected["row"] == 2
    assert "seven" in rejected["reason"]
    assert status.read(site.ledger).pending == 2


@pytest.mark.parametrize("body", [b"", b"{not json", b"\xff\xfe\x00", b"[" * 5000])
def test_a_body_that_cannot_be_read_is_refused_with_a_reason(site, body):
    response = site.client("producer").post("/api/v1/entries", content=body)

    assert response.status_code == 400
    assert response.json()["error"]
    assert status.read(site.ledger).accepted == 0


def test_a_request_cannot_name_a_mapping_file_on_the_server(site, tmp_path):
    (mapping := tmp_path / "own.toml").write_text("")

    response = site.client("producer").post("/api/v1/entries", json=row(1), params={"mapping": str(mapping)})

    assert (response.status_code, "built-in" in response.json()["error"]) == (400, True)


def test_pages_give_each_current_determination_once_and_the_cursor_gives_what_is_new(site):
    producer, viewer = site.client("producer"), site.client("viewer")
    for batch in ([row(n) for n in range(25)], [row(3, hours=20)]):
        producer.post("/api/v1/entries", json=batch)
        site.settle()

    items, cursor = every_page(viewer, "/api/v1/determinations?limit=7")

    exported = [json.loads(json.dumps(each.published(), default=str)) for each in answers.current(site.ledger)]
    assert sorted(items, key=lambda item: item["entry_id"]) == exported
    flagged, _ = every_page(viewer, "/api/v1/determinations?pattern=implausible-hours&limit=1")
    assert [(item["entry_id"], item["revision"]) for item in flagged] == [("E3", 2)]

    producer.post("/api/v1/entries", json=row(99))
    site.settle()
    assert [item["entry_id"] for item in every_page(viewer, f"/api/v1/determinations?after={cursor}")[0]] == ["E99"]


@pytest.mark.parametrize("query", ["limit=0", "limit=1001", "after=yesterday", "pattern=fraud"])
def test_a_bad_parameter_is_named(site, query):
    response = site.client("viewer").get(f"/api/v1/determinations?{query}")

    assert (response.status_code, response.json()["error"].partition(":")[0]) == (400, query.partition("=")[0])


def test_openapi_describes_the_api_and_no_page(site):
    paths = site.client("viewer").get("/openapi.json").json()["paths"]

    assert set(paths) == {
        "/healthz",
        "/readyz",
        "/metrics",
        "/openapi.json",
        "/api/v1/entries",
        "/api/v1/determinations",
    }
    assert paths["/api/v1/entries"]["post"]["security"]


def test_while_redis_is_down_nothing_is_accepted_and_afterwards_the_board_goes_on(tmp_path):
    server = RedisServer(tmp_path, "--appendonly", "yes", "--appendfsync", "always").start()
    site = Site(connect(server.url))
    site.start(server.url)
    try:
        client = site.client("operator")
        server.kill()
        assert [client.get(path).status_code for path in ("/healthz", "/readyz", "/")] == [200, 503, 503]
        assert client.post("/api/v1/entries", json=row(1)).status_code == 503

        server.start()
        wait_for(lambda: client.post("/api/v1/entries", json=row(1, hours=20)).status_code == 202)
        site.bench.drain()
        assert wait_for(site.cases)[0].entries == 1
    finally:
        site.stop()
        server.kill()


def test_a_redis_that_cannot_write_to_its_disk_is_a_refusal_to_try_again(failing_disk):
    url, fail = failing_disk
    site = Site(connect(url))
    site.start(url)
    try:
        client = site.client("producer")
        fail()
        refusal = client.post("/api/v1/entries", json=row(1))
    finally:
        site.stop()

    assert refusal.status_code == 503
    assert "cannot write to its disk" in refusal.json()["error"]
