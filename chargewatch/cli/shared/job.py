"""The whole job of `run` and `demo`, on a runtime that they provide."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from chargewatch import outputs
from chargewatch.cli.shared.ai_status import describe_calls
from chargewatch.cli.shared.display import progress, show_report
from chargewatch.cli.shared.submitter import Submitter
from chargewatch.cli.shared.terminal import say, tell
from chargewatch.runtime.private import Runtime
from ledger import answers, basis, queue
from policy.model.choosing import ASKS_A_MODEL
from worker.closing import close_period, settle_period


def run_job(runtime: Runtime, submitter: Submitter, paths: Sequence[Path], reference: Path | None, out: Path) -> bool:
    """True if every input got its answer."""
    ledger = runtime.ledger
    submitter.add(paths, reference, confirmed=True)
    submitter.show(f"see {out / 'rejected.jsonl'}", with_ids=False)
    with progress("Judging") as show:
        runtime.settle(lambda now: show(now.accepted - now.pending, now.accepted))
    if basis.current(ledger).reader in ASKS_A_MODEL:
        _wait_for_flat_lines(runtime)
        tell(describe_calls(ledger))

    periods = answers.periods(ledger)
    with progress("Closing periods") as show:
        reports = []
        for done, period in enumerate(periods):
            show(done, len(periods))
            close = close_period(runtime.app, ledger, period, while_waiting=runtime.check)
            outputs.write_close(ledger, close, out, with_determinations=len(periods) == 1)
            reports.append(close.report)
        if len(periods) != 1:
            outputs.write_determinations(answers.current(ledger), out)
    outputs.write_rejections(chain(submitter.refused, outputs.rejections_of(ledger, submitter.receipts)), out)

    for report in reports:
        show_report(report, out)
    say(f"\nDeterminations: {out / 'determinations.jsonl'}")
    dead = queue.dead_letters(ledger)
    for entry_id, reason in dead.items():
        tell(f"Entry {entry_id} has no answer: {reason}.")
    return not (submitter.rejected_some or dead)


def _wait_for_flat_lines(runtime: Runtime) -> None:
    """A close brings flat lines to light and waits for no model, so a run has them read first."""
    for period in answers.periods(runtime.ledger):
        settle_period(runtime.app, runtime.ledger, period, runtime.check)
    runtime.settle()
