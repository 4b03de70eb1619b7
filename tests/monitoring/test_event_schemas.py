import json
from pathlib import Path

import pytest
from pydantic import ValidationError

from ledger import events
from monitoring.event_schemas import schema_files
from schemas.errors import LedgerDisagrees
from schemas.events import PeriodChanged

PUBLISHED = Path(__file__).parents[2] / "docs" / "events"


def test_the_published_schemas_are_current():
    published = {path.name: path.read_text() for path in PUBLISHED.iterdir()}

    assert published == schema_files(), "run: python -m monitoring.event_schemas docs/events"


def test_no_schema_admits_an_unlisted_field_or_lists_a_private_one():
    for schema in map(json.loads, schema_files().values()):
        assert schema["additionalProperties"] is False
        assert not schema["properties"].keys() & {"employee", "employee_ref", "evidence_quote", "why", "remarks"}


def test_the_writer_cannot_add_a_field():
    with pytest.raises(ValidationError):
        PeriodChanged(period="P1", employee="EMP-1")
    assert "EMP-1" not in events.encode(PeriodChanged(period="P1").model_copy(update={"employee": "EMP-1"}))


@pytest.mark.parametrize("change", [{"employee": "EMP-1"}, {"version": 2}, {"event": "period.invented"}])
def test_the_reader_refuses_what_no_schema_lists(change):
    with pytest.raises(LedgerDisagrees, match="Event 1-0"):
        events.decode("1-0", {"json": json.dumps({"event": "period.changed", "period": "P1", **change})})
