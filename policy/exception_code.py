"""The exception code as a reader: the floor that the other readers are measured against."""

from schemas.determination import Reading, Subject
from schemas.patterns import Reader
from schemas.policy import Policy


def read_exception_code(subject: Subject, policy: Policy) -> Reading:
    """It has no line of evidence, so the recheck hands each of its flags to an analyst."""
    return Reading(Reader.EXCEPTION, policy.surface_pattern(subject.exception_code))
