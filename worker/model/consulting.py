"""The model's part in judging a batch. It makes no call: it finds stored readings, and queues what is missing."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property

from ledger.basis import Basis
from ledger.committing import Judged
from ledger.connection import Ledger
from ledger.dossiers import Dossier
from ledger.model import asks, switch
from policy.determining import reading_of, record_of, standing
from policy.model.choosing import needs_a_model, unanswered
from policy.model.prompts import entry_prompt, note_prompt
from policy.review import Review
from schemas.determination import Opinion, Reading
from schemas.entries import Entry
from schemas.facts import UNREAD
from schemas.model import Ask, Failure, Prompt
from schemas.patterns import TOPIC_OF, Reader
from schemas.policy import Policy
from schemas.tables import Note
from worker.judging import judge


class Consultation:
    def __init__(self, ledger: Ledger, basis: Basis) -> None:
        self._ledger, self._basis = ledger, basis
        self._is_on, self._supplier = switch.read(ledger).on, switch.supplier(ledger)
        self._model = self._supplier.model if self._supplier else ""
        self._failures: dict[Ask, Failure | None] = {}
        self._waiting: dict[Ask, set[str]] = defaultdict(set)
        self._held: dict[str, str] = {}  # entry id -> period

    def judge_all(self, batch: Sequence[Dossier], now: datetime) -> list[Judged]:
        """An entry whose call is outstanding is held back, so that no provisional answer is published."""
        judged = []
        for dossier in batch:
            revision = judge(dossier, self._basis, now, self._reading)
            held_in = self._held.get(dossier.version.entry.entry_id)
            judged.append(Judged(dossier, None if held_in else revision, held_in))
        asks.wait_for(self._ledger, self._waiting, self._failures)
        return judged

    def still_asks(self, ask: Ask, dossier: Dossier) -> bool:
        """False if the entry has changed, or been answered, since the question was queued."""
        judge(dossier, self._basis, datetime.now(UTC), self._reading)
        return ask in self._waiting

    def prompts(self, entry: Entry, review: Review, policy: Policy) -> list[Prompt]:
        """What is sent about an entry, if it is asked about."""
        return list(self._questions(entry, review, policy).values())

    def note_in(self, ask: Ask) -> Note | None:
        """The note that a question is about, while it is still in question."""
        notes = (note for notes in self._notes_read_by(Reader.RULES).values() for note in notes)
        note = next((note for note in notes if note.digest == ask.subject), None)
        return note if note and self._basis.reader is Reader.CASCADE and self._about(note) == ask else None

    def _reading(self, entry: Entry, opinions: Sequence[Opinion], review: Review, policy: Policy) -> Reading:
        reader, offline = self._basis.reader, review.reading
        if not review.findings:  # a reversal, which is never flagged
            return offline
        if not needs_a_model(reader, offline):
            return self._crediting_notes(review)
        questions = list(self._questions(entry, review, policy))
        if opinion := standing(opinions, questions[0].digest, Reader.MODEL):
            return reading_of(opinion, review)
        for ask in questions:
            self._waiting[ask].add(entry.entry_id)
        failures = [self._failure(ask) for ask in questions]
        if None in failures and review.subject.period not in self._basis.closed:
            self._held[entry.entry_id] = review.subject.period
        return unanswered(reader, offline, failures[0])

    def _questions(self, entry: Entry, review: Review, policy: Policy) -> dict[Ask, Prompt]:
        if notes := self._notes_behind_doubt(review):
            return {self._about(note): note_prompt(note, self._basis.policy) for note in notes}
        prompt = entry_prompt(record_of(entry, review, policy), policy)
        return {Ask("entry", entry.entry_id, prompt.digest(self._model)): prompt}

    def _notes_behind_doubt(self, review: Review) -> list[Note]:
        """A row's doubt comes from the notes table, so the cascade asks once a note and not once a row."""
        if self._basis.reader is not Reader.CASCADE or not review.facts.from_row:
            return []
        topics = [TOPIC_OF[candidate.pattern] for candidate in review.reading.candidates]
        lines = {f.line for topic in topics for f in review.facts.by_topic.get(topic, ()) if f.kind is UNREAD[topic]}
        return [note for line in sorted(lines) for note in self._notes_read_by(Reader.RULES).get(line, ())]

    def _about(self, note: Note) -> Ask:
        return Ask("note", note.digest, note_prompt(note, self._basis.policy).digest(self._model))

    def _crediting_notes(self, review: Review) -> Reading:
        reading, by_model = review.reading, self._notes_read_by(Reader.MODEL)
        if by_model and any(fact.line in by_model for facts in review.facts.by_topic.values() for fact in facts):
            return reading._replace(reason=f"{reading.reason or ''} The checks used a note that a model read.".lstrip())
        return reading

    def _failure(self, ask: Ask) -> Failure | None:
        if ask not in self._failures:
            if not self._is_on:
                self._failures[ask] = Failure.SWITCHED_OFF
            else:
                self._failures[ask] = asks.failure_of(self._ledger, ask) if self._supplier else Failure.NOT_CONFIGURED
        return self._failures[ask]

    def _notes_read_by(self, reader: Reader) -> dict[str, list[Note]]:
        return self._notes.get(reader, {})

    @cached_property
    def _notes(self) -> dict[Reader, dict[str, list[Note]]]:
        """By who read them, then by their line."""
        reference = self._basis.books.reference
        notes: dict[Reader, dict[str, list[Note]]] = {}
        for note in dict.fromkeys(reference.notes or ()):
            if reading := reference.note_readings.get(note.digest):
                notes.setdefault(reading.reader, {}).setdefault(note.line, []).append(note)
        return notes
