"""A paged JSON feed, as docs/formats.md describes it."""

import shlex
import time
from collections.abc import Callable
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

import httpx
from pydantic import BaseModel, ValidationError

from ledger import cursors
from ledger.connection import Ledger
from producers.files import spooled
from producers.limits import MAX_PAGE_BYTES
from producers.values.text import one_line
from schemas.addresses import web_address
from schemas.errors import ChargewatchError, InputRefused
from schemas.retry_after import retry_after

_TIMEOUT = httpx.Timeout(30, connect=5)
_PAGE_SECONDS = 300
_LONGEST_WAIT_SECONDS = 3_600


class FeedFailed(ChargewatchError):
    """The cursor has not moved, so the same page is asked for again."""

    def __init__(self, message: str, *, may_pass: bool = False, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.may_pass = may_pass
        self.retry_after = retry_after


class _Page(BaseModel):
    entries: list[Any]
    next_cursor: str | int | None
    has_more: bool


class PagedFeed:
    def __init__(self, ledger: Ledger, url: str, store: Callable[[Path, str], None], token: str | None = None) -> None:
        self._ledger, self._url, self._store = ledger, _feed_url(url), store
        # Passwords and keys hide in a URL's user and query, so neither is ever shown.
        self.name = f"{self._url.netloc.decode()}{one_line(self._url.path)}"
        self._cursor_name = f"poll:{sha256(str(self._url.copy_with(userinfo=b'')).encode()).hexdigest()[:32]}"
        if token and not (token.isascii() and token.strip().isprintable()):
            raise ChargewatchError("CHARGEWATCH_FEED_TOKEN holds characters that no token has. Copy it again.")
        self._headers = {"Accept": "application/json"} | ({"Authorization": f"Bearer {token.strip()}"} if token else {})

    def move_to(self, cursor: str) -> None:
        cursors.move(self._ledger, self._cursor_name, cursor)

    def take_page(self, client: httpx.Client) -> bool:
        """Stores the next page, and only then moves the cursor. Says whether more is waiting."""
        cursor = cursors.get(self._ledger, self._cursor_name) or ""
        body = self._fetch(client, cursor)
        page = self._parse(body)
        following = cursor if page.next_cursor in (None, "") else str(page.next_cursor)
        if page.has_more and following == cursor:
            raise FeedFailed(f"{self.name} says it has more, but its next_cursor does not move. Mend the feed.")
        if page.entries:
            self._store_page(body, cursor, following)
        self.move_to(following)
        return page.has_more

    def _store_page(self, body: bytes, cursor: str, following: str) -> None:
        try:
            with spooled(body) as path:
                self._store(path, f"{self.name} after {cursor[:60] or 'its start'}")
        except InputRefused as refusal:
            raise FeedFailed(
                f"{refusal} The feed waits at this page; to give it up, start with --cursor {shlex.quote(following)}"
            ) from None

    def _fetch(self, client: httpx.Client, cursor: str) -> bytes:
        try:
            url = self._url.copy_set_param("cursor", cursor) if cursor else self._url
            with client.stream("GET", url, headers=self._headers, timeout=_TIMEOUT) as response:
                if response.status_code != httpx.codes.OK:
                    raise self._failure(response)
                return self._body(response)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise FeedFailed(
                f"Cannot read {self.name} ({type(error).__name__}). Check the URL and that its server is up.",
                may_pass=True,
            ) from None

    def _body(self, response: httpx.Response) -> bytes:
        body, deadline = bytearray(), time.monotonic() + _PAGE_SECONDS
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > MAX_PAGE_BYTES or time.monotonic() > deadline:
                raise FeedFailed(
                    f"{self.name} sent a page past the limit of {MAX_PAGE_BYTES // 10**6} MB or "
                    f"{_PAGE_SECONDS} seconds. Make its pages smaller."
                )
        return bytes(body).removeprefix(b"\xef\xbb\xbf")

    def _parse(self, body: bytes) -> _Page:
        try:
            return _Page.model_validate_json(body)
        except ValidationError:
            raise FeedFailed(
                f"{self.name} did not send a page. It must send a JSON object with entries, next_cursor and has_more."
            ) from None

    def _failure(self, response: httpx.Response) -> FeedFailed:
        status = response.status_code
        if status in (408, 429) or response.is_server_error:
            asked = retry_after(response.headers, datetime.now(UTC))
            return FeedFailed(
                f"{self.name} answered {status}. Try again when it has recovered.",
                may_pass=True,
                retry_after=asked and min(asked, _LONGEST_WAIT_SECONDS),
            )
        remedy = "Set CHARGEWATCH_FEED_TOKEN to a valid token." if status in (401, 403) else "Check the URL."
        return FeedFailed(
            f"{self.name} answered {status}. {remedy}{' Redirects are not followed.' if response.is_redirect else ''}"
        )


def _feed_url(text: str) -> httpx.URL:
    if (url := web_address(text)) is None:
        raise ChargewatchError("That is not a feed's URL. Write it like https://labor.example.com/entries.")
    return httpx.URL(url)
