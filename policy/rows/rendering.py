"""A row as a record, made of the row and the lines of the facts that bear on it."""

from policy.layout import Section
from policy.review import Review
from policy.rows.lines import field
from schemas.entries import Row
from schemas.facts import Kind
from schemas.hours import Millis, format_hours
from schemas.patterns import Topic
from schemas.policy import Policy

_IN_MASTER = (Kind.PERFORMANCE, Kind.MASTER_CEILING)
_IN_NOTES = (Topic.CLOSURE, Topic.ROSTER, Topic.CEILING)


def render_row(row: Row, review: Review, policy: Policy, to_date: Millis | None = None) -> str:
    """Without `to_date`, the text holds nothing that drifts as other entries arrive."""
    header = [
        field("Entry id", row.entry_id),
        field("Monitoring period", review.subject.period),
        field("Employee reference", row.employee),
        field("Charge number", row.charge_number),
        field("Date worked", row.date_worked),
        field("Hours claimed", format_hours(row.hours)),
        field("Entry recorded", row.recorded),
        field("Last modified", row.modified.date() if row.modified else None),
    ]
    if row.start and row.end:
        header.append(field("Clock window", f"{row.start:%Y-%m-%d %H:%M} to {row.end:%Y-%m-%d %H:%M}"))
    claim = policy.surface_pattern(row.exception_code)
    body: dict[Section, list[str]] = {section: [] for section in Section if section is not Section.HEADER}
    body[Section.EXCEPTION] = [f"{row.exception_code}  {claim}"] if row.exception_code else []
    body[Section.REMARKS] = (row.remarks or "").splitlines()
    seen = set(header)
    for topic, facts in review.facts.by_topic.items():
        for fact in facts:
            if fact.line not in seen:
                seen.add(fact.line)
                noted = Section.NOTES if fact.stated or topic in _IN_NOTES else Section.AUDIT
                body[Section.MASTER if fact.kind in _IN_MASTER else noted].append(fact.line)
    if to_date is not None:
        body[Section.MASTER].append(f"Hours charged to date:  {format_hours(to_date)}")

    parts = [f"{Section.HEADER.value} -- RENDERED FROM A ROW AND THE REFERENCE TABLES", "\n".join(header)]
    for section, lines in body.items():
        # An unstamped line after a stamped one would read as that note's continuation.
        ordered = lines if section is Section.REMARKS else sorted(lines, key=lambda line: line[:1].isdigit())
        parts.append("\n  ".join([section.value, *(ordered or ["(none)"])]))
    return "\n\n".join(parts)
