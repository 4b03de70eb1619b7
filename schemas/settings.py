"""Settings, from CHARGEWATCH_* in the environment. A flag overrides its variable."""

import os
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
    reclaim_seconds: float = Field(default=30, gt=0)
    max_backlog: int = Field(default=2_000_000, ge=1)

    model: str | None = None
    model_provider: Literal["openai", "anthropic"] = "openai"
    model_base_url: str | None = None
    model_api_key: SecretStr | None = None
    max_calls_per_day: int | None = Field(default=None, ge=0)


def load_settings(**flags: Any) -> Settings:
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        name = f"CHARGEWATCH_{fault['loc'][0]}".upper()
        raise ChargewatchError(f"{name}: {fault['msg']}. Change it or unset it.") from None
