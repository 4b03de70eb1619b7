import subprocess
import sys
from collections import Counter

from evals.chaos.verdict import Closed, differences, event_faults
from tests.conftest import program

REPORT = {"totals": {}, "concentration": [], "completeness": {}}
CALM = Closed({"A": {"pattern": "no-anomaly", "hours": 8}}, {"A": 2}, REPORT)
PLANTED = {"A": "no-anomaly"}


def test_a_small_chaos_run_loses_and_changes_nothing():
    program("redis-server", "valkey-server")
    done = subprocess.run([sys.executable, "-m", "evals.chaos", "--size", "3000"], capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    assert "7 faults" in done.stdout


def test_the_verdict_sees_a_lost_or_changed_answer_and_a_changed_report():
    assert not differences(CALM, CALM, PLANTED)
    assert differences(CALM._replace(answers={}), CALM, PLANTED)
    assert differences(CALM._replace(answers={"A": {"pattern": "no-anomaly", "hours": 17}}), CALM, PLANTED)
    assert differences(CALM._replace(report=REPORT | {"concentration": ["raised"]}), CALM, PLANTED)
    assert differences(CALM, CALM, {"A": "flat-line"})


def test_the_verdict_sees_a_missing_a_repeated_and_a_stray_event():
    first, second = ("A", 1), ("A", 2)

    assert not event_faults(CALM, Counter([first, second]))
    for announced in ([second], [first, second, second], [first, second, ("A", 3)]):
        assert event_faults(CALM, Counter(announced))
