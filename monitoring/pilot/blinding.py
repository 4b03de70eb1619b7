"""A record as the adjudicator sees it: without what would give the product's answer away."""

from policy.review import Review
from policy.rows.lines import ceiling_side
from schemas.patterns import Topic

_GONE = "This entry was removed after its period ended, so it cannot be shown. Answer unclear."


def blinded(record: str | None, review: Review | None) -> str:
    if record is None or review is None:
        return _GONE
    conclusions = _conclusions(review)
    lines = [line for line in record.split("\n") if line.strip() not in conclusions]
    return "\n".join(_without_id(line, review.subject.entry_id) for line in lines)


def _conclusions(review: Review) -> set[str]:
    """Which side of its own ceiling a row is on. That of a parent's stays, since its total is not in the record."""
    limits = [fact.hours for fact in review.facts.by_topic.get(Topic.CEILING, ()) if fact.hours is not None]
    return {ceiling_side(review.subject.charge_number, limit, over=over) for limit in limits for over in (True, False)}


def _without_id(line: str, entry_id: str) -> str:
    """The id would let the answer be looked up. One like `8` is hidden on its own line only: it may also be hours."""
    is_distinct = len(entry_id) >= 5 and not entry_id.isdigit()
    return line.replace(entry_id, "[hidden]") if is_distinct or line.lstrip().lower().startswith("entry id") else line
