"""The account of one try at one case: its calls, what they took, and whether its answer can stand."""

from msgspec.structs import replace

from blindtest.records.answers import Usage, total
from blindtest.records.transcripts import Message, ModelCall
from blindtest.runtime.gateway.messages import Json, reply_messages, request_messages, tool_names
from blindtest.runtime.gateway.settings import GatewaySettings
from blindtest.runtime.models.tokens import Tokens, count_tokens, may_be_cut
from blindtest.runtime.work import CallFailed

MOST_REFUSALS = 20
"""How many different refusals a transcript keeps."""


class Meter:
    def __init__(self, settings: GatewaySettings) -> None:
        self._settings = settings
        self._last = ModelCall()
        """The call before, with its whole request."""
        self.calls: list[ModelCall] = []
        self.refusals: list[str] = []
        self.started = 0
        """The calls that were passed on, of which some may be under way."""
        self.cost = 0.0
        self.may_be_cut = False
        self.models: set[str] = set()
        """As the server named them."""
        self.failure: CallFailed | None = None
        """What the answer would rest on, which makes it no answer."""
        self.stops: str | None = None
        """Why no other case should be tried either."""
        self.over = False
        """No later call can put the failure right."""
        self.closed = False
        """The code has replied, or has been ended."""
        self.dropped = False
        """A call was still under way after that."""

    @property
    def usage(self) -> Usage:
        """The sum of what the server counted. Unknown if calls were answered and none was counted."""
        spent = replace(total(call.usage for call in self.calls), seconds=None)
        if spent.input_tokens is None and not self.uncounted:
            return Usage(None, 0, 0, self._settings.cost(Tokens(0, 0)))
        return spent

    @property
    def uncounted(self) -> bool:
        """A call may have been billed, and there is no count of its tokens."""
        return self.dropped or any(call.reply and call.usage.output_tokens is None for call in self.calls)

    @property
    def server_counts(self) -> bool:
        """No whole reply has come without a count."""
        return all(call.error or call.usage.output_tokens is not None for call in self.calls)

    def refuse(self, reason: str) -> None:
        if reason not in self.refusals and len(self.refusals) < MOST_REFUSALS:
            self.refusals.append(reason)
            self.calls.append(ModelCall(error=f"The gateway refused it: {reason}"))

    def record(self, request: Json, reply: Json, seconds: float, error: str | None) -> None:
        tokens = count_tokens(reply.get("usage"))
        usage = Usage(round(seconds, 6), tokens.input, tokens.output, self._settings.cost(tokens))
        self.cost += usage.cost or 0.0
        if isinstance(model := reply.get("model"), str) and model:
            self.models.add(model)
        try:
            asked, answered = request_messages(request), reply_messages(reply)
        except RecursionError:
            asked = answered = (Message("user", "[nested too deeply]"),)
        if not self._settings.hosted:
            self.may_be_cut |= may_be_cut("".join(message.text for message in asked), tokens.input)
        repeated = self._repeated(asked)
        self._last = ModelCall(asked, answered)
        self.calls.append(ModelCall(asked[repeated:], answered, usage, repeated, tool_names(request), error))

    def succeed(self) -> None:
        """The code has got past an earlier failure, as by sending a shorter prompt."""
        if not self.over:
            self.failure = None

    def fail(self, error: CallFailed, *, over: bool = False, stops: str | None = None) -> None:
        if not self.over:
            self.failure, self.over = error, over
        self.stops = self.stops or stops

    def _repeated(self, asked: tuple[Message, ...]) -> int:
        """An agent sends the whole conversation with each call, often without the model's reasoning."""
        count, earlier = 0, self._last
        while count < min(len(asked), len(earlier.request)) and asked[count] == earlier.request[count]:
            count += 1
        while len(earlier.request) <= count < len(asked) and asked[count] in earlier.reply:
            count += 1
        return count
