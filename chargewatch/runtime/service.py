"""`up`: the whole service on one machine, with each part started again if it stops."""

import time
from collections.abc import Mapping
from contextlib import ExitStack

import structlog

from chargewatch.runtime import children
from chargewatch.runtime.model_calls import endpoint_for
from chargewatch.runtime.redis_server import redis_in, service_url
from ledger import basis
from ledger.connection import connect
from producers.pseudonym_key import fingerprint, load_key
from schemas.errors import LedgerUnavailable
from schemas.patterns import Reader
from schemas.policy import Policy
from schemas.settings import Settings

_GRACE_SECONDS = 30
_QUICK_EXIT_SECONDS = 10

_log = structlog.get_logger()


def run_service(
    settings: Settings, policy: Policy | None, reader: Reader | None, parts: Mapping[str, list[str]]
) -> None:
    """`parts` are chargewatch commands by name. Returns only by an exception, such as Ctrl-C."""
    key = load_key(settings)
    url = service_url(settings)
    env = {"CHARGEWATCH_REDIS_URL": url, "CHARGEWATCH_DATA_DIR": str(settings.data_dir)}
    with ExitStack() as stack:
        redis = None
        if not settings.redis_url:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            redis = stack.enter_context(redis_in(settings.data_dir, durable=True))
        ledger = connect(url)
        endpoint_for(settings, reader or basis.current(ledger).reader, ledger)  # or its worker would never start
        basis.join(ledger, policy=policy, reader=reader, key=fingerprint(key))
        _log.info("service.started", parts=list(parts))
        processes = {name: children.start(children.own_command(*command), env) for name, command in parts.items()}
        started = dict.fromkeys(parts, time.monotonic())
        for name in parts:
            stack.callback(lambda name=name: children.stop(processes[name], _GRACE_SECONDS))  # type: ignore[misc]
        while redis is None or redis.poll() is None:
            time.sleep(0.5)
            for name, process in processes.items():
                if process.poll() is not None and time.monotonic() - started[name] > _QUICK_EXIT_SECONDS:
                    _log.warning("service.restarting", part=name, status=process.returncode)
                    processes[name] = children.start(children.own_command(*parts[name]), env)
                    started[name] = time.monotonic()
        raise LedgerUnavailable(
            f"Redis stopped. See {settings.data_dir / 'redis.log'}, then run `chargewatch up` again."
        )
