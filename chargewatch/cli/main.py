"""The entry point, and the one place where an error becomes a message and an exit status."""

import atexit
import gc
import os
import signal
import sys

from chargewatch.cli.commands import app
from chargewatch.cli.shared.terminal import ExitStatus, tell
from schemas.errors import ChargewatchError


def main() -> None:
    # Each process works on one core; a BLAS thread pool would only fight the other workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A batch makes thousands of short-lived tuples and no cycles; the default would collect all the while.
    gc.set_threshold(50_000, 20, 20)
    atexit.register(gc.freeze)  # or a last collection delays the exit by a quarter of a second
    # So that private processes and temporary files are cleaned up on these, as on Ctrl-C.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) is not signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)
    try:
        app(prog_name="chargewatch")
    except Exception as error:
        from monitoring.logs import log_refusal

        if (known := _explained(error)) is None:
            # A defect keeps its traceback, but not Python's status of 1, which here says "done".
            sys.excepthook(type(error), error, error.__traceback__)
        elif not log_refusal(str(known)):
            tell(str(known))
        sys.exit(ExitStatus.NOTHING_DONE)


def _explained(error: Exception) -> ChargewatchError | None:
    if isinstance(error, ChargewatchError):
        return error
    from ledger.connection import OUTAGES, cannot_save, unavailable

    if isinstance(error, OUTAGES) or cannot_save(error):
        return unavailable(error)
    return None
