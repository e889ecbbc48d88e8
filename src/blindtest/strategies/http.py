"""The `http` engine: a team's own service answers each case."""

import time
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from blindtest.records.answers import Answer, Question, Usage
from blindtest.records.replies import ANSWER_FIELDS, is_by_label, read_answer
from blindtest.runtime import endpoints
from blindtest.runtime.endpoints import MAX_REPLY_BYTES, Concurrency, Headers, Seconds, Size, Variable
from blindtest.runtime.engine import Engine, EngineContext, Settings
from blindtest.runtime.work import Work, unusable
from blindtest.strategies.case_forms import has_structure

if TYPE_CHECKING:
    from aiohttp import ClientResponse


class HttpSettings(Settings, frozen=True, kw_only=True):
    deterministic: bool = False
    url: str = ""
    method: Literal["POST", "GET"] = "POST"
    query_parameter: Annotated[str, Meta(min_length=1)] = "q"
    """GET: the parameter that carries the input."""
    api_key_env: Variable | None = None
    """Sent as a bearer token."""
    headers: Headers = {}
    answer_path: str = ""
    """Where the answer stands in the reply, such as `data.results`."""
    max_reply_bytes: Size = MAX_REPLY_BYTES
    timeout: Seconds = 60
    concurrency: Concurrency = 8

    def __post_init__(self) -> None:
        if not self.url:
            raise ValueError('"url" is missing. Give one, as in --set url=http://127.0.0.1:8080/answer')
        endpoints.origin_of(self.url)

    def requests(self) -> tuple[str, ...]:
        variables = (self.api_key_env, *self.headers.values())
        return endpoints.requests_for(endpoints.origin_of(self.url), variables)


class HttpEngine(Engine[HttpSettings, Question, Answer]):
    settings_type = HttpSettings
    blinding = "networked"

    def __init__(self, settings: HttpSettings, context: EngineContext) -> None:
        super().__init__(settings, context)
        self.jobs = settings.concurrency
        self._headers = {} if context.dry_run else _secret_headers(settings, context.name)
        self._service = _Service(settings, self._headers)

    def run(self, work: Work[Question, Answer]) -> None:
        from blindtest.runtime.concurrent import run_async

        run_async(work, self._answer, self._service)

    async def _answer(self, question: Question) -> tuple[Answer, Usage]:
        started = time.perf_counter()
        try:
            reply = _find(await self._service.ask(question), self.settings.answer_path)
            endpoints.refuse_echo(reply, self._headers.values())
            answer, usage = self._read(reply)
        except ValueError as flaw:
            raise unusable(flaw) from None
        return answer, Usage(seconds=round(time.perf_counter() - started, 6), cost=usage.cost)

    def _read(self, reply: object) -> tuple[Answer, Usage]:
        if isinstance(reply, dict):  # A service adds fields of its own, such as a request's id.
            if reply.get("error") or reply.get("errors"):
                raise ValueError("it reports an error")
            if not (self.settings.answer_path and is_by_label(reply, self.context.multi_label)):
                reply = {name: reply[name] for name in ANSWER_FIELDS if name in reply}
        try:
            return read_answer(reply, self.context.task, self.context.multi_label)
        except ValueError:  # Its message quotes the reply.
            raise ValueError(
                'it is not an answer. If it holds one, name the place in "answer_path"'
            ) from None


def _secret_headers(settings: HttpSettings, place: str) -> dict[str, str]:
    headers = {name: endpoints.read_secret(held, place) for name, held in settings.headers.items()}
    if settings.api_key_env:
        headers["Authorization"] = f"Bearer {endpoints.read_secret(settings.api_key_env, place)}"
    return headers


class _Service:
    """The calls themselves. Ask inside `async with`."""

    def __init__(self, settings: HttpSettings, headers: dict[str, str]) -> None:
        self._settings, self._headers, self._origin = settings, headers, endpoints.origin_of(settings.url)

    async def __aenter__(self) -> Self:
        self._session = endpoints.open_session(self._origin, self._headers, self._settings.timeout)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def ask(self, question: Question) -> object:
        """The reply as text or as JSON. Raises `CallFailed`, or `ValueError` if it is neither."""
        settings = self._settings
        sent: dict[str, Any] = {"params": {settings.query_parameter: question.input}}
        if settings.method == "POST":
            case = question if has_structure(question) else replace(question, fields=None)
            sent = {"json": msgspec.to_builtins(case)}
        with endpoints.network_failures(self._origin, settings.timeout):
            async with self._session.request(
                settings.method, settings.url, allow_redirects=False, **sent
            ) as response:
                body = await endpoints.start_of(response, settings.max_reply_bytes)
        if not 200 <= response.status < 300:
            raise endpoints.refusal(self._origin, response.status, response.headers, body)
        if len(body) > settings.max_reply_bytes:
            raise endpoints.too_long(settings.max_reply_bytes)
        return _decode(body, response)


def _decode(body: bytes, response: "ClientResponse") -> object:
    """Only `text/plain` is taken as text, so that a login page never becomes an answer."""
    try:
        text = body.decode(response.charset or "utf-8").removeprefix("\ufeff").strip()
        # Many frameworks call any reply text unless they are told otherwise.
        if response.content_type == "text/plain" and text and not text.startswith(("{", "[")):
            return text
        return msgspec.json.decode(text)
    except (ValueError, LookupError, RecursionError):
        raise ValueError("it is neither JSON nor plain text. Text needs the type text/plain") from None


def _find(reply: object, path: str) -> object:
    for step in filter(None, path.split(".")):
        if isinstance(reply, dict) and step in reply:
            reply = reply[step]
        elif isinstance(reply, list) and step.isdecimal() and int(step) < len(reply):
            reply = reply[int(step)]
        else:
            raise ValueError(f'it has no "{step}", which "answer_path" names')
    return reply
