"""The public surface as sorted lines, each one promise. `make surface` writes them to the snapshot.

An addition only adds lines. A new required input is no addition, so it changes its owner's `requires` line.
"""

import inspect
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_type_hints
from unittest import mock

import typer
from fakeredis import FakeRedis, FakeServer
from fastapi import FastAPI
from prometheus_client.parser import text_string_to_metric_families
from pydantic import TypeAdapter

import chargewatch
from board import api
from chargewatch.cli.commands import app
from chargewatch.cli.dead_letters import DeadLetter
from chargewatch.cli.shared.ai_status import AiStatus
from chargewatch.cli.shared.terminal import ExitStatus
from evals.figures import MEANINGS
from evals.scores import Scores
from ledger.connection import Ledger
from ledger.status import Status
from monitoring.doctor import Check
from monitoring.event_schemas import schema_files
from monitoring.metrics import render_metrics
from monitoring.pack.container import Manifest
from monitoring.stats import Stats
from producers.headers.mapping import Mapping, builtin_mappings
from producers.headers.spellings import ENTRY_FIELDS
from producers.inspection import Inspection
from schemas.drills import Drill
from schemas.pilot import Aggregate
from schemas.policy import Policy
from schemas.receipts import Receipt, Rejection
from schemas.report import Report
from schemas.settings import Settings
from tests.workbench import Workbench

SNAPSHOT = Path(__file__).parent / "data" / "public-surface.txt"

Schema = dict[str, Any]

_OUTPUT_MODELS = {
    "determinations.jsonl": api.DeterminationLine,
    "rejected.jsonl": Rejection,
    "report.json": Report,
    "pilot.json": Aggregate,
    "manifest.json": Manifest,
    "receipt": Receipt,
    "inspect": Inspection,
    "stats": Stats,
    "ai status": AiStatus,
    "drill stop": Drill,
    "eval": Scores,
}


def surface() -> list[str]:
    return sorted({*_command_line(), *_settings(), *_routes(), *_outputs(), *_metrics(), *_inputs(), *_python()})


def visible_commands(command=None, name="chargewatch") -> Iterator[tuple[str, Any]]:
    command = command or typer.main.get_command(app)
    yield name, command
    for word, child in getattr(command, "commands", {}).items():
        if not child.hidden:
            yield from visible_commands(child, f"{name} {word}")


def _command_line() -> Iterator[str]:
    for name, command in visible_commands():
        declared = inspect.signature(command.callback).parameters if command.callback else {}
        required = []
        for position, parameter in enumerate(command.params, 1):
            if parameter.hidden:
                continue
            for spelling in parameter.opts if parameter.param_type_name == "option" else [f"argument {position}"]:
                schema = TypeAdapter(declared[parameter.name].annotation).json_schema() | {"default": parameter.default}
                yield from shape(f"{name} {spelling}", schema, given=True)
                required += [spelling] if parameter.required else []
        yield _requires(name, required)
    yield from (f"exit status {status.value}: {status.name.lower().replace('_', ' ')}" for status in ExitStatus)


def _settings() -> Iterator[str]:
    schema = Settings.model_json_schema()
    for name, field in schema["properties"].items():
        yield from shape(f"setting {(Settings.model_config['env_prefix'] + name).upper()}", field, schema, given=True)
    yield _requires("settings", schema.get("required", ()))


def _routes() -> Iterator[str]:
    server = FastAPI()
    server.include_router(api.router)
    described = server.openapi()
    for path, operations in described["paths"].items():
        for method, operation in operations.items():
            route, parameters = f"route {method.upper()} {path}", operation.get("parameters", ())
            yield _requires(route, [each["name"] for each in parameters if each["required"]])
            for each in parameters:
                yield from shape(f"{route} ?{each['name']}", each["schema"], described, given=True)
            for media_type in operation.get("requestBody", {}).get("content", ()):
                yield f"{route} takes {media_type}"
            for status, response in operation["responses"].items():
                body = response.get("content", {}).get("application/json", {}).get("schema", {})
                yield from shape(f"{route} {status}", body, described)


def _outputs() -> Iterator[str]:
    for text in schema_files().values():
        schema = json.loads(text)
        yield from shape(f"event {schema['title']}", schema)
    for name, model in _OUTPUT_MODELS.items():
        yield from shape(f"output {name}", model.model_json_schema(mode="serialization"))
    yield from (f"output eval figures has {name}" for name in MEANINGS)
    for name, record in {"status": Status, "doctor": Check, "dead list": DeadLetter}.items():
        for field, hint in get_type_hints(record).items():
            yield from shape(f"output {name} {field}", TypeAdapter(hint).json_schema())


def _metrics() -> Iterator[str]:
    """From a ledger with a table and a memory limit, without which two metrics have no sample."""
    ledger = Ledger(FakeRedis(server=FakeServer(), decode_responses=True, protocol=2))
    Workbench(ledger).tables(charge_numbers="charge_number\nCN-1\n")
    with mock.patch.object(ledger.redis, "info", return_value={"used_memory": 1, "maxmemory": 2}):
        text = render_metrics(ledger).decode()
    for family in text_string_to_metric_families(text):
        for sample in family.samples:
            yield f"metric {sample.name}: {family.type} by {', '.join(sorted(sample.labels)) or 'nothing'}"
            for label, value in sample.labels.items():
                if label != "le":
                    yield f"metric {sample.name} {label} may be {value}"


def _inputs() -> Iterator[str]:
    for name, model, set_by_the_loader in (("policy", Policy, {"version", "text"}), ("mapping", Mapping, {"name"})):
        schema = model.model_json_schema()
        schema["properties"] = {k: v for k, v in schema["properties"].items() if k not in set_by_the_loader}
        schema["required"] = set(schema.get("required", ())) - set_by_the_loader
        yield from shape(name, schema, given=True)
    yield from (f"mapping columns has {field}" for field in ENTRY_FIELDS)
    yield from (f"mapping built in: {name}" for name in builtin_mappings())


def _python() -> Iterator[str]:
    for name in chargewatch.__all__:
        value, where = getattr(chargewatch, name), f"python chargewatch.{name}"
        if inspect.isclass(value):
            yield f"{where} is {'an exception' if issubclass(value, Exception) else 'a class'}"
            continue
        signature = inspect.signature(value)
        yield f"{where} returns {inspect.formatannotation(signature.return_annotation).rpartition('.')[2]}"
        yield _requires(where, [each.name for each in signature.parameters.values() if each.default is each.empty])
        for position, each in enumerate(signature.parameters.values(), 1):
            place = "keyword" if each.kind is each.KEYWORD_ONLY else f"argument {position}"
            yield f"{where} {place} {each.replace(annotation=each.empty)}"


def shape(where: str, schema: Schema, document: Schema | None = None, *, given: bool = False) -> Iterator[str]:
    """What a JSON Schema promises. `given` marks what users give us, whose defaults and required keys matter."""
    document = document or schema
    choices = [_resolved(choice, document) for choice in schema.get("anyOf", [schema])]
    yield f"{where}: {' or '.join(sorted({_type_of(choice) for choice in choices}))}"
    if given and schema.get("default") not in (None, []):
        yield f"{where} defaults to {json.dumps(schema['default'], default=str)}"
    for choice in choices:
        for value in choice.get("enum", [choice["const"]] if "const" in choice else ()):
            yield f"{where} may be {value}"
        if given and "properties" in choice:
            yield _requires(where, choice.get("required", ()))
        for key, part in _parts(choice).items():
            yield from shape(f"{where} {key}", part, document, given=given)


def _parts(schema: Schema) -> dict[str, Schema]:
    parts = {"[]": schema.get("items"), "*": schema.get("additionalProperties"), **schema.get("properties", {})}
    parts |= {f"[{index}]": item for index, item in enumerate(schema.get("prefixItems", ()))}
    return {key: part for key, part in parts.items() if isinstance(part, dict)}


def _resolved(schema: Schema, document: Schema) -> Schema:
    if "$ref" not in schema:
        return schema
    for step in schema["$ref"].split("/")[1:]:
        document = document[step]
    return document


def _type_of(schema: Schema) -> str:
    return schema.get("format") or schema.get("type", "anything")


def _requires(where: str, names) -> str:
    return f"{where} requires {', '.join(sorted(names)) or 'nothing'}"


if __name__ == "__main__":
    SNAPSHOT.write_text("\n".join(surface()) + "\n", "utf-8")
