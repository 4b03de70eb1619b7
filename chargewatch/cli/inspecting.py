"""`inspect` and `pseudonym`: questions about input, which store nothing."""

import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from chargewatch.cli.shared.flag_groups import KEY, LEDGER, reading_flags, settings_flags
from chargewatch.cli.shared.flags import JsonFlag, PolicyFlag, ReferenceFlag
from chargewatch.cli.shared.terminal import ExitStatus, say, say_json, tell
from chargewatch.cli.shared.wiring import current_settings, open_ledger
from producers.options import ReadOptions
from schemas.errors import ChargewatchError, InputRefused, LedgerUnavailable

if TYPE_CHECKING:
    from ledger.basis import Basis
    from producers.inspection import Inspection
    from schemas.policy import Policy
    from schemas.settings import Settings
    from schemas.tables import Reference

_ORDERS = {"dmy": "day first", "mdy": "month first"}


@reading_flags()
def inspect(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file of entries; - is standard input.")],
    reference: ReferenceFlag = None,
    write_mapping: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a mapping for this file, to edit.")
    ] = None,
    as_json: JsonFlag = False,
    policy: PolicyFlag = None,
    *,
    options: ReadOptions,
) -> None:
    """Show how a file would be read, and how well it fits the tables. Nothing is stored.

    Example: chargewatch inspect export.csv --reference tables
    """
    from policy.loading import load_policy
    from producers.files import spooled
    from producers.headers.drafting import draft_mapping
    from producers.inspection import inspect_source
    from producers.pseudonyms import Pseudonyms

    if os.path.isdir(file):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        raise InputRefused(f"{file} is a folder. Give one file of entries, and any folder of tables with --reference.")
    with ExitStack() as stack:
        name = "standard input" if str(file) == "-" else None
        path = stack.enter_context(spooled(typer.get_binary_stream("stdin"))) if name else file
        if write_mapping:
            _write_new(write_mapping, draft_mapping(path, options))
            say(f"Wrote {write_mapping}. Edit it, then run: chargewatch inspect {file} --mapping {write_mapping}")
            return
        rules, key = load_policy(policy), secrets.token_bytes()  # no reference is shown, so any key will do
        tables = _tables(reference, options, key, rules)
        found = inspect_source(path, options, Pseudonyms(key, rules, tables.people or ()), rules, tables, name)
    if as_json:
        say_json(found.model_dump_json())
    else:
        say("\n".join([*_how_it_is_read(found), *_what_it_holds(found)]))
    for warning in found.warnings:
        tell(f"Warning: {found.file}: {warning}")
    for rejection in found.first_rejections:
        tell(f"{found.file}, row {rejection.row}: {rejection.reason}")
    raise typer.Exit(ExitStatus.DONE_WITH_FAULTS if found.rejected else ExitStatus.DONE)


@settings_flags(*LEDGER, *KEY)
def pseudonym(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="A name, an address or a staff number, as the export has it.")
    ],
    reference: ReferenceFlag = None,
    policy: PolicyFlag = None,
) -> None:
    """Print a person's reference. It uses the service's people table, or the one in --reference.

    Example: chargewatch pseudonym "Ada Roe"
    """
    from policy.loading import load_policy
    from producers.names import name_key
    from producers.pseudonym_key import load_key
    from producers.pseudonyms import Pseudonyms

    if not name_key(name):
        raise InputRefused("That is not a name. Give a name, an address or a staff number.")
    settings = current_settings()
    key, rules = load_key(settings), load_policy(policy)
    tables = _tables(reference, ReadOptions(), key, rules)
    if not reference and (service := _service_basis(settings, key)):
        rules, tables = rules if policy else service.policy, service.books.reference
    say(Pseudonyms(key, rules, tables.people or ()).reference(name))


def _service_basis(settings: "Settings", key: bytes) -> "Basis | None":
    from ledger import basis
    from producers.pseudonym_key import fingerprint

    try:
        ledger = open_ledger()
    except LedgerUnavailable:
        if settings.redis_url:
            raise
        return None  # there is no service, only `run`
    if basis.key_fingerprint(ledger):  # joining a ledger that has no key would give it this one
        basis.join(ledger, key=fingerprint(key))
    return basis.current(ledger)


def _tables(path: Path | None, options: ReadOptions, key: bytes, policy: "Policy") -> "Reference":
    from producers.tables.reading import read_tables
    from schemas.tables import Reference

    files = read_tables(path, options, key, policy) if path else []
    for file in files:
        for warning in file.warnings:
            tell(f"Warning: {file.name}: {warning}")
        for rejection in file.rejected:
            tell(f"{file.name}, row {rejection.row}: {rejection.reason}")
    return Reference.model_validate({file.table.value: file.rows for file in files})


def _write_new(path: Path, text: str) -> None:
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise ChargewatchError(f"{path}: {error.strerror}. Give --write-mapping the name of a new file.") from None


def _how_it_is_read(found: "Inspection") -> Iterator[str]:
    details = (
        found.format,
        found.encoding,
        found.sheet and f"sheet {found.sheet}",
        found.header_row and f"header in row {found.header_row}",
        found.mapping and f"mapping {found.mapping}",
    )
    yield f"{found.file}: {', '.join(str(detail) for detail in details if detail)}"
    for field, columns in found.columns.items():
        unit = found.units.get(columns[0])
        yield f"  {field:<19}{', else '.join(columns)}{f' (a bare number is {unit})' if unit else ''}"
    if found.unused_columns:
        yield f"  {'not read':<19}{', '.join(found.unused_columns)}"
    if found.date_order:
        yield f"  {'date order':<19}{_ORDERS[found.date_order]}"


def _what_it_holds(found: "Inspection") -> Iterator[str]:
    skipped = sum(found.skipped.values())
    yield f"\nRows read: {found.rows:,} = {found.entries:,} taken + {skipped:,} skipped + {found.rejected:,} rejected"
    if skipped:
        yield f"  Skipped: {', '.join(f'{count:,} {reason}' for reason, count in found.skipped.items())}"
    yield f"  {found.hours:,.4f} hours" + (f", from {found.first_day} to {found.last_day}" if found.first_day else "")
    if found.match.summary:
        yield f"  {found.match.summary}"
    yield "\nEntries with data for each check"
    yield from (f"  {topic:<19}{count:,}" for topic, count in found.checks.items())
