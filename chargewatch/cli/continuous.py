"""`watch` and `poll`: producers that keep running."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from chargewatch.cli.shared.flag_groups import KEY, LEDGER, reading_flags, settings_flags
from chargewatch.cli.shared.flags import PolicyFlag, SourceFlag
from chargewatch.cli.shared.terminal import ExitStatus
from chargewatch.cli.shared.wiring import current_settings, given_policy, open_ledger
from producers.options import ReadOptions
from schemas.errors import ChargewatchError, InputRefused

if TYPE_CHECKING:
    from schemas.receipts import Receipt
    from schemas.settings import Settings

_LOOK_SECONDS = 1
_DAY_SECONDS = 86_400


@settings_flags(*LEDGER, *KEY)
@reading_flags()
def watch(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where exports and tables are dropped.")],
    quiet_seconds: Annotated[
        float, typer.Option(min=0.1, metavar="SECONDS", help="How long a file must be unchanged to be read.")
    ] = 5,
    source: SourceFlag = None,
    policy: PolicyFlag = None,
    *,
    options: ReadOptions,
) -> None:
    """Submit each file that appears or changes in a folder, once it is whole.

    Example: chargewatch watch /srv/exports
    """
    from producers.continuous.watching import Watcher

    if not folder.is_dir():
        raise InputRefused(f"{folder} is not a folder. Make it, or check the path.")
    intake = _Intake("watch", current_settings(), policy, options, source)
    watcher = Watcher(
        intake.ledger, folder, intake.store_entries, intake.store_table, intake.log_refusal, quiet_seconds
    )
    intake.run(watcher.look, min(quiet_seconds, _LOOK_SECONDS))


@settings_flags(*LEDGER, *KEY)
@reading_flags(without=("sheet", "encoding"))
def poll(
    url: Annotated[
        str, typer.Argument(metavar="URL", help="A paged JSON feed. CHARGEWATCH_FEED_TOKEN is sent as a bearer token.")
    ],
    every: Annotated[
        float, typer.Option(min=0.1, max=_DAY_SECONDS, metavar="SECONDS", help="The wait once the feed is drained.")
    ] = 60,
    once: Annotated[bool, typer.Option("--once", help="Exit when the feed is drained.")] = False,
    cursor: Annotated[
        str | None, typer.Option(metavar="CURSOR", help="Go on from here, not from the stored cursor.")
    ] = None,
    source: SourceFlag = None,
    policy: PolicyFlag = None,
    *,
    options: ReadOptions,
) -> None:
    """Submit each page of a JSON feed, and go on from the same place after a restart.

    Example: chargewatch poll https://labor.example.com/entries --every 60
    """
    import httpx

    from producers.continuous.polling import PagedFeed

    settings = current_settings()
    intake = _Intake("poll", settings, policy, options, source)
    token = settings.feed_token.get_secret_value() if settings.feed_token else None
    feed = PagedFeed(intake.ledger, url, intake.store_entries, token)
    if cursor is not None:
        feed.move_to(cursor)
    with httpx.Client() as client:
        intake.run(lambda: feed.take_page(client), None if once else every)
    raise typer.Exit(ExitStatus.DONE_WITH_FAULTS if once and intake.rejected_some else ExitStatus.DONE)


class _Intake:
    """Stores what a continuous producer finds, and keeps its log."""

    def __init__(
        self, service: str, settings: "Settings", policy: Path | None, options: ReadOptions, source: str | None
    ) -> None:
        import structlog

        from monitoring.logs import configure_logging, log_event
        from producers.headers.mapping import load_mapping
        from producers.pseudonym_key import load_key
        from producers.submission import Producer

        if options.mapping:
            load_mapping(options.mapping)  # a faulty one should stop the start, not refuse every file
        self.ledger = open_ledger()
        self.ledger.on_event = log_event
        self.rejected_some = False
        configure_logging(service)
        self._producer = Producer(self.ledger, load_key(settings), given_policy(policy), settings.max_backlog)
        self._service, self._options, self._source, self._log = service, options, source, structlog.get_logger()

    def run(self, step: Callable[[], bool | None], every: float | None) -> None:
        from producers.continuous.persisting import keep_going

        self._log.info(f"{self._service}.started")
        with suppress(*(() if every is None else (KeyboardInterrupt,))):
            keep_going(step, every, time.sleep, self._log_failure)

    def store_entries(self, path: Path, name: str | None = None) -> None:
        file = self._producer.open(path, self._options, name)
        self._note(self._producer.submit(file, source=self._source).receipt)

    def store_table(self, path: Path) -> None:
        from producers.tables.floods import NeedsConfirming
        from producers.tables.replacing import read_for, replace_tables

        files = read_for(self._producer, path, self._options, self._source)
        try:
            receipts = replace_tables(self.ledger, files, source=self._source)
        except NeedsConfirming as flood:
            raise InputRefused(f"{path.name}: {flood}") from None
        for receipt in receipts:
            self._note(receipt)

    def log_refusal(self, refusal: InputRefused) -> None:
        self._log.error("file.refused", reason=str(refusal))

    def _log_failure(self, failure: ChargewatchError, pause: float) -> None:
        self._log.warning(f"{self._service}.failed", reason=str(failure), retry_in_seconds=round(pause))

    def _note(self, receipt: "Receipt") -> None:
        self.rejected_some |= bool(receipt.rejected)
        for warning in receipt.warnings:
            self._log.warning("submission.warning", receipt=receipt.id, warning=warning)
