"""The gateway's calls to the model server. They alone carry the key."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import aiohttp
from msgspec.structs import replace

from blindtest.runtime import endpoints
from blindtest.runtime.gateway.messages import Json
from blindtest.runtime.gateway.replies import read_object
from blindtest.runtime.gateway.requests import APIS, Api, Request
from blindtest.runtime.gateway.settings import GatewaySettings
from blindtest.runtime.models import wire
from blindtest.runtime.models.credentials import Credentials
from blindtest.runtime.models.refusals import error_within, read_refusal
from blindtest.runtime.work import CallFailed, Work, unusable

PASSED_HEADERS = ("anthropic-version", "anthropic-beta", "openai-beta")
STREAM_OVERHEAD = 50
"""A stream wraps each token in an event, so it may be this many times `max_reply_bytes`."""
GATHER_SECONDS = 0.1
"""The wait between reads of a stream, once it has lasted that long.

Waking for every token would cost several times as much as all the rest of a call.
"""


class Reply(NamedTuple):
    """A stream that has begun, or else a whole body."""

    stream: aiohttp.ClientResponse | None
    body: bytes = b""
    fields: Json = {}


@dataclass
class GivenUp(Exception):
    """A call has had all the tries that the failure policy allows."""

    error: CallFailed
    stops: str | None
    """Why no other case should be tried either."""
    body: bytes
    """What the server said, if it refused this one request. The code may be able to mend that."""


class _Call(NamedTuple):
    id: str = "call"


class _Rejected(Exception):
    def __init__(self, error: CallFailed, body: bytes) -> None:
        self.error, self.body = error, body


class Upstream:
    """Build it on the event loop that uses it."""

    def __init__(self, settings: GatewaySettings, credentials: Credentials) -> None:
        self._settings, self._origin = settings, settings.origin
        self._secrets = [token.encode() for token in endpoints.bare_secrets(credentials.secrets)]
        self.slots = asyncio.Semaphore(settings.concurrency)
        """Hold one for each call."""
        self._addresses = {api: _addresses(settings, api) for api in APIS}
        headers = {"content-type": "application/json"}
        if key := credentials.key:
            name = {"openai": "authorization", "azure": "api-key"}.get(settings.provider, "x-api-key")
            headers[name] = f"Bearer {key}" if name == "authorization" else key
        self._session = endpoints.open_session(self._origin, headers | credentials.headers, settings.timeout)

    async def close(self) -> None:
        await self._session.close()

    async def send(
        self, request: Request, headers: Mapping[str, str], on_failure: Callable[[CallFailed], None]
    ) -> Reply:
        """Raises `GivenUp`. The one call is tried again, so that the case's earlier calls are not."""
        passed = {name: headers[name] for name in PASSED_HEADERS if name in headers}
        work: Work[_Call, None] = Work([_Call()], jobs=1, on_result=lambda *_: None)
        while True:
            if (call := work.take()) is None:
                await asyncio.sleep(work.pause)
                continue
            try:
                return await self._try(request, passed)
            except _Rejected as rejected:
                error, body = rejected.error, rejected.body
            except CallFailed as failed:
                error, body = failed, b""
            on_failure(error)
            work.fail(call, error)
            if work.finished:
                raise GivenUp(error, work.stopped, body if error.lasting else b"")

    async def lines(self, stream: aiohttp.ClientResponse) -> AsyncIterator[list[bytes]]:
        """The whole lines of a stream, as they arrive. Raises `CallFailed`."""
        unfinished, room = bytearray(), self._settings.max_reply_bytes * STREAM_OVERHEAD
        started = time.monotonic()
        with endpoints.network_failures(self._origin, self._settings.timeout):
            async for chunk in stream.content.iter_any():
                if (room := room - len(chunk)) < 0:
                    raise endpoints.too_long(self._settings.max_reply_bytes)
                whole, newline, rest = chunk.rpartition(b"\n")
                if newline:
                    yield self._without_key(bytes(unfinished + whole + newline)).splitlines(keepends=True)
                    unfinished.clear()
                unfinished += rest
                await _gather(stream, min(GATHER_SECONDS, time.monotonic() - started))
        if unfinished:
            yield [self._without_key(bytes(unfinished))]

    async def _try(self, request: Request, headers: Mapping[str, str]) -> Reply:
        with endpoints.network_failures(self._origin, self._settings.timeout):
            response = await self._post(request, headers)
            succeeded = 200 <= response.status < 300
            if succeeded and response.content_type == "text/event-stream":
                return Reply(response)
            async with response:
                body = self._without_key(await endpoints.start_of(response, self._settings.max_reply_bytes))
        if not succeeded:
            raise _Rejected(read_refusal(self._origin, response.status, response.headers, body), body)
        if len(body) > self._settings.max_reply_bytes:
            raise endpoints.too_long(self._settings.max_reply_bytes)
        if not (fields := read_object(body)):
            raise unusable('it is not a JSON object. Check "base_url"')
        if error := error_within(self._origin, body):
            raise _Rejected(error, body)
        return Reply(None, body, fields)

    async def _post(self, request: Request, headers: Mapping[str, str]) -> aiohttp.ClientResponse:
        for url in (addresses := self._addresses[request.api]):
            response = await self._session.post(
                url, data=request.body, headers=headers, allow_redirects=False
            )
            if response.status != 404:
                self._addresses[request.api] = [url]
                break
            if url != addresses[-1]:
                response.release()
        return response

    def _without_key(self, data: bytes) -> bytes:
        for secret in self._secrets:
            data = data.replace(secret, b"[key]")
        return data


async def _gather(stream: aiohttp.ClientResponse, seconds: float) -> None:
    if not (transport := stream.connection and stream.connection.transport) or transport.is_closing():
        return
    transport.pause_reading()
    try:
        await asyncio.sleep(seconds)
    finally:
        if not transport.is_closing():
            transport.resume_reading()


def _addresses(settings: GatewaySettings, api: Api) -> list[str]:
    """Where an API may be, in the order to try. Many servers speak the other vendor's beside their own."""
    if settings.wire_format != "messages":
        settings = replace(settings, api="responses" if api == "responses" else "chat")
    found = filter(None, (wire.endpoint(settings), wire.fallback_endpoint(settings)))
    return [re.sub(rf"/({'|'.join(APIS)})(?=\?|$)", f"/{api}", url) for url in found]
