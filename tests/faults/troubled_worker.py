"""`chargewatch worker`, with trouble at one entry: python troubled_worker.py TROUBLE ENTRY

`raise` and `die` do what they say. `hold` makes the file `holding`, then waits for the file `go`.
"""

import os
import signal
import sys
import time
from pathlib import Path

from celery.concurrency.asynpool import AsynPool

from chargewatch.cli.main import main
from worker import draining

trouble, entry_id = sys.argv[1:]
judge = draining.judge


def troubled(dossier, *others):
    if dossier.version.entry.entry_id == entry_id:
        if trouble == "raise":
            raise ZeroDivisionError(dossier)
        if trouble == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        Path("holding").touch()
        while not Path("go").exists():
            time.sleep(0.02)
    return judge(dossier, *others)


draining.judge = troubled
AsynPool.timers = property(lambda pool: {pool.maintain_pool: 0.1})  # Celery looks for a dead child every 5 s
sys.argv[1:] = ["worker"]
main()
