"""Builds records, with a sound entry worked on Tuesday 2026-05-12 unless told otherwise."""

from policy.loading import builtin_policy

POLICY = builtin_policy()


def a_record(
    *notes,
    audit=("2026-05-13 08:10  entry created by EMP-0042",),
    hours="8.0",
    recorded="2026-05-13",
    closed=None,
    to_date="1200.0",
    code=None,
    remark="(none)",
):
    def section(lines):
        return "\n".join(f"  {line}" for line in lines or ["(none)"])

    return f"""\
LABOR TIMECARD ENTRY -- INTERNAL LABOR-CHARGING MONITORING EXTRACT

Entry id:             TC-0001
Monitoring period:    2026-P02
Employee reference:   EMP-0042   (pseudonymous)
Charge number:        CN-1200-01   Program Echo -- design
Work authorisation:   WA-7001
Date worked:          2026-05-12
Hours claimed:        {hours}
Entry recorded:       {recorded}
Last modified:        {recorded}

CHARGE NUMBER MASTER
  Period of performance:  2026-01-05 to {closed or "2026-12-11"}
  Status:                 {f"CLOSED {closed}" if closed else "OPEN"}
  Funded hour ceiling:    3000.0
  Hours charged to date:  {to_date}

AUTOMATED EXCEPTION REPORT
  {f"{code}  raised by the labor system" if code else "(no exception line was raised for this entry)"}

PROGRAM CONTROL AND ROSTER NOTES
{section(notes)}

TIMEKEEPING AUDIT TRAIL
{section(audit)}

SUPERVISOR AND TIMEKEEPING REMARKS
  {remark}
"""
