"""The two wire formats: OpenAI-compatible chat completions, and Anthropic's messages."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from schemas.model import Failure, Prompt, Usage
from worker.model.endpoint import Endpoint


class Completion(NamedTuple):
    text: str
    usage: Usage
    failure: Failure | None


class Protocol(NamedTuple):
    path: str
    headers: Callable[[str], dict[str, str]]
    body: Callable[[Prompt, Endpoint], dict[str, Any]]
    read: Callable[[bytes], Completion]  # raises ValidationError


_STOPS: dict[str | None, Failure | None] = {
    **dict.fromkeys(("stop", "end_turn", "stop_sequence")),
    **dict.fromkeys(("length", "max_tokens", "model_context_window_exceeded"), Failure.CUT_OFF),
    **dict.fromkeys(("content_filter", "refusal"), Failure.REFUSED),
}


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _ChatReply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: Any = None


class _Block(BaseModel):
    type: str
    text: str = ""


class _MessagesReply(BaseModel):
    content: list[_Block]
    stop_reason: str | None = None
    usage: Any = None


def _chat_body(prompt: Prompt, endpoint: Endpoint) -> dict[str, Any]:
    settings = endpoint.settings
    schema = {"name": prompt.reply_name, "strict": True, "schema": prompt.reply_schema}
    return {
        "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}],
        settings.model_max_tokens_field: settings.model_max_tokens,
        **({"response_format": {"type": "json_schema", "json_schema": schema}} if settings.model_send_schema else {}),
    }


def _read_chat(body: bytes) -> Completion:
    reply = _ChatReply.model_validate_json(body)
    choice = reply.choices[0]
    usage = Usage(
        input_tokens=_count(reply.usage, "prompt_tokens"),
        cached_tokens=_count(reply.usage, "prompt_tokens_details", "cached_tokens"),
        output_tokens=_count(reply.usage, "completion_tokens"),
    )
    stop = "refusal" if choice.message.refusal else choice.finish_reason
    return Completion(choice.message.content or "", usage, _STOPS.get(stop, Failure.UNPARSEABLE))


def _messages_body(prompt: Prompt, endpoint: Endpoint) -> dict[str, Any]:
    output = {"format": {"type": "json_schema", "schema": prompt.reply_schema}}
    return {
        "system": [{"type": "text", "text": prompt.system, "cache_control": {"type": "ephemeral"}}],
        "messages": [{"role": "user", "content": prompt.user}],
        "max_tokens": endpoint.settings.model_max_tokens,
        **({"output_config": output} if endpoint.settings.model_send_schema else {}),
    }


def _read_messages(body: bytes) -> Completion:
    reply = _MessagesReply.model_validate_json(body)
    fresh, read, written, output = (
        _count(reply.usage, f"{kind}_tokens")
        for kind in ("input", "cache_read_input", "cache_creation_input", "output")
    )
    text = "".join(block.text for block in reply.content if block.type == "text")
    usage = Usage(fresh + read + written, read, written, output)
    return Completion(text, usage, _STOPS.get(reply.stop_reason, Failure.UNPARSEABLE))


def _count(usage: Any, *path: str) -> int:
    """Servers leave out or null any part of the usage, which never spoils an answer."""
    for name in path:
        usage = usage.get(name) if isinstance(usage, dict) else None
    return usage if isinstance(usage, int) and 0 <= usage < 10**9 else 0


PROTOCOLS = {
    "openai": Protocol(
        "/chat/completions",
        lambda key: {"authorization": f"Bearer {key}"} if key else {},
        _chat_body,
        _read_chat,
    ),
    "anthropic": Protocol(
        "/v1/messages",
        lambda key: {"anthropic-version": "2023-06-01", **({"x-api-key": key} if key else {})},
        _messages_body,
        _read_messages,
    ),
}
