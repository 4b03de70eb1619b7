"""Users' programs keep working: nothing that docs/reference.md promises disappears or changes shape."""

import re
import shlex
from pathlib import Path
from typing import Literal

import pytest
from pydantic import create_model
from typer.testing import CliRunner

from board.api import DeterminationLine
from chargewatch.cli.commands import app
from schemas.report import Report
from tests.public_surface import SNAPSHOT, shape, surface, visible_commands

ROOT = Path(__file__).parent.parent
COMMANDS = dict(visible_commands())
PROMISED = SNAPSHOT.read_text("utf-8").splitlines()


def test_every_promise_in_the_snapshot_still_holds():
    broken = sorted(set(PROMISED) - set(surface()))

    assert PROMISED
    assert not broken, "Users rely on these, so put them back:\n" + "\n".join(broken)


@pytest.mark.parametrize(
    ("fields", "compatible"),
    [
        ({"kind": (Literal["a", "b"], "a"), "more": (int, 0)}, True),
        ({"kind": (Literal["a", "b", "c"], "a")}, True),
        ({"sort": (Literal["a", "b"], "a")}, False),
        ({"kind": (Literal["a"], "a")}, False),
        ({"kind": (Literal["a", "b"], "b")}, False),
        ({"kind": (list[Literal["a", "b"]], "a")}, False),
        ({"kind": (Literal["a", "b"], "a"), "more": (int, ...)}, False),
    ],
    ids=["new key", "new choice", "renamed", "lost choice", "new default", "new type", "new required key"],
)
def test_only_an_addition_keeps_the_promises(fields, compatible):
    def promises(**fields):
        outer = create_model("Outer", parts=(list[create_model("Inner", **fields)], ...))
        return set(shape("file", outer.model_json_schema(), given=True))

    assert (promises(kind=(Literal["a", "b"], "a")) <= promises(**fields)) is compatible


def test_the_files_that_a_run_writes_have_the_promised_shape(cli, tmp_path):
    cli("run", ROOT / "tests/data/sample-record.txt", "--out", "out")

    (line,) = (tmp_path / "out/determinations.jsonl").read_text("utf-8").splitlines()
    written = DeterminationLine.model_validate_json(line, strict=True)
    report = Report.model_validate_json((tmp_path / "out" / written.period / "report.json").read_bytes(), strict=True)
    assert report.totals.entries == 1


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "chargewatch"])
def test_help_has_an_example_that_parses(name):
    example = re.search(r"^\s*Example: (chargewatch .+)$", COMMANDS[name].help, re.MULTILINE)
    assert example

    words = shlex.split(example[1])
    length = max(count for count in range(1, len(words) + 1) if " ".join(words[:count]) in COMMANDS)
    shown, arguments = " ".join(words[:length]), words[length:]
    if shown == "chargewatch eval":  # short for `eval score`
        shown += " score"
    assert f"{shown} ".startswith(f"{name} ")
    COMMANDS[shown].make_context(shown, arguments)


def test_help_explains_every_flag_and_argument():
    unexplained = [
        f"{name} {parameter.opts[0]}"
        for name, command in COMMANDS.items()
        for parameter in command.params
        if not (parameter.hidden or parameter.help)
    ]

    assert unexplained == []


@pytest.mark.parametrize("command", ["", "submit", "dead retry"])
def test_help_shows_no_python_type(command):
    shown = CliRunner().invoke(app, [*command.split(), "--help"]).output

    assert "--help" in shown
    assert not re.search(r"<(bool|str|path|list)", shown, re.IGNORECASE)


def test_the_reference_names_every_promised_command_flag_setting_and_output_field():
    kinds = [
        r"chargewatch (.+) requires ",
        r"chargewatch .*(--[a-z-]+):",
        r"setting CHARGEWATCH_(\w+):",
        r"output (?:determinations\.jsonl|rejected\.jsonl|report\.json|receipt|status) (\w+):",
    ]
    names = {found[1] for line in PROMISED for kind in kinds if (found := re.match(kind, line))}
    reference = (ROOT / "docs/reference.md").read_text("utf-8")

    assert len(names) > 100
    assert sorted(name for name in names if not re.search(rf"[` \[]{re.escape(name)}[` \]]", reference)) == []


def test_the_monitoring_page_names_every_promised_metric():
    names = {
        found[1] for line in PROMISED if (found := re.match(r"metric chargewatch_(\w+?)(_bucket|_count|_sum)?:", line))
    }
    page = (ROOT / "docs/monitoring.md").read_text("utf-8")

    assert len(names) > 15
    assert sorted(name for name in names if not re.search(rf"`{name}[`{{]", page)) == []
