import csv
import re
from threading import Thread

import httpx
import pytest

from board.app import create_app
from board.server import address_of, listen, server_for
from ledger import accounts, tokens
from ledger.casework import projection
from ledger.casework.index import CaseIndex
from schemas.access import Role
from schemas.settings import load_settings
from tests.conftest import wait_for
from tests.workbench import Workbench
from worker import app as worker_app

PASSWORD = "correct horse battery"
HEADER = "entry_id,employee,charge_number,date_worked,hours,recorded,remarks\n"


class Office:
    """A ledger with its cases kept up. Rows are written as lines under HEADER."""

    def __init__(self, ledger):
        self.ledger, self.bench = ledger, Workbench(ledger)

    def submit(self, *lines):
        receipt = self.bench.store(*csv.DictReader([HEADER, *lines]))
        self.settle()
        return receipt

    def table(self, name, text):
        self.bench.tables(**{name: text})
        self.settle()

    def settle(self):
        self.bench.drain()
        projection.catch_up(self.ledger)

    def cases(self, state="open"):
        return [case for case in CaseIndex(self.ledger).current() if case.state == state]


class Site(Office):
    """With the board on loopback."""

    def start(self, redis_url):
        settings, listener = load_settings(), listen("127.0.0.1", 0)
        self.app = create_app(self.bench.producer, worker_app.create_app(self.ledger, settings, redis_url), settings)
        self.url, self._server, self._clients = address_of(listener), server_for(self.app), []
        self._thread = Thread(target=self._server.run, args=([listener],))
        self._thread.start()
        wait_for(lambda: self._server.started)

    def stop(self):
        for client in self._clients:
            client.close()
        self._server.should_exit = True
        self._thread.join()

    def client(self, role=None, name=None):
        """With a new token of that role, or with no credentials."""
        client = httpx.Client(base_url=self.url, trust_env=False, verify=False, timeout=30)
        if role:
            client.headers["Authorization"] = f"Bearer {tokens.add(self.ledger, name or role, Role(role), 'test')}"
        self._clients.append(client)
        return client

    def signed_in(self, name="ada", role="analyst"):
        accounts.add(self.ledger, name, Role(role), PASSWORD, "test")
        client = self.client()
        assert client.post("/sign-in", data={"name": name, "password": PASSWORD}).status_code == 303
        return client


def hidden_fields(page):
    return dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page.text))


@pytest.fixture
def office(ledger):
    return Office(ledger)


@pytest.fixture
def site(real_ledger, redis_url):
    site = Site(real_ledger)
    site.start(redis_url)
    yield site
    site.stop()
