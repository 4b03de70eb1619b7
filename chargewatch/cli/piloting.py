"""`pilot`: measuring how often the flags are true on a contractor's own entries."""

from datetime import UTC, datetime
from typing import Annotated, Any

import typer

from chargewatch.cli.shared.flag_groups import ledger_flags
from chargewatch.cli.shared.flags import OutFlag
from chargewatch.cli.shared.terminal import say
from chargewatch.cli.shared.wiring import open_ledger
from schemas.errors import InputRefused

pilot = typer.Typer(
    no_args_is_help=True,
    help="Run a pilot: fix its terms, have a sample judged blind, and publish the counts.\n\n"
    "Example: chargewatch pilot stop",
)


def _day(name: str, meaning: str) -> Any:
    return typer.Option(name, formats=["%Y-%m-%d"], metavar="DATE", help=meaning)


@pilot.command()
@ledger_flags
def start(
    owner: Annotated[str, typer.Option(metavar="NAME", help="Who owns the timecard data and has consented.")],
    consent: Annotated[str, typer.Option(metavar="TEXT", help="Their consent, or where it is on record.")],
    rule: Annotated[
        str, typer.Option(metavar="TEXT", help="How the adjudicator is to judge. It is published, so name nobody.")
    ],
    until: Annotated[datetime, _day("--until", "The last day in UTC, as YYYY-MM-DD.")],
    since: Annotated[datetime | None, _day("--from", "The first day, if it is after today.")] = None,
    sample: Annotated[
        int, typer.Option(metavar="N", help="Entries drawn for each pattern, and each unflagged group.")
    ] = 30,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Fixes the draw. Without it, one is chosen and recorded.")
    ] = None,
) -> None:
    """Record a pilot's terms, before any data. While one runs, other terms begin a new period of it.

    Example: chargewatch pilot start --owner CFO --consent "Memo 26-114" --until 2027-03-26 --rule "As TK-4-2026 says"
    """
    from importlib.metadata import version
    from secrets import randbelow

    from pydantic import ValidationError

    from ledger import basis, pilots
    from monitoring.pilot import running
    from schemas.pilot import Terms

    ledger = open_ledger()
    basis.join(ledger)
    latest = pilots.latest(ledger)
    held = latest.starts[-1].terms if latest and not latest.stopped_at else None
    try:
        terms = Terms(
            owner=owner.strip(),
            consent=consent.strip(),
            rule=rule.strip(),
            first_day=since.date() if since else held.first_day if held else datetime.now(UTC).date(),
            last_day=until.date(),
            sample=sample,
            seed=seed if seed is not None else held.seed if held else randbelow(10**9),
        )
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputRefused(f"--{fault['loc'][0]}: {fault['msg']}. Change it and try again.") from None
    started = running.start(ledger, terms, version("chargewatch"))
    setup = started.starts[-1].setup
    say(
        f"Pilot {started.number} {'has a new period, and ' if held else ''}runs from {terms.first_day} to "
        f"{terms.last_day}: version {setup.version}, policy {setup.policy_version}, reader {setup.reader}, "
        f"seed {terms.seed}.\nEnd it with `chargewatch pilot stop`."
    )


@pilot.command()
@ledger_flags
def stop() -> None:
    """End the pilot, draw its sample, and open it to the adjudicator on the board.

    Example: chargewatch pilot stop
    """
    from monitoring.pilot import running
    from monitoring.wording import counted
    from worker.explaining import explain

    study = running.stop(open_ledger(), explain)
    entries = sum(stratum.entries for period in study.periods for stratum in period.strata)
    say(
        f"The pilot has ended: {counted(entries, 'entry', 'entries')} in {counted(len(study.periods), 'period')}, "
        f"{len(study.items):,} sampled.\nAn account with the role adjudicator judges them on the board, at /pilot."
    )


@pilot.command()
@ledger_flags
def publish(
    out: OutFlag,
    unfinished: Annotated[bool, typer.Option("--unfinished", help="Report verdicts not given as missing.")] = False,
) -> None:
    """End the adjudication and write the aggregate. It names no person or entry, and is sent nowhere.

    Example: chargewatch pilot publish --out pilot-results
    """
    from monitoring.pilot import running
    from monitoring.pilot.files import write_aggregate

    write_aggregate(running.publish(open_ledger(), unfinished=unfinished), out)
    say(f"{out / 'pilot.html'}\n{out / 'pilot.json'}")
