from ledger.archive import archiving
from tests.board.conftest import hidden_fields
from worker import reporting

PERIOD = "2026-P01"


def test_an_archived_period_keeps_its_figures_and_its_entries_say_where_they_went(site, tmp_path):
    site.submit("LATE,EMP-0001,CN-1,2026-03-10,8,2026-03-25,", "FINE,EMP-0001,CN-1,2026-03-11,7,2026-03-11,")
    reporting.settle_shard(site.ledger, PERIOD, 0, 1, 30)
    reporting.report_period(site.ledger, PERIOD, None, 30)
    archiving.archive(site.ledger, PERIOD, tmp_path)
    analyst, (case,), period = site.signed_in(), site.cases(), f"/periods/{PERIOD}"

    for path in ("/", "/queues", "/periods", period, f"{period}/report.json"):
        assert analyst.get(path).status_code == 200, path
    needing_entries = ("/entry?id=LATE", f"/cases/{case.id}", f"{period}/pack", f"{period}/report.xlsx")
    close = analyst.post(f"{period}/close", data=hidden_fields(analyst.get("/account")))
    for page in (*map(analyst.get, needing_entries), close):
        assert page.status_code < 500 and f"chargewatch restore {PERIOD}" in page.text, page.url
