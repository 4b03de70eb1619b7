from pydantic import BaseModel, ConfigDict


class Strict(BaseModel):
    """Immutable, and refuses a field that it does not list."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True, defer_build=True)
