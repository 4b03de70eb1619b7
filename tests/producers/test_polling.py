import json
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
import redis

from ledger import status
from producers.continuous.persisting import keep_going
from producers.continuous.polling import FeedFailed, PagedFeed
from producers.options import ReadOptions
from producers.submission import Producer


def page(number, *, has_more, day="2026-03-31"):
    entry = {"entry_id": f"R-{number}", "employee": "Ada Roe", "charge_number": "CN-1", "date": day, "hours": 1}
    return {"entries": [entry], "next_cursor": f"c {number}", "has_more": has_more}


class LaborSystem(BaseHTTPRequestHandler):
    """Gives the server's `troubles` first, and then the page after the cursor."""

    def do_GET(self):
        (cursor,) = parse_qs(urlsplit(self.path).query).get("cursor", [""])
        self.server.asked.append(cursor)
        self.server.authorization = self.headers["Authorization"]
        drained = {"entries": [], "next_cursor": None, "has_more": False}
        answer = (200, {}, json.dumps(self.server.pages.get(cursor, drained)))
        code, headers, body = self.server.troubles.pop(0) if self.server.troubles else answer
        self.send_response(code)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), LaborSystem) as server:
        server.pages = {"": page(1, has_more=True), "c 1": page(2, has_more=False)}
        server.asked, server.troubles = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/entries?key=secret"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def drain(server, real_ledger):
    """Runs a fresh poller until the feed is drained, and gives the waits that it asked for."""
    producer = Producer(real_ledger, b"key")

    def run(outages=0):
        failures, waits = [redis.ConnectionError()] * outages, []

        def store(path, name):
            if failures:
                raise failures.pop()
            producer.submit(producer.open(path, ReadOptions(), name))

        feed = PagedFeed(real_ledger, server.url, store)
        with httpx.Client(trust_env=False) as client:
            keep_going(lambda: feed.take_page(client), None, waits.append, lambda failure, pause: None)
        return [wait for wait in waits if wait]

    return run


def test_a_restart_goes_on_from_the_last_stored_page(server, drain, real_ledger):
    drain()
    drain()
    server.pages["c 2"] = page(3, has_more=False)
    drain()

    assert server.asked == ["", "c 1", "c 2", "c 2"]
    assert status.read(real_ledger).accepted == 3


def test_the_cursor_stays_until_its_page_is_stored(server, drain, real_ledger):
    assert drain(outages=2) == [1, 2]
    assert server.asked == ["", "", "", "c 1"]
    assert status.read(real_ledger).accepted == 2


def test_retry_after_is_obeyed_in_seconds_and_as_a_date(server, drain):
    later = format_datetime(datetime.now(UTC) + timedelta(minutes=30), usegmt=True)
    server.troubles = [
        (429, {"Retry-After": 7}, ""),
        (503, {"Retry-After": later}, ""),
        (500, {"Retry-After": "?"}, ""),
    ]
    assert drain() == [7, pytest.approx(1800, abs=120), 4]


def test_a_page_that_is_cut_off_is_fetched_again(server, drain, real_ledger):
    server.troubles = [(200, {"Content-Length": 999}, '{"entries": [')]
    assert drain() == [1]
    assert status.read(real_ledger).accepted == 2


@pytest.mark.parametrize(
    ("troubles", "message"),
    [
        ([(401, {}, "")], "CHARGEWATCH_FEED_TOKEN"),
        ([(302, {"Location": "/elsewhere"}, "")], "Redirects are not followed"),
        ([(200, {}, "<html>")], "did not send a page"),
        ([(200, {}, '{"entries": [], "next_cursor": null, "has_more": true}')], "does not move"),
        ([(200, {}, json.dumps(page(1, has_more=True, day="03/04/2026")))], "--date-order.*--cursor 'c 1'"),
        ([(503, {}, "")] * 5, "answered 503"),
    ],
)
def test_a_failure_is_explained_without_secrets_and_loses_no_page(server, drain, real_ledger, troubles, message):
    server.troubles = list(troubles)
    with pytest.raises(FeedFailed, match=message) as failure:
        drain()
    assert "secret" not in str(failure.value)

    drain()
    assert status.read(real_ledger).accepted == 2


def test_poll_sends_its_token_and_logs_no_secret_or_name(server, service, real_ledger):
    service.env["CHARGEWATCH_FEED_TOKEN"] = "secret-token"

    log = service("poll", server.url, "--once").stderr

    assert (server.authorization, status.read(real_ledger).accepted) == ("Bearer secret-token", 2)
    assert "submission.stored" in log
    assert "secret" not in log
    assert "Roe" not in log
