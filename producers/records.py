"""Records: whole extracts in the record layout, validated and pseudonymised."""

import re
from collections.abc import Iterator
from datetime import datetime, time
from itertools import groupby

from policy.layout import TITLE, MalformedRecord, ParsedRecord, Section, parse_record
from producers.formats.decoding import TextFile
from producers.limits import MAX_RECORD_CHARS
from producers.pseudonyms import Pseudonyms
from producers.values.text import printable, quoted
from schemas.entries import Arrival, ReadOutcome, Record, Rejected, Skipped

_HEADINGS = tuple(section.value for section in Section)
_NAMING_LABELS = ("employee", "employee name", "name", "email", "e mail")
_NAME_BESIDE = re.compile(r"[\s(-]+([^\W\d]+(?:[ ,.'’-]{1,2}[^\W\d]+){1,3})\)?")  # EMP-0113 (Ada Roe)
# No name is looked for in these, where a staff number could pass for hours or for part of an id.
_DATA_LABELS = (
    "procedure", "entry id", "monitoring period", "charge number", "work authorisation", "date worked",
    "hours claimed", "entry recorded", "last modified", "period of performance", "status",
    "funded hour ceiling", "hours charged to date",
)  # fmt: skip


def read_record(text: str, row: int, pseudonyms: Pseudonyms) -> Arrival | Rejected:
    if len(text) > MAX_RECORD_CHARS:
        return Rejected(row, f"the record is longer than the limit of {MAX_RECORD_CHARS:,} characters. Trim it.")
    text = as_saved_plainly(text)
    try:
        parsed = parse_record(text)
        safe = _pseudonymised(text, parsed, pseudonyms)
        if safe != text:
            parse_record(safe)
    except MalformedRecord as fault:
        reason = re.sub(r"(?<= is )['\"](.*)['\"](?=, which)", lambda value: quoted(value[1]), str(fault))
        return Rejected(row, reason)
    modified = datetime.combine(parsed.modified, time()) if parsed.modified else None
    return Arrival(Record(parsed.entry_id, safe, modified), row)


def as_saved_plainly(text: str) -> str:
    """So that a record which passed through an editor or an e-mail is a duplicate, and no correction."""
    lines = re.split(r"\r\n?|\n", printable(text).replace("\xa0", " ").replace("\f", ""))
    return "\n".join(line.rstrip() for line in lines).strip() + "\n"


def _pseudonymised(text: str, parsed: ParsedRecord, pseudonyms: Pseudonyms) -> str:
    employee = pseudonyms.reference(parsed.employee)
    names = [parsed.employee, *(parsed.fields[label].value for label in _NAMING_LABELS if label in parsed.fields)]
    if beside := _NAME_BESIDE.fullmatch(parsed.fields["employee reference"].value.removeprefix(parsed.employee)):
        names += [beside[1]] if beside[1].istitle() else []
    if employee != parsed.employee:
        label, colon, value = (line := parsed.line_of("employee reference")).partition(":")
        text = text.replace(line, label + colon + value.replace(parsed.employee, employee, 1), 1)
        if pseudonyms.is_reference(parsed.employee):
            text = re.sub(rf"\b{re.escape(parsed.employee)}\b", employee, text)
    data_lines = {parsed.line_of(label) for label in _DATA_LABELS}

    def is_prose(line: str) -> bool:
        return "@" in line or not (line.strip() in data_lines or line.startswith(_HEADINGS))

    blocks = ((prose, "\n".join(lines)) for prose, lines in groupby(text.split("\n"), is_prose))
    return "\n".join(pseudonyms.scrub(block, employee, names) if prose else block for prose, block in blocks)


def split_records(file: TextFile) -> Iterator[tuple[int, str]]:
    """Each record with the number of its first line. Only an unindented title line starts one."""
    first, lines, size = 1, list[str](), 0
    for number, line in enumerate(file.lines(), 1):
        if _is_title(line):
            if "".join(lines).strip():
                yield first, "".join(lines)
            first, lines, size = number, [], 0
        if size <= MAX_RECORD_CHARS and not line.startswith("```"):
            lines.append(line)
            size += len(line)
    if lines:
        yield first, "".join(lines)


def read_records(file: TextFile, pseudonyms: Pseudonyms) -> Iterator[ReadOutcome]:
    first_rows: dict[str, int] = {}
    for row, text in split_records(file):
        if not _is_title(text) and not re.search("entry id:|employee reference:", text, re.I):
            yield Skipped(row, "text above the first record")
            continue
        outcome = read_record(text, row, pseudonyms)
        if isinstance(outcome, Arrival) and (first := first_rows.setdefault(outcome.entry.entry_id, row)) != row:
            outcome = Rejected(row, f"the record at line {first} has the same entry id. Give each its own.")
        yield outcome


def _is_title(line: str) -> bool:
    return line.lstrip("\ufeff\f")[: len(TITLE)].upper() == TITLE
