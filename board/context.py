"""What every route works with."""

from dataclasses import dataclass
from typing import Annotated

from celery import Celery
from fastapi import Depends, Request

from ledger.casework.index import CaseIndex
from ledger.connection import Ledger
from producers.submission import Producer
from schemas.settings import Settings


@dataclass(frozen=True)
class Board:
    ledger: Ledger
    settings: Settings
    producer: Producer
    tasks: Celery
    cases: CaseIndex


async def board_of(request: Request) -> Board:
    board: Board = request.app.state.board
    return board


TheBoard = Annotated[Board, Depends(board_of)]
