"""`pack` and `verify`: a closed period in one file, and the check of such a file."""

import re
from pathlib import Path
from typing import Annotated

import typer

from chargewatch.cli.shared.flag_groups import ledger_flags
from chargewatch.cli.shared.terminal import ExitStatus, say, tell
from chargewatch.cli.shared.wiring import open_ledger
from schemas.errors import InputRefused


@ledger_flags
def pack(
    period: Annotated[str, typer.Argument(metavar="PERIOD", help="A closed period, such as 2026-P02.")],
    out: Annotated[
        Path, typer.Option(metavar="DIR|FILE", help="A folder, or a file name that ends in .zip.", show_default="here")
    ] = Path(),
) -> None:
    """Write a closed period's audit pack, and print a digest to keep elsewhere.

    Example: chargewatch pack 2026-P02 --out audit
    """
    ledger = open_ledger()

    from chargewatch.cli.shared.display import progress
    from monitoring.files import whole_file
    from monitoring.pack.packing import close_to_pack, write_pack

    revision = close_to_pack(ledger, period).closing.revision
    path = out if out.suffix.lower() == ".zip" else out / f"{period}-r{revision}.zip"
    with progress(f"Packing {period}") as show, whole_file(path) as file:
        packed = write_pack(ledger, period, file, show)
    say(f"Wrote {path}: {period}, revision {packed.revision}")
    say(f"Digest: {packed.digest}")
    tell("Keep the digest apart from the pack, and give it to `chargewatch verify --expect`.")
    if packed.without_facts:
        tell(f"Warning: entries that have no facts to replay: {packed.without_facts:,}")


def verify(
    path: Annotated[Path, typer.Argument(metavar="PACK", help="A file that `pack` wrote.")],
    expect: Annotated[str | None, typer.Option(metavar="DIGEST", help="The digest that `pack` printed.")] = None,
) -> None:
    """Check an audit pack's hashes and replay its answers. Needs no Redis. Exits with 1 if anything differs.

    Example: chargewatch verify audit/2026-P02-r1.zip
    """
    from chargewatch.cli.shared.display import progress
    from monitoring.pack.contents import software
    from monitoring.pack.verifying import verify_pack
    from monitoring.wording import counted

    expected = None if expect is None else _digest(expect)
    with progress("Verifying") as show:
        result = verify_pack(path, expected, show)
    manifest = result.manifest
    say(_one_line(f"{manifest.period}, revision {manifest.revision}, packed by {manifest.software}"))
    say(f"Digest: {result.digest}")
    if result.faults:
        say(f"NOT VERIFIED: {counted(len(result.faults) + result.faults_left_out, 'fault')}")
        for fault in result.faults:
            say(f"  {_one_line(fault)}")
        if result.faults_left_out:
            say(f"  ... and {result.faults_left_out:,} more")
        if manifest.software != software():
            tell(f"This is {software()}. If only the replay differs, try the version that made the pack.")
        raise typer.Exit(ExitStatus.DONE_WITH_FAULTS)
    say("Verified: the hashes hold, and the entries give the stored answers, CR-1 and the report.")
    say(f"  Replayed from their facts: {result.replayed:,}")
    if result.rechecked:
        say(f"  Rechecked only (another reader's answer, or unread prose): {result.rechecked:,}")
    if result.without_facts:
        say(f"  Not replayed (waiting or dead at the close): {result.without_facts:,}")
    if not result.complete:
        say("  The report marks the period as incomplete.")
    if expected is None:
        tell("Without --expect, this shows that the pack agrees with itself, not that it is the original.")


def _digest(text: str) -> str:
    digest = text.strip().lower()
    if not re.fullmatch("[0-9a-f]{64}", digest):
        raise InputRefused("--expect is not a digest. Give all 64 characters that `chargewatch pack` printed.")
    return digest


def _one_line(text: str) -> str:
    """A pack's own text must not pass for a line of the verdict."""
    return " ".join(text.split())
