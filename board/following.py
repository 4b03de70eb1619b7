"""Keeps the cases and figures up with the event stream while the board runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

import structlog

from board.context import Board
from ledger.casework import projection
from ledger.connection import OUTAGES

_IDLE_SECONDS = 0.2
_RETRY_SECONDS = 2.0


@contextmanager
def following(board: Board) -> Iterator[None]:
    stop = Event()
    thread = Thread(target=_follow, args=(board, stop), name="casework", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(_RETRY_SECONDS)


def _follow(board: Board, stop: Event) -> None:
    while not stop.is_set():
        try:
            if not projection.advance(board.ledger):
                board.cases.current()
                stop.wait(_IDLE_SECONDS)
        except OUTAGES:
            stop.wait(_RETRY_SECONDS)
        except Exception as error:  # the message may quote an entry, so only its type is logged
            structlog.get_logger().error("board.casework_stalled", error=type(error).__name__)
            stop.wait(_RETRY_SECONDS)
