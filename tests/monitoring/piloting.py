from datetime import UTC, datetime, timedelta

from ledger import basis
from monitoring.pilot import running
from schemas.pilot import Terms
from worker.explaining import explain


def day(offset):
    return datetime.now(UTC).date() + timedelta(days=offset)


def start(ledger, **changes):
    basis.join(ledger)
    terms = {"owner": "Ada Roe", "consent": "Memo 7", "rule": "As <b>written</b>.", "sample": 4, "seed": 1}
    return running.start(ledger, Terms(**{"first_day": day(0), "last_day": day(30), **terms, **changes}), "1.0")


def stop(ledger):
    return running.stop(ledger, explain)
