"""When a model is asked, and what stands when it does not answer."""

from schemas.determination import Doubt, Reading
from schemas.model import Failure
from schemas.patterns import Pattern, Reader

ASKS_A_MODEL = (Reader.MODEL, Reader.CASCADE)

_BECAUSE = {
    Failure.CUT_OFF: "its reply was cut off",
    Failure.REFUSED: "it declined",
    Failure.UNPARSEABLE: "its reply could not be used",
    Failure.UNDECIDED: "it could not tell either",
    Failure.TOO_LONG: "the record is too long for it",
    Failure.REJECTED: "its server rejected the request",
    Failure.OUTAGE: "its server did not respond",
    Failure.BREAKER_OPEN: "its server kept failing",
    Failure.BUDGET_SPENT: "the day's calls were spent",
    Failure.NOT_CONFIGURED: "the worker has no model set",
    None: "its call was still outstanding",
}


def needs_a_model(reader: Reader, offline: Reading) -> bool:
    """A record that the rules understood, and that does not decide, is no work for the cascade."""
    return reader is Reader.MODEL or (reader is Reader.CASCADE and offline.doubt is Doubt.READER)


def unanswered(reader: Reader, offline: Reading, failure: Failure | None) -> Reading:
    """`failure` is `None` where a closed period cannot wait for the call."""
    if failure is Failure.SWITCHED_OFF:
        return offline
    why = f"The model did not read this entry: {_BECAUSE[failure]}."
    if reader is Reader.MODEL:
        return Reading(Reader.MODEL, Pattern.NEEDS_REVIEW, reason=why, doubt=Doubt.NO_MODEL)
    reason = f"{offline.reason or ''} {why} This is the offline answer.".lstrip()
    return offline._replace(reason=reason, doubt=Doubt.NO_MODEL)
