"""The Celery app."""

import os
from typing import Any

from celery import Celery

from ledger.connection import Ledger
from schemas.settings import Settings
from worker import tasks

RULES_QUEUE = "chargewatch.rules"

# Celery lets these override its configuration, so another program's would send our tasks to that program's broker.
_OVERRIDES = ("CELERY_BROKER_URL", "CELERY_BROKER_READ_URL", "CELERY_BROKER_WRITE_URL", "CELERY_RESULT_BACKEND")


def create_app(ledger: Ledger, settings: Settings, url: str | None, *, is_worker: bool = False) -> Celery:
    """With no `url`, tasks and results travel in this process's memory."""
    for name in _OVERRIDES:
        os.environ.pop(name, None)
    app = Celery("chargewatch", set_as_current=False, fixups=[])
    app.conf.update(
        task_default_queue=RULES_QUEUE,
        task_acks_late=True,
        task_reject_on_worker_lost=True,
        worker_prefetch_multiplier=1,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        result_expires=3600,
        **(_on_redis(url, settings, is_worker) if url else _in_memory()),
    )
    tasks.register(app, ledger, settings)
    return app


def _in_memory() -> dict[str, Any]:
    return {
        "broker_url": "memory://localhost/",
        "result_backend": "cache+memory://",
        "broker_transport_options": {"polling_interval": 0.005},
    }


def _on_redis(url: str, settings: Settings, is_worker: bool) -> dict[str, Any]:
    """A worker outlasts any outage. A command fails fast instead, and says so."""
    url = _celery_url(url)
    timeouts = {"socket_connect_timeout": 2, "socket_timeout": 10}
    return {
        "broker_url": url,
        "result_backend": url,
        "broker_connection_retry_on_startup": True,
        "broker_connection_max_retries": None if is_worker else 0,
        "broker_channel_error_retry": True,
        "task_publish_retry": is_worker,
        "result_backend_always_retry": is_worker,
        "result_backend_max_sleep_between_retries_ms": 1_000,
        "result_backend_transport_options": {
            "retry_policy": {"max_retries": None if is_worker else 1, "interval_max": 1}
        },
        "redis_socket_timeout": timeouts["socket_timeout"],
        "redis_socket_connect_timeout": None if url.startswith("redis+socket") else timeouts["socket_connect_timeout"],
        "broker_transport_options": {
            **timeouts,
            **({} if is_worker else {"max_retries": 0}),
            # Without the last three, a killed worker's task comes back minutes after its visibility timeout.
            "visibility_timeout": max(settings.reclaim_seconds, 5),
            "unacked_restore_interval": 2,
            "unacked_restore_throttle": 1,
            "unacked_mutex_expire": 10,
        },
    }


def _celery_url(url: str) -> str:
    """Celery spells a socket's URL its own way, and wants to be told to verify a certificate."""
    scheme, _, rest = url.partition("://")
    if scheme == "unix":
        return "redis+socket://" + rest.replace("?db=", "?virtual_host=").replace("&db=", "&virtual_host=")
    if scheme == "rediss" and "ssl_cert_reqs=" not in rest:
        return f"{url}{'&' if '?' in rest else '?'}ssl_cert_reqs=required"
    return url
