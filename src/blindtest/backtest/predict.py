"""Asking a strategy about a panel, blind. No attempt is recorded here."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

import msgspec

from blindtest.backtest.access import require_grants
from blindtest.backtest.calls import Budget, Outcome, call_all
from blindtest.backtest.catalogue import AnyEngine
from blindtest.backtest.chunked_results import fill_documents
from blindtest.backtest.corpora import Corpora, copy_corpora, locate_corpora
from blindtest.backtest.dependencies import component_attempt, require_current_components
from blindtest.backtest.engines import LoadedManifest, open_engine
from blindtest.backtest.options import Options
from blindtest.backtest.past_cases import PastCases, history_size, source_for
from blindtest.backtest.workspaces import open_workspaces
from blindtest.errors import Incomplete, InputError, some
from blindtest.ledger import layout
from blindtest.ledger.journal import Journal
from blindtest.ledger.panels import StoredPanel
from blindtest.ledger.store import Store
from blindtest.records.answers import (
    Answer,
    Blinding,
    HistorySource,
    Prediction,
    Predictions,
    Question,
    Usage,
    weakest,
)
from blindtest.records.base import Task, digest
from blindtest.records.cases import Case
from blindtest.records.dependencies import Dependencies, differences, merged
from blindtest.records.tasks import TASKS
from blindtest.runtime.engine import Component

DEFAULT_DEPTH = 10
ERASED = Answer(abstain=True)
"""Stands for the answer to a case whose text was erased, which nobody is asked."""


class SomeFailed(Incomplete):
    """Every case had its tries, and some still have no answer."""


@dataclass(frozen=True)
class Answers:
    """One strategy's answers to a panel, in its order, and how they came about. They are not yet graded."""

    strategy: LoadedManifest
    predictions: tuple[Prediction, ...]
    blinding: Blinding
    sandbox: str | None = None
    components: tuple[str, ...] = ()
    corpora: dict[str, str] = field(default_factory=dict)
    depth: int | None = None
    recorded_as: str | None = None
    """The id of their attempt, when they are in the ledger already."""
    dependencies: dict[str, str] = field(default_factory=dict)
    later_repeats: tuple[tuple[Prediction, ...], ...] = ()
    history: HistorySource | None = None

    @property
    def by_repeat(self) -> tuple[tuple[Prediction, ...], ...]:
        return self.predictions, *self.later_repeats

    @property
    def made_here(self) -> bool:
        """An engine gave them. They were not submitted."""
        return self.blinding != "attested" or bool(self.components)

    @property
    def grades_only(self) -> bool:
        """They were submitted with no text in any answer."""
        said = (isinstance(p.outcome, Answer) and p.outcome.answer != "" for p in self.predictions)
        declined = (isinstance(p.outcome, Answer) and p.outcome.declined for p in self.predictions)
        return self.blinding == "attested" and not any(said) and not all(declined)


@dataclass(frozen=True)
class OpenStrategy:
    """A strategy that is ready to answer a panel."""

    store: Store
    strategy: LoadedManifest
    panel: StoredPanel
    engine: AnyEngine
    options: Options
    corpora: Corpora
    depth: int | None
    past_cases: PastCases
    commits: Mapping[str, str]
    """By case, what its workspace is at. Empty without that setting."""
    carried: Mapping[str, Prediction] = field(default_factory=dict)
    """By case, the answers that it has given before, and is not asked for."""
    counts_documents: bool = True
    """`depth` is a number of documents, however many chunks that takes. Otherwise it is one of results."""
    for_the_record: bool = False
    """Its answers are to be an attempt, so its calls to a model are kept."""

    @property
    def components(self) -> tuple[str, ...]:
        return tuple(component.attempt for component in self.engine.context.components.values())

    def questions(self) -> list[Question]:
        erased = self.panel.dataset.erased
        return [
            self._question(id, case)
            for id, case in zip(self.panel.opaque_ids, self.panel.cases, strict=True)
            if case.id not in erased and case.id not in self.carried
        ]

    def histories_digest(self) -> str | None:
        """Changes whenever a case of the panel would come with other past cases."""
        if history_size(self.strategy) is None:
            return None
        past = self.past_cases
        shown = [self._history(case) for case in self.panel.cases]
        return digest(shown, past.texts(sorted({id for ids in shown for id in ids})))

    def ask(self, journal: Journal[Answer] | None = None, budget: Budget | None = None) -> Outcome[Answer]:
        """Ask every question. Those that fail stay in sight in the outcome."""
        writer = None
        if (
            self.for_the_record
            and self.strategy.settings.model_name()
            and self.store.config.transcripts != "off"
        ):
            from blindtest.backtest.transcripts import TranscriptWriter

            writer = TranscriptWriter(self.panel, self.strategy)
        return call_all(self.store, self.engine, self.questions(), self.options, journal, budget, writer)

    def answer(self, journal: Journal[Answer] | None = None, budget: Budget | None = None) -> Answers:
        """A prediction for every case, or else `Incomplete`."""
        budget = budget or Budget(self.options.max_cost)
        outcome = self._ask_pinned(journal or Journal(), budget)
        if outcome.unfinished and (outcome.stopped or not self.options.errors_as_wrong):
            raise (Incomplete if outcome.stopped else SomeFailed)(
                outcome.explain(self.panel.case_of, "case", "answer")
            )
        if self.depth and self.counts_documents and not self.components:
            ask = partial(call_all, self.store, self.engine, options=self.options, budget=budget)
            done = outcome.journal.done
            done |= fill_documents(self.questions(), done, self.depth, ask, self.store.note)
        stamps, asked = outcome.journal.stamps, zip(self.panel.opaque_ids, self.panel.cases, strict=True)
        return Answers(
            self.strategy,
            tuple(self.carried.get(case.id) or self._prediction(outcome, id, case) for id, case in asked),
            blinding=weakest(stamp.blinding for stamp in stamps) if stamps else self.engine.blinding,
            sandbox=stamps[-1].sandbox if stamps else None,
            components=self.components,
            corpora=self.corpora.versions,
            depth=self.depth,
            dependencies=merged([outcome.journal.dependencies(), self.engine.dependencies]),
            history=source_for(self.strategy, self.past_cases),
        )

    def _question(self, id: str, case: Case) -> Question:
        """All that goes with a case is put together here, and takes its forms in `strategies/case_forms`."""
        commit = self.commits.get(case.id)
        question = Question(id, case.input, case.source, self.depth, fields=case.fields, commit=commit)
        if history_size(self.strategy) is None:
            return question
        history = self.past_cases.texts(self._history(case))
        return msgspec.structs.replace(question, history=history, day=case.date)

    def _history(self, case: Case) -> tuple[str, ...]:
        size = history_size(self.strategy)
        return self.past_cases.choose(case, size) if size else ()

    def _prediction(self, outcome: Outcome[Answer], id: str, case: Case) -> Prediction:
        history = self._history(case)
        if not history and (components := self.engine.context.components):
            parts = (part.predictions[id] for part in components.values() if id in part.predictions)
            history = tuple({past: None for part in parts for past in part.history})
        commit = self.commits.get(case.id)
        if done := outcome.journal.done.get(id):
            return Prediction(case.id, done.result, done.usage, history=history, commit=commit)
        if error := outcome.failed.get(id):
            usage = outcome.journal.wasted.get(id, Usage())
            return Prediction(case.id, error.failure, usage, history=history, commit=commit)
        return Prediction(case.id, ERASED)

    def _ask_pinned(self, journal: Journal[Answer], budget: Budget) -> Outcome[Answer]:
        """As `ask`, but the journal's answers are only kept while what they rested on is unchanged."""
        engine = self.engine
        engine.pin()
        if (earlier := journal.dependencies()) and self._outdated(earlier, engine.present(earlier)):
            journal.forget(journal.done.keys(), [])
        earlier, resumed, stamps = journal.dependencies(), set(journal.done), len(journal.stamps)
        outcome = self.ask(journal, budget)
        if self._outdated(earlier, engine.dependencies):  # Another model shows only once it has answered.
            journal.forget(resumed, journal.stamps[stamps:])
            budget.spent -= journal.spent().cost or 0.0  # Asking counts the journal's cost again.
            outcome = self.ask(journal, budget)
        engine.pin()
        return outcome

    def _outdated(self, earlier: Dependencies, now: Dependencies) -> bool:
        if changes := differences(earlier, now):
            name = self.strategy.folder.path
            self.store.note(
                f"{name}: not keeping the unfinished answers. Changed since: {'; '.join(changes)}."
            )
        return bool(changes)


@contextmanager
def open_strategy(
    store: Store,
    strategy: LoadedManifest,
    panel: StoredPanel,
    options: Options,
    *,
    repeat: int | None = 1,
    depth: int | None = None,
    components: tuple[str, ...] | None = None,
    past_cases: PastCases | None = None,
) -> Iterator[OpenStrategy]:
    """Make a strategy ready for a panel, or for a part of one.

    `repeat` keys cached model replies, and None bypasses them. `components` replaces a cascade's names with
    the attempts that it used before, as a replay needs. By default, `past_cases` have the newest truth.
    """
    task, names = panel.dataset.task, strategy.settings.components()
    corpora = locate_corpora(store, panel.dataset.record, options)
    if corpora.absent:
        if strategy.engine_name == "search" or (_runs_code(strategy) and not _is_networked(strategy)):
            raise InputError(corpora.explain_absence())
        store.note(corpora.explain_absence())
    past = past_cases or PastCases.current(panel.dataset)
    if history_size(strategy):
        past.require_dates(strategy, panel)
    if components is None:
        require_current_components(store, strategy, panel.id, options)
        _require_current_histories(strategy, panel, past)
    parts = {name: _component(store, id, panel) for name, id in zip(names, components or names, strict=False)}
    require_grants(store, strategy.folder.path, strategy.settings.requests(), options)
    workspaces = open_workspaces(store, strategy, panel, options)
    commits = workspaces.checked_commits() if workspaces else {}
    with open_engine(
        store,
        strategy,
        task,
        options,
        repeat=repeat,
        corpora=corpora.folders,
        components=parts,
        multi_label=panel.dataset.record.multi_label,
    ) as engine:
        if corpora.folders and _runs_code(strategy):
            copy_corpora(corpora.folders, engine.context.files)
        yield OpenStrategy(
            store, strategy, panel, engine, options, corpora, search_depth(task, depth), past, commits
        )


def search_depth(task: Task, wanted: int | None) -> int | None:
    """How many results each query asks for."""
    return (wanted or DEFAULT_DEPTH) if TASKS[task].ranked else None


def _runs_code(strategy: LoadedManifest) -> bool:
    from blindtest.runtime.code import CodeSettings

    return isinstance(strategy.settings, CodeSettings)


def _is_networked(strategy: LoadedManifest) -> bool:
    """Such code may search a service, and have no use for the documents."""
    return "network" in strategy.settings.requests()


def _require_current_histories(cascade: LoadedManifest, panel: StoredPanel, past: PastCases) -> None:
    """A component that is named by its attempt was chosen as it is, and only has to be whole."""
    for name in cascade.settings.components():
        attempt = component_attempt(panel.dataset.store, name, panel.id)
        if changed := past.drew_on_erased(name) if name == attempt.id else past.changed_since(attempt, panel):
            raise InputError(
                f"{cascade.folder.path} would reuse the answers of {name}, but the past cases have changed "
                f"for {some(changed)}. Get new ones first: "
                f"`blindtest run {attempt.strategy} --panel {panel.id}`."
            )


def _component(store: Store, name: str, panel: StoredPanel) -> Component:
    attempt = component_attempt(store, name, panel.id)
    opaque = {case: id for id, case in panel.case_of.items()}
    predictions = {
        opaque[prediction.case]: msgspec.structs.replace(prediction, case=opaque[prediction.case])
        for prediction in store.read(layout.predictions(attempt.id), Predictions).predictions
        if prediction.case in opaque
    }
    return Component(attempt.id, attempt.blinding, predictions, attempt.dependencies)
