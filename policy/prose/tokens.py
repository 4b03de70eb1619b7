"""A line as the network sees it: words, with a marked token for each name, date and figure."""

import re
from bisect import bisect_left
from datetime import date
from itertools import combinations
from typing import NamedTuple

from policy.prose import names
from policy.prose.date_spellings import Span, When
from policy.prose.dates import Mention, dotted_date, find_dates, spell_out_ranges
from policy.prose.figures import FIGURE, hours_in
from policy.prose.setting import Setting
from policy.prose.vocabulary import CARDINALS, MONTHS, NAMING_WORDS, PLAIN_WORDS, any_of
from policy.prose.windows import Window, overlap, take_windows
from schemas.hours import HOUR, Millis

EMPLOYEE, OTHER_EMPLOYEE, NUMBER, OTHER_NUMBER = "<employee>", "<other-employee>", "<number>", "<other-number>"

# A mark that compares a value with the header begins with this.
HEADER_MARK = "="
_FIGURE_OR_DATE = "<figure> or-a-date"
MAY_BE_A_DATE = ("<date>", _FIGURE_OR_DATE)  # how such a token begins

_REPLACED = PLAIN_WORDS | {
    names.EMPLOYEE: [EMPLOYEE],
    names.OTHER_EMPLOYEE: [OTHER_EMPLOYEE],
    names.NUMBER: [NUMBER],
    names.OTHER_NUMBER: [OTHER_NUMBER],
    names.WINDOW: ["<window>"],
}
_MAX_PARTS = 8
_SIZES = [size * HOUR for size in (3, 12, 16, 24, 99, 999)]
_UNITS_FIRST = ("nte", "cap", "hrs", "to")  # "nte4000" is a figure, and "inc4000" is not
_CODE = re.compile(
    rf"(?:\b(?=[a-z]{{1,5}}(?:-\d|\d{{4}}))(?!{any_of([*MONTHS, *_UNITS_FIRST])}[-\d])[a-z]+-?|# ?)\d+(?![/.]?\d|[a-z])"
)
_NUMBERED = re.compile(rf"\b({any_of(NAMING_WORDS)}) \d+(?![\d/:-]|[.,]\d| ?h)")
_TOKEN = re.compile(
    rf"(?=\S)(?:(?!a |{any_of(CARDINALS)}\b)[a-z]++(?=[ ,.;:]|$)"  # most tokens, so tried first
    r"|(?P<clock>\d\d?:\d\d(?::\d\d)?(?: ?[ap]\.?m\b)?|\d\d?(?:\.\d\d)? ?[ap]\.?m\b|0\d{3}(?!\d))"
    rf"|[a-z]+\d[a-z]+\b|(?P<figure>{FIGURE})"
    rf"|{any_of(short for short in PLAIN_WORDS if not short.isalpha())}(?![a-z])"
    r"|[^\W\d_]+|'s\b|->|[^\s_'*])"
)


class Line(NamedTuple):
    """A token is a word or a `<kind>`, followed by its marks. Dates and figures are keyed by position."""

    tokens: list[str]
    dates: dict[int, tuple[Span, ...]]
    figures: dict[int, Millis]
    windows: list[Window]
    stamp: date


def tokenise(text: str, stamp: date, setting: Setting, *, in_audit_trail: bool = False) -> Line:
    text = spell_out_ranges(_CODE.sub("#", names.plain_text(text, setting)))
    mentions = find_dates(text, When(stamp, setting.worked, setting.policy.calendar))
    for mention in reversed(mentions):
        text = f"{text[: mention.start]} {names.DATE} {text[mention.end :]}"
    text, windows = take_windows(_NUMBERED.sub(r"\1 #", text), names.WINDOW)
    line = Line([_opening(in_audit_trail, windows)], {}, {}, windows, stamp)
    upcoming = iter(mentions)
    for match in _TOKEN.finditer(text):
        word, kind = match[0], match.lastgroup
        if kind is None and word not in _REPLACED and word != names.DATE:
            line.tokens.append(word)
        elif kind == "figure":
            line.figures[len(line.tokens)] = hours_in(word)
            token = "<figure> one" if word == "one" else "<figure>"
            if day := dotted_date(text, match.start(), stamp):
                line.dates[len(line.tokens)] = (day,)
                token = _FIGURE_OR_DATE
            line.tokens.append(token)
        elif kind == "clock":
            line.tokens.append("<clock>")
        elif word == names.DATE:
            mention = next(upcoming)
            line.dates[len(line.tokens)] = mention.meanings
            line.tokens.append(_date_token(mention, mentions, stamp, setting))
        else:
            line.tokens.extend(_REPLACED[word])
    values = list(line.figures.values())
    for position, value in line.figures.items():
        line.tokens[position] += _figure_marks(value, values, setting)
    return line


def _opening(in_audit_trail: bool, windows: list[Window]) -> str:
    section = "<audit>" if in_audit_trail else "<note>"
    if len(windows) < 2:
        return section
    return f"{section} {'overlapping' if overlap(windows) else 'apart'}"


def _date_token(mention: Mention, mentions: list[Mention], stamp: date, setting: Setting) -> str:
    first, last, _ = mention.meanings[0]
    others = [other.meanings[0].last for other in mentions if other is not mention]
    marks = {
        "span": first != last,
        "weekday": mention.by_weekday,
        "past": last < stamp and not mention.by_weekday,
        "today": first == last == stamp,
        "future": first > stamp and not mention.by_weekday,
        "earliest": others and last < min(others),
        "latest": others and last > max(others),
        "=worked": any(span.first == span.last == setting.worked for span in mention.meanings[:2]),
        "=end": last == setting.performance_end,
    }
    return " ".join(["<date>", *(mark for mark, applies in marks.items() if applies)])


def _figure_marks(value: Millis, values: list[Millis], setting: Setting) -> str:
    size = bisect_left(_SIZES, value)
    marks = {
        f"size{size}": True,
        "largest": len(values) > 1 and value == max(values),
        "sum": _is_a_sum(value, values),
        "=claimed": value == setting.claimed,
        "=ceiling": value == setting.ceiling,
        "=to-date": value == setting.to_date,
        "=near-ceiling": setting.ceiling and value != setting.ceiling and value > setting.ceiling * 0.6,
    }
    return "".join(f" {mark}" for mark, applies in marks.items() if applies)


def _is_a_sum(value: Millis, values: list[Millis]) -> bool:
    parts = [part for part in values[:_MAX_PARTS] if 0 < part < value]
    return any(sum(choice) == value for size in (2, 3) for choice in combinations(parts, size))
