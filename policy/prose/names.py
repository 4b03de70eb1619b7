"""The employees and charge numbers that a line names."""

import re
from functools import lru_cache

from policy.citation import fold
from policy.prose.setting import Setting
from policy.prose.vocabulary import any_of

# Each stands in the text for a name, so that no id can sway the reader or be taken for a date.
EMPLOYEE, OTHER_EMPLOYEE, NUMBER, OTHER_NUMBER, DATE, WINDOW = "\ue000\ue001\ue002\ue003\ue004\ue005"

_RESERVED = re.compile(f"[{EMPLOYEE}-{WINDOW}\u00ad\u200b-\u200f\u2060\ufeff]")
_ANY_DIGIT = str.maketrans(dict.fromkeys("0123456789", r"\d"))
STANDARD_NUMBER = r"cn-\d+(?:-\d+)*|wa-\d+"


def plain_text(text: str, setting: Setting) -> str:
    """In lower case, with a mark for each name and plain words for the contractor's own."""
    prefix = setting.policy.procedure.employee_prefix
    own, names = _names(prefix, setting.employee, setting.numbers, setting.other_numbers)

    def mark(name: re.Match[str]) -> str:
        other = OTHER_EMPLOYEE if name["employee"] else OTHER_NUMBER
        return f" {own.get(name[0], other)} "

    text = names.sub(mark, _RESERVED.sub("", fold(text.replace("½", ".5"))))
    if synonyms := setting.policy.vocabulary.synonyms:
        words, plain = _synonyms(tuple(synonyms.items()))
        text = words.sub(lambda word: plain[word[0]], text)
    return text


def employee_pattern(prefix: str) -> str:
    return re.escape(prefix) + r"\d{1,20}"


def form_of(name: str) -> str:
    """A pattern for the names of the same form. Bare digits would fit any figure, so they fit only themselves."""
    if name.replace(".", "", 1).isdigit() and len(name) < 7:
        return re.escape(name)
    return re.escape(name).translate(_ANY_DIGIT)


@lru_cache(maxsize=256)
def _names(
    prefix: str, employee: str | None, numbers: tuple[str, ...], others: tuple[str, ...]
) -> tuple[dict[str, str], re.Pattern[str]]:
    """The marks of the names asked about, and a pattern for every name."""
    own = {fold(number): NUMBER for number in numbers}
    forms = frozenset(form_of(fold(number)) for number in (*numbers, *others))
    people = employee_pattern(fold(prefix))
    if employee:
        own[fold(employee)] = EMPLOYEE
        people += "" if re.fullmatch(people, fold(employee)) else f"|{form_of(fold(employee))}"
    return own, _pattern(people, forms)


@lru_cache(maxsize=256)
def _pattern(people: str, forms: frozenset[str]) -> re.Pattern[str]:
    numbers = "|".join((*sorted(forms, key=lambda form: (-len(form), form)), STANDARD_NUMBER))
    return re.compile(rf"(?<![a-z\d])(?:(?P<employee>{people})|{numbers})(?![a-z\d]|[-.]\d)")


@lru_cache(maxsize=8)
def _synonyms(pairs: tuple[tuple[str, str], ...]) -> tuple[re.Pattern[str], dict[str, str]]:
    plain = {fold(theirs): fold(ours) for theirs, ours in pairs if fold(theirs)}
    return re.compile(rf"(?<!\w){any_of(plain)}(?!\w)" if plain else "(?!)"), plain
