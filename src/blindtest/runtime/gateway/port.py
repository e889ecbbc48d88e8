"""One worker's port on the gateway. A worker has one case at a time, so the port knows whose a call is."""

import asyncio
import logging
import secrets
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec
from aiohttp import ClientResponse, web

from blindtest.runtime.gateway.meter import Meter
from blindtest.runtime.gateway.replies import StreamedReply
from blindtest.runtime.gateway.requests import APIS, Refused, Request, read_request
from blindtest.runtime.gateway.settings import GatewaySettings
from blindtest.runtime.gateway.upstream import GivenUp, Upstream
from blindtest.runtime.models.refusals import error_within
from blindtest.runtime.sandbox import AllowedPort
from blindtest.runtime.work import CallFailed

LARGEST_REQUEST = 32 << 20
LINGER_SECONDS = 2.0
"""How long a call may outlast its case. The count of tokens comes last, and code seldom waits for it."""

_SILENT = logging.Logger(__name__, logging.CRITICAL + 1)
"""aiohttp would print a traceback for each malformed request."""


class Port:
    """With `inside`, the worker listens on its own loopback and hands the socket out. Else we listen here."""

    def __init__(
        self,
        settings: GatewaySettings,
        upstream: Upstream,
        over_budget: Callable[[], str | None],
        *,
        inside: bool,
    ) -> None:
        self._settings, self._upstream, self._over_budget = settings, upstream, over_budget
        # The dummy key also keeps this machine's other users and workers from calling at its expense.
        self._dummy_key = f"blindtest-{secrets.token_hex(16)}"
        self._calls: set[asyncio.Task[Any]] = set()
        self._listening: asyncio.Server | None = None
        self._socket = socket.socket()
        self._socket.bind(("127.0.0.1", 0))  # Even for `inside`, so that the number is no other server's.
        self._channel = list(socket.socketpair()) if inside else []
        number = self._socket.getsockname()[1]
        self.allowed_port = AllowedPort(
            number, self._variables(number), self._channel[1].fileno() if inside else None
        )
        self.meter: Meter | None = None

    def _variables(self, number: int) -> dict[str, str]:
        origin = f"http://127.0.0.1:{number}"
        return {
            **dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_BASE"), f"{origin}/v1"),
            "ANTHROPIC_BASE_URL": origin,
            **dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY"), self._dummy_key),
            **dict.fromkeys(("OPENAI_MODEL", "ANTHROPIC_MODEL"), self._settings.model),
        }

    async def open(self) -> None:
        self._http = web.Server(self._handle, logger=_SILENT, access_log=None)
        self._starting = asyncio.create_task(self._listen())
        if not self._channel:
            await self._starting

    async def _listen(self) -> None:
        loop, listener = asyncio.get_running_loop(), self._socket
        if self._channel:
            sent = asyncio.Event()
            loop.add_reader(self._channel[0], sent.set)
            try:
                await sent.wait()
            finally:
                loop.remove_reader(self._channel[0])
            listener = socket.socket(fileno=socket.recv_fds(self._channel[0], 1, 1)[1][0])
        self._listening = await loop.create_server(self._http, sock=listener)

    async def close(self) -> None:
        await _cancel({self._starting, *self._calls})
        if self._listening:
            self._listening.close()
        self._http.pre_shutdown()
        await self._http.shutdown(0.01)
        for each in (self._socket, *self._channel):
            each.close()

    def begin_case(self) -> None:
        self.meter = Meter(self._settings)

    async def end_case(self) -> Meter:
        meter = self.meter or Meter(self._settings)
        meter.closed = True
        if self._calls:
            await asyncio.wait(self._calls, timeout=LINGER_SECONDS)
            meter.dropped = any(not call.done() for call in self._calls)
            await _cancel(self._calls)
        self.meter = None
        return meter

    async def _handle(self, incoming: web.BaseRequest) -> web.StreamResponse:
        given = (incoming.headers.get(name, "") for name in ("authorization", "x-api-key", "api-key"))
        known = any(value.removeprefix("Bearer ") == self._dummy_key for value in given)
        if not known:
            return _error(401, "the key must be the one in OPENAI_API_KEY and ANTHROPIC_API_KEY.")
        path, meter = incoming.path.removeprefix("/v1").strip("/"), self.meter
        if (incoming.method, path) == ("GET", "models"):
            model = {"id": self._settings.model, "object": "model", "type": "model"}
            return web.json_response({"object": "list", "data": [model], "has_more": False})
        try:
            request = await self._read(incoming, path)
            async with self._upstream.slots:  # First, so that a call that waited meets the budget of now.
                call = asyncio.create_task(self._forward(incoming, request, self._admit(meter)))
                self._calls.add(call)
                call.add_done_callback(self._calls.discard)
                return await call
        except Refused as refusal:
            if meter and not meter.over and not meter.closed:
                meter.refuse(str(refusal))
            return _error(refusal.status, str(refusal))

    async def _read(self, incoming: web.BaseRequest, path: str) -> Request:
        if not (api := next((api for api in APIS if (incoming.method, path) == ("POST", api)), None)):
            raise Refused("it serves only Chat Completions, Responses and Messages.", 404)
        try:
            body = await incoming.clone(client_max_size=LARGEST_REQUEST).read()
        except web.HTTPRequestEntityTooLarge:
            raise Refused(f"the request is over {LARGEST_REQUEST >> 20} MiB.", 413) from None
        return read_request(api, body, self._settings)

    def _admit(self, meter: Meter | None) -> Meter:
        if not meter or meter.closed:
            raise Refused("no case is being answered. Call the model while answering one.")
        if not meter.over and (reason := self._over_budget()):
            meter.fail(CallFailed("quota", reason), over=True)
        if meter.over and meter.failure:
            raise Refused(meter.failure.hint)
        if meter.started >= (most := self._settings.max_calls):
            raise Refused(f'a case may make {most} calls. The setting is "max_calls", in "gateway".')
        meter.started += 1
        return meter

    async def _forward(self, incoming: web.BaseRequest, request: Request, meter: Meter) -> web.StreamResponse:
        started, streamed = time.perf_counter(), StreamedReply()
        fields, problem = None, "Its case was over before the reply."
        try:
            # If the case runs out of time between two tries, the server is to blame.
            reply = await self._upstream.send(request, incoming.headers, on_failure=meter.fail)
            if reply.stream:
                response, error = await self._stream(incoming, request, reply.stream, streamed)
            else:
                response, error = web.Response(body=reply.body, content_type="application/json"), None
                fields = reply.fields
            problem = error.hint if error else ""
            if error:
                meter.fail(error)
            else:
                meter.succeed()
            return response
        except GivenUp as given_up:
            problem = given_up.error.hint
            meter.fail(given_up.error, over=not given_up.body, stops=given_up.stops)
            return _error(max(given_up.error.failure.status or 502, 400), problem, given_up.body)
        finally:
            seconds = time.perf_counter() - started
            meter.record(request.fields, fields or streamed.whole(), seconds, problem or None)

    async def _stream(
        self, incoming: web.BaseRequest, request: Request, stream: ClientResponse, reply: StreamedReply
    ) -> tuple[web.StreamResponse, CallFailed | None]:
        """Read it to its end even if the code has hung up, since the server bills for all of it."""
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        try:
            async with stream:
                with suppress(ConnectionError):
                    await response.prepare(incoming)
                async for lines in self._upstream.lines(stream):
                    passed = [line for line in lines if _take_in(line, request, reply)]
                    with suppress(ConnectionError):
                        await response.write(b"".join(passed))
        except CallFailed as error:
            failure: CallFailed | None = error
        else:
            failure = error_within(self._settings.origin, msgspec.json.encode({"error": reply.error}))
        if not (failure or reply.complete):
            failure = CallFailed("provider_error", f"{self._settings.origin} broke off its reply.")
        if failure and not reply.complete and incoming.transport:
            incoming.transport.close()  # Or half a reply could pass for a whole one.
        return response, failure


def _take_in(line: bytes, request: Request, reply: StreamedReply) -> bool:
    """Whether the line goes on to the code."""
    event = reply.add(line[5:]) if line.startswith(b"data:") else {}
    return not (request.hides_usage and event.get("usage") and not event.get("choices"))


def _error(status: int, text: str, body: bytes = b"") -> web.Response:
    """In a form that both SDKs read. The header keeps them from adding their tries to ours."""
    headers = {"x-should-retry": "false"}
    if body:
        return web.Response(body=body, status=status, headers=headers, content_type="application/json")
    error = {"type": "invalid_request_error", "message": f"blindtest's gateway: {text}"}
    return web.json_response({"type": "error", "error": error}, status=status, headers=headers)


async def _cancel(tasks: set[asyncio.Task[Any]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
