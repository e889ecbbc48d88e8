"""An answer that says it was carried over is the one that its earlier attempt recorded."""

from collections.abc import Mapping

from msgspec.structs import replace

from blindtest.backtest.evidence import EvidenceLoader
from blindtest.backtest.past_cases import PastCases
from blindtest.errors import some
from blindtest.ledger import layout
from blindtest.ledger.files import Damaged
from blindtest.ledger.runs import attempt_ids
from blindtest.records.answers import (
    Answer,
    Attempt,
    Prediction,
    Predictions,
    count_carried,
    weakest,
)
from blindtest.records.dependencies import merged
from blindtest.scoring.evidence import Evidence

_FIX = "Record the attempt with `blindtest run` or `submit`."


class CarriedAnswers:
    """Checks attempts against those that they carry from, reading each of those once."""

    def __init__(self, loader: EvidenceLoader) -> None:
        self._loader, self._store = loader, loader.store
        self._given: dict[str, Mapping[tuple[int, str], Prediction]] = {}
        self._checked: set[str] = set()

    def check(self, evidence: Evidence) -> None:
        attempt = evidence.attempt
        if attempt.id in self._checked:
            return
        self._checked.add(attempt.id)
        by_repeat = [one.predictions for one in evidence.by_repeat()]
        if count_carried(by_repeat) != attempt.carried:
            raise Damaged(layout.attempt(attempt.id), "miscounts the answers that it carries over.", _FIX)
        for origin in attempt.carried:
            shown = {
                id
                for repeat in by_repeat
                for one in repeat
                if one.carried_from == origin
                for id in one.history
            }
            self._check_origin(attempt, origin, shown)
        erased = self._loader.dataset(evidence.dataset.id).erased
        if differing := [
            one.case
            for repeat, predictions in enumerate(by_repeat)
            for one in predictions
            if one.carried_from
            and one.case not in erased
            and not self._was_given(one, one.carried_from, repeat)
        ]:
            problem = (
                f"carries over answers that the attempts which it names did not give: {some(differing)}."
            )
            raise Damaged(layout.predictions(attempt.id), problem, _FIX)

    def _check_origin(self, attempt: Attempt, id: str, shown: set[str]) -> None:
        path = layout.attempt(attempt.id)
        if id == attempt.id or id not in attempt_ids(self._store, strategy=attempt.strategy):
            raise Damaged(
                path, f"carries answers from {id}, which is no other attempt of its strategy.", _FIX
            )
        origin = self._store.read(layout.attempt(id), Attempt)
        here, there = (self._loader.panel(one.panel).dataset.id for one in (attempt, origin))
        past = PastCases.as_for(self._loader.dataset(here), attempt)
        flaws = {
            "is on another dataset": here != there,
            f"is only {origin.blinding}": weakest([attempt.blinding, origin.blinding]) != attempt.blinding,
            "searched other corpora": origin.corpora != attempt.corpora,
            "was shown another truth": origin.history and not past.same_truths(shown, origin.history),
            "asked for fewer results": (origin.depth or 0) < (attempt.depth or 0),
            "rests on more than it names": merged([attempt.dependencies, origin.dependencies])
            != merged([attempt.dependencies]),
        }
        if flaw := next((text for text, found in flaws.items() if found), None):
            raise Damaged(path, f"carries answers from {id}, which {flaw}.", _FIX)

    def _was_given(self, carried: Prediction, origin: str, repeat: int) -> bool:
        if origin not in self._given:
            recorded = self._store.read(layout.predictions(origin), Predictions).by_repeat
            self._given[origin] = {
                (at, one.case): one
                for at, predictions in enumerate(recorded)
                for one in predictions
                if one.carried_from is None and isinstance(one.outcome, Answer)
            }
        given = self._given[origin].get((repeat, carried.case))
        return given is not None and replace(given, carried_from=origin) == carried
