import re

import pytest

from board import api
from board.app import PAGES
from schemas.access import Role

ANYBODY = {None, *Role}
PEOPLE = {"viewer", "analyst", "operator", "adjudicator"}
READERS = {"viewer", "analyst", "operator"}
ANALYSTS = {"analyst", "operator"}
OPERATORS = {"operator"}

ALLOWED = {
    "GET /healthz": ANYBODY,
    "GET /readyz": ANYBODY,
    "POST /api/v1/entries": {"producer", *ANALYSTS},
    "GET /api/v1/determinations": READERS,
    "GET /metrics": READERS,
    "GET /openapi.json": READERS,
    "GET /sign-in": ANYBODY,
    "POST /sign-out": PEOPLE,
    "GET /account": PEOPLE,
    "POST /account": PEOPLE,
    "GET /": READERS,
    "GET /queues": READERS,
    "GET /queues/export.csv": READERS,
    "GET /queues/decisions.jsonl": READERS,
    "GET /entry": READERS,
    "GET /cases/{case_id}": READERS,
    "POST /cases/{case_id}/take": ANALYSTS,
    "POST /cases/{case_id}/release": ANALYSTS,
    "POST /cases/{case_id}/comment": ANALYSTS,
    "POST /cases/{case_id}/close": ANALYSTS,
    "POST /cases/{case_id}/note": ANALYSTS,
    "POST /entry/decide": ANALYSTS,
    "GET /periods": READERS,
    "GET /periods/{period}": READERS,
    "POST /periods/{period}/close": ANALYSTS,
    "GET /periods/{period}/report.{kind}": READERS,
    "GET /periods/{period}/pack": READERS,
    "GET /policy": READERS,
    "GET /pilot": PEOPLE,
    "GET /pilot/{number}/pilot.html": PEOPLE,
    "GET /pilot/{number}/pilot.json": PEOPLE,
    "POST /pilot/verdict": {"adjudicator"},
    "GET /import": ANALYSTS,
    "POST /import/preview": ANALYSTS,
    "POST /import": ANALYSTS,
    "GET /receipts": ANALYSTS,
    "GET /operations": OPERATORS,
    "POST /operations/retry": OPERATORS,
    "POST /operations/ai": OPERATORS,
    "POST /operations/accounts": OPERATORS,
    "POST /operations/accounts/remove": OPERATORS,
    "POST /operations/tokens": OPERATORS,
    "POST /operations/tokens/revoke": OPERATORS,
}
# These take a password or a one-time code in place of a role; test_access.py covers them.
BY_SECRET = {"POST /sign-in", "GET /setup", "POST /setup"}

ROUTES = {
    f"{method} {route.path}" for router in (api.router, *PAGES) for route in router.routes for method in route.methods
}


def test_every_route_has_its_roles_listed_here():
    assert {*ALLOWED, *BY_SECRET} == ROUTES


def test_no_route_concludes_contacts_or_corrects_even_in_name():
    assert not [route for route in ROUTES if re.search("conclu|misch|contact|notif|mail|correct|edit|rank", route)]


@pytest.mark.parametrize("role", [None, *Role])
def test_every_route_admits_exactly_its_roles(site, role):
    client = site.client(role)
    for route, allowed in ALLOWED.items():
        method, path = re.sub(r"\{\w+\}", "1", route).split()
        response = client.request(method, path)

        if role in allowed:
            assert response.status_code in (200, 303, 400, 404), route
            assert role is None or route == "POST /sign-out" or "/sign-in" not in response.headers.get("location", "")
        elif role:
            assert response.status_code == 403, route
        elif path.startswith(("/api/", "/metrics", "/openapi")):
            assert response.status_code == 401, route
        else:
            assert response.headers["location"].startswith("/sign-in"), route
