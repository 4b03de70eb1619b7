from datetime import UTC, timedelta, timezone

from hypothesis import given, settings
from hypothesis import strategies as st

from ledger import codec
from schemas.entries import Record, Row
from schemas.receipts import Version

MOMENTS = st.none() | st.datetimes(timezones=st.sampled_from([None, UTC, timezone(timedelta(hours=-5, minutes=-30))]))
ROWS = st.builds(Row, st.text(), st.text(), st.text(), st.dates(), st.integers(-(10**12), 10**12), start=MOMENTS)
RECORDS = st.builds(Record, st.text(), st.text(), MOMENTS)


@settings(derandomize=True, deadline=None)
@given(ROWS | RECORDS)
def test_a_stored_entry_comes_back_equal_and_of_its_own_kind(entry):
    version = Version(entry, "r1", 2)
    read = codec.VERSION.decode(codec.VERSION.encode(version))
    assert (read, type(read), type(read.entry)) == (version, Version, type(entry))
