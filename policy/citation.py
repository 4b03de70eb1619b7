"""Finds a quote in a record (LC-6)."""

import unicodedata

from policy.layout import evidence_lines

_LOOK_ALIKES = str.maketrans(dict.fromkeys('‘’‚‛′`“”„‟″"', "'") | dict.fromkeys("‐‑‒–—―−", "-"))

# A shorter fragment, such as "8.0", is found in lines that it does not come from.
_MIN_FRAGMENT = 12


def fold(text: str) -> str:
    """Without differences of case, white space, quotes and dashes."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_LOOK_ALIKES)
    return " ".join(text.replace('"', "'").replace("`", "'").casefold().split())


def occurs_in(quote: str, record: str) -> bool:
    """Whether the quote is anywhere in the record. One that is not was invented."""
    folded = fold(quote)
    return bool(folded) and folded in fold(record)


def locate(quote: str, record: str) -> str | None:
    """The whole line of evidence, verbatim, that a quote is taken from."""
    lines = evidence_lines(record)
    if quote in lines:
        return quote
    wanted = fold(quote)
    if len(wanted) < _MIN_FRAGMENT:
        return None
    folded = {line: fold(line) for line in lines}
    if holder := next((line for line in lines if wanted in folded[line]), None):
        return holder
    # A quote may run over neighbouring lines, as long as all of it is evidence.
    if wanted in " ".join(folded.values()):
        return max((line for line in lines if folded[line] in wanted), key=len, default=None)
    return None
