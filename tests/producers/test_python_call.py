from datetime import date, timedelta
from decimal import Decimal

import pytest

import chargewatch

ENTRY = {"employee": "Ada Roe", "charge_number": "CN-1", "date_worked": date(2026, 3, 31)}


def test_dictionaries_are_stored_and_the_same_rows_in_a_file_are_duplicates(redis_url, tmp_path):
    entries = ({**ENTRY, "hours": hours} for hours in (Decimal("7.5"), timedelta(minutes=30), float("nan")))
    (tmp_path / "same.csv").write_text("employee,project,date,hours\nAda Roe,CN-1,2026-03-31,7:30\n")

    first = chargewatch.submit(entries, redis_url=redis_url)
    again = chargewatch.submit(tmp_path / "same.csv", redis_url=redis_url)

    assert isinstance(first, chargewatch.Receipt)
    assert (first.new, first.rejected, first.hours) == (2, 1, 8)
    assert (again.new, again.duplicate) == (0, 1)


def test_nothing_to_send_is_no_error(redis_url):
    assert chargewatch.submit([], redis_url=redis_url).rows_read == 0


@pytest.mark.parametrize(("entries", "message"), [(ENTRY, "no column for hours"), ("absent.csv", "No such file")])
def test_what_cannot_be_read_raises_the_public_error(redis_url, entries, message):
    with pytest.raises(chargewatch.ChargewatchError, match=message):
        chargewatch.submit(entries, redis_url=redis_url)


def test_with_no_service_the_error_says_how_to_start_one():
    with pytest.raises(chargewatch.ChargewatchError, match="chargewatch up"):
        chargewatch.submit([])
