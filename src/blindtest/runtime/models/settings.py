"""Which model is called, where, with whose key and at what price."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from blindtest.records.base import Amount
from blindtest.runtime.endpoints import MAX_REPLY_BYTES, Concurrency, Seconds, Size, Variable, origin_of
from blindtest.runtime.engine import Settings

Provider = Literal["openai", "anthropic", "azure"]

_VENDOR_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_VENDOR_KEYS = {
    ("openai", "https://api.openai.com"): "OPENAI_API_KEY",
    ("anthropic", "https://api.anthropic.com"): "ANTHROPIC_API_KEY",
}


class ModelSettings(Settings, frozen=True, kw_only=True):
    """The settings of every engine that calls a model. What is None is not sent."""

    deterministic: bool = False
    provider: Provider = "openai"
    """The wire format. `openai` also serves Ollama, vLLM, llama.cpp and gateways."""
    model: str = ""
    base_url: str | None = None
    api_key_env: Variable | None = None
    api_version: str | None = None
    """Azure: use this dated API, and not v1."""
    structured: bool = True
    """The server is given a JSON Schema to hold the reply to."""
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    top_p: Annotated[float, Meta(ge=0, le=1)] | None = None
    seed: int | None = None
    max_tokens: Annotated[int, Meta(ge=1)] | None = None
    max_tokens_parameter: Literal["max_tokens", "max_completion_tokens"] | None = None
    extra: dict[str, Any] = {}
    """More fields for the request, such as `reasoning_effort`."""
    input_price: Amount | None = None
    output_price: Amount | None = None
    """Both are for a million tokens."""
    max_reply_bytes: Size = MAX_REPLY_BYTES
    timeout: Seconds = 120
    concurrency: Concurrency = 8

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise ValueError('"model" is missing. Name one, as in --set model=NAME')
        if self.provider == "azure" and not (self.base_url and self.api_key_env):
            raise ValueError('Azure needs "base_url", the endpoint of your resource, and "api_key_env"')
        if self.api_version and self.provider != "azure":
            raise ValueError('"api_version" is only for the provider "azure"')
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError('set both "input_price" and "output_price", each for a million tokens')
        if "?" in self.url:
            raise ValueError('"base_url" cannot hold a query. For Azure, set "api_version"')
        origin_of(self.url)

    @property
    def url(self) -> str:
        """The base, even if a whole endpoint was pasted."""
        given = (self.base_url or _VENDOR_URLS[self.provider]).rstrip("/")
        return given.removesuffix("/chat/completions").removesuffix("/v1/messages")

    @property
    def origin(self) -> str:
        return origin_of(self.url)

    @property
    def at_vendor(self) -> bool:
        return (self.provider, self.origin) in _VENDOR_KEYS

    @property
    def key_variable(self) -> str | None:
        """A vendor's usual variable goes to that vendor alone, unless the manifest names it."""
        return self.api_key_env or _VENDOR_KEYS.get((self.provider, self.origin))

    def requests(self) -> tuple[str, ...]:
        return (f"key:{self.key_variable}@{self.origin}" if self.key_variable else f"host:{self.origin}",)

    def model_name(self) -> str:
        return self.model

    def cost(self, input_tokens: int | None, output_tokens: int | None) -> float | None:
        if self.input_price is None or self.output_price is None:
            return None
        if input_tokens is None or output_tokens is None:
            return None
        return round((input_tokens * self.input_price + output_tokens * self.output_price) / 1e6, 10)
