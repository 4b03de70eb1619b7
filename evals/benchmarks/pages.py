"""How quickly the board's pages answer, once a generated quarter is stored and closed."""

import re
from collections.abc import Iterator
from statistics import median

import httpx

from evals.benchmarks.rig import Measure
from evals.chaos.service import Service, wait_until
from evals.generate.quarter import PERIOD
from ledger import tokens
from ledger.casework import projection
from schemas.access import Role

_LIMIT_MS = 300
_REQUESTS = 20


def page_times(service: Service, rows: int) -> Iterator[Measure]:
    """`service` has a worker, and the quarter closed."""
    address = _serve(service)
    token = tokens.add(service.ledger, "benchmark", Role.OPERATOR, by="benchmark")
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=address, headers=headers, timeout=120, trust_env=False) as board:
        wait_until(lambda: not projection.is_behind(service.ledger, 0), "the board to catch up", every=1)
        for name, page in _pages(board).items():
            times = [board.get(page).raise_for_status().elapsed.total_seconds() * 1000 for _ in range(_REQUESTS)]
            result = f"median {median(times):.0f} ms, worst {max(times):.0f} ms"
            yield Measure(f"{name}, with {rows:,} rows", result, f"{_LIMIT_MS} ms or less", max(times) <= _LIMIT_MS)


def _serve(service: Service) -> str:
    log = service.start("serve", "--port", 0).log
    wait_until(lambda: "/setup" in log.read_text(), "the board to start")
    return str(re.findall(r"(http://\S+)/setup", log.read_text())[0])


def _pages(board: httpx.Client) -> dict[str, str]:
    entry = board.get("/api/v1/determinations", params={"limit": 1}).json()["items"][0]
    case, ceiling_case = (
        re.findall(r'href="(/cases/\w+)', board.get(queue).text)[0]
        for queue in ("/queues", "/queues?pattern=ceiling-exceeded")
    )
    return {
        "Overview": "/",
        "Queues": "/queues",
        "Queues, the last page": "/queues?page=1000000",
        "Queues, a search": f"/queues?state=any&search={entry['charge_number']}",
        "A case": case,
        "A ceiling case's last entry": f"{ceiling_case}?at=1000000",
        "An entry": f"/entry?id={entry['entry_id']}",
        "Periods": "/periods",
        "A period": f"/periods/{PERIOD.name}",
        "Policy": "/policy",
        "Pilot": "/pilot",
        "Import": "/import",
        "Operations": "/operations",
        "An API page": "/api/v1/determinations",
        "An API page of one rare pattern": "/api/v1/determinations?pattern=retro-transfer",
        "Metrics": "/metrics",
    }
