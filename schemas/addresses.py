"""The web addresses that users give: a feed's, a model's and a webhook's."""

import re

from pydantic import AnyHttpUrl, ValidationError

# A browser would guess the host of `http:/v1`. Records go only where somebody has sent them.
_NAMES_ITS_HOST = re.compile(r"https?://[^/\\]", re.IGNORECASE)


def web_address(text: str) -> str | None:
    """In the form that any client takes, or `None` if it is no such address."""
    try:
        return str(AnyHttpUrl(text)) if _NAMES_ITS_HOST.match(text.strip()) else None
    except ValidationError:
        return None
