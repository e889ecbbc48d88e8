"""The two wire formats: what is sent, and what a reply or a refusal says."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple
from urllib.parse import quote

import msgspec

from blindtest.runtime.endpoints import refusal
from blindtest.runtime.models.settings import ModelSettings
from blindtest.runtime.work import CallFailed

ANTHROPIC_MAX_TOKENS = 4096
"""That API wants a limit in every request, and all of its models take this one."""

_FINISHED = ("stop", "end_turn", "stop_sequence", "eos", "eos_token")
_TOO_LONG = (b"exceed_context_size_error", b"context_length_exceeded", b"prompt is too long")
_ADVICE = {
    b"max_completion_tokens": 'Check "max_tokens" and "max_tokens_parameter".',
    b"max_tokens": 'Check "max_tokens" and "max_tokens_parameter".',
    b"temperature": 'This model may not take "temperature".',
    b"top_p": 'This model may not take "top_p".',
    b"response_format": 'If the server takes no schema, set "structured" to false.',
    b"output_config": 'If the server takes no schema, set "structured" to false.',
}


class Completion(NamedTuple):
    text: str
    flaw: str | None
    """Why the text must not be used."""
    input_tokens: int | None
    output_tokens: int | None


def endpoint(settings: ModelSettings) -> str:
    """The address that is posted to."""
    if settings.provider == "anthropic":
        return f"{settings.url.removesuffix('/v1')}/v1/messages"
    if settings.provider == "openai":
        return f"{settings.url}/chat/completions"
    resource = settings.url.removesuffix("/v1").removesuffix("/openai")
    if settings.api_version is None:
        return f"{resource}/openai/v1/chat/completions"
    deployment, version = quote(settings.model, safe=""), quote(settings.api_version, safe="")
    return f"{resource}/openai/deployments/{deployment}/chat/completions?api-version={version}"


def request_body(settings: ModelSettings, system: str, user: str, schema: dict[str, Any] | None) -> bytes:
    """Only what the manifest sets is sent: recent models refuse even the default temperature."""
    write = _anthropic_fields if settings.provider == "anthropic" else _openai_fields
    sampling = {"temperature": settings.temperature, "top_p": settings.top_p, "seed": settings.seed}
    fields = {"model": settings.model, **write(settings, system, user, schema), **sampling}
    return msgspec.json.encode(settings.extra | {name: v for name, v in fields.items() if v is not None})


def _openai_fields(
    settings: ModelSettings, system: str, user: str, schema: dict[str, Any] | None
) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "messages": [{"role": "system", "content": system}, {"role": "user", "content": user}]
    }
    if settings.max_tokens:
        # OpenAI's reasoning models refuse the older name, and Ollama knows no other.
        hosted = settings.at_vendor or settings.provider == "azure"
        usual = "max_completion_tokens" if hosted else "max_tokens"
        fields[settings.max_tokens_parameter or usual] = settings.max_tokens
    if schema:
        form = {"name": "reply", "strict": True, "schema": schema}
        fields["response_format"] = {"type": "json_schema", "json_schema": form}
    return fields


def _anthropic_fields(
    settings: ModelSettings, system: str, user: str, schema: dict[str, Any] | None
) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "system": system,
        "messages": [{"role": "user", "content": user}],
        "max_tokens": settings.max_tokens or ANTHROPIC_MAX_TOKENS,
    }
    if schema:
        form = {"format": {"type": "json_schema", "schema": schema}}
        given = settings.extra.get("output_config")
        fields["output_config"] = given | form if isinstance(given, dict) else form
    return fields


_Tokens = Annotated[int, msgspec.Meta(ge=0, le=10**9)] | None


class _Usage(msgspec.Struct):
    prompt_tokens: _Tokens = None
    completion_tokens: _Tokens = None
    input_tokens: _Tokens = None
    output_tokens: _Tokens = None
    cache_creation_input_tokens: _Tokens = None
    cache_read_input_tokens: _Tokens = None


class _Block(msgspec.Struct):
    type: str
    text: str = ""


class _ChatMessage(msgspec.Struct):
    content: str | list[_Block] | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _ChatMessage
    finish_reason: str | None = None


class _OpenAIReply(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    usage: _Usage | None = None

    def completion(self) -> Completion:
        choice, usage = self.choices[0], self.usage or _Usage()
        flaw = _flaw("refusal" if choice.message.refusal else choice.finish_reason)
        return Completion(_text(choice.message.content), flaw, usage.prompt_tokens, usage.completion_tokens)


class _AnthropicReply(msgspec.Struct):
    content: list[_Block]
    stop_reason: str | None = None
    usage: _Usage | None = None

    def completion(self) -> Completion:
        usage = self.usage or _Usage()
        cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
        sent = None if usage.input_tokens is None else usage.input_tokens + cached
        return Completion(_text(self.content), _flaw(self.stop_reason), sent, usage.output_tokens)


def read_completion(settings: ModelSettings, body: bytes) -> Completion:
    try:
        if settings.provider == "anthropic":
            return msgspec.json.decode(body, type=_AnthropicReply).completion()
        return msgspec.json.decode(body, type=_OpenAIReply).completion()
    except (ValueError, RecursionError):
        flaw = f'it is not in the format of the provider "{settings.provider}"'
        return Completion("", flaw, None, None)


def _text(content: str | list[_Block] | None) -> str:
    if isinstance(content, list):
        return "".join(block.text for block in content if block.type == "text")
    return content or ""


def _flaw(stop_reason: str | None) -> str | None:
    if stop_reason is None or stop_reason in _FINISHED:
        return None
    if stop_reason in ("length", "max_tokens", "model_context_window_exceeded"):
        return 'it was cut off. Raise "max_tokens", or the context size of the server'
    if stop_reason in ("refusal", "content_filter"):
        return "the model refused, or a filter stopped it"
    return "the model did not finish"


def read_refusal(origin: str, status: int, headers: Mapping[str, str], body: bytes) -> CallFailed:
    """What a status means from a model server, with advice of our own for what its body mentions."""
    said = f"{origin} answered {status}"
    if status == 400 and b'"Your credit balance is too low' in body:
        return CallFailed("quota", f"{said}: the credit is used up.", status=status)
    if status in (400, 413, 500) and any(sign in body for sign in _TOO_LONG):
        advice = "The prompt is longer than the model's context."
    elif status in (400, 422):
        advice = next((advice for sign, advice in _ADVICE.items() if sign in body), "")
    elif status == 404:
        advice = 'Check "model" and "base_url", which often ends in /v1.'
    else:
        advice = ""
    if advice:
        return CallFailed("provider_error", f"{said}. {advice}", status=status, lasting=True)
    return refusal(origin, status, headers, body)
