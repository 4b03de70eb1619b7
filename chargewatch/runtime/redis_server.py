"""A Redis of our own, on a unix socket."""

import os
import shutil
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from subprocess import Popen

from chargewatch.runtime.children import running
from schemas.errors import ChargewatchError, LedgerUnavailable
from schemas.settings import Settings

_DURABLE = ["--appendonly", "yes", "--appendfsync", "always", "--maxmemory-policy", "noeviction"]
_MAX_SOCKET_PATH = 100
_START_SECONDS = 600  # a large append-only file takes a while to load


def find_server() -> str | None:
    return shutil.which("redis-server") or shutil.which("valkey-server")


def service_url(settings: Settings) -> str:
    """The Redis that was set, or else the one that `up` keeps."""
    return settings.redis_url.get_secret_value() if settings.redis_url else f"unix://{socket_in(settings.data_dir)}"


def socket_in(folder: Path) -> Path:
    path = folder.resolve() / "redis.sock"
    if len(os.fsencode(path)) <= _MAX_SOCKET_PATH:
        return path
    return Path("/tmp") / f"chargewatch-{os.getuid()}-{sha256(os.fsencode(path)).hexdigest()[:16]}.sock"


@contextmanager
def redis_in(folder: Path, *, durable: bool) -> Iterator[Popen[bytes]]:
    """Serves `socket_in(folder)` until the block ends."""
    if not (server := find_server()):
        raise ChargewatchError(
            "No Redis is installed. Install one (`apt install redis-server`, `dnf install valkey` or "
            "`brew install redis`), or set CHARGEWATCH_REDIS_URL to one that is running."
        )
    path = socket_in(folder)
    if _ping(path) is not None:  # even one that is loading or frozen: two on one file would corrupt it
        raise ChargewatchError(f"A chargewatch service already runs on {folder}. Stop it, or use another --data-dir.")
    command = [server, "--port", "0", "--unixsocket", str(path), "--unixsocketperm", "700", "--dir", str(folder)]
    command += ["--save", "", *(_DURABLE if durable else ())]
    log_path = folder / "redis.log"
    try:
        with log_path.open("ab") as log, running(command, log=log, grace_seconds=30 if durable else 0) as process:
            deadline = time.monotonic() + _START_SECONDS
            while _ping(path) != b"+PONG":
                if process.poll() is not None or time.monotonic() > deadline:
                    last_words = log_path.read_text(errors="replace").strip().rpartition("\n")[2]
                    raise LedgerUnavailable(f"{server} did not start: {last_words}")
                time.sleep(0.01)
            yield process
    finally:
        path.unlink(missing_ok=True)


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
