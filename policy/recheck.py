"""The recheck: the only way from any reader's reading to a determination."""

from policy.citation import locate
from schemas.determination import Candidate, Determination, Doubt, Reading, Subject
from schemas.patterns import ANOMALIES, Pattern, Reader
from schemas.policy import Policy

_ESTABLISHED = {
    Pattern.CLOSED_CHARGE_NUMBER: "The charge number was closed for the date worked.",
    Pattern.UNAUTHORIZED_CHARGE: "The employee was not on the authorised roster on the date worked.",
    Pattern.CEILING_EXCEEDED: "The entry takes hours past the funded ceiling.",
    Pattern.IMPLAUSIBLE_HOURS: "The day's hours are over the maximum, or two charge numbers claim one window.",
    Pattern.LATE_RECORDED: "The entry was recorded after the recording window.",
    Pattern.FLAT_LINE: "The same hours stand on every working day of the period.",
    Pattern.RETRO_TRANSFER: "Hours moved after the distribution closed, without documentation or approval.",
    Pattern.NO_ANOMALY: "No check found an anomaly.",
    Pattern.NEEDS_REVIEW: "The record does not decide.",
}


def recheck(reading: Reading, subject: Subject, record: str | None, policy: Policy) -> Determination:
    """`record` is `None` only for the rules' reading of a row, whose lines the row's record is made of."""
    reading = _with_its_line(reading, record)
    routing = policy.patterns[reading.pattern]
    charge_class = policy.class_of(subject.charge_number)
    undecided = reading.pattern is Pattern.NEEDS_REVIEW
    return Determination(
        entry_id=subject.entry_id,
        period=subject.period,
        charge_number=subject.charge_number,
        employee_ref=subject.employee_ref,
        date_worked=subject.date_worked,
        hours=subject.hours,
        pattern=reading.pattern,
        surface_pattern=policy.surface_pattern(subject.exception_code),
        severity=routing.severity,
        review_queue=routing.queue,
        evidence_quote=reading.quote if reading.pattern in ANOMALIES else None,
        candidates=reading.candidates if undecided else (),
        not_checked=reading.not_checked,
        confidence=reading.confidence,
        why=reading.reason or _ESTABLISHED[reading.pattern],
        reader=reading.reader,
        policy_version=policy.version,
        doubt=(reading.doubt or Doubt.RECORD) if undecided else None,
        counted=charge_class is None or charge_class.counts_in_concentration,
    )


def _with_its_line(reading: Reading, record: str | None) -> Reading:
    if reading.pattern not in ANOMALIES:
        return reading
    line = reading.quote if record is None else locate(reading.quote or "", record)
    if line:
        return reading._replace(quote=line)
    claimant = "exception report" if reading.reader is Reader.EXCEPTION else "reader"
    reason = f"The {claimant} named {reading.pattern}, but gave no line of evidence that shows it."
    return reading._replace(
        pattern=Pattern.NEEDS_REVIEW,
        quote=None,
        confidence=None,
        reason=reason,
        doubt=Doubt.QUOTE,
        candidates=(Candidate(reading.pattern, None, reason),),
    )
