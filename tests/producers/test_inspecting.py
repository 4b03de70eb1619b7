import json

EXPORT = "Who;Task code;Work Date;Hours\nAda Roe;P-1;31.03.2026;7,5\nAda Roe;P-1;31.04.2026;1\n;;;\n"


def test_a_written_mapping_takes_a_user_from_refusal_to_a_reading_and_nothing_is_stored(cli, tmp_path):
    (tmp_path / "export.csv").write_text(EXPORT)
    assert "--write-mapping" in cli("inspect", "export.csv", status=2).stderr

    cli("inspect", "export.csv", "--write-mapping", "my.toml")
    mapping = tmp_path / "my.toml"
    edited = mapping.read_text().replace('# employee = ""', 'employee = "Who"')
    mapping.write_text(edited.replace('# charge_number = ""', 'charge_number = "Task code"'))
    shown = cli("inspect", "-", "--mapping", "my.toml", stdin=EXPORT, status=1)

    assert "3 = 1 taken + 1 skipped + 1 rejected" in shown.stdout
    assert "7.5000 hours" in shown.stdout
    assert "day first" in shown.stdout
    assert "standard input, row 3" in shown.stderr
    assert not (tmp_path / "data-dir").exists()


def test_a_mapping_is_never_written_over_a_file(cli, tmp_path):
    (tmp_path / "export.csv").write_text(EXPORT)
    cli("inspect", "export.csv", "--write-mapping", "export.csv", status=2)
    assert (tmp_path / "export.csv").read_text() == EXPORT


def test_inspect_gives_json_for_an_empty_list(cli):
    assert json.loads(cli("inspect", "-", "--json", stdin="[]").stdout)["rows"] == 0


def test_inspect_gives_a_rejection_as_rejected_jsonl_does(cli, tmp_path):
    (tmp_path / "export.csv").write_text(
        "employee,charge_number,date_worked,hours\nEMP-1,CN-1,2026-04-06,8\nEMP-1,CN-1,2026-04-07,seven\n"
    )

    (rejection,) = json.loads(cli("inspect", "export.csv", "--json", status=1).stdout)["first_rejections"]

    assert (rejection["source"], rejection["row"]) == ("export.csv", 3)
    assert "seven" in rejection["reason"]


def test_pseudonym_uses_the_services_people_table_and_refuses_another_key(service, tmp_path):
    (tmp_path / "people.csv").write_text("employee,alias\nEMP-7,Ada Roe\n")
    service("submit", "--reference", "people.csv")

    assert service("pseudonym", "roe, ada").stdout == "EMP-7\n"

    service.env["CHARGEWATCH_PSEUDONYM_KEY"] = "another"
    assert "key" in service("pseudonym", "roe, ada", status=2).stderr


def test_pseudonym_needs_no_service(cli, pseudonyms):
    cli.env["CHARGEWATCH_PSEUDONYM_KEY"] = "key"
    assert cli("pseudonym", "Ada Roe").stdout.strip() == pseudonyms.reference("Ada Roe")


def test_a_table_or_its_folder_given_as_entries_is_pointed_to_reference(cli, tmp_path):
    (tmp_path / "roster.csv").write_text("Name,Project,From,To\nAda Roe,P-1,2026-01-05,\n")
    assert "named for the roster table" in cli("inspect", "roster.csv", status=2).stderr
    assert "--reference" in cli("inspect", ".", status=2).stderr

    (tmp_path / "roster.csv").write_text("Name,Project,Date,Hours\nAda Roe,P-1,2026-01-05,8\n")
    assert "1 taken" in cli("inspect", "roster.csv").stdout
