"""One HTTP call. Nothing of an error's text leaves this module, since it may repeat the key or the record."""

import asyncio
import re
import ssl
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple

import httpx
from pydantic import ValidationError

from schemas.model import Failure, Prompt, Usage
from schemas.retry_after import retry_after
from worker.model.endpoint import Endpoint
from worker.model.protocols import PROTOCOLS

CHECK_SECONDS = 0.25

_CONNECT_SECONDS = 5
_MAX_REPLY_BYTES = 1_000_000
_BILLING = re.compile(rb"insufficient_quota|enforced_spend_limit_reached")
_TOO_LONG = re.compile(rb"context[ _](?:length|size|window)|too long", re.I)


class Attempt(NamedTuple):
    failure: Failure | None
    status: int | None = None
    text: str = ""
    usage: Usage = Usage()
    retry: bool = False
    retry_after: float | None = None


def request_body(prompt: Prompt, endpoint: Endpoint) -> dict[str, Any]:
    settings = endpoint.settings
    temperature = {} if settings.model_temperature is None else {"temperature": settings.model_temperature}
    return {"model": endpoint.model, **PROTOCOLS[settings.model_provider].body(prompt, endpoint), **temperature}


def call(prompt: Prompt, endpoint: Endpoint, still_wanted: Callable[[], bool]) -> Attempt:
    """Hangs up as soon as the answer is no longer wanted, or the whole call has taken too long."""

    async def watched() -> Attempt:
        posting = asyncio.create_task(
            asyncio.wait_for(_post(prompt, endpoint), endpoint.settings.model_timeout_seconds)
        )
        while not (await asyncio.wait([posting], timeout=CHECK_SECONDS))[0]:
            if not still_wanted():
                return Attempt(Failure.SWITCHED_OFF)
        return posting.result()

    try:
        return asyncio.run(watched())
    except (httpx.HTTPError, TimeoutError):
        return Attempt(Failure.OUTAGE, retry=True)


async def _post(prompt: Prompt, endpoint: Endpoint) -> Attempt:
    protocol = PROTOCOLS[endpoint.settings.model_provider]
    client = httpx.AsyncClient(
        headers=protocol.headers(endpoint.key),
        timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
        verify=_trusted_certificates(),
        trust_env=not endpoint.on_this_machine,  # a proxy would take a local model's records off the machine
    )
    body = b""
    async with client, client.stream("POST", endpoint.url(protocol.path), json=request_body(prompt, endpoint)) as reply:
        async for chunk in reply.aiter_bytes():
            if len(body := body + chunk) > _MAX_REPLY_BYTES:
                return Attempt(Failure.UNPARSEABLE, reply.status_code)
    if not reply.is_success:
        return _error(reply, body)
    try:
        text, usage, failure = protocol.read(body)
    except ValidationError:
        return Attempt(Failure.UNPARSEABLE, reply.status_code)
    return Attempt(failure, reply.status_code, text, usage)


def _error(reply: httpx.Response, body: bytes) -> Attempt:
    """A redirect is a wrong address: following it would hand the key to another host."""
    status = reply.status_code
    if status == 413 or (status in (400, 422) and _TOO_LONG.search(body)):
        return Attempt(Failure.TOO_LONG, status)
    passing = (status in (408, 409, 429) or status >= 500) and not _BILLING.search(body)
    retry = {"true": True, "false": False}.get(reply.headers.get("x-should-retry"), passing)
    failure = Failure.OUTAGE if passing else Failure.REJECTED
    return Attempt(failure, status, retry=retry, retry_after=retry_after(reply.headers, datetime.now(UTC)))


@cache
def _trusted_certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()
