"""The loop of a continuous producer, which outlasts a failing feed, folder or Redis."""

from collections.abc import Callable

from ledger.connection import OUTAGES, unavailable
from producers.continuous.polling import FeedFailed
from schemas.errors import ChargewatchError, InputRefused, LedgerUnavailable

_LONGEST_BACK_OFF_SECONDS = 60
_ATTEMPTS_WHEN_ONCE = 5


def keep_going(
    step: Callable[[], bool | None],
    every: float | None,
    wait: Callable[[float], bool | None],
    on_failure: Callable[[ChargewatchError, float], None],
) -> None:
    """Repeats `step`: at once while it returns true, and then every so many seconds, until `wait` returns true.

    With no `every`, it ends when `step` has nothing more to do, and gives up on a failure that lasts.
    """
    failures = 0
    while True:
        try:
            pause = 0 if step() else every
            failures = 0
        except (FeedFailed, InputRefused, LedgerUnavailable, *OUTAGES) as error:
            failure = error if isinstance(error, ChargewatchError) else unavailable(error)
            failures += 1
            is_lasting = isinstance(failure, FeedFailed) and not failure.may_pass
            if every is None and (is_lasting or failures == _ATTEMPTS_WHEN_ONCE):
                raise failure from None
            asked = failure.retry_after if isinstance(failure, FeedFailed) else None
            pause = max(asked or 0, min(2 ** (failures - 1), _LONGEST_BACK_OFF_SECONDS))
            on_failure(failure, pause)
        if pause is None or wait(pause):
            return
