"""Where the model is, from the settings alone."""

from dataclasses import dataclass, field
from ipaddress import ip_address

import httpx

from schemas.addresses import web_address
from schemas.errors import ChargewatchError
from schemas.model import Usage
from schemas.settings import Settings

_OWN_DOMAINS = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


@dataclass(frozen=True)
class Endpoint:
    model: str
    base_url: httpx.URL = field(repr=False)
    key: str = field(repr=False)
    settings: Settings = field(repr=False)

    @property
    def on_this_machine(self) -> bool:
        try:
            return ip_address(self.base_url.host).is_loopback
        except ValueError:
            return self.base_url.host == "localhost"

    @property
    def hosted(self) -> bool:
        """A guess from the address, unless set: a local gateway may forward to a hosted model."""
        if self.settings.model_hosted is not None:
            return self.settings.model_hosted
        host = self.base_url.host
        try:
            return ip_address(host).is_global
        except ValueError:
            return "." in host and not host.endswith(_OWN_DOMAINS)

    def url(self, path: str) -> httpx.URL:
        return self.base_url.copy_with(path=self.base_url.path.rstrip("/") + path)

    def cost(self, usage: Usage) -> float | None:
        card = self.settings
        if card.model_price_input is None or card.model_price_output is None:
            return None
        priced = [
            (usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens, None),
            (usage.cached_tokens, card.model_price_cached),
            (usage.cache_write_tokens, card.model_price_cache_write),
            (usage.output_tokens, card.model_price_output),
        ]
        return float(sum(n * (card.model_price_input if price is None else price) for n, price in priced) / 10**6)


def endpoint_of(settings: Settings) -> Endpoint:
    """There is no default address, so a record goes only where somebody has sent it."""
    if not settings.model or not settings.model_base_url:
        raise ChargewatchError(
            "The model and cascade readers need a model. Set CHARGEWATCH_MODEL and CHARGEWATCH_MODEL_BASE_URL "
            "(such as http://127.0.0.1:8080/v1), or use the rules reader."
        )
    if (url := web_address(settings.model_base_url)) is None:
        raise ChargewatchError("CHARGEWATCH_MODEL_BASE_URL is not a web address. Write it like http://HOST:8080/v1.")
    key = settings.model_api_key.get_secret_value().strip() if settings.model_api_key else ""
    if not (key.isascii() and key.isprintable()):
        raise ChargewatchError("CHARGEWATCH_MODEL_API_KEY holds a character that no key has. Copy it again.")
    if (settings.model_price_input is None) != (settings.model_price_output is None):
        raise ChargewatchError(
            "A rate card needs CHARGEWATCH_MODEL_PRICE_INPUT and _PRICE_OUTPUT. Set both or neither."
        )
    return Endpoint(settings.model, httpx.URL(url), key, settings)
