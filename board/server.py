"""Runs the application on a socket."""

import socket

import uvicorn
from fastapi import FastAPI

from schemas.errors import ChargewatchError

_GRACE_SECONDS = 5


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise ChargewatchError(
            f"The board cannot listen on {host}:{port}: {error.strerror}. Choose another --port or --host."
        ) from None
    # Connections inherit this. Without it, each answer's body waits 40 ms for the headers' acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "localhost" if host in ("0.0.0.0", "::") else host
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: FastAPI) -> uvicorn.Server:
    """There is no access log, since an address may hold a search for an employee."""
    config = uvicorn.Config(
        app, log_config=None, access_log=False, server_header=False, timeout_graceful_shutdown=_GRACE_SECONDS
    )
    return uvicorn.Server(config)
