"""A vendor's SDK, set up so that the manifest alone decides where a call goes and what it carries."""

import asyncio
import ssl
from typing import TYPE_CHECKING, Any

import aiohttp

from blindtest.runtime.endpoints import CONNECT_SECONDS, is_loopback, timed_out, unreachable
from blindtest.runtime.models.settings import ModelSettings
from blindtest.runtime.models.wire import endpoint, read_refusal
from blindtest.version import __version__

if TYPE_CHECKING:
    from httpx2 import Request

ANTHROPIC_VERSION = "2023-06-01"
"""The version of the format that `wire` reads."""


class Connection:
    """Posts bytes and returns bytes: the SDKs' typed methods cost more CPU than all the rest of a call."""

    def __init__(self, settings: ModelSettings, key: str | None) -> None:
        self._url, self._origin, self._timeout = endpoint(settings), settings.origin, settings.timeout
        self._headers = {"content-type": "application/json", "user-agent": f"blindtest/{__version__}"}
        self._sdk: Any
        if settings.provider == "anthropic":
            import anthropic

            self._sdk = anthropic
            self._client: Any = anthropic.AsyncAnthropic(
                **self._options(key), open_telemetry={"traces": {"enabled": False}, "propagation": False}
            )
            self._headers["anthropic-version"] = ANTHROPIC_VERSION
        else:
            import openai

            self._sdk = openai
            self._client = openai.AsyncOpenAI(**self._options(key))
        if key:
            self._headers |= {"api-key": key} if settings.provider == "azure" else self._client.auth_headers

    def _options(self, key: str | None) -> dict[str, Any]:
        transport = self._sdk.DefaultAioHttpClient(
            # Loading the trusted certificates takes as long as 30 calls, and plain HTTP needs none.
            verify=self._origin.startswith("https:") or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            follow_redirects=False,
            trust_env=not is_loopback(self._origin),
            event_hooks={"request": [self._replace_headers]},
        )
        return {
            "api_key": key or "none",  # Given no key, an SDK looks for one of its own.
            "base_url": self._origin,
            "max_retries": 0,
            "timeout": self._sdk.Timeout(None, connect=CONNECT_SECONDS),
            "http_client": transport,
        }

    async def _replace_headers(self, request: "Request") -> None:
        """The SDKs add what they find in the environment: an organisation, a project, any header."""
        request.headers = type(request.headers)(self._headers)

    async def post(self, body: bytes) -> bytes:
        """The body of a 2xx reply. Raises `CallFailed`, with no cause that could show a reply."""
        try:
            async with asyncio.timeout(self._timeout):
                reply: bytes = await self._client.post(self._url, cast_to=bytes, content=body)
                return reply
        except TimeoutError:
            failure = timed_out(self._origin, self._timeout)
        except self._sdk.APIStatusError as error:
            failure = read_refusal(
                self._origin, error.status_code, error.response.headers, error.response.content
            )
        except (self._sdk.APIConnectionError, aiohttp.ClientError):  # OpenAI's SDK lets some through.
            failure = unreachable(self._origin)
        raise failure

    async def close(self) -> None:
        await self._client.close()
