"""What every route works with."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from ledger.casework.index import CaseIndex
from ledger.connection import Ledger
from schemas.settings import Settings


@dataclass(frozen=True)
class Board:
    ledger: Ledger
    settings: Settings
    cases: CaseIndex


async def board_of(request: Request) -> Board:
    board: Board = request.app.state.board
    return board


TheBoard = Annotated[Board, Depends(board_of)]
