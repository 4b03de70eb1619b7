"""`show`: one entry, its line and its history."""

from typing import TYPE_CHECKING, Annotated

import typer

from chargewatch.cli.shared.flag_groups import ledger_flags
from chargewatch.cli.shared.terminal import say
from chargewatch.cli.shared.wiring import open_ledger

if TYPE_CHECKING:
    from worker.explaining import Explanation


@ledger_flags
def show(entry: Annotated[str, typer.Argument(metavar="ENTRY", help="The entry's id.")]) -> None:
    """Print an entry's record with its line marked, each check, the facts, the source and the revisions.

    Example: chargewatch show R-0000003
    """
    ledger = open_ledger()

    from worker.explaining import explain

    explanation = explain(ledger, entry)
    _show_answer(explanation)
    _show_record(explanation)
    _show_checks(explanation)
    _show_history(explanation)


def _show_answer(explanation: "Explanation") -> None:
    say(f"Entry {explanation.version.entry.entry_id}: {explanation.state}")
    if explanation.current:
        answer = explanation.current.answer
        say(f"{answer.pattern} (severity {answer.severity}, queue {answer.review_queue}). {answer.why}")
        confidence = "" if answer.confidence is None else f", confidence {answer.confidence:.2f}"
        say(f"The exception report says {answer.surface_pattern}. Read by {answer.reader}{confidence}.")


def _show_record(explanation: "Explanation") -> None:
    from policy.layout import without_remarks

    if explanation.record is None:
        return
    quotes = explanation.current.answer.quotes if explanation.current else set()
    marked = {line.strip() for quote in quotes for line in quote.split("\n")}
    evidence_ends = without_remarks(explanation.record).count("\n")
    say()
    for number, line in enumerate(explanation.record.rstrip().split("\n")):
        say(f"{'>>' if number <= evidence_ends and line.strip() in marked else '  '} {line}".rstrip())


def _show_checks(explanation: "Explanation") -> None:
    from policy.checks.findings import Anomaly, Undecided
    from schemas.hours import format_hours

    if (review := explanation.review) is None or not review.findings:
        return
    say("\nChecks, with the facts that each read")
    for topic, finding in review.findings.items():
        if isinstance(finding, Anomaly | Undecided):
            say(f"  {topic}: {type(finding).__name__.lower()}. {finding.reason}")
        else:
            say(f"  {topic}: {'not checked' if finding is None else 'clean'}")
        for fact in review.facts.by_topic.get(topic, ()):
            hours = None if fact.hours is None else format_hours(fact.hours)
            values = (("from", fact.since), ("to", fact.until), ("hours", hours))
            told = "".join(f" {name} {value}" for name, value in values if value is not None)
            say(f'      {fact.kind.partition(".")[2]}{told}  <- "{" ".join(fact.line.split())}"')


def _show_history(explanation: "Explanation") -> None:
    version, receipt = explanation.version, explanation.receipt
    place = f"row {version.row}" if version.row else "which no longer has it"
    say(f"\nSource: {receipt.file}, {place} (receipt {receipt.id}, sha256 {receipt.sha256})")
    say(f"Version {version.number} of {len(explanation.versions)}\n\nRevisions")
    for revision in explanation.revisions:
        outcome = "removed" if revision.removed else f"{revision.answer.pattern}, on version {revision.version}"
        cause = f"; {revision.withdrawal.pattern} withdrawn: {revision.withdrawal.cause}" if revision.withdrawal else ""
        say(f"  {revision.number}  {revision.at:%Y-%m-%d %H:%M:%S} UTC  {outcome}{cause}")
