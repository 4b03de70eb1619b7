import json

import pytest

from chargewatch.cli.shared.terminal import say, say_json


@pytest.mark.parametrize("character", ["\x9b", "\u202e", "\u200b", "\U000e0001"])
def test_json_keeps_a_character_that_could_drive_the_terminal_by_escaping_it(capsys, character):
    value = {"reason": f"caf\xe9{character}"}

    say_json(json.dumps(value, ensure_ascii=False, indent=2))

    printed = capsys.readouterr().out
    assert json.loads(printed) == value
    assert character not in printed


def test_text_loses_its_control_characters_and_keeps_its_spaces(capsys):
    say("1\xa0200\thours\x1b[2J")

    assert capsys.readouterr().out == "1\xa0200\thours\ufffd[2J\n"
