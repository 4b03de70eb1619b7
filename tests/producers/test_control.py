from datetime import date

import pytest
from xlsxwriter import Workbook

from producers.control import read_control
from producers.options import ReadOptions
from schemas.closing import ControlTotal
from schemas.errors import InputRefused
from schemas.hours import to_millis

WEEK = date(2026, 2, 15)
TOTALS = (ControlTotal("CN-1", to_millis("1240.5"), WEEK), ControlTotal("CN-2", 0, WEEK))


def read(tmp_path, text, encoding="utf-8", **options):
    path = tmp_path / "control.csv"
    path.write_text(text, encoding)
    return read_control(path, ReadOptions(**options))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "charge_number,hours,week_ending\nCN-1,1240.5,2026-02-15\nCN-2,0,2026-02-15\n",
        "Project Code;Week Starting;Total Hours\nCN-1;2026-02-09;1.240,50\nCN-2;2026-02-09;0\n",
        'Labor distribution,,\n\nCharge No,W/E,Hours\nCN-1,2/15/2026,"1,240.50"\n\nCN-2,2/15/2026,0\nTotal,,1240.5\n',
        '[{"charge_number": "CN-1", "hours": "1240:30", "week_ending": "2026-02-15"},'
        ' {"charge_number": "CN-2", "hours": 0, "week_ending": "2026-02-15"}]',
    ],
)
def test_control_file_as_people_save_it_gives_the_same_totals(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == TOTALS


def test_workbook_gives_totals_for_the_whole_period(tmp_path):
    with Workbook(tmp_path / "control.xlsx") as book:
        book.add_worksheet("Cover").write_row(0, 0, ["Labor distribution"])
        sheet = book.add_worksheet("Totals")
        sheet.write_row(0, 0, ["Charge number", "Hours"])
        sheet.write_row(1, 0, ["CN-1", 40])

    assert read_control(tmp_path / "control.xlsx", ReadOptions()) == (ControlTotal("CN-1", to_millis(40)),)


def test_a_workbook_with_several_periods_names_the_flag_that_chooses_one(tmp_path):
    path = tmp_path / "control.xlsx"
    with Workbook(path) as book:
        for name, hours in (("March", 40), ("April", 32)):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["Charge number", "Hours"])
            sheet.write_row(1, 0, ["CN-1", hours])

    with pytest.raises(InputRefused, match="--sheet"):
        read_control(path, ReadOptions())
    with pytest.raises(InputRefused, match="one of: March, April"):
        read_control(path, ReadOptions(sheet="May"))
    assert read_control(path, ReadOptions(sheet="april")) == (ControlTotal("CN-1", to_millis(32)),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("charge_number,hours\nCN-1,8\nCN-2,seven\n", r'control\.csv, row 3: hours is "seven"'),
        ("charge_number,hours\nCN-1,\n", "row 2: hours is empty"),
        ("charge_number,hours\nCN-1,8\n,8\n", "row 3: charge_number is empty"),
        ("charge_number,cost\nCN-1,8\n", "Give it the columns charge_number and hours"),
        ("charge_number,hours\n", "no totals"),
        ("charge_number,hours,week\nCN-1,8,2026-02-09\n", "week_starting or week_ending"),
        ("charge_number,hours,week_ending\nCN-1,8,02/08/2026\n", "--date-order"),
        ("charge_number,hours,period\nCN-1,8,2026-P01\nCN-1,8,2026-P02\n", "more than one period"),
    ],
)
def test_doubtful_control_file_is_refused_whole_with_the_remedy(tmp_path, text, message):
    with pytest.raises(InputRefused, match=message):
        read(tmp_path, text)
