"""The events' published JSON Schemas. Write them with `python -m monitoring.event_schemas docs/events`."""

import json
import sys
from pathlib import Path

from schemas.events import EVENT_TYPES, BaseEvent


def schema_files() -> dict[str, str]:
    return {f"{name}.schema.json": _schema(name, kind) for name, kind in EVENT_TYPES.items()}


def _schema(name: str, kind: type[BaseEvent]) -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **kind.model_json_schema(), "title": name}
    schema["properties"] |= {"id": {"type": "string"}, "time": {"type": "string", "format": "date-time"}}
    schema["required"] = ["id", "time", "event", "version", *schema.get("required", ())]
    return json.dumps(schema, indent=2) + "\n"


if __name__ == "__main__":
    for file, text in schema_files().items():
        Path(sys.argv[1], file).write_text(text, "utf-8")
