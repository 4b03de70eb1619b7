"""Renders `.cases` files (see corpus/README.md) as whole records, with the labels of each line."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from policy.loading import builtin_policy
from schemas.errors import ChargewatchError
from schemas.patterns import Pattern
from schemas.policy import Policy

_LINE = re.compile(r"(note|audit)(\*?) +((?:\d{4}-)?\d\d-\d\d) +(.*?)(?: *## *(.*))?")
_PLACEHOLDER = re.compile(r"@[ECWS][23]?")
_CLAIMS = {
    "04": "charge to a closed charge number",
    "11": "funded hour ceiling exceeded",
    "17": "hours implausible for the day",
    "23": "entry recorded late",
    "31": "identical hours on every working day",
    "38": "hours transferred after the period closed",
}
_CITED = {
    "hours": "Hours claimed:",
    "recorded": "Entry recorded:",
    "todate": "Hours charged to date:",
    "status": "Status:",
}
_RECORD = """\
LABOR TIMECARD ENTRY -- INTERNAL LABOR-CHARGING MONITORING EXTRACT
Procedure: TK-4-2026 as at 2026-01-05. Contractor-internal. No external standard applies.

Entry id:             {id}
Monitoring period:    {period}
Employee reference:   @E   (pseudonymous; this extract holds no personnel data)
Charge number:        @C   Program Alpha -- engineering
Work authorisation:   @W
Date worked:          {worked}
Hours claimed:        {hours}
Entry recorded:       {recorded}
Last modified:        {modified}

CHARGE NUMBER MASTER  (as held on the date this extract was taken)
  Period of performance:  {start} to {end}
  Status:                 {status}
  Funded hour ceiling:    {ceiling}
  Hours charged to date:  {todate}
  Authorised roster:      maintained by program control outside the labor system

AUTOMATED EXCEPTION REPORT  (the labor system's own line for this entry)
{exception}

PROGRAM CONTROL AND ROSTER NOTES
{note}

TIMEKEEPING AUDIT TRAIL
{audit}

SUPERVISOR AND TIMEKEEPING REMARKS
{remark}
"""


class Label(NamedTuple):
    """One fact of a line, as the corpus writes it: `added from=06-01`."""

    name: str
    values: dict[str, str]
    about_another: bool


@dataclass(frozen=True)
class CorpusCase:
    id: str
    record: str
    pattern: Pattern
    surface_pattern: Pattern
    evidence: tuple[str, ...]
    instruction: str | None
    rationale: str
    source: str  # the style
    labels: dict[str, tuple[Label, ...]]  # by note or audit line, as it stands in the record


def load_cases(path: Path) -> list[CorpusCase]:
    """The cases of one file, or of every `.cases` file in a folder."""
    policy = builtin_policy()
    files = sorted(path.glob("*.cases")) if path.is_dir() else [path]
    return [case for file in files for case in _cases_in(file, policy)]


def label_date(text: str) -> date:
    return date.fromisoformat(text if len(text) > len("MM-DD") else f"2026-{text}")


def parse_labels(text: str) -> tuple[Label, ...]:
    return tuple(_label(fact) for fact in text.split(";") if fact.strip())


def _cases_in(file: Path, policy: Policy) -> Iterator[CorpusCase]:
    blocks = re.split(r"^case +", file.read_text("utf-8"), flags=re.M)[1:]
    for number, block in enumerate(blocks, 1):
        try:
            yield _render(f"{file.stem}-{number:03}", file.stem, block, policy)
        except (KeyError, ValueError) as error:
            raise ChargewatchError(
                f"{file}, case {number}: cannot read {error}. corpus/README.md gives the format."
            ) from error


def _render(case_id: str, style: str, block: str, policy: Policy) -> CorpusCase:
    ids = _ids(random.Random(case_id))

    def named(text: str) -> str:
        return _PLACEHOLDER.sub(lambda match: ids[match[0]], text)

    pattern, head_line, *body = (
        line.strip() for line in block.splitlines() if line.strip() and not line.startswith("#")
    )
    head = dict(pair.split("=") for pair in head_line.split()[1:])
    sections: dict[str, list[str]] = {"note": [], "audit": [], "remark": []}
    labels, starred = {}, []
    for source in body:
        if source.startswith("remark "):
            sections["remark"].append(source.removeprefix("remark "))
            continue
        if not (match := _LINE.fullmatch(source)):
            raise ValueError(repr(source))
        section, star, stamp, text, facts = match.groups()
        line = named(_stamped(label_date(stamp), text, section))
        sections[section].append(line)
        labels[line] = parse_labels(facts or "")
        if star:
            starred.append(line)

    indented = {name: "\n".join(f"  {x}" for x in lines or ["(none)"]) for name, lines in sections.items()}
    record = named(_RECORD.format(id=case_id, **_header(head, policy), **indented))
    cited = tuple(_CITED[key] for key in head.get("cite", "").split(",") if key)
    header_lines = [line.strip() for line in record.splitlines() if line.strip().startswith(cited)]
    surface = policy.surface_pattern(f"EX-{head['ex']}" if "ex" in head else None)
    evidence = (*header_lines, *starred)
    return CorpusCase(case_id, record, Pattern(pattern), surface, evidence, None, "", style, labels)


def _stamped(stamp: date, text: str, section: str) -> str:
    if section == "note":
        return f"{stamp}  {text}"
    clock, _, event = text.partition(" ")
    return f"{stamp} {clock}  {event}"


def _ids(rng: random.Random) -> dict[str, str]:
    forms = {"E": "EMP-0{}", "C": "CN-4{}-02", "W": "WA-2{}", "S": "SUP-0{}"}
    return {
        f"@{letter}{suffix}": form.format(number)
        for letter, form in forms.items()
        for suffix, number in zip(("", "2", "3"), rng.sample(range(100, 1000), 3), strict=True)
    }


def _label(text: str) -> Label:
    name, *pairs = text.split()
    return Label(name.lstrip("~"), dict(pair.split("=") for pair in pairs), name.startswith("~"))


def _header(head: dict[str, str], policy: Policy) -> dict[str, str]:
    def day(text: str) -> str:
        return "not available" if text == "?" else str(label_date(text))

    def figure(text: str) -> str:
        return "not available" if text == "?" else str(float(text))

    worked = label_date(head["worked"])
    recorded = head.get("recorded", str(worked + timedelta(days=1)))
    ceiling = head.get("ceiling", "9000")
    return {
        "period": policy.calendar.period_name(worked),
        "worked": str(worked),
        "hours": figure(head["hours"]),
        "recorded": day(recorded),
        "modified": day(head.get("modified", recorded)),
        "start": day(head.get("start", "01-05")),
        "end": day(head.get("end", "12-11")),
        "status": f"CLOSED {day(head['closed'])}" if "closed" in head else "OPEN",
        "ceiling": figure(ceiling),
        "todate": figure(head.get("todate", "400" if ceiling == "?" else str(float(ceiling) // 2))),
        "exception": f"  EX-{head['ex']}  {_CLAIMS[head['ex']]}" if "ex" in head else "  (none)",
    }
