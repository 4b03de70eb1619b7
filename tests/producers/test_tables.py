from datetime import date
from pathlib import Path

import pytest
import xlsxwriter

from policy.loading import builtin_policy
from producers.inspection import inspect_source
from producers.matching import match_report, uncovered_dates_warning
from producers.options import ReadOptions
from producers.pseudonyms import Pseudonyms
from producers.tables.reading import read_tables
from schemas.errors import InputRefused
from schemas.hours import HOUR
from schemas.patterns import Topic
from schemas.tables import ChargeNumber, Reference, Seat, Table
from tests.workbench import Workbench

ROWS = Path(__file__).parents[1] / "data" / "rows"
ROSTER = "employee,charge_number,effective_from,effective_to\n"
PEOPLE = 'employee,alias\n004512,"Roe, Ada"\n004513,Bo Lind\n'


@pytest.fixture
def tables(tmp_path):
    def read_folder(options=None, **files):
        for name, text in files.items():
            (tmp_path / f"{name}.csv").write_text(text)
        return {each.table: each for each in read_tables(tmp_path, options or ReadOptions(), b"key", builtin_policy())}

    return read_folder


def test_the_people_table_joins_aliases_and_finds_names_while_naming_nobody(tables):
    read = tables(
        people=PEOPLE,
        roster=ROSTER + "ADA ROE,CN-1,,",
        notes='date,text\n2026-03-02,"Bo Lind replaces\nRoe, Ada"',
    )
    pseudonyms = Pseudonyms(b"key", builtin_policy(), read[Table.PEOPLE].rows)
    ada, bo = pseudonyms.reference("4512"), pseudonyms.reference("4513")

    assert read[Table.ROSTER].rows == (Seat(ada, "CN-1"),)
    assert read[Table.NOTES].rows[0].text == f"{bo} replaces {ada}"
    assert not any(name in repr(read) for name in ("Roe", "Lind", "4512"))


def test_a_name_that_two_people_share_joins_neither(tables):
    people = tables(people=PEOPLE + "004514,Ada Roe\n")[Table.PEOPLE]
    pseudonyms = Pseudonyms(b"key", builtin_policy(), people.rows)

    assert len({pseudonyms.reference(name) for name in ("Ada Roe", "4512", "4514")}) == 3
    assert pseudonyms.scrub("Ada Roe left") == "[name] left"
    assert "more than one employee" in people.warnings[0]


@pytest.mark.parametrize("row", ["EMP-2,CN-1,2026-04-31,", ",CN-1,,", "EMP-2,CN-1,2026-03-02,2026-03-01"])
def test_a_roster_with_a_bad_row_is_refused_whole(tables, row):
    with pytest.raises(InputRefused, match=r"roster.csv, row 3: .*None of the roster"):
        tables(roster=f"{ROSTER}EMP-1,CN-1,,\n{row}\n")


def test_a_bad_master_row_costs_only_itself(tables):
    master = tables(charge_numbers="charge_number,ceiling\nCN-1,NaN\nCN-2,10\nTotal,10\n")[Table.CHARGE_NUMBERS]
    assert (len(master.rows), master.rejected[0].row, master.skipped) == (1, 2, 1)


@pytest.mark.parametrize(
    ("rows", "message"), [("CN-1,\nCN-1,CN-2", "row 2 has this charge number"), ("A,B\nB,A", "its own ancestor")]
)
def test_a_master_that_contradicts_itself_is_refused(tables, rows, message):
    with pytest.raises(InputRefused, match=message):
        tables(charge_numbers=f"charge_number,parent\n{rows}")


def test_the_last_day_of_9999_means_no_end(tables):
    read = tables(
        roster=ROSTER + "EMP-1,CN-1,2026-01-05,12/31/9999",
        amendments="charge_number,effective,new_end\nCN-1,2026-01-05,9999-12-31",
    )
    assert read[Table.ROSTER].rows[0].effective_to is None
    assert read[Table.AMENDMENTS].rows[0].new_end.year == 2200


def test_a_ceiling_that_may_have_thousands_is_never_guessed(tables):
    master = "charge_number;ceiling\nCN-1;9.600\n"
    with pytest.raises(InputRefused, match="--decimal-mark"):
        tables(charge_numbers=master)
    for read in (tables(ReadOptions(decimal_mark="comma")), tables(charge_numbers=master + "CN-2;12,5")):
        assert read[Table.CHARGE_NUMBERS].rows[0].ceiling_hours == 9600 * HOUR


def test_a_table_with_only_a_header_is_a_table(tables):
    assert tables(amendments="amendment,charge_number,effective,new_end\n")[Table.AMENDMENTS].rows == ()


def test_a_table_is_known_by_its_header_and_may_be_given_once(tables):
    assert list(tables(team=ROSTER)) == [Table.ROSTER]
    with pytest.raises(InputRefused, match="both hold the roster"):
        tables(roster=ROSTER)


def test_a_master_is_known_by_its_period_of_performance_and_an_unknown_file_is_named(tables):
    found = tables(projects="Charge Code,PoP Start,PoP End\nP-1,2026-01-05,2026-12-31\n", mods="Project,PoP End\n")
    assert list(found) == [Table.CHARGE_NUMBERS]
    assert found[Table.CHARGE_NUMBERS].warnings[0].startswith("mods.csv, beside it, was not read")


def test_an_amendment_sent_alone_warns_that_it_drops_the_earlier_ones(ledger):
    bench, header = Workbench(ledger), "amendment,charge_number,effective,new_end\n"
    first, second = "Mod 1,P-1,2026-04-01,2026-06-30\n", "Mod 2,P-2,2026-04-01,2026-06-30\n"
    bench.tables(amendments=header + first)

    assert "no longer count: 1." in bench.tables(amendments=header + second)[0].warnings[0]
    assert bench.tables(amendments=header + first + second)[0].warnings == ()


def test_a_misspelt_optional_column_is_pointed_out(tables):
    assert "efective_to" in tables(roster="employee,charge_number,efective_to\n")[Table.ROSTER].warnings[0]


def test_one_workbook_may_hold_several_tables(tables, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "books.xlsx") as book:
        book.add_worksheet("Roster").write_row(0, 0, ["Employee", "Project"])
        book.add_worksheet("Charge Numbers").write_column(0, 0, ["Charge Number", "CN-1"])
    assert {table: each.rows for table, each in tables().items()} == {
        Table.CHARGE_NUMBERS: (ChargeNumber("CN-1"),),
        Table.ROSTER: (),
    }


def test_a_poor_match_with_the_tables_is_warned_of():
    reference = Reference(roster=(Seat("EMP-1", "0042"),))

    assert match_report({"EMP-1"}, {"0042"}, reference).warnings == ()
    few, _, near = match_report({"EMP-1", "EMP-2", "EMP-3"}, {"42"}, reference).warnings
    assert "Employees on any roster: 1 of 3" in few
    assert "42 and 0042" in near


def test_dates_past_the_calendar_are_warned_of():
    assert uncovered_dates_warning([date(2026, 3, 28)], builtin_policy()) is None
    assert "2027-01-04" in uncovered_dates_warning([date(2026, 3, 28), date(2027, 1, 4)], builtin_policy())


def test_inspection_counts_the_entries_that_each_check_has_data_for(pseudonyms):
    files = read_tables(ROWS / "reference", ReadOptions(), b"key", builtin_policy())
    reference = Reference(**{each.table: each.rows for each in files})

    alone, joined = (
        inspect_source(ROWS / "entries.csv", ReadOptions(), pseudonyms, builtin_policy(), tables)
        for tables in (None, reference)
    )

    assert (alone.entries, alone.hours, alone.checks[Topic.CEILING]) == (1699, 11316.5, 0)
    assert (joined.checks[Topic.CEILING], joined.warnings) == (1699, [])
