"""A Redis of our own, on a unix socket: how to start one, and how to tell that it is up."""

import os
import shutil
import socket
import time
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

from schemas.errors import ChargewatchError, LedgerUnavailable

_DURABLE = ["--appendonly", "yes", "--appendfsync", "always", "--maxmemory-policy", "noeviction"]
_MAX_SOCKET_PATH = 100
_START_SECONDS = 600  # a large append-only file takes a while to load


def find_server() -> str | None:
    return shutil.which("redis-server") or shutil.which("valkey-server")


def socket_in(folder: Path) -> Path:
    path = folder.resolve() / "redis.sock"
    if len(os.fsencode(path)) <= _MAX_SOCKET_PATH:
        return path
    return Path("/tmp") / f"chargewatch-{os.getuid()}-{sha256(os.fsencode(path)).hexdigest()[:16]}.sock"


def url_in(folder: Path) -> str:
    return f"unix://{socket_in(folder)}"


def command_for(folder: Path, *, durable: bool) -> list[str]:
    """Refused if no Redis is installed, or if one already serves the folder."""
    if not (server := find_server()):
        raise ChargewatchError(
            "No Redis is installed. Install one (`apt install redis-server`, `dnf install valkey` or "
            "`brew install redis`), or set CHARGEWATCH_REDIS_URL to one that is running."
        )
    path = socket_in(folder)
    if _ping(path) is not None:  # even one that is loading or frozen: two on one file would corrupt it
        raise ChargewatchError(f"A chargewatch service already runs on {folder}. Stop it, or use another --data-dir.")
    where = ["--port", "0", "--unixsocket", str(path), "--unixsocketperm", "700", "--dir", str(folder)]
    return [server, *where, "--save", "", *(_DURABLE if durable else ())]


def wait_until_up(folder: Path, is_running: Callable[[], bool], log: Path) -> None:
    path, deadline = socket_in(folder), time.monotonic() + _START_SECONDS
    while _ping(path) != b"+PONG":
        if not is_running() or time.monotonic() > deadline:
            last_words = log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise LedgerUnavailable(f"{find_server()} did not start: {last_words}")
        time.sleep(0.01)


def _ping(path: Path) -> bytes | None:
    """The start of the reply, or `None` if nothing listens."""
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(2)
        try:
            probe.connect(str(path))
            probe.sendall(b"PING\r\n")
            return probe.recv(5)
        except (TimeoutError, BlockingIOError):
            return b""
        except OSError:
            return None
