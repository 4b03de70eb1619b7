"""The connection to Redis, and how its failures are told."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from ledger import keys
from schemas.errors import ChargewatchError, LedgerDisagrees, LedgerUnavailable

T = TypeVar("T")


class DiskFailed(redis.ResponseError):
    """Redis cannot write to its disk. redis-py has no class of its own for that reply."""


redis.connection.DefaultParser.EXCEPTION_CLASSES["MISCONF"] = DiskFailed

OUTAGES = (redis.ConnectionError, redis.TimeoutError, redis.OutOfMemoryError, redis.ReadOnlyError, DiskFailed)

_ANSWER_SECONDS = 2.0
_COMMAND_SECONDS = 30.0
_READ_CHUNK = 2_000


class Ledger:
    """A connection. The other modules of this package are the operations on it."""

    def __init__(self, client: Any, address: str = "in this process") -> None:
        self.redis = client  # Any: redis-py types each reply as "a value or an awaitable"
        self.address = address
        self.on_event: Callable[[Any], None] | None = None  # told of each event that this process stores
        self.cache: dict[str, Any] = {}  # what `basis` last loaded
        self._scripts: dict[str, Any] = {}

    def script(self, name: str, arguments: dict[str, Any]) -> Any:
        """Runs scripts/NAME.lua atomically. It sees `arguments` as `A`."""
        if name not in self._scripts:
            self._scripts[name] = self.redis.register_script(_source(name))
        return self._scripts[name](args=[msgspec.json.encode(arguments)])

    def script_while(self, name: str, arguments: dict[str, Any], meanwhile: Callable[[], object]) -> Any:
        """As `script`, but this process gets on with `meanwhile` while Redis works."""
        pool = self.redis.connection_pool
        connection = pool.get_connection()
        try:
            connection.send_command("EVAL", _source(name), 0, msgspec.json.encode(arguments))
            meanwhile()
            return connection.read_response()
        except BaseException:
            connection.disconnect()  # or its next user would read this reply
            raise
        finally:
            pool.release(connection)

    def values(self, key: str, fields: Sequence[str]) -> list[Any]:
        """A hash's values, in chunks that never hold Redis up."""
        return [value for chunk in chunks(fields, _READ_CHUNK) for value in self.redis.hmget(key, chunk)]

    def now(self) -> float:
        """Redis's clock, which is the one that all processes share."""
        seconds, microseconds = self.redis.time()
        return float(seconds + microseconds / 1e6)


def connect(url: str, *, even_unfinished: bool = False) -> Ledger:
    """Answers or fails within a few seconds, whether Redis is down or frozen."""
    address = address_of(url)
    try:
        with _client(url, _ANSWER_SECONDS) as probe:
            stored_format, unfinished = probe.hmget(keys.META, "format", keys.UNFINISHED)
    except ValueError:
        raise ChargewatchError(
            "CHARGEWATCH_REDIS_URL is not a Redis URL. Write it like redis://:PASSWORD@HOST:6379/0, "
            "with any special character of the password percent-encoded."
        ) from None
    except redis.RedisError as error:
        raise unavailable(error, address) from None
    if int(stored_format or keys.FORMAT) > keys.FORMAT:
        raise LedgerDisagrees(
            f"The ledger at {address} has format {stored_format}, and this version reads up to {keys.FORMAT}. "
            "Upgrade chargewatch."
        )
    if unfinished and not even_unfinished:
        raise LedgerUnavailable(
            f"The ledger at {address} holds only part of a backup. Unless `chargewatch restore` is still running, "
            "run it again."
        )
    return Ledger(_client(url, _COMMAND_SECONDS), address)


def cannot_save(error: Exception) -> bool:
    """Before version 7, Redis wraps the reply in a script's own error."""
    return isinstance(error, DiskFailed) or (isinstance(error, redis.ResponseError) and "MISCONF" in str(error))


def unavailable(error: Exception, address: str = "") -> LedgerUnavailable:
    where = f"Redis at {address}" if address else "Redis"
    if isinstance(error, redis.AuthenticationError):
        return LedgerUnavailable(f"{where} refused the password. Correct it in CHARGEWATCH_REDIS_URL.")
    if isinstance(error, redis.OutOfMemoryError):
        return LedgerUnavailable(f"{where} is full. Raise its maxmemory or archive a closed period, then try again.")
    if cannot_save(error):
        return LedgerUnavailable(f"{where} cannot write to its disk. Free some space or see its log, then try again.")
    if isinstance(error, redis.BusyLoadingError):
        return LedgerUnavailable(f"{where} is still loading its data. Try again in a moment.")
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return LedgerUnavailable(
            f"{where} has a certificate that is not trusted, or not for that name. Check the host in "
            "CHARGEWATCH_REDIS_URL, and name your authority's certificate with ?ssl_ca_certs=FILE."
        )
    return LedgerUnavailable(
        f"Cannot reach {where} ({type(error).__name__}). Start it with `chargewatch up`, or check "
        "CHARGEWATCH_REDIS_URL, then try again. Nothing is stored twice."
    )


def address_of(url: str) -> str:
    """Host and port, or the socket's path: never the password, even in a URL that is malformed."""
    scheme, _, rest = url.partition("password=")[0].partition("://")
    try:
        parts = urlsplit(f"{scheme}://{rest.rpartition('@')[2]}")
    except ValueError:
        return "the configured address"
    return parts.path if parts.scheme == "unix" else parts.netloc


def chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def _client(url: str, timeout: float) -> Any:
    return redis.Redis.from_url(
        url,
        decode_responses=True,
        protocol=2,
        socket_connect_timeout=_ANSWER_SECONDS,
        socket_timeout=timeout,
        retry=Retry(NoBackoff(), 0),
    )


@cache
def _source(name: str) -> str:
    names = ", ".join(f"{key} = '{value}'" for key, value in vars(keys).items() if key.isupper())
    scripts = files("ledger") / "scripts"
    return f"local K = {{{names}}}\n" + "".join(
        (scripts / f"{part}.lua").read_text("utf-8") for part in ("shared", name)
    )
