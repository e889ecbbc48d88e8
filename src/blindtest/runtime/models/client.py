"""Asking a model one thing, and getting back a checked value or a failure."""

import contextlib
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Self, TypeVar

import msgspec

from blindtest.records.answers import Usage, total
from blindtest.records.dependencies import MODEL, Dependencies
from blindtest.records.transcripts import Message, ModelCall
from blindtest.runtime.endpoints import refuse_echo
from blindtest.runtime.engine import EngineContext
from blindtest.runtime.models import forms, wire
from blindtest.runtime.models.cache import CachedReply, ReplyCache
from blindtest.runtime.models.credentials import Credentials, read_credentials
from blindtest.runtime.models.names import LastAnswered, recordable
from blindtest.runtime.models.refusals import PROMPT_TOO_LONG
from blindtest.runtime.models.replies import Completion, read_completion
from blindtest.runtime.models.settings import ModelSettings
from blindtest.runtime.models.tokens import SMALLEST_CONTEXT, Tokens, may_be_cut
from blindtest.runtime.models.transcribing import CALLS
from blindtest.runtime.work import CallFailed, unusable

if TYPE_CHECKING:
    from blindtest.runtime.models.connection import Connection

T = TypeVar("T")
Prompt = str | wire.Turns
"""The user's one message, or a conversation that ends with one."""

BYTES_PER_TOKEN = 4
USUAL_REPLY_TOKENS = 200
PADDING = "This line only makes the prompt a little longer, and asks for nothing at all.\n\n"
BETTER_MODEL = "Choose a model or server that keeps to a JSON Schema"


class Model:
    """Build it early, since a missing key is an `InputError`, and ask inside `async with`.

    `advice` is what the user is told when a reply is not in the form that was asked for. `depend_on` hears
    which model gave each reply. `same_system` says that the calls share their system prompt.
    """

    def __init__(
        self,
        settings: ModelSettings,
        context: EngineContext,
        advice: str = BETTER_MODEL,
        depend_on: Callable[[Dependencies], None] = lambda model: None,
        same_system: bool = True,
    ) -> None:
        self._settings, self._context, self._advice = settings, context, advice
        self._credentials = Credentials() if context.dry_run else read_credentials(settings, context.name)
        self._same_system = same_system
        # A header may choose what answers, as a gateway's do.
        scope = " ".join([wire.endpoint(settings), *map("=".join, sorted(settings.headers.items()))])
        self._cache = ReplyCache(context.cache, scope, context.repeat, self._note)
        self._last, self._depend_on = LastAnswered(settings, context.cache), depend_on
        self._connection: Connection | None = None
        self._noted: set[str] = set()
        for name in wire.overwritten(settings, with_schema=settings.structured):
            self._note(f'"{name}" in "extra" is not sent, since blindtest sends its own.')

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._cache.close()
        if connection := self._connection:
            self._connection = None
            await connection.close()

    async def ask(
        self,
        system: str,
        user: Prompt,
        reply_type: type[T],
        check: Callable[[T], object] = lambda value: None,
    ) -> tuple[T, Usage]:
        """One try. `reply_type` is `str` or a msgspec struct, whose schema is added to `system`.

        `check` may refuse a value with a `ValueError` that does not quote it. Raises `CallFailed`.
        A reply from the cache comes with what it took at first, so that its record is the same.
        """
        calls = CALLS.get([])
        sent = Message("system", _with_form(system, reply_type)), *_turns(user)
        try:
            value, usage = await self._ask(system, user, reply_type, check)
        except CallFailed as error:  # An unusable reply is never stored, since it may hold anything.
            calls.append(ModelCall(sent, usage=error.usage, error=str(error)))
            raise
        said = value if isinstance(value, str) else msgspec.json.encode(value).decode()
        calls.append(ModelCall(sent, (Message("assistant", said),), usage))
        return value, usage

    async def _ask(
        self, system: str, user: Prompt, reply_type: type[T], check: Callable[[T], object]
    ) -> tuple[T, Usage]:
        request, prompt = self._request(system, user, reply_type), system + _text(user)
        key = self._cache.key(request)
        if kept := self._cached(key, prompt):
            with contextlib.suppress(ValueError):
                value = msgspec.json.decode(kept.value, type=reply_type)
                check(value)
                self._depend_on({MODEL: kept.model} if kept.model else {})
                return value, self._usage(kept.seconds, kept.tokens)
        completion, usage = await self._complete(request)
        if self._may_be_cut(prompt, completion.tokens):
            usage = await self._refuse_if_cut(self._request(PADDING + system, user, reply_type), usage)
        try:
            if completion.flaw:
                raise ValueError(completion.flaw)
            value = forms.read_reply(forms.without_thinking(completion.text, prompt), reply_type)
            refuse_echo([value, completion.model], self._credentials.secrets)
            check(value)
        except forms.InvalidReply as flaw:
            raise unusable(f"{flaw}. {self._advice}", usage) from None
        except ValueError as flaw:
            raise unusable(flaw, usage) from None
        self._check_tokens(completion.tokens, expected=_estimated_tokens(system, _text(user)))
        if model := recordable(completion.model) if completion.model else None:
            self._last.hear({MODEL: model})
            self._depend_on({MODEL: model})
        tokens = completion.tokens._replace(input=usage.input_tokens, output=usage.output_tokens)
        self._cache.put(
            key, CachedReply(msgspec.json.encode(value), usage.seconds, *tokens[:2], model, *tokens[2:])
        )
        return value, usage

    def estimate(self, prompts: Iterable[tuple[str, Prompt]], reply_type: type) -> Usage:
        """About what asking each `(system, user)` would take, leaving out what the cache holds."""
        sent = received = 0
        form = "" if reply_type is str else forms.instructions_for(reply_type)
        with contextlib.closing(self._cache):
            for system, user in prompts:
                if not self._cached(
                    self._cache.key(self._request(system, user, reply_type)), system + _text(user)
                ):
                    sent += _estimated_tokens(system, form, _text(user))
                    received += min(USUAL_REPLY_TOKENS, self._settings.max_tokens or USUAL_REPLY_TOKENS)
        return self._usage(None, Tokens(sent, received))

    def _cached(self, key: bytes, prompt: str) -> CachedReply | None:
        kept = self._cache.get(key)
        if kept and kept.from_older_release and self._may_be_cut(prompt, kept.tokens):
            return None
        return None if kept and self._last.replaced(kept.model) else kept

    def _request(self, system: str, user: Prompt, reply_type: type) -> bytes:
        schema = forms.schema_of(reply_type) if self._settings.structured and reply_type is not str else None
        system = _with_form(system, reply_type)
        return wire.request_body(self._settings, system, _turns(user), schema, same_system=self._same_system)

    async def _complete(self, request: bytes) -> tuple[Completion, Usage]:
        if self._connection is None:  # An SDK takes seconds to import, and cached replies need none.
            from blindtest.runtime.models.connection import Connection

            self._connection = Connection(self._settings, self._credentials)
        started = time.perf_counter()
        completion = read_completion(self._settings, await self._connection.post(request))
        return completion, self._usage(round(time.perf_counter() - started, 6), completion.tokens)

    def _may_be_cut(self, prompt: str, tokens: Tokens) -> bool:
        """The vendors refuse a prompt that is too long."""
        return not self._settings.hosted and may_be_cut(prompt, tokens.input)

    async def _refuse_if_cut(self, longer_request: bytes, usage: Usage) -> Usage:
        """A server that read the whole prompt counts more for a longer one. Returns what both calls took."""
        try:
            _, more = await self._complete(longer_request)
        except CallFailed as error:
            error.usage = usage
            raise
        both = total([usage, msgspec.structs.replace(more, seconds=None)])
        if (more.input_tokens or 0) > (usage.input_tokens or 0) + 2:
            return both
        hint = (
            f"{PROMPT_TOO_LONG} {self._settings.origin} cut it to {usage.input_tokens} tokens. Raise the "
            "context size of the server (for Ollama, OLLAMA_CONTEXT_LENGTH), or send less."
        )
        raise CallFailed("provider_error", hint, lasting=True, usage=both)

    def _usage(self, seconds: float | None, tokens: Tokens) -> Usage:
        return Usage(seconds, tokens.input, tokens.output, self._settings.cost(tokens))

    def _check_tokens(self, tokens: Tokens, expected: int) -> None:
        settings = self._settings
        if settings.input_price is not None:
            if settings.cost(tokens) is None:
                self._note("The server does not count tokens, so the cost is unknown.")
            elif tokens.cache_read and settings.cached_input_price is None and not settings.caches_prompts:
                self._note('Cached tokens are counted at the full price. Set "cached_input_price".')
        if 0 < (tokens.input or 0) < SMALLEST_CONTEXT < expected / 4:
            self._note(
                "The server counted far fewer tokens than were sent, so it may be cutting prompts "
                "short. Raise its context size, or send less."
            )

    def _note(self, text: str) -> None:
        if text not in self._noted:
            self._noted.add(text)
            self._context.note(f"{self._context.name}: {text}")


def _turns(user: Prompt) -> wire.Turns:
    return [Message("user", user)] if isinstance(user, str) else user


def _text(user: Prompt) -> str:
    return "".join(turn.text for turn in _turns(user))


def _with_form(system: str, reply_type: type) -> str:
    return system if reply_type is str else f"{system}\n\n{forms.instructions_for(reply_type)}"


def _estimated_tokens(*texts: str) -> int:
    return sum(len(text.encode()) for text in texts) // BYTES_PER_TOKEN
