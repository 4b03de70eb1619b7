from datetime import date

import pytest

from producers.headers.drafting import draft_mapping
from producers.headers.mapping import builtin_mappings
from producers.options import ReadOptions
from schemas.errors import InputRefused
from schemas.hours import HOUR

# Each is 1.5 hours on 31 March 2026, on the charge number P-1.
EXPORTS = {
    "plain": "employee,charge_number,date_worked,hours\nEMP-1,P-1,2026-03-31,1.5",
    "costpoint": "Employee ID,Employee Name,Project ID,Hours Date,Entered Hours\n7,Ada Roe,P-1,31-Mar-26,1.50",
    "unanet": "username,work_date,project_code,hours,post_date\naroe,2026-03-31,P-1,1.5,2026-04-20",
    "sap-cats": "COUNTER;PERNR;WORKDATE;RPROJ;RAUFNR;CATSHOURS;BEGUZ;ENDUZ\n1;7;20260331;0;P-1;1,50;3000;20000",
    "quickbooks-time": "username,fname,lname,local_date,local_start_time,local_end_time,tz,hours,jobcode_1,jobcode_2\n"
    "aroe,Ada,Roe,2026-03-31,2026-03-31 08:00:00,2026-03-31 09:30:00,-5,1.5,P-1,",
    "harvest": "Date,Client,Project,Project Code,Hours,First Name,Last Name,Employee?\n"
    '2026-03-31,Navy,P-1,,"1,5",Ada,Roe,Yes',
    "toggl": "User,Email,Project,Start date,Start time,End date,End time,Duration\n"
    "Ada Roe,,P-1,2026-03-31,01:00:00 PM,2026-03-31,02:30:00 PM,01:30:00 AM",
    "clockify": "Project,User,Email,Start Date,Start Time,End Time,Duration (h),Duration (decimal)\n"
    "P-1,Ada Roe,ada@corp.test,03/31/2026,1:00 PM,2:30 PM,01:30:00,0.00",
    "clockify-summary": "Date,Project,Time (h),Time (decimal)\n2026-03-31,P-1,01:30:00,1.50",
    "kimai": "Date,From,To,Duration,User,Customer,Project,Activity,Project number\n"
    "2026-03-31,23:00,00:30,5400,aroe,Navy,Radar,Design,P-1",
    "kimai-de": "Datum;Von;Bis;Dauer;Benutzer;Projekt\n31.03.2026;08:00;09:30;1,5;aroe;P-1",
    "tempo": "Issue Key,Hours,Work date,Username,Period,Account Key,Project Key,Billed Hours,Epic Link,Epic Link\n"
    "R-9,1.5,2026-3-31 00:00,aroe,03/26,,P-1,9,a,b",
}
SAP = "COUNTER,PERNR,WORKDATE,RPROJ,CATSHOURS,ERSDA,STATUS,REFCOUNTER\n"


@pytest.mark.parametrize("name", builtin_mappings())
def test_each_system_is_told_from_its_header(read, name):
    reading = read(EXPORTS[name], employee="EMP-1")
    row = reading.only

    assert reading.source.survey.binding.mapping.name == name
    assert (row.charge_number, row.date_worked, row.hours) == ("P-1", date(2026, 3, 31), 1.5 * HOUR)
    assert (row.recorded, row.period) == (None, None)


@pytest.mark.parametrize("name", builtin_mappings())
def test_a_written_mapping_reads_its_file_as_before(read, tmp_path, name):
    (tmp_path / "export.csv").write_text(EXPORTS[name])
    (tmp_path / "my.toml").write_text(draft_mapping(tmp_path / "export.csv", ReadOptions()))

    mapped = read(EXPORTS[name], employee="EMP-1", mapping=str(tmp_path / "my.toml"))

    assert mapped.only == read(EXPORTS[name], employee="EMP-1").only


def test_sap_leaves_out_superseded_rows_and_dates_a_replacement_by_its_original(read):
    reading = read(
        SAP + "3,7,20260302,42,6,20260325,30,2\n2,7,20260302,42,5,20260320,50,000000000001\n"
        "1,7,20260302,42,4,20260303,50,000000000000\n4,7,20260303,42,8,20260303,60,\n"
    )
    row = reading.only

    assert (row.entry_id, row.charge_number, row.recorded) == ("000000000003", "00000042", date(2026, 3, 3))
    assert reading.skipped == ["superseded", "superseded", "cancelled"]


def test_a_sap_replacement_without_its_original_is_not_called_late(read):
    assert read(SAP + "3,7,20260302,42,6,20260325,30,2\n").only.recorded is None


def test_job_levels_are_joined_and_breaks_are_skipped(read):
    reading = read(
        "username,local_date,hours,jobcode_1,jobcode_2\na,2026-03-31,4,Navy,Radar\na,2026-03-31,1,LUNCH BREAK,"
    )
    assert (reading.only.charge_number, reading.skipped) == ("Navy / Radar", ["break"])


@pytest.mark.parametrize("hours", ["4", "-4"])
def test_a_reversing_costpoint_line_is_negative_with_or_without_its_sign(read, hours):
    export = f"Employee ID,Project ID,Hours Date,Entered Hours,Timesheet Type\n7,P-1,31-Mar-26,{hours},N"
    assert read(export).only.hours == -4 * HOUR


def test_key_columns_keep_a_row_its_id_when_it_is_edited(read, tmp_path):
    mapping = tmp_path / "mine.toml"
    mapping.write_text('daily = false\nkey = ["Who", "date_worked", "Line"]\n[columns]\nemployee = "Who"')
    header = "Who,Date,Line,Project,Hours\n"

    before = read(header + "004512,2026-03-31,01,P-1,8\n004512,2026-03-31,02,P-1,8", mapping=str(mapping)).entries
    after = read(header + "4512,31/03/2026,2,P-2,6", mapping=str(mapping)).only

    assert before[0].entry_id != before[1].entry_id == after.entry_id
    assert not after.daily


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("daily = ", "not valid TOML"),
        ("", "it is empty"),
        ("daily = " + "1" * 5000, "not valid TOML"),
        ("dialy\xa0= false", "dialy: is not a setting"),
        ('[[skip]]\nvalues = ["Lunch"]', "skip.1.column: is missing"),
        ('[columns]\nworker = "Who"', "worker is not a field"),
        ('key = ["Line"]', "no column Line"),
        ('[columns]\nrecorded = "Typed on"', "no column Typed on"),
    ],
    ids=lambda text: text[:30],
)
def test_a_faulty_mapping_is_refused_with_its_fault(read, tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputRefused, match=message):
        read(EXPORTS["plain"], mapping=str(tmp_path / "mine.toml"))
