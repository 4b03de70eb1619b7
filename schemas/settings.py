"""Settings, from CHARGEWATCH_* in the environment. A flag overrides its variable."""

import os
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from schemas.errors import ChargewatchError


def _default_data_dir() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "chargewatch"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="CHARGEWATCH_", env_ignore_empty=True, frozen=True)

    redis_url: SecretStr | None = None  # unset: the Redis that `up` keeps in the data folder
    data_dir: Path = Field(default_factory=_default_data_dir)
    pseudonym_key: SecretStr | None = None
    feed_token: SecretStr | None = None  # what `poll` sends as a bearer token
    reclaim_seconds: float = Field(default=30, gt=0)
    max_backlog: int = Field(default=2_000_000, ge=1)

    alarm_webhook: SecretStr | None = None
    alarm_silent_days: int = Field(default=2, ge=1)  # working days
    alarm_table_days: int = Field(default=14, ge=1)
    alarm_backlog_seconds: int = Field(default=300, ge=1)
    alarm_close_days: int = Field(default=7, ge=0)
    alarm_min_flag_rate: float = Field(default=0.001, ge=0, le=1)
    alarm_max_flag_rate: float = Field(default=0.10, ge=0, le=1)
    alarm_max_undecided_rate: float = Field(default=0.10, ge=0, le=1)

    model: str | None = None
    model_provider: Literal["openai", "anthropic"] = "openai"
    model_base_url: str | None = None
    model_api_key: SecretStr | None = None
    model_hosted: bool | None = None  # unset: told from the address
    model_concurrency: int = Field(default=4, ge=1, le=64)
    model_timeout_seconds: float = Field(default=120, gt=0)
    model_temperature: float | None = Field(default=None, ge=0, le=2)
    model_max_tokens: int = Field(default=2048, ge=1)
    model_max_tokens_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    model_send_schema: bool = True
    model_price_input: Decimal | None = Field(default=None, ge=0)  # each for a million tokens
    model_price_cached: Decimal | None = Field(default=None, ge=0)
    model_price_cache_write: Decimal | None = Field(default=None, ge=0)
    model_price_output: Decimal | None = Field(default=None, ge=0)
    max_calls_per_day: int | None = Field(default=None, ge=0)


def load_settings(**flags: Any) -> Settings:
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        name = f"CHARGEWATCH_{fault['loc'][0]}".upper()
        raise ChargewatchError(f"{name}: {fault['msg']}. Change it or unset it.") from None
