"""A record's findings from its header and its prose, and how sure the reader is of the answer."""

import math
from collections.abc import Collection
from functools import partial

from policy.checks.findings import Finding
from policy.decision import Findings, by_topic, checks_for, decide, run_check
from policy.layout import ParsedRecord
from policy.prose.panel import Panel, on_one_thread, shipped_panel
from policy.prose.setting import setting_of
from policy.prose.statements import Statement, opinions
from policy.prose.weighing import MOST_SURE, Weighed, calibrated, chance_of, weigh
from schemas.determination import Candidate, Doubt, Reading
from schemas.facts import Fact, Facts
from schemas.patterns import ANOMALY_OF, Pattern, Reader, Topic
from schemas.policy import Policy

_TOPICS = tuple(Topic)
_BEYOND_DOUBT = 0.95
_NEEDS_NO_SECOND_OPINION = 0.9


def judge(record: ParsedRecord, header: Facts, policy: Policy) -> tuple[Facts, Findings, Reading]:
    panel = shipped_panel()
    topics = weigh_record(record, header, policy, panel)
    stated = [fact for facts in header.by_topic.values() for fact in facts]
    stated += [fact for topic in topics.values() for fact in topic.facts]
    findings = {topic: weighed.finding for topic, weighed in topics.items()}
    return header._replace(by_topic=by_topic(stated)), findings, reading_of(topics, policy, panel)


def reading_of(topics: dict[Topic, Weighed], policy: Policy, panel: Panel) -> Reading:
    """The likeliest answer, or `needs-analyst-review` when the policy wants the reader to be surer."""
    reading = decide({topic: weighed.finding for topic, weighed in topics.items()})
    chance = chance_of(reading.pattern, topics)
    if reading.pattern is Pattern.NEEDS_REVIEW:
        return _undecided(reading, chance, policy)
    is_flag = reading.pattern is not Pattern.NO_ANOMALY
    confidence = round(calibrated(chance, *panel.calibration[is_flag]), 2)
    if confidence >= (policy.confidence.flag if is_flag else policy.confidence.clean):
        return reading._replace(confidence=confidence)
    doubtful = [topic for topic, weighed in topics.items() if weighed.clean < _BEYOND_DOUBT]
    candidates = tuple(
        Candidate(ANOMALY_OF[topic], None, f"The reader is not sure what the record says about {topic}.")
        for topic in sorted(doubtful, key=lambda topic: topics[topic].clean)
    )
    reason = " ".join(c.reason for c in candidates) or "The reader is less sure than the policy requires."
    return Reading(
        Reader.RULES, Pattern.NEEDS_REVIEW, None, None, reason, Doubt.READER, candidates, reading.not_checked
    )


def _undecided(reading: Reading, chance: float, policy: Policy) -> Reading:
    """To say that the record does not decide is a claim too, and needs as much confidence as a clean answer."""
    if reading.doubt is Doubt.READER:
        return reading._replace(confidence=None)
    if chance < policy.confidence.clean:
        reason = f"The reader is not sure of its reading, which is: {reading.reason}"
        return reading._replace(confidence=None, doubt=Doubt.READER, reason=reason)
    return reading._replace(confidence=min(round(chance, 2), MOST_SURE))


def weigh_record(record: ParsedRecord, header: Facts, policy: Policy, panel: Panel) -> dict[Topic, Weighed]:
    """Most records are plain, and one network is enough for them."""
    undated = record.worked or record.recorded or policy.procedure.in_force_from
    checked = checks_for(record.charge_number, policy)
    with on_one_thread():
        for statements in opinions(record.prose, setting_of(record, policy), panel, undated):
            topics = _weigh_topics(statements, header, checked, policy)
            if math.prod(topic.sureness for topic in topics.values()) >= _NEEDS_NO_SECOND_OPINION:
                break
    return topics


def _weigh_topics(
    read: list[Statement], header: Facts, checked: Collection[Topic], policy: Policy
) -> dict[Topic, Weighed]:
    statements: dict[Topic, list[Statement]] = {topic: [] for topic in _TOPICS}
    for statement in sorted(read, key=lambda statement: statement.stated):
        statements[statement.topic].append(statement)

    def check(topic: Topic, stated: list[Fact]) -> Finding:
        if topic not in checked:
            return None
        facts = header._replace(by_topic={topic: header.by_topic.get(topic, []) + stated}) if stated else header
        return run_check(topic, facts, policy)

    return {topic: weigh(said, partial(check, topic)) for topic, said in statements.items()}
