"""From flags and settings to the things that a command works with. Each imports its own when it is called."""

import getpass
import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ledger.connection import Ledger
    from schemas.policy import Policy
    from schemas.settings import Settings


def current_settings() -> "Settings":
    from schemas.settings import load_settings

    return load_settings()


def open_ledger() -> "Ledger":
    from chargewatch.runtime.redis_server import service_url
    from ledger.connection import connect

    return connect(service_url(current_settings()))


def given_policy(path: Path | None) -> "Policy | None":
    """With no file, a service's process takes the ledger's policy."""
    from policy.loading import load_policy

    return load_policy(path) if path else None


def who(name: str | None = None) -> str:
    """Whom an action is attributed to."""
    try:
        return name or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return f"uid {os.getuid()}"
