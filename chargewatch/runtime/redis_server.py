"""Which Redis a command uses, and the one that it starts for itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import Popen

from chargewatch.runtime.children import running
from ledger import local_server
from schemas.settings import Settings


def service_url(settings: Settings) -> str:
    """The Redis that was set, or else the one that `up` keeps."""
    return settings.redis_url.get_secret_value() if settings.redis_url else local_server.url_in(settings.data_dir)


@contextmanager
def redis_in(folder: Path, *, durable: bool) -> Iterator[Popen[bytes]]:
    """Serves `local_server.url_in(folder)` until the block ends."""
    command, log_path = local_server.command_for(folder, durable=durable), folder / "redis.log"
    try:
        with log_path.open("ab") as log, running(command, log=log, grace_seconds=30 if durable else 0) as process:
            local_server.wait_until_up(folder, lambda: process.poll() is None, log_path)
            yield process
    finally:
        local_server.socket_in(folder).unlink(missing_ok=True)
