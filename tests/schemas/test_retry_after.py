from datetime import UTC, datetime

import httpx
import pytest

from schemas.retry_after import retry_after

NOW = datetime(2026, 3, 31, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    "value",
    ["600", "600.0", "Tue, 31 Mar 2026 12:10:00 GMT", "Tue, 31 Mar 2026 12:10:00 -0000", "Tue Mar 31 12:10:00 2026"],
)
def test_a_wait_is_read_in_each_of_its_forms(value):
    assert retry_after(httpx.Headers({"Retry-After": value}), NOW) == 600


def test_milliseconds_outrank_seconds():
    assert retry_after(httpx.Headers({"Retry-After-Ms": "250", "Retry-After": "9"}), NOW) == 0.25


@pytest.mark.parametrize("value", ["", "-1", "nan", "inf", "soon", "Tue, 31 Mar 2026 11:59:59 GMT"])
def test_a_wait_that_is_past_or_no_time_at_all_is_ignored(value):
    assert retry_after(httpx.Headers({"Retry-After": value}), NOW) is None
