"""The model and the cascade as contestants, asked through the same client and limits as in a service."""

from functools import cache

import fakeredis

from evals.readers import Answer, Contestant, rules_version
from ledger.connection import Ledger
from policy.model.choosing import needs_a_model, unanswered
from policy.model.prompts import entry_prompt
from policy.model.replies import Reply, parse_reply
from policy.recheck import recheck
from policy.records import review_record
from schemas.determination import Reading
from schemas.model import Failure
from schemas.patterns import Reader
from schemas.policy import Policy
from schemas.settings import Settings
from worker.model.asking import Asked, Asker
from worker.model.endpoint import endpoint_of


def model_contestant(reader: Reader, policy: Policy, settings: Settings, *, send_remarks: bool = False) -> Contestant:
    endpoint = endpoint_of(settings)
    asker = Asker(Ledger(fakeredis.FakeRedis(server=fakeredis.FakeServer(), decode_responses=True)), endpoint, 0)
    template = entry_prompt("", policy)

    @cache  # the adversarial arm repeats each record, unless its remarks are sent
    def ask(shown: str) -> Asked[Reply]:
        return asker.ask(template._replace(user=shown), parse_reply)

    def read(record: str) -> Answer:
        review = review_record(record, policy)
        reading, disposition = review.reading, None
        if sent := needs_a_model(reader, reading):
            outcome = ask(entry_prompt(record, policy, with_remarks=send_remarks).user)
            disposition = outcome.disposition
            if isinstance(outcome.answer, Failure):
                reading = unanswered(reader, reading, outcome.answer)
            else:
                reading = Reading(Reader.MODEL, *outcome.answer)
        return Answer.of(reading, recheck(reading, review.subject, record, policy), sent, disposition)

    asked_how = f"{settings.model_provider} {settings.model_temperature} {settings.model_send_schema} {rules_version()}"
    version = f"{endpoint.model} {template.digest(asked_how)}{' with remarks' if send_remarks else ''}"
    return Contestant(reader, version, read)
