"""A record in the making, and its text."""

from dataclasses import dataclass, field
from datetime import date

from evals.generate.procedure import CODE_OF, DAY, PERIODS, Period
from schemas.patterns import Pattern

_CLAIMS = {
    Pattern.CLOSED_CHARGE_NUMBER: "charge to a closed charge number",
    Pattern.CEILING_EXCEEDED: "funded hour ceiling exceeded",
    Pattern.IMPLAUSIBLE_HOURS: "daily hours above the maximum",
    Pattern.LATE_RECORDED: "entry recorded after the recording window",
    Pattern.FLAT_LINE: "identical hours on every working day",
    Pattern.RETRO_TRANSFER: "labor transfer after distribution close",
}


@dataclass
class Draft:
    """Clean, until a scenario changes it."""

    entry_id: str
    period: Period
    employee: str
    colleague: str
    number: str
    authorisation: str
    worked: date
    hours: float
    recorded: date
    entered: date  # by the audit trail
    ceiling: float
    to_date: float
    closed_on: date | None = None
    claim: Pattern = Pattern.NO_ANOMALY
    notes: list[str] = field(default_factory=list)
    audit: list[str] = field(default_factory=list)
    remark: str = "(none)"

    def before(self, days: int) -> date:
        return self.worked - days * DAY

    def after(self, days: int) -> date:
        return self.worked + days * DAY

    def note(self, day: date, text: str) -> str:
        self.notes.append(f"{day}  {text}")
        return self.notes[-1]

    @property
    def hours_line(self) -> str:
        return f"Hours claimed:        {self.hours}"

    @property
    def recorded_line(self) -> str:
        return f"Entry recorded:       {self.recorded}"

    @property
    def to_date_line(self) -> str:
        return f"Hours charged to date:  {self.to_date}"

    @property
    def entered_line(self) -> str:
        return f"{self.entered} 16:40  entry created by {self.employee} on {self.number}"

    def text(self) -> str:
        audit = sorted([self.entered_line, *self.audit])
        exception = f"{CODE_OF[self.claim]}  {_CLAIMS[self.claim]}" if self.claim in CODE_OF else "(none)"
        return f"""\
LABOR TIMECARD ENTRY -- INTERNAL LABOR-CHARGING MONITORING EXTRACT
Procedure: TK-4-2026 as at 2026-01-05. Contractor-internal. No external standard applies.

Entry id:             {self.entry_id}
Monitoring period:    {self.period.name}
Employee reference:   {self.employee}   (pseudonymous; this extract holds no personnel data)
Charge number:        {self.number}
Work authorisation:   {self.authorisation}
Date worked:          {self.worked}
{self.hours_line}
{self.recorded_line}
Last modified:        {audit[-1][:10]}

CHARGE NUMBER MASTER  (as held on the date this extract was taken)
  Period of performance:  {PERIODS[0].first} to {self.closed_on or PERIODS[-1].last}
  Status:                 {f"CLOSED on {self.closed_on}" if self.closed_on else "OPEN"}
  Funded hour ceiling:    {self.ceiling}
  {self.to_date_line}
  Authorised roster:      maintained by program control outside the labor system

AUTOMATED EXCEPTION REPORT  (the labor system's own line for this entry)
  {exception}

PROGRAM CONTROL AND ROSTER NOTES
{_indented(sorted(self.notes) or ["(none)"])}

TIMEKEEPING AUDIT TRAIL
{_indented(audit)}

SUPERVISOR AND TIMEKEEPING REMARKS
  {self.remark}
"""


def _indented(lines: list[str]) -> str:
    return "\n".join(f"  {line}" for line in lines)
