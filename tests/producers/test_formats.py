import io
import json
import stat
import zipfile
from contextlib import suppress
from datetime import date, time, timedelta
from pathlib import Path

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from producers.files import spooled
from producers.folders import find_inputs
from producers.limits import MAX_ROW_CHARS
from schemas.errors import InputRefused

RECORD = (Path(__file__).parents[1] / "data" / "sample-record.txt").read_text()
HEADER = ["employee", "charge_number", "date_worked", "hours", "start", "end"]
ROWS = [
    ["Zoë Müller", "CN-1", "2026-03-31", "7.5", "08:00", "15:30"],
    ["004512", "CN-2", "2026-04-01", "8", "09:00", "17:00"],
]
CSV = "".join(",".join(row) + "\n" for row in (HEADER, *ROWS))
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
LINES = "".join(json.dumps(each) + "\n" for each in OBJECTS)


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        formats = {date: "yyyy-mm-dd", time: "hh:mm", timedelta: "[h]:mm"}
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows, 2):
                for column, value in enumerate(row, 1):
                    sheet.write(number, column, value, book.add_format({"num_format": formats.get(type(value), 0)}))
    return content.getvalue()


SAVED_AGAIN = {
    "byte order mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.replace(",", "\t").encode("utf-16"),
    "utf-16 unmarked": CSV.encode("utf-16-le"),
    "cp1252": CSV.encode("cp1252"),
    "separate accents": CSV.replace("ë", "e\u0308"),
    "old Mac line ends": CSV.replace("\n", "\r"),
    "decimal commas": CSV.replace(",", ";").replace("7.5", "7,5"),
    "stated separator": "sep=|\n" + CSV.replace(",", "|"),
    "titles": "Labor report, March\n\n" + CSV,
    "a title like a record's": "Labor Timecard Entry Report\nEmployee reference: all\n" + CSV,
    "capitals": CSV.upper(),
    "lost zeros": CSV.replace("004512", "4512"),
    "control characters": CSV.replace("CN-1", "\x1b[31mCN-1\x1b[0m\0"),
    "JSON": json.dumps(OBJECTS, indent=2),
    "wrapped JSON": json.dumps({"count": 2, "entries": OBJECTS}),
    "commented JSON": "// exported\n" + json.dumps(OBJECTS),
    "JSON Lines": LINES,
    "typed workbook": workbook(
        Cover=[["Labor report"]],
        Time=[
            HEADER,
            ["Zoë Müller", "CN-1", date(2026, 3, 31), timedelta(hours=7.5), time(8), time(15, 30)],
            [4512, "CN-2", 46113, 8, 0.375, time(17)],
        ],
    ),
}


@pytest.mark.parametrize("way", SAVED_AGAIN)
def test_a_file_saved_another_way_gives_the_same_entries(read, way):
    clean = read(CSV).entries
    assert len(clean) == 2
    assert read(SAVED_AGAIN[way]).entries == clean


@pytest.mark.parametrize(("name", "encoding"), [("Мария Иванова", "cp1251"), ("Zoë Müller", "mac_roman")])
def test_a_legacy_encoding_is_warned_of_and_can_be_stated(read, name, encoding):
    text = CSV.replace("Zoë Müller", name)
    assert "--encoding" in read(text.encode(encoding)).source.warnings[0]
    assert read(text.encode(encoding), encoding=encoding).entries == read(text).entries


def test_an_unclosed_quote_costs_only_its_own_row(read):
    reading = read(CSV.replace("Zoë", '"Zoë') + '"Roe,\nAda",CN-3,2026-04-02,1,,\n')
    assert ([each.row for each in reading.rejected], reading.numbers) == ([2], [3, 4])


def test_a_file_cut_off_in_a_row_does_not_give_half_its_hours(read):
    assert "ends in the middle" in read(CSV + "EMP-1,CN-1,2026-04-02,1").rejected[0].reason


@pytest.mark.parametrize("line", ['{"employee": ', "[1]", '{"hours": 1, "hours": 2}', "{}"])
def test_a_bad_json_line_costs_only_itself(read, line):
    reading = read(f"{LINES}{line}\n{LINES}")
    assert ([each.row for each in reading.rejected], reading.numbers) == ([3], [1, 2, 4, 5])


def test_a_json_list_longer_than_one_read_is_streamed_whole(read):
    assert len(read(json.dumps([{**OBJECTS[0], "padding": "x" * 9_000}] * 400)).entries) == 400


def test_a_lone_surrogate_is_never_stored(read):
    assert read(json.dumps({**OBJECTS[0], "entry_id": "A\ud800"})).only.entry_id.encode()


def test_workbook_rows_are_numbered_as_the_sheet_shows_them(read):
    assert read(workbook(Time=[HEADER, *ROWS])).numbers == [4, 5]


def test_an_error_cell_is_not_taken_for_an_empty_one(read):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", [*HEADER, "recorded"])
        sheet.write_row("B3", ROWS[0])
        sheet.write_formula("H3", "=1/0", value="#DIV/0!")
    assert read(content.getvalue()).rejected[0].reason.startswith('recorded is "#ERROR!"')


def test_two_sheets_of_entries_need_a_choice(read):
    content = workbook(March=[HEADER, ROWS[0]], April=[HEADER, ROWS[1]])
    with pytest.raises(InputRefused, match=r"March, April.*--sheet"):
        read(content)
    assert read(content, sheet="april").only.charge_number == "CN-2"


def far_apart_cells():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("XFD100000", "z")
    return content.getvalue()


def tightly_packed():
    content = io.BytesIO(workbook(Time=[HEADER]))
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(30_000_000))
    return content.getvalue()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: " \n", "empty"),
        (lambda: CSV + "x" * (MAX_ROW_CHARS + 1), "row 4: it is longer than the limit"),
        (lambda: json.dumps([{"remarks": "x" * 3 * MAX_ROW_CHARS}]), "longer than the limit"),
        (lambda: "[" * 100_000, "nested deeper"),
        (lambda: '{"a":' * 50 + "1" + "}" * 50, "nested deeper"),
        (lambda: json.dumps(OBJECTS)[:-20], "cut short"),
        (lambda: workbook(Time=[HEADER])[:-100], "not a whole xlsx"),
        (lambda: bytes(range(256)) * 10, "neither text nor"),
        (far_apart_cells, "cells"),
        (tightly_packed, "unpacks to"),
    ],
)
def test_a_file_that_is_broken_or_past_a_limit_is_refused_by_name(read, make, message):
    with pytest.raises(InputRefused, match=rf"^export\.csv.*{message}"):
        read(make())


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from([CSV, LINES, json.dumps(OBJECTS), RECORD]), st.integers(0, 400), st.binary(max_size=6))
def test_damage_anywhere_gives_storable_entries_or_a_refusal(read, text, place, damage):
    with suppress(InputRefused):
        for entry in read(text.encode()[:place] + damage + text.encode()[place + 2 :]).entries:
            assert entry.entry_id.isprintable()


def test_a_record_is_the_same_in_text_and_in_json_however_its_lines_end(read):
    assert read(RECORD.replace("\n", "  \r\n")).only.text == RECORD
    assert read(json.dumps({"id": 1, "record": RECORD, "date": "03/04/2026"})).only.text == RECORD


def test_only_an_unindented_title_starts_a_record_and_a_repeated_id_is_rejected(read):
    reading = read(RECORD + "  LABOR TIMECARD ENTRY -- a remark\n" + RECORD)
    assert reading.numbers == [1]
    assert "same entry id" in reading.rejected[0].reason


def test_a_malformed_record_costs_only_itself_and_names_nobody(read):
    reading = read(RECORD.replace("8.0", "Ada Roe") + RECORD)
    assert len(reading.entries) == 1
    assert reading.rejected[0].reason.startswith("hours claimed is text")


@pytest.mark.parametrize("name", ["Ada Roe", "ada.roe@corp.test", "004512"])
def test_a_record_that_names_its_employee_is_pseudonymised_throughout(read, pseudonyms, name):
    text = read(RECORD.replace("EMP-0113", name)).only.text
    assert text == RECORD.replace("EMP-0113", pseudonyms.reference(name))


def test_a_file_that_changes_after_it_was_checked_is_refused(read, tmp_path):
    path = tmp_path / "growing.csv"
    path.write_text(CSV)
    source = read(path).source
    path.write_text(CSV * 2)
    with pytest.raises(InputRefused, match="still being written"):
        list(source)


def test_a_folder_gives_its_entry_files_in_order_and_says_what_it_ignored(tmp_path):
    others = [".hidden.csv", "~$a.xlsx", "c.csv.part", "Roster.csv", "chart.png"]
    for name in ["b.csv", "a/z.JSON", "reference/x.csv", *others]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    ignored = []

    found = find_inputs([tmp_path, tmp_path / "b.csv"], lambda path, why: ignored.append(path.name))

    assert found == [tmp_path / "a/z.JSON", tmp_path / "b.csv"]
    assert set(ignored) == {"reference", *others}


def test_spooled_input_is_private_and_is_removed_after_a_failure():
    with suppress(KeyError), spooled(io.BytesIO(b"names")) as path:
        assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"names", 0o600)
        raise KeyError
    assert not path.exists()


def test_an_unquoted_decimal_comma_does_not_lose_its_half_hour(read):
    assert read("employee,project,date,hours,notes\nEMP-1,CN-1,2026-03-31,7,5,\n").rejected


def test_a_json_list_is_no_charge_number(read):
    assert "several values" in read(json.dumps({**OBJECTS[0], "charge_number": ["A", "B"]})).rejected[0].reason


def test_a_name_beside_a_records_reference_is_replaced(read):
    text = RECORD.replace("(pseudonymous; this extract holds no personnel data)", "(Ada Roe)") + "  Ask Ms Roe.\n"
    assert "Roe" not in read(text).only.text


def test_a_workbook_shift_may_end_at_24_00(read):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", HEADER)
        sheet.write_row("A2", ROWS[0][:4])
        sheet.write_row("E2", [0.6875, 1], book.add_format({"num_format": "hh:mm"}))
    row = read(content.getvalue()).only
    assert row.end - row.start == timedelta(hours=7.5)


@pytest.mark.parametrize("other", [{"items": []}, {"data": {"site": "B2"}}, {"rows": [{"line": 1}]}])
def test_a_lone_entry_is_not_taken_for_a_wrapper_of_its_other_fields(read, other):
    assert read(json.dumps(other | OBJECTS[0])).only == read(CSV).entries[0]
    assert read(json.dumps(other | {"record": RECORD})).only.text == RECORD


def test_a_wrapper_may_sum_up_its_entries(read):
    summary = {"employee": "EMP-1", "project": "CN-1", "start_date": "2026-03-31", "total_hours": 15.5}
    assert read(json.dumps(summary | {"entries": OBJECTS})).entries == read(CSV).entries


def test_two_spellings_of_a_json_field_must_agree(read):
    reading = read(json.dumps([OBJECTS[0] | {"Hours": "9"}, OBJECTS[1] | {"Hours": "8"}]))
    assert ([each.row for each in reading.rejected], reading.numbers) == ([1], [2])


def test_remarks_never_change_how_a_file_is_read(read):
    rows = 'employee,project,date,hours,remarks,Remarks\nEMP-1,CN-1,2026-03-31,8,"See\nLabor timecard entry 4",ok\n'
    assert read(rows).only.remarks == "See Labor timecard entry 4"
    assert read(RECORD + "employee,project,date,hours\n").only.text.startswith(RECORD)


@pytest.mark.parametrize(("approval", "fault"), [(["LT-204"], "several values"), ("#REF!", "spreadsheet error")])
def test_an_approval_that_cannot_be_read_is_neither_given_nor_missing(read, approval, fault):
    assert fault in read(json.dumps(OBJECTS[0] | {"transfer_approval": approval})).rejected[0].reason


def test_an_approval_in_full_width_letters_is_stored_in_plain_ones(read):
    assert read(json.dumps(OBJECTS[0] | {"transfer_approval": "ｐｅｎｄｉｎｇ"})).only.transfer_approval == "pending"
