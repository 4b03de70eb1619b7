"""The rules' review of a whole record."""

from policy.decision import by_topic
from policy.layout import ParsedRecord, parse_record
from policy.review import Review
from schemas.determination import Subject
from schemas.facts import Fact, Facts, Kind
from schemas.patterns import TOPIC_OF
from schemas.policy import Policy

UNDATED_PERIOD = "undated"


def review_record(text: str, policy: Policy) -> Review:
    from policy.prose.judging import judge  # loads numpy, which rows do not need

    record = parse_record(text)
    return Review(subject_of(record, policy), *judge(record, header_of(record, policy), policy))


def header_of(record: ParsedRecord, policy: Policy) -> Facts:
    """What the record states outside its notes and audit trail."""
    claimed = TOPIC_OF.get(policy.surface_pattern(record.exception_code))
    return Facts(record.worked, record.employee, claimed, by_topic(header_facts(record)))


def subject_of(record: ParsedRecord, policy: Policy) -> Subject:
    period = record.period or (policy.calendar.period_name(record.worked) if record.worked else UNDATED_PERIOD)
    return Subject(
        record.entry_id,
        period,
        record.charge_number,
        record.employee,
        record.worked,
        record.hours,
        record.exception_code,
    )


def header_facts(record: ParsedRecord) -> list[Fact]:
    line = record.line_of
    facts = [
        Fact(Kind.CLAIMED, line("hours claimed"), hours=record.hours),
        Fact(Kind.RECORDED, line("entry recorded"), since=record.recorded),
        Fact(Kind.MASTER_CEILING, line("funded hour ceiling"), hours=record.ceiling),
        Fact(Kind.TO_DATE, line("hours charged to date"), hours=record.to_date),
        Fact(Kind.PERFORMANCE, line("period of performance"), *record.performance),
    ]
    if record.closed:
        facts.append(Fact(Kind.MASTER_CLOSED, line("status"), until=record.closed_on or record.performance[1]))
    return [fact for fact in facts if fact.line]
