from datetime import UTC, datetime, timedelta

import pytest

from ledger import opinions
from ledger.model import drills, switch
from schemas.determination import Opinion
from schemas.drills import Drill, supported_level
from schemas.errors import ChargewatchError
from schemas.patterns import Pattern, Reader

NOW = datetime(2026, 9, 1, tzinfo=UTC)


def decide(ledger, entry_id, by, reader=Reader.ANALYST):
    opinions.add(ledger, entry_id, Opinion(reader, "digest", Pattern.NO_ANOMALY, None, by, datetime.now(UTC)))


def a_drill(days_ago, people=("ada", "bo"), failure=None):
    at = NOW - timedelta(days=days_ago)
    decided_by = dict.fromkeys(people, 1)
    return Drill(started_at=at, started_by="ada", stopped_at=at, decided_by=decided_by, failure=failure)


def test_a_drill_counts_what_people_decided_during_it_and_leaves_the_model_off(ledger):
    decide(ledger, "before", "cy")
    drills.start(ledger, "ops", ["dee"])
    for entry_id, by in [("1", "ada"), ("1", "ada"), ("2", "bo")]:
        decide(ledger, entry_id, by)
    decide(ledger, "3", "m-1", Reader.MODEL)

    drill = drills.stop(ledger)

    lasted = (drill.stopped_at - drill.started_at).total_seconds()
    assert (drill.decided_by, drill.failure) == ({"ada": 1, "bo": 1}, None)
    assert drill.participants == ("ada", "bo", "dee", "ops")
    assert 0 < drill.seconds_to_manual_work < lasted
    assert drill.decided_an_hour == pytest.approx(2 * 3600 / lasted, abs=0.1)
    assert (drills.finished(ledger), switch.read(ledger).on) == ([drill], False)


def test_a_drill_fails_if_nobody_worked_or_the_model_came_on(ledger):
    drills.start(ledger, "ops")
    assert drills.stop(ledger).failure == "nobody decided an entry"

    drills.start(ledger, "ops")
    decide(ledger, "1", "ada")
    switch.turn(ledger, on=True, by="bo")
    switch.turn(ledger, on=False, by="bo")
    assert drills.stop(ledger).failure == "the model was switched on during it"


def test_one_drill_runs_at_a_time(ledger):
    with pytest.raises(ChargewatchError, match="No drill"):
        drills.stop(ledger)
    drills.start(ledger, "ops")
    with pytest.raises(ChargewatchError, match="drill stop"):
        drills.start(ledger, "ops")


@pytest.mark.parametrize(
    ("records", "level", "why"),
    [
        ([], "L1", "no drill"),
        ([a_drill(90)], "L2", "drill again by 2026-09-01"),
        ([a_drill(91)], "L1", "lapses on 2026-09-30"),
        ([a_drill(120)], "L1", "lapsed on 2026-09-01"),
        ([a_drill(1, ["ada", "Ada"])], "L1", "no drill"),
        ([a_drill(9), a_drill(1, failure="nobody came")], "L1", "failed"),
        ([a_drill(9, failure="nobody came"), a_drill(5), a_drill(1, ["ada"])], "L2", "passed"),
    ],
)
def test_the_level_is_never_more_than_the_records_support(records, level, why):
    supported = supported_level(records, NOW)
    assert supported.name == level
    assert why in supported.why
