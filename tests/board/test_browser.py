import json
import re
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.board.conftest import PASSWORD
from tests.conftest import program, wait_for

ROWS = Path(__file__).parents[1] / "data/rows"
expect.set_options(timeout=60_000)


def test_an_analyst_works_a_quarter_from_upload_to_report_without_a_terminal(service, tmp_path):
    chromium = program("chromium", "chromium-browser", "google-chrome")
    service.start("worker")
    board = service.start("serve", "--port", 0)
    link = wait_for(lambda: re.search(r"http://\S+/setup\?code=\S+", board.log.read_text()))[0]

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        faults = []
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))

        sign_up_and_in(page, link)
        upload(page)
        work_a_case_by_keyboard(page)
        downloads = close_and_download(page, tmp_path)

    report = json.loads(downloads["JSON"].read_text())
    assert report["totals"]["entries"] == len((ROWS / "entries.csv").read_text().splitlines()) - 1
    assert report["case_outcomes"]["explained"] == 1
    assert "Explained" in downloads["Report"].read_text()
    assert downloads["Workbook"].read_bytes().startswith(b"PK")
    service("verify", downloads["Audit pack"], "--expect", downloads["Audit pack"].stem.rpartition("-")[2])
    assert faults == []
    assert "EMP-" not in board.log.read_text()


def sign_up_and_in(page, link):
    page.goto(link)
    page.get_by_label("Name").fill("ada")
    page.get_by_label("New password").fill(PASSWORD)
    page.get_by_label("The same again").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Name").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")


def upload(page):
    page.get_by_role("link", name="Import a timecard export").click()
    page.get_by_label("Timecard exports").set_input_files(ROWS / "entries.csv")
    page.get_by_label("Reference tables").set_input_files(sorted((ROWS / "reference").iterdir()))
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Confirm and import").click()
    expect(page.get_by_text("Nothing is waiting to be judged")).to_be_visible()


def work_a_case_by_keyboard(page):
    page.get_by_role("link", name="Overview").click()
    page.get_by_role("link", name="Compliance review").click()
    page.wait_for_url("**/queues?*")
    page.keyboard.press("j")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator("mark").first).to_be_visible()
    with page.expect_navigation():
        page.keyboard.press("t")
    expect(page.get_by_text("You have it.")).to_be_visible()
    page.keyboard.press("c")
    page.keyboard.type("The roster change was filed late.")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text("Closed as explained")


def close_and_download(page, folder):
    page.get_by_role("link", name="Periods").click()
    page.locator("[data-row]").first.click()
    (folder / "control.csv").write_text("charge_number,hours\nCN-NOT-CHARGED,40\n")
    page.get_by_label("Control totals").set_input_files(folder / "control.csv")
    page.get_by_label("timecards are in").check()
    page.get_by_role("button", name="Close 2026").click()
    expect(page.get_by_text("its report is ready")).to_be_visible()
    expect(page.get_by_text("differ from the labor distribution")).to_be_visible()
    saved = {}
    for name in ("Report", "Workbook", "JSON", "Audit pack"):
        with page.expect_download() as started:
            page.get_by_role("link", name=name, exact=True).click()
        saved[name] = folder / started.value.suggested_filename
        started.value.save_as(saved[name])
    return saved
