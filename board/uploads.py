"""An import's files, in a private folder that lasts for one request."""

import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from datetime import date
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import Depends, Request
from starlette.datastructures import FormData, UploadFile

from board import columns
from board.access import Analyst
from producers.files import sha256_of
from producers.headers.mapping import builtin_mappings
from producers.options import ReadOptions
from producers.values.text import one_line
from schemas.errors import InputRefused

_MAX_FILES = 100


@dataclass(frozen=True)
class Upload:
    entries: list[tuple[Path, str]]  # each with its name
    tables: Path | None  # a folder
    options: ReadOptions
    source: str | None
    snapshot: date | None
    has_mapping: bool  # named or uploaded, so that no column is asked for
    digest: str  # of the files and the options, so that what is confirmed is what was previewed


async def _form(request: Request, user: Analyst) -> AsyncIterator[FormData]:
    """Depends on the user, so that nothing is read from someone who may not upload."""
    async with request.form(max_files=_MAX_FILES) as form:
        yield form


UploadForm = Annotated[FormData, Depends(_form)]


@contextmanager
def received(form: FormData) -> Iterator[Upload]:
    with TemporaryDirectory(prefix="chargewatch-") as scratch:
        folder = Path(scratch)
        try:
            yield _saved(form, folder)
        except InputRefused as refusal:
            message = str(refusal).replace(f"{folder}/tables:", "The upload:")
            message = message.replace("with --reference", "under Reference tables")
            raise InputRefused(message.replace(f"{folder}/", "")) from None


def known_mapping(name: str | None) -> str | None:
    """A request may name a built-in mapping, and never a file on this machine."""
    if name and name not in builtin_mappings():
        raise InputRefused(f"There is no such mapping. The built-in ones are {', '.join(sorted(builtin_mappings()))}.")
    return name


def _saved(form: FormData, folder: Path) -> Upload:
    given: dict[str, Any] = {field.name: _text(form, field.name) for field in fields(ReadOptions)}
    options, source, snapshot = ReadOptions(**given), _text(form, "source"), _text(form, "snapshot")
    known_mapping(options.mapping)
    entries = [(_save(file, folder / str(n)), _name(file)) for n, file in enumerate(_files(form, "entries"))]
    tables = [_save(file, folder / "tables" / _name(file)) for file in _files(form, "tables")]
    mappings = [_save(file, folder / f"{Path(_name(file)).stem}.toml") for file in _files(form, "mapping_file")]
    has_mapping = bool(mappings or options.mapping)
    chosen = "" if has_mapping else columns.mapping_of(_chosen_columns(form))
    if chosen:
        mappings.append(folder / "chosen.toml")
        mappings[0].write_text(chosen, "utf-8")
    if not entries and not tables:
        raise InputRefused("No file is chosen. Choose a timecard export, reference tables, or both.")
    contents = [(path.name, sha256_of(path)) for path in (*(path for path, _ in entries), *tables, *mappings)]
    return Upload(
        entries,
        folder / "tables" if tables else None,
        replace(options, mapping=str(mappings[0])) if mappings else options,
        source,
        _snapshot_day(snapshot),
        has_mapping,
        sha256(repr((contents, options, source, snapshot)).encode()).hexdigest(),
    )


def _chosen_columns(form: FormData) -> dict[str, str | None]:
    return {field: _text(form, f"column_{field}") for field in columns.FIELDS if f"column_{field}" in form}


def _snapshot_day(text: str | None) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise InputRefused("The roster's date is not a date. Write it like 2026-03-31.") from None


def _text(form: FormData, name: str) -> str | None:
    value = form.get(name)
    return value.strip() or None if isinstance(value, str) else None


def _files(form: FormData, name: str) -> list[UploadFile]:
    return [file for file in form.getlist(name) if isinstance(file, UploadFile) and file.filename]


def _name(file: UploadFile) -> str:
    return one_line((file.filename or "").replace("\\", "/").rpartition("/")[2]).lstrip(".") or "upload"


def _save(file: UploadFile, path: Path) -> Path:
    try:
        path.parent.mkdir(exist_ok=True)
        with path.open("xb") as copy:
            shutil.copyfileobj(file.file, copy)
    except FileExistsError:
        raise InputRefused(f"{_name(file)} is chosen twice. Leave one out.") from None
    except OSError as error:
        raise InputRefused(f"{_name(file)} could not be received: {error.strerror}. Tell the operator.") from None
    return path
