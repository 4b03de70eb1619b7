"""`submit`, `receipts` and `withdraw`: what goes into a service's ledger."""

import time
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from chargewatch.cli.shared.flag_groups import KEY, LEDGER, ledger_flags, reading_flags, settings_flags
from chargewatch.cli.shared.flags import JsonFlag, PolicyFlag, ReferenceFlag, SourceFlag
from chargewatch.cli.shared.terminal import ExitStatus, say, say_json, tell
from chargewatch.cli.shared.wiring import current_settings, given_policy, open_ledger
from producers.options import ReadOptions
from schemas.errors import InputRefused

if TYPE_CHECKING:
    from ledger.connection import Ledger

WaitFlag = Annotated[bool, typer.Option("--wait", help="Return only once everything is judged.")]

_HINT_AFTER_SECONDS = 5


@settings_flags(*LEDGER, *KEY)
@reading_flags()
def submit(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH", help="Files or folders; - is standard input.")
    ] = None,
    reference: ReferenceFlag = None,
    wait: WaitFlag = False,
    source: SourceFlag = None,
    replaces: Annotated[
        str | None, typer.Option(metavar="FROM..TO", help="Supersede the source's rows in these dates that are gone.")
    ] = None,
    snapshot: Annotated[
        str | None, typer.Option(metavar="DATE", help="End the roster rows that the file drops on this date.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Replace tables even if that raises very many flags.")] = False,
    as_json: JsonFlag = False,
    policy: PolicyFlag = None,
    *,
    options: ReadOptions,
) -> None:
    """Store entries or reference tables in the service, and print a receipt for each file.

    Example: chargewatch submit entries.csv --reference tables --wait
    """
    if not paths and not reference:
        raise InputRefused("There is nothing to submit. Give files, - for standard input, or --reference DIR.")
    if replaces and not source:
        raise InputRefused("--replaces needs --source, to say whose rows it replaces.")
    if snapshot and not reference:
        raise InputRefused("--snapshot applies to a roster. Give it with --reference.")
    span, snapshot_day = _span(replaces) if replaces else None, _day(snapshot, "--snapshot") if snapshot else None
    settings = current_settings()
    ledger = open_ledger()

    from chargewatch.cli.shared.submitter import Submitter
    from producers.pseudonym_key import load_key
    from producers.submission import Producer

    submitter = Submitter(
        Producer(ledger, load_key(settings), given_policy(policy), settings.max_backlog), options, source
    )
    the_rest = "`chargewatch receipts RECEIPT` lists them"
    try:
        submitter.add(paths or [], reference, replaces=span, snapshot=snapshot_day, confirmed=yes)
    finally:
        if as_json:
            for receipt in submitter.receipts:
                say_json(receipt.model_dump_json())
            submitter.warn(the_rest)
        else:
            submitter.show(the_rest, with_ids=True)
    if wait:
        wait_until_settled(ledger)
    raise typer.Exit(ExitStatus.DONE_WITH_FAULTS if submitter.rejected_some else ExitStatus.DONE)


@ledger_flags
def receipts(
    receipt: Annotated[
        str | None, typer.Argument(metavar="RECEIPT", help="One receipt, to see the rows that it rejected.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the submissions, oldest first.

    Example: chargewatch receipts
    """
    from chargewatch.cli.shared.display import show_receipt
    from ledger import receipts as stored

    ledger = open_ledger()
    for each in [stored.get(ledger, receipt)] if receipt else stored.every(ledger):
        if as_json:
            say_json(each.model_dump_json())
        else:
            show_receipt(each)
    for rejection in stored.rejections(ledger, receipt) if receipt and not as_json else ():
        say(f"  row {rejection.row}: {rejection.reason}")


@ledger_flags
def withdraw(
    receipt: Annotated[str, typer.Argument(metavar="RECEIPT", help="The receipt that `submit` printed.")],
    wait: WaitFlag = False,
) -> None:
    """Undo what one submission changed. Its history is kept.

    Example: chargewatch withdraw r3f9a1c20be
    """
    from producers import withdrawing

    ledger = open_ledger()
    withdrawn = withdrawing.withdraw(ledger, receipt)
    say(f"Withdrew {receipt} ({withdrawn.file}).")
    for later in withdrawing.may_rest_on(ledger, withdrawn):
        tell(
            f"Warning: {later.file} ({later.id}) came later and had duplicates. Any that first came in {receipt} "
            "were withdrawn too. Submit it again to keep them."
        )
    if wait:
        wait_until_settled(ledger)


def wait_until_settled(ledger: "Ledger") -> None:
    from chargewatch.cli.shared.display import progress
    from ledger import status

    hint_at: float | None = time.monotonic() + _HINT_AFTER_SECONDS
    with progress("Judging") as show:
        while not (now := status.read(ledger)).settled:
            show(now.accepted - now.pending, now.accepted)
            if hint_at and not now.workers and time.monotonic() > hint_at:
                tell("Everything is stored, but no worker is running. Waiting for `chargewatch worker` or `up`.")
                hint_at = None
            time.sleep(0.05)
    if now.dead:
        tell(f"Entries that could not be judged: {now.dead:,}. `chargewatch dead list` says why.")


def _span(text: str) -> tuple[date, date]:
    start, _, end = text.partition("..")
    first, last = _day(start, "--replaces FROM..TO"), _day(end, "--replaces FROM..TO")
    if last < first:
        raise InputRefused(f"--replaces {text} ends before it starts. Put the earlier date first.")
    return first, last


def _day(text: str, flag: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise InputRefused(f"{flag}: {text!r} is not a date. Write it as YYYY-MM-DD.") from None
