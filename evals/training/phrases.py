"""Makes labelled lines from the grammar in corpus/phrases (see corpus/README.md).

Written cases teach how people write. These teach how the parts of a sentence combine, and fill in the rare facts.
"""

import random
import re
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path

from evals.training.corpus import parse_labels
from evals.training.examples import Example, Place, example_of
from evals.training.targets import targets_of
from policy.layout import Prose
from policy.prose.questions import QUESTIONS
from schemas.hours import HOUR

_CHOICE = re.compile(r"\{([^{}]*)\}")
_RULE = re.compile(r"<([a-z.-]+)>")
_SLOT = re.compile(r"\$(?:P[ab]|[A-Z123])|@[ECWS][23]?")
_SPELLINGS = ("%Y-%m-%d", "%m/%d", "%m/%d/%y", "%B %d", "%b %d", "%d %B", "%A %m/%d")
_STRANGERS = {"@E2": "EMP-2", "@E3": "EMP-3", "@C2": "CN-2-02", "@S": "SUP-0001", "$R": "REF-12"}
_ANSWERS = {a.label: (q, column) for q, answers in enumerate(QUESTIONS) for column, a in enumerate(answers, 1)}


class Grammar:
    def __init__(self, folder: Path, written: list[Example]) -> None:
        """A made-up line takes its header and its date from a written line with the same answer."""
        self._rules: dict[str, list[str]] = {}
        for file in sorted(folder.glob("*.phrases")):
            for block in re.split(r"^\[", file.read_text("utf-8"), flags=re.M)[1:]:
                name, _, lines = block.partition("]\n")
                self._rules[name] = lines.strip().splitlines()
        self._places: dict[tuple[int, int] | None, list[Place]] = defaultdict(list)
        for example in written:
            if example.place and example.signs:
                for answer in (None, *example.answers.items()):
                    self._places[answer].append(example.place)

    def example(self, rng: random.Random) -> Example:
        in_audit_trail = rng.random() < 0.12
        facts: list[str] = []
        text = self._expand("audit" if in_audit_trail else "note", facts, rng)
        above = {_ANSWERS[fact[1:]] for fact in facts if fact.startswith("^")}
        facts = [fact for fact in facts if not fact.startswith("^")]
        first = _ANSWERS.get(facts[0].split()[0]) if facts else None
        place = rng.choice(self._places[first] or self._places[None])
        place = place._replace(earlier=frozenset(above) or place.earlier)
        values = _values(place, rng)
        spelling = rng.choice(_SPELLINGS)

        def written(slot: re.Match[str]) -> str:
            value = values[slot[0]]
            return value.strftime(spelling) if isinstance(value, date) else value

        text = re.sub(r"([.,;])[ .,;]+", r"\1 ", _SLOT.sub(written, text))
        labels = parse_labels(_SLOT.sub(lambda slot: str(values[slot[0]]), ";".join(facts)))
        prose = Prose(text, place.stamp, text, in_audit_trail)
        return example_of(prose, list(targets_of(prose, labels)), place)

    def _expand(self, rule: str, facts: list[str], rng: random.Random) -> str:
        text, _, stated = rng.choice(self._rules[rule]).partition(" ## ")
        facts += filter(None, stated.split("; "))
        while "{" in text:
            text = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), text)
        return _RULE.sub(lambda inner: self._expand(inner[1], facts, rng), text)


def _values(place: Place, rng: random.Random) -> dict[str, date | str]:
    setting = place.setting
    names = {"@E": setting.employee or "", "@C": setting.numbers[0], "@W": setting.numbers[-1]}
    return {**_STRANGERS, **names, **_dates(place, rng), **_figures(place, rng)}


def _dates(place: Place, rng: random.Random) -> dict[str, date | str]:
    def near(day: date, least: int, most: int) -> date:
        return day + timedelta(days=rng.randint(least, most))

    setting = place.setting
    worked = setting.worked or place.stamp
    first = worked if rng.random() < 0.1 else near(place.stamp, -20, 14)
    period = setting.policy.calendar.period_on(worked) or setting.policy.calendar.periods[0]
    return {
        "$S": place.stamp,
        "$D": worked,
        "$F": near(worked, 0, 1),
        "$A": first,
        "$B": near(first, 2, rng.choice((10, 60))),
        "$X": near(min(first, place.stamp), -12, -1),
        "$Z": setting.performance_end or first,
        "$P": period.name,
        "$Pa": period.first,
        "$Pb": period.last,
    }


def _figures(place: Place, rng: random.Random) -> dict[str, str]:
    setting = place.setting
    ceiling, claimed = (setting.ceiling or 0) // HOUR, (setting.claimed or 0) / HOUR
    change, elsewhere, start = rng.randrange(100, 950, 50), rng.randint(4, 21) / 2, rng.randint(5, 9)
    clock = rng.choice(("{:02}00-{:02}00", "{}:00 to {}:00"))
    return {
        "$O": str(ceiling),
        "$N": str(ceiling + change),
        "$L": str(abs(ceiling - change)),
        "$K": str(change),
        "$T": str((setting.to_date or 0) // HOUR),
        "$H": str(claimed),
        "$G": str(elsewhere),
        "$U": str(claimed + elsewhere),
        "$V": str(claimed if claimed > 16 else rng.randint(33, 44) / 2),
        "$1": clock.format(start, start + 5),
        "$2": clock.format(start + 3, start + 8),
        "$3": clock.format(start + 6, start + 9),
    }
