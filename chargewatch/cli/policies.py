"""`policy`: seeing, writing, trying and applying one."""

from pathlib import Path
from typing import Annotated

import typer

from chargewatch.cli.shared.flag_groups import ledger_flags
from chargewatch.cli.shared.flags import ByFlag, PolicyFlag
from chargewatch.cli.shared.terminal import say
from chargewatch.cli.shared.wiring import open_ledger, who
from schemas.errors import ChargewatchError

policy = typer.Typer(
    no_args_is_help=True, help="See, write, try and apply a policy.\n\nExample: chargewatch policy show"
)

PolicyFile = Annotated[Path, typer.Argument(metavar="FILE", help="A policy file.")]


@policy.command()
@ledger_flags
def show(
    file: PolicyFlag = None,
    in_force: Annotated[bool, typer.Option("--in-force", help="The service's policy, not the built-in one.")] = False,
) -> None:
    """Print a policy as TOML.

    Example: chargewatch policy show --in-force
    """
    from ledger import basis
    from policy.loading import load_policy

    if in_force and file:
        raise ChargewatchError("--in-force and --policy each name a policy. Leave one out.")
    shown = basis.current(open_ledger()).policy if in_force else load_policy(file)
    say("\n".join(shown.text.splitlines()))


@policy.command()
def check(
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="Default: the built-in policy.")] = None,
    flag: PolicyFlag = None,
) -> None:
    """Validate a policy file and print its version.

    Example: chargewatch policy check policy.toml
    """
    from policy.loading import load_policy

    if file and flag:
        raise ChargewatchError("FILE and --policy each name a policy. Leave one out.")
    checked = load_policy(file or flag)
    say(f"{checked.procedure.name} is valid: version {checked.version}, {len(checked.calendar.periods)} periods.")


@policy.command()
def init(file: Annotated[Path, typer.Argument(metavar="FILE", help="A new file.")] = Path("policy.toml")) -> None:
    """Write a commented policy to edit, with the period and distribution calendars.

    Example: chargewatch policy init policy.toml
    """
    from policy.loading import builtin_policy

    try:
        with file.open("x", encoding="utf-8") as written:
            written.write(builtin_policy().text)
    except OSError as error:
        raise ChargewatchError(f"Cannot write {file}: {error.strerror}. Name another file.") from None
    say(f"Wrote {file}. Edit it, then run: chargewatch policy check {file}")


@policy.command("try")
@ledger_flags
def try_(file: PolicyFile) -> None:
    """Replay the stored entries under a proposed policy, storing nothing.

    Example: chargewatch policy try policy.toml
    """
    from chargewatch.cli.shared.display import show_table
    from policy.loading import load_policy
    from worker.trying import try_policy

    proposed = load_policy(file)
    trial = try_policy(open_ledger(), proposed)
    say(f"Under version {proposed.version}, {trial.changes.total():,} of {trial.entries:,} answers would change.")
    show_table([f"{count:,}", f"{old} -> {new}"] for (old, new), count in trial.changes.most_common())
    if trial.changes_in_closed_periods:
        say(f"{trial.changes_in_closed_periods:,} of them are in closed periods, which keep their policy.")
    say(f"\nCR-1 raises {trial.raised_now:,} cells now. Under the proposal (first line) and nearby thresholds:")
    rules = (
        [str(rule.min_flagged), f"{rule.min_share:.0%}", str(rule.min_employees), f"{raised:,}"]
        for rule, raised in trial.raised_by_rule
    )
    show_table([["flagged", "share", "employees", "cells raised"], *rules])


@policy.command()
@ledger_flags
def apply(file: PolicyFile, by: ByFlag = None) -> None:
    """Put a policy in force for the open periods, and judge their entries again.

    Example: chargewatch policy apply policy.toml
    """
    from ledger import amending, basis
    from policy.loading import load_policy

    proposed = load_policy(file)
    ledger = open_ledger()
    basis.join(ledger)
    amending.apply_policy(ledger, proposed, who(by))
    say(f"{proposed.procedure.name}, version {proposed.version}, is in force. Closed periods keep their policy.")
