import re
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from policy.loading import builtin_policy
from producers.pseudonym_key import KEY_FILE, fingerprint, load_key
from producers.pseudonyms import Pseudonyms
from schemas.settings import Settings


def test_racing_first_uses_agree_on_one_private_key(tmp_path):
    settings = Settings(data_dir=tmp_path / "data", pseudonym_key=None)
    with ThreadPoolExecutor(8) as pool:
        keys = set(pool.map(load_key, [settings] * 8))

    (file,) = settings.data_dir.iterdir()
    assert len(keys) == 1
    assert (file.name, stat.S_IMODE(file.stat().st_mode)) == (KEY_FILE, 0o600)


def test_the_key_file_copied_into_the_setting_is_the_same_key(tmp_path):
    key = load_key(Settings(data_dir=tmp_path, pseudonym_key=None))
    copied = load_key(Settings(pseudonym_key=(tmp_path / KEY_FILE).read_text()))
    assert fingerprint(copied) == fingerprint(key) != fingerprint(b"another")


@pytest.mark.parametrize(
    "spellings",
    [
        ["Zoë Roe", " ZOË   ROE", "Zoe\u0308 Roe", "Roe, Zoë", "Zoë\xa0Roe"],
        ["004512", "4512", "4512.0", '="004512"'],
        ["ada@corp.test", "Ada Roe <ADA@corp.test>"],
    ],
)
def test_every_spelling_of_a_person_has_one_reference(pseudonyms, spellings):
    (reference,) = {pseudonyms.reference(name) for name in spellings}
    assert re.fullmatch(r"EMP-\d{15}", reference)
    assert reference != Pseudonyms(b"another", builtin_policy()).reference(spellings[0])


@pytest.mark.parametrize("names", [("Lee Kim", "Kim Lee"), ("राम", "रमा"), ("a.b@corp.test", "a-b@corp.test")])
def test_people_with_like_names_stay_apart(pseudonyms, names):
    assert pseudonyms.reference(names[0]) != pseudonyms.reference(names[1])


def test_a_reference_in_the_policys_form_is_kept(pseudonyms):
    assert pseudonyms.reference(" emp-0113") == "EMP-0113"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Ada Roe", "Roe, Ada is off; ada roe's badge, A. Roe", "EMP-1 is off; EMP-1's badge, EMP-1"),
        ("Ada Roe", "Ask Ada. Roadmap for Canada", "Ask EMP-1. Roadmap for Canada"),
        ("Ada Roe", "Ada Smith left with Bob Roe", "[name] Smith left with Bob [name]"),
        ("José Núñez", "per Jose Nunez", "per EMP-1"),
        ("May Will", "May will start on May 5, and may stay", "EMP-1 start on May 5, and may stay"),
        ("004512", "badge 4512 on CN-4512-01, ceiling 4512", "badge EMP-1 on CN-4512-01, ceiling 4512"),
        ("山田 太郎", "山田太郎さんが入力", "EMP-1さんが入力"),
        ("ada.roe@corp.test", "Ada Roe <ada.roe@corp.test> to pc@corp.test.", "EMP-1 <EMP-1> to [address]."),
    ],
)
def test_prose_loses_its_employees_name_and_keeps_its_facts(pseudonyms, name, text, expected):
    assert pseudonyms.scrub(text, "EMP-1", [name]) == expected
