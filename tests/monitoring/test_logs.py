import json
import subprocess
import sys
from textwrap import dedent

PRELUDE = """
import logging, threading, warnings, structlog
from monitoring.logs import configure_logging, log_event
from schemas.events import PeriodChanged
configure_logging("test")
PRIVATE = "Ada Roe worked late"
"""


def logged(script):
    done = subprocess.run([sys.executable, "-c", PRELUDE + dedent(script)], capture_output=True, text=True)
    assert done.stdout == ""
    assert not any(private in done.stderr for private in ("Ada Roe", "hunter2", "EMP-0113"))
    lines = [json.loads(line) for line in done.stderr.splitlines()]
    assert all({"time", "event", "level", "service"} <= line.keys() for line in lines)
    return lines


def test_every_way_of_failing_is_one_json_line_with_the_type_and_place_but_no_message():
    lines = logged("""
        def fail(): raise KeyError(PRIVATE)
        try: fail()
        except KeyError:
            structlog.get_logger().exception("batch.failed")
            logging.getLogger("library").exception("Task raised")
        warnings.warn(PRIVATE)
        thread = threading.Thread(target=fail); thread.start(); thread.join()
        fail()
    """)

    events = ["batch.failed", "library.message", "python.warning", "python.uncaught", "python.uncaught"]
    assert [line["event"] for line in lines] == events
    assert [line.get("error") for line in lines] == ["KeyError", "KeyError", None, "KeyError", "KeyError"]
    assert lines[0]["at"][-1] == "<string>:8"


def test_a_library_keeps_its_sentence_and_numbers_and_loses_its_text_arguments():
    lines = logged("""
        log = logging.getLogger("library")
        log.error("Cannot read %s after %d tries: %r", PRIVATE, 3, ValueError(PRIVATE))
        log.error("Task %(name)s failed on %(args)s", {"name": "drain", "args": PRIVATE})
        log.error("Lost redis://:hunter2@host:6379/0 for EMP-0113\\n" + PRIVATE)
        log.error("Lost unix:///redis.sock?password=hunter2")
        log.error(ValueError(PRIVATE))
        log.error("Broken %d", PRIVATE)
    """)

    assert [line["message"] for line in lines] == [
        "Cannot read [hidden] after 3 tries: 'ValueError'",
        "Task drain failed on [hidden]",
        "Lost redis://[hidden]@host:6379/0 for [hidden]",
        "Lost unix:///redis.sock?password=[hidden]",
        "ValueError",
        "Broken %d",
    ]


def test_an_event_is_logged_under_its_own_names_and_text_cannot_forge_a_line():
    (line,) = logged("""log_event(PeriodChanged(id="5-0", time="2026-01-05T00:00:00Z", period='P1"}\\n{"x":"'))""")

    assert line == {
        "id": "5-0",
        "time": "2026-01-05T00:00:00Z",
        "event": "period.changed",
        "version": 1,
        "period": 'P1"}\n{"x":"',
        "level": "info",
        "service": "test",
    }
