"""Works through the queued questions: claims one, asks it, and stores what may be kept of the reply."""

import threading
import time
from datetime import UTC, datetime
from functools import partial

import redis
import structlog

from ledger import amending, dossiers
from ledger import basis as bases
from ledger.basis import Basis
from ledger.connection import Ledger
from ledger.model import asks, switch
from ledger.writes import Writes
from policy.citation import locate
from policy.determining import record_of
from policy.model.note_facts import parse_note_facts
from policy.model.prompts import entry_prompt, note_prompt
from policy.model.replies import parse_reply
from schemas.determination import Opinion
from schemas.errors import ChargewatchError
from schemas.facts import NoteReading
from schemas.model import Ask, Failure, Prompt
from schemas.patterns import ANOMALIES, Reader
from worker.explaining import explain
from worker.judging import review_of
from worker.model.asking import Asker
from worker.model.consulting import Consultation
from worker.model.endpoint import Endpoint

_MIN_LEASE_SECONDS = 2
_BULK = 2_000

_log = structlog.get_logger()
_loading = threading.Lock()


def answer_questions(ledger: Ledger, endpoint: Endpoint, for_seconds: float) -> None:
    """Stops when none is due, or after the one in hand when the time is up."""
    lease = max(endpoint.settings.reclaim_seconds, _MIN_LEASE_SECONDS)
    deadline = time.monotonic() + for_seconds
    while time.monotonic() < deadline:
        number = switch.read(ledger).number  # before the claim, so that a turn in between voids the question
        if (ask := asks.claim(ledger, lease)) is None:
            return
        _answer(Asker(ledger, endpoint, number, partial(asks.renew, ledger, ask, lease)), ask)


def prompts_for(ledger: Ledger, entry_id: str) -> list[Prompt]:
    explained = explain(ledger, entry_id)
    if explained.review is None:
        raise ChargewatchError(f"Entry {entry_id} is {explained.state}, so no model would be asked about it.")
    return Consultation(ledger, _basis(ledger)).prompts(explained.version.entry, explained.review, explained.policy)


def _answer(asker: Asker, ask: Ask) -> None:
    try:
        (_about_an_entry if ask.about == "entry" else _about_a_note)(asker, ask)
    except redis.RedisError:
        raise
    except Exception:  # left to its lease, it would be asked and paid for without end
        _log.exception("model.question_failed")
        asks.end(asker.ledger, [ask], Failure.UNPARSEABLE)


def _about_an_entry(asker: Asker, ask: Ask) -> None:
    ledger, basis = asker.ledger, _basis(asker.ledger)
    (dossier,) = dossiers.read(ledger, basis, [ask.subject])
    if not Consultation(ledger, basis).still_asks(ask, dossier):
        asks.end(ledger, [ask])
        return
    review, policy = review_of(dossier, basis)
    record = record_of(dossier.version.entry, review, policy)
    reply = asker.ask(entry_prompt(record, policy), parse_reply).answer
    if isinstance(reply, Failure):
        _end(ledger, ask, reply)
        return
    # Only the record's own line is kept: a quote that is not found is the model's prose.
    line = locate(reply.quote or "", record) if reply.pattern in ANOMALIES else None
    opinion = Opinion(Reader.MODEL, ask.digest, reply.pattern, line, asker.endpoint.model, datetime.now(UTC))
    if not asks.answer(ledger, ask, opinion, asker.switch_number):
        asks.end(ledger, [ask], Failure.SWITCHED_OFF)


def _about_a_note(asker: Asker, ask: Ask) -> None:
    ledger, basis = asker.ledger, _basis(asker.ledger)
    failure = None
    if note := Consultation(ledger, basis).note_in(ask):
        facts = asker.ask(
            note_prompt(note, basis.policy), lambda text: parse_note_facts(text, note, basis.policy)
        ).answer
        if isinstance(facts, Failure) or not facts:
            failure = facts if isinstance(facts, Failure) else Failure.UNDECIDED
        else:
            failure = _restate(asker, ask, NoteReading(facts, Reader.MODEL, asker.endpoint.model))
    _end(ledger, ask, failure)


def _end(ledger: Ledger, ask: Ask, failure: Failure | None) -> None:
    """What stops every call ends the whole queue, which would take long one question at a time."""
    asks.end(ledger, [ask], failure)
    if failure in (Failure.BUDGET_SPENT, Failure.BREAKER_OPEN):
        asks.end(ledger, asks.due(ledger, at_most=_BULK), failure)


def _restate(asker: Asker, ask: Ask, reading: NoteReading) -> Failure | None:
    """A turn of the switch or an analyst's reading moves the basis, so neither can slip in before the write."""
    ledger = asker.ledger
    while True:
        basis = _basis(ledger)
        if not asker.still_wanted():
            return Failure.SWITCHED_OFF
        if Consultation(ledger, basis).note_in(ask) is None:
            return None
        if amending.enact(ledger, amending.propose(ledger, basis, restated={ask.subject: reading}), Writes()):
            return None


def _basis(ledger: Ledger) -> Basis:
    """The slots are threads, and share the ledger's cached copy."""
    with _loading:
        return bases.current(ledger)
