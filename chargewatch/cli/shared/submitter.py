"""Takes files and tables in, for `run`, `demo` and `submit`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from chargewatch.cli.shared.display import progress, show_receipt, show_warnings
from chargewatch.cli.shared.terminal import say, tell
from chargewatch.outputs import rejections_of
from producers.files import spooled
from producers.folders import find_inputs
from producers.options import ReadOptions
from producers.sources import Source
from producers.submission import Producer, Span
from producers.tables.replacing import people_after, read_for, replace_tables
from schemas.errors import InputRefused
from schemas.receipts import Receipt, Rejection
from schemas.tables import Person


@dataclass
class Submitter:
    producer: Producer
    options: ReadOptions
    source: str | None = None
    receipts: list[Receipt] = field(default_factory=list)
    matches: dict[str, str] = field(default_factory=dict)  # by receipt id
    refused: list[Rejection] = field(default_factory=list)  # whole files, as row 0

    @property
    def rejected_some(self) -> bool:
        return bool(self.refused) or any(receipt.rejected for receipt in self.receipts)

    def add(
        self,
        paths: Sequence[Path],
        reference: Path | None,
        *,
        replaces: Span | None = None,
        snapshot: date | None = None,
        confirmed: bool = False,
    ) -> None:
        """Every file is checked before anything is stored. One that is refused costs only itself."""
        with ExitStack() as stack:
            inputs = _inputs(paths, stack)
            if replaces and len(inputs) != 1:
                raise InputRefused("--replaces takes one file, with all of the source's rows in those dates.")
            tables = read_for(self.producer, reference, self.options, self.source) if reference else []
            people = people_after(self.producer.ledger, tables, self.source)
            files = list(self._opened(inputs, people))
            if inputs and not files:
                raise InputRefused("No file could be read, so nothing was stored.")
            if tables:
                self.receipts += replace_tables(
                    self.producer.ledger, tables, source=self.source, snapshot=snapshot, confirmed=confirmed
                )
            for file in files:
                self._add(file, replaces)

    def _opened(self, inputs: list[tuple[Path, str | None]], people: list[Person] | None) -> Iterator[Source]:
        for path, name in inputs:
            try:
                yield self.producer.open(path, self.options, name, people)
            except InputRefused as refusal:
                if len(inputs) == 1:
                    raise
                tell(str(refusal))
                self.refused.append(Rejection(source=name or path.name, row=0, reason=str(refusal)))

    def _add(self, file: Source, replaces: Span | None) -> None:
        with progress(f"Reading {file.name}") as show:
            done = 0

            def advance(rows: int) -> None:
                nonlocal done
                done += rows
                show(done, file.rows)

            receipt, match = self.producer.submit(file, source=self.source, replaces=replaces, on_rows=advance)
        self.receipts.append(receipt)
        if match.summary:
            self.matches[receipt.id] = match.summary

    def show(self, where_the_rest_are: str, *, with_ids: bool) -> None:
        for receipt in self.receipts:
            show_receipt(receipt, with_id=with_ids)
            if summary := self.matches.get(receipt.id):
                say(f"  {summary}")
        self.warn(where_the_rest_are)

    def warn(self, where_the_rest_are: str) -> None:
        for receipt in self.receipts:
            show_warnings(receipt, rejections_of(self.producer.ledger, [receipt]), where_the_rest_are)


def _inputs(paths: Sequence[Path], stack: ExitStack) -> list[tuple[Path, str | None]]:
    named = [path for path in paths if str(path) != "-"]
    found = find_inputs(named, on_ignored=lambda path, why: tell(f"Ignored {path}: {why}."))
    inputs: list[tuple[Path, str | None]] = [(path, None) for path in found]
    if len(named) < len(paths):
        inputs.append((stack.enter_context(spooled(sys.stdin.buffer)), "standard input"))
    if paths and not inputs:
        raise InputRefused(f"{named[0]} holds no file of entries. Give tables with --reference.")
    return inputs
