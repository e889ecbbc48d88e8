"""Keeping each case's model calls, masked."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from blindtest.backtest.engines import LoadedManifest
from blindtest.backtest.past_cases import history_size
from blindtest.intake.masking.configured import configured_patterns
from blindtest.intake.masking.masker import Masker
from blindtest.ledger.panels import StoredPanel
from blindtest.ledger.transcripts import Transcripts
from blindtest.records.answers import Answer, Failure, Prediction, Usage
from blindtest.records.transcripts import Message, ModelCall, Transcript
from blindtest.runtime.hints import without_values


class TranscriptWriter:
    """Gathers the calls of each try at a case, and writes them once the case has its prediction."""

    def __init__(self, panel: StoredPanel, strategy: LoadedManifest) -> None:
        dataset, self._case_of = panel.dataset, panel.case_of
        store = self._store = dataset.store
        self._files, self._strategy = Transcripts(store.root, dataset.id, dataset.erased), strategy
        self._erasures = store.names("events/erasure")
        self._calls: defaultdict[str, list[ModelCall]] = defaultdict(list)
        self._failed = False
        masker = Masker(configured_patterns(store, dataset.id))
        names = (one.removeprefix("env:") for one in strategy.settings.requests() if one.startswith("env:"))
        granted = {name: os.environ[name] for name in names if name in os.environ}
        # Most calls begin with the same long prompt.
        self._mask = lru_cache(64)(lambda text: _masked_text(masker, without_values(granted, text)))

    def add(self, id: str, calls: Sequence[ModelCall]) -> None:
        self._calls[id].extend(calls)

    def write(self, id: str, outcome: Answer | Failure, usage: Usage) -> None:
        """A failure to write must not cost a paid answer. Nor may a case erased meanwhile come back."""
        calls = self._calls.pop(id, None)
        if not calls or self._failed or self._store.names("events/erasure") != self._erasures:
            return
        transcript = Transcript(tuple(map(self._masked_call, calls)))
        prediction = Prediction(self._case_of[id], outcome, usage)
        to_git, with_history = self._store.config.transcripts == "git", bool(history_size(self._strategy))
        try:
            self._files.write(
                self._strategy.id, prediction, transcript, to_git=to_git, with_history=with_history
            )
        except OSError as error:
            self._failed = True
            self._store.note(f"{self._strategy.folder.path}: going on without transcripts ({error}).")

    def _masked_call(self, call: ModelCall) -> ModelCall:
        request, reply = (tuple(map(self._masked, messages)) for messages in (call.request, call.reply))
        tools, error = tuple(map(self._mask, call.tools)), call.error and self._mask(call.error)
        return replace(call, request=request, reply=reply, tools=tools, error=error)

    def _masked(self, message: Message) -> Message:
        return Message(message.role, self._mask(message.text), message.tool and self._mask(message.tool))


def _masked_text(masker: Masker, text: str) -> str:
    """A tool's result is often JSON, where the letter of an escaped line end would hide a secret's start."""
    masked = masker.mask(text)
    pieces = re.split(r"(\\[nrt])", masked)
    return "".join(map(masker.mask, pieces)) if len(pieces) > 1 else masked
