"""The past cases that go with a case, for a strategy with the setting `history`.

This is the one way in which a truth reaches a strategy.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from blindtest.backtest.engines import LoadedManifest, load_manifest
from blindtest.errors import InputError, some
from blindtest.ledger import layout
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.panels import StoredPanel
from blindtest.records.answers import Attempt, HistorySource, PastCase, Prediction, Predictions
from blindtest.records.cases import Case
from blindtest.records.tasks import TASKS
from blindtest.records.truth import Truth

if TYPE_CHECKING:
    from blindtest.search.earlier import EarlierTexts

REVISION = 1
"""Raise it whenever other past cases may be chosen than before. Attempts record it."""


def history_size(strategy: LoadedManifest) -> int | None:
    """How many past cases it asks for with each case. None if it does not use them."""
    return getattr(strategy.settings, "history", None)


class PastCases:
    """The closed dev cases of some batches, with one version of their truth. Nothing is read until needed."""

    def __init__(self, dataset: StoredDataset, source: HistorySource) -> None:
        self.dataset, self.source = dataset, source
        self._chosen: dict[tuple[str, int], tuple[str, ...]] = {}

    @classmethod
    def current(cls, dataset: StoredDataset, truth: str | None = None) -> "PastCases":
        """Those of every batch that is not retired."""
        batches = tuple(batch for batch in dataset.batches if batch not in dataset.retired_batches)
        return cls(
            dataset, HistorySource(dataset.version(truth), batches, REVISION, tuple(dataset.annotations))
        )

    @classmethod
    def as_for(cls, dataset: StoredDataset, attempt: Attempt) -> "PastCases":
        """Those that an attempt was shown, but for any that have been erased since."""
        return cls(dataset, attempt.history) if attempt.history else cls.current(dataset)

    @cached_property
    def cases(self) -> dict[str, Case]:
        """All of the dataset's, with the dates and families that the choice goes by."""
        return self.dataset.cases_after(self.source.annotations)

    def choose(self, case: Case, size: int) -> tuple[str, ...]:
        """The ids of the most similar cases that may be shown with this one, the most similar first."""
        if (case.id, size) not in self._chosen:
            case = self.cases[case.id]
            earlier = bisect_left(self._days, case.date or "")
            relatives = self._families.get(case.family, ()) if case.family else ()
            places = self._index.most_like(case.input, earlier, size, relatives)
            self._chosen[case.id, size] = tuple(self._ids[place] for place in places)
        return self._chosen[case.id, size]

    def may_show(self, past: str, id: str) -> bool:
        """Whether a past case may go with a case, or could have until it was erased."""
        family = self.cases[id].family
        return self._closed_before(past, id) and not (family and family == self.cases[past].family)

    def lost_some_for(self, id: str) -> bool:
        """Whether an erased case may have had a part in the choice for this one."""
        return any(self._closed_before(past, id) for past in self.dataset.erased)

    def texts(self, ids: Iterable[str]) -> tuple[PastCase, ...]:
        """The cases as a strategy is shown them."""
        return tuple(self._shown[id] for id in ids)

    def same_truths(self, ids: Iterable[str], earlier: HistorySource) -> bool:
        """Whether these cases read as they did to an earlier attempt."""
        then, now = self.dataset.truths(earlier.truth), self.dataset.truths(self.source.truth)
        return then is now or all(_outcome(then[id]) == _outcome(now[id]) for id in ids)

    def would_show_again(self, given: Prediction, earlier: HistorySource | None, size: int) -> bool:
        """Whether the case would now come with just the past cases that it came with for this answer."""
        return earlier is None or (
            given.history == self.choose(self.cases[given.case], size)
            and self.same_truths(given.history, earlier)
        )

    def drew_on_erased(self, attempt: str) -> list[str]:
        """The cases that came with one which has been erased since. Their answers have lost text too."""
        if not (erased := self.dataset.erased):
            return []
        predictions = self.dataset.store.read(layout.predictions(attempt), Predictions).predictions
        return [one.case for one in predictions if one.drew_on(erased) and one.case not in erased]

    def changed_since(self, attempt: Attempt, panel: StoredPanel) -> list[str]:
        """The panel's cases that would now come with other past cases than they did in the attempt.

        For a cascade, that is asked of the components that it names by strategy.
        """
        if attempt.history is None and not attempt.components:
            return []
        store, wanted = self.dataset.store, set(panel.record.cases) - self.dataset.erased
        strategy = load_manifest(store, "strategy", attempt.strategy)
        if attempt.components:
            parts = (id for id in attempt.components if id not in strategy.settings.components())
            changes = (self.changed_since(store.read(layout.attempt(id), Attempt), panel) for id in parts)
            return sorted(set(self.drew_on_erased(attempt.id)).union(*changes))
        size = history_size(strategy) or 0
        return [
            one.case
            for one in store.read(layout.predictions(attempt.id), Predictions).predictions
            if one.case in wanted and not self.would_show_again(one, attempt.history, size)
        ]

    def require_dates(self, strategy: LoadedManifest, panel: StoredPanel) -> None:
        """Refuse cases that cannot be put in order, and tell of those that get or give no history."""
        dataset, name = self.dataset, strategy.folder.path
        if TASKS[dataset.task].ranked:
            raise InputError(
                f'{name}: a query is never closed, so retrieval has no past cases. Unset "history".'
            )
        truths, cases = dataset.truths(self.source.truth), self._dev_cases
        lacking = {
            "when a case was opened": not any(case.date for case in dataset.cases.values()),
            "when a case was closed": not any(truth.closed for truth in truths.values()),
        }
        if unknown := [what for what, lacks in lacking.items() if lacks]:
            raise InputError(
                f'{name} has the setting "history", which shows only cases that were closed before a case '
                f'was opened. Dataset "{dataset.id}" has no dates to say {" or ".join(unknown)}. '
                f"Add them with `blindtest truth FILE --dataset {dataset.id} --date COLUMN --closed COLUMN`."
            )
        if undated := [case.id for case in panel.cases if not case.date]:
            dataset.store.note(f"{name}: cases with no opening date get no history: {some(undated)}.")
        if unclosed := [case.id for case in cases if _outcome(t := truths[case.id]) and not t.closed]:
            dataset.store.note(f"{name}: cases with no closing date are in no history: {some(unclosed)}.")

    def _closed_before(self, past: str, id: str) -> bool:
        return past in self._closed and self._closed[past] < (self.cases[id].date or "")

    @cached_property
    def _dev_cases(self) -> list[Case]:
        batches = (self.dataset.batches[batch] for batch in self.source.batches)
        return [self.cases[case.id] for batch in batches for case in batch if case.split == "dev"]

    @cached_property
    def _closed(self) -> dict[str, str]:
        """By dev case, the day of its closing. One that claims to end before it began ends as it begins."""
        truths = self.dataset.truths(self.source.truth)
        days = ((case, truths[case.id].closed) for case in self._dev_cases)
        return {case.id: max(closed, case.date or "") for case, closed in days if closed}

    @cached_property
    def _shown(self) -> dict[str, PastCase]:
        """Those that have an outcome and are not erased, in the order of their closing."""
        dataset, truths = self.dataset, self.dataset.truths(self.source.truth)
        kept = (id for id in self._closed if id not in dataset.erased and _outcome(truths[id]))
        ordered = sorted(kept, key=lambda id: (self._closed[id], dataset.cases[id].opaque_id, id))
        return {id: PastCase(dataset.cases[id].input, _outcome(truths[id])) for id in ordered}

    @cached_property
    def _ids(self) -> list[str]:
        return list(self._shown)

    @cached_property
    def _days(self) -> list[str]:
        return [self._closed[id] for id in self._ids]

    @cached_property
    def _families(self) -> dict[str | None, Sequence[int]]:
        places = defaultdict(list)
        for place, id in enumerate(self._ids):
            places[self.cases[id].family].append(place)
        return dict(places)

    @cached_property
    def _index(self) -> "EarlierTexts":
        from blindtest.search.earlier import EarlierTexts

        return EarlierTexts([past.input for past in self._shown.values()])


def source_for(strategy: LoadedManifest, past: PastCases) -> HistorySource | None:
    """What the strategy's attempt records of its past cases."""
    return past.source if history_size(strategy) else None


def source_files(dataset: StoredDataset, source: HistorySource | None) -> list[str]:
    """The files of cases and of truth that an attempt's past cases were drawn from."""
    if source is None:
        return []
    cases = [layout.cases(dataset.id, batch) for batch in source.batches]
    return [*cases, *(dataset.truth_file(batch, source.truth) for batch in source.batches)]


def _outcome(truth: Truth) -> str:
    return next(iter(truth.answers), "")
