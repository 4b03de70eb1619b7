"""The web application: pages, the HTTP API, and the guards around both."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from board import failures
from board.context import Board
from board.following import following
from board.guards import Guards
from board.pages import signing_in
from ledger.casework.index import CaseIndex
from ledger.connection import Ledger
from schemas.settings import Settings

PAGES = [
    signing_in.router,
]


def create_app(ledger: Ledger, settings: Settings) -> FastAPI:
    board = Board(ledger, settings, CaseIndex(ledger))

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with following(board):
            yield

    # FastAPI's own /openapi.json and /docs would be open to all, and fetch scripts from elsewhere.
    app = FastAPI(title="chargewatch", version=version("chargewatch"), openapi_url=None, lifespan=lifespan)
    app.state.board = board
    app.add_middleware(Guards)
    failures.install(app)
    for router in PAGES:
        app.include_router(router, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[("board", "static")]))
    return app
