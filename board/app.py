"""The web application: pages, the HTTP API, and the guards around both."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from celery import Celery
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from board import api, failures
from board.context import Board
from board.following import following
from board.guards import Guards
from board.pages import (
    cases,
    deciding,
    downloads,
    importing,
    operations,
    overview,
    periods,
    pilot,
    policy,
    queues,
    signing_in,
)
from board.rendering import compile_templates
from ledger.casework.index import CaseIndex
from producers.submission import Producer
from schemas.settings import Settings

PAGES = [
    signing_in.router,
    overview.router,
    queues.router,
    cases.router,
    deciding.router,
    periods.router,
    downloads.router,
    policy.router,
    pilot.router,
    importing.router,
    operations.router,
]


def create_app(producer: Producer, tasks: Celery, settings: Settings) -> FastAPI:
    board = Board(producer.ledger, settings, producer, tasks, CaseIndex(producer.ledger))

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with following(board):
            yield

    # FastAPI's own /openapi.json and /docs would be open to all, and fetch scripts from elsewhere.
    app = FastAPI(title="chargewatch", version=version("chargewatch"), openapi_url=None, lifespan=lifespan)
    app.state.board = board
    compile_templates()
    app.add_middleware(Guards)
    failures.install(app)
    app.include_router(api.router)
    for router in PAGES:
        app.include_router(router, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[("board", "static")]))
    return app
