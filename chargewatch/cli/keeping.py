"""`archive`, `backup` and `restore`: moving the ledger's data to files and back."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from chargewatch.cli.shared.flag_groups import ledger_flags
from chargewatch.cli.shared.flags import OutFlag
from chargewatch.cli.shared.terminal import say, tell
from chargewatch.cli.shared.wiring import current_settings, open_ledger
from schemas.errors import ChargewatchError

if TYPE_CHECKING:
    from ledger.archive.container import Sealed
    from schemas.settings import Settings


@ledger_flags
def archive(
    period: Annotated[str, typer.Argument(metavar="PERIOD", help="The oldest closed period, such as 2026-P02.")],
    out: OutFlag = Path(),
) -> None:
    """Move the oldest closed period to a verified file, and free its memory. Safe to run again.

    Example: chargewatch archive 2026-P02 --out archives
    """
    ledger = open_ledger()

    from chargewatch.cli.shared.display import progress
    from ledger.archive import archiving
    from ledger.casework import cases
    from monitoring.wording import counted
    from schemas.casework import State

    with progress(f"Archiving {period}") as show:
        archived, kept, events_kept = archiving.archive(ledger, period, out, show)
    say(f"Archived {period}: {counted(archived.entries, 'entry', 'entries')} in {archived.file}")
    if kept:
        say(f"  Also kept in the ledger, since other periods need them: {kept:,}")
    tell("This file is now the only copy of the period, and no backup includes it. Keep a second copy elsewhere.")
    if events_kept:
        tell(f"Events that the monitor or a pilot has yet to read: {events_kept:,}. Archive again later to trim them.")
    if still_open := cases.outcomes(ledger, period).get(State.OPEN):
        tell(f"Warning: cases of {period} that are still open, and wait for a restore: {still_open:,}")


@ledger_flags
def backup(out: OutFlag = Path()) -> None:
    """Write the whole ledger to a verified file. Producers wait meanwhile. The pseudonym key is left out.

    Example: chargewatch backup --out backups
    """
    ledger = open_ledger()

    from ledger.archive import backups, catalog

    tell("Copying the ledger. Producers wait until it is done.")
    say(f"Wrote {backups.back_up(ledger, out).path}")
    tell(
        "The pseudonym key is not in the backup, and a restored ledger takes no entries without it. Keep it apart "
        "from the backup: it is CHARGEWATCH_PSEUDONYM_KEY, or else pseudonym.key in the data folder."
    )
    for archived in catalog.read(ledger).values():
        tell(f"{archived.period} is archived, so keep {archived.file} as well.")


@ledger_flags
def restore(
    what: Annotated[str, typer.Argument(metavar="FILE|PERIOD", help="An archive, its period's name, or a backup.")],
) -> None:
    """Bring an archived period back, or load a backup into an empty ledger. Safe to run again.

    Example: chargewatch restore 2026-P02
    """
    from ledger.archive import container

    path = Path(what)
    if not (path.is_file() or path.suffix == ".gz"):
        _restore_period(what, None)
    elif (file := container.verify(path)).header["chargewatch"] == "archive":
        _restore_period(file.header["period"], file)
    else:
        _restore_backup(current_settings(), file)


def _restore_period(period: str, file: "Sealed | None") -> None:
    from chargewatch.cli.shared.display import progress
    from ledger.archive import restoring

    ledger = open_ledger()
    with progress(f"Restoring {period}") as show:
        queued = restoring.restore(ledger, period, file, show)
    say(f"{period} is not archived, so there is nothing to restore." if queued is None else f"Restored {period}.")
    if queued:
        say(f"  Queued to be judged, for what arrived meanwhile: {queued:,}. Close the period again afterwards.")


def _restore_backup(settings: "Settings", file: "Sealed") -> None:
    """`up` never leaves its own Redis empty, so that one is started here, alone."""
    from chargewatch.runtime.redis_server import redis_in, service_url
    from ledger.archive import backups
    from ledger.connection import connect

    with ExitStack() as stack:
        if not settings.redis_url:
            try:
                settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                raise ChargewatchError(f"{settings.data_dir}: {error.strerror}. Choose another --data-dir.") from None
            stack.enter_context(redis_in(settings.data_dir, durable=True))
        backups.restore(connect(service_url(settings), even_unfinished=True), file)
    say(f"Restored the ledger as it was at {file.header['at']}.")
    tell(f"Before you start the service, set CHARGEWATCH_PSEUDONYM_KEY or copy pseudonym.key to {settings.data_dir}.")
