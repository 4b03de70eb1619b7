"""A file of entries, checked as a whole and then read a row at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from producers.files import file_version, sha256_of
from producers.folders import table_named
from producers.formats.grid import Unreadable
from producers.formats.opening import open_file, refusing
from producers.headers.binding import Binding, best_binding, require_columns
from producers.options import ReadOptions
from producers.pseudonyms import Pseudonyms
from producers.records import read_records, split_records
from producers.rows import RowReader
from producers.survey import Survey, take_survey
from producers.values.text import one_line
from schemas.entries import ReadOutcome
from schemas.errors import InputRefused


@dataclass(frozen=True)
class Source:
    """Iterating gives one outcome for each of its `rows`, and may be done again."""

    name: str
    sha256: str
    rows: int
    warnings: tuple[str, ...]
    encoding: str | None
    survey: Survey | None  # none for a text file of records
    _outcomes: Callable[[], Iterator[ReadOutcome]]
    _is_unchanged: Callable[[], bool]

    def __iter__(self) -> Iterator[ReadOutcome]:
        with refusing(self.name):
            if not self._is_unchanged():
                raise InputRefused(f"{self.name}: it is still being written. Submit it when it is whole.")
            yield from self._outcomes()


def open_source(path: Path, options: ReadOptions, pseudonyms: Pseudonyms, name: str | None = None) -> Source:
    """Raises `InputRefused` for whatever is wrong with the file as a whole."""
    name = one_line(name or path.name)
    with refusing(name):
        version = file_version(path)
        opened = open_file(path, options.encoding)
        survey = None
        outcomes: Callable[[], Iterator[ReadOutcome]]
        if opened.text and not opened.grids:
            rows = sum(1 for _ in split_records(opened.text))
            outcomes = partial(read_records, opened.text, pseudonyms)
        else:
            binding = best_binding(opened.grids, options)
            _refuse_a_table(name, binding)
            require_columns(binding, options.employee)
            survey = take_survey(binding, options)
            rows, outcomes = survey.rows, partial(_read_rows, survey, pseudonyms, options.employee)
        return Source(
            name,
            sha256_of(path),
            rows,
            (*opened.warnings, *(survey.warnings if survey else ())),
            opened.text.encoding if opened.text else None,
            survey,
            outcomes,
            lambda: file_version(path) == version,
        )


def _refuse_a_table(name: str, binding: Binding) -> None:
    """A roster's start and end would pass for a clock window, and its rejected rows leave a report incomplete."""
    if (table := table_named(Path(name).stem)) and not binding.fields.keys() & {"hours", "duration", "record"}:
        raise Unreadable(
            f"it is named for the {table} table, and has no hours. "
            "Give it with --reference, or rename it if it holds entries."
        )


def _read_rows(survey: Survey, pseudonyms: Pseudonyms, employee: str | None) -> Iterator[ReadOutcome]:
    return iter(RowReader(survey, pseudonyms, employee))
