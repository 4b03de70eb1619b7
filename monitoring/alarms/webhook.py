"""The operators' webhook. It gets an alarm's event, and `text` for chat tools that show only that."""

import httpx
import structlog

from schemas.addresses import web_address
from schemas.errors import ChargewatchError
from schemas.events import AlarmCleared, AlarmRaised

_TIMEOUT_SECONDS = 3


class Webhook:
    def __init__(self, url: str) -> None:
        if (address := web_address(url)) is None:
            raise ChargewatchError(
                "CHARGEWATCH_ALARM_WEBHOOK is not a web address. Write it like https://HOST/PATH, or unset it."
            )
        self._url = address

    def send(self, event: AlarmRaised | AlarmCleared) -> bool:
        """True once the receiver has taken it. The address may hold a secret, so it is never logged."""
        body = {**event.model_dump(mode="json", exclude_none=True), "text": _text(event)}
        headers = {"Idempotency-Key": event.id} if event.id else {}
        try:
            with httpx.stream("POST", self._url, json=body, headers=headers, timeout=_TIMEOUT_SECONDS) as reply:
                if reply.is_success:
                    return True
                cause = f"HTTP {reply.status_code}"
        except httpx.HTTPError as error:
            cause = type(error).__name__
        structlog.get_logger().warning("webhook.failed", alarm=event.alarm, cause=cause)
        return False


def _text(event: AlarmRaised | AlarmCleared) -> str:
    name = f"{event.alarm} ({event.subject})" if event.subject else event.alarm
    if isinstance(event, AlarmCleared):
        return f"chargewatch: {name} has cleared."
    return f"chargewatch: {name}. {event.summary} {event.change} {event.remedy}"
