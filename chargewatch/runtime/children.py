"""Child processes that never outlive this one."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def start(
    command: Sequence[str], env: Mapping[str, str] | None = None, log: IO[bytes] | None = None
) -> subprocess.Popen[bytes]:
    """In a session of its own, so that Ctrl-C reaches only the parent, which stops its children in order."""
    return subprocess.Popen(
        command,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
        start_new_session=True,
        preexec_fn=(lambda: _prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)) if _prctl else None,
    )


def stop(process: subprocess.Popen[bytes], grace_seconds: float) -> None:
    try:
        if grace_seconds:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(grace_seconds)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def running(
    command: Sequence[str], env: Mapping[str, str] | None = None, log: IO[bytes] | None = None, grace_seconds: float = 0
) -> Iterator[subprocess.Popen[bytes]]:
    process = start(command, env, log)
    try:
        yield process
    finally:
        stop(process, grace_seconds)


def own_command(*arguments: str) -> list[str]:
    # -P keeps the working folder off the path, where a user's policy/ or worker/ would hide ours.
    return [sys.executable, "-P", "-m", "chargewatch", *arguments]
