"""Answers that the ledger already holds, taken into a new attempt so that nobody is asked twice."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from msgspec.structs import replace

from blindtest.backtest.corpora import locate_corpora
from blindtest.backtest.dependencies import dependencies_hold, mounts_unpinned
from blindtest.backtest.engines import LoadedManifest
from blindtest.backtest.options import Options
from blindtest.backtest.past_cases import PastCases, history_size, source_for
from blindtest.backtest.predict import ERASED, Answers, search_depth
from blindtest.backtest.workspaces import open_workspaces
from blindtest.errors import some
from blindtest.ledger import layout
from blindtest.ledger.panels import StoredPanel, dataset_of
from blindtest.ledger.runs import attempt_ids, standing_attempts
from blindtest.ledger.store import Store
from blindtest.records.answers import Answer, Attempt, Prediction, Predictions, weakest
from blindtest.records.cases import Panel
from blindtest.records.dependencies import merged
from blindtest.text.plurals import portion

_KEYS_PER_REPEAT = 1_000_000


@dataclass(frozen=True)
class Carried:
    """What a strategy has already answered on a panel."""

    panel: StoredPanel
    by_repeat: Sequence[Mapping[str, Prediction]]
    """For each repeat, the answers by case. Each names the attempt that first gave it."""
    origins: Mapping[str, Attempt] = field(default_factory=dict)
    """Those attempts, newest first."""

    def missing(self, repeat: int) -> list[str]:
        """The cases that are still to be asked in a repeat, counted from 0."""
        known, erased = self.by_repeat[repeat], self.panel.dataset.erased
        return [case for case in self.panel.record.cases if case not in known and case not in erased]

    def repeats_to_ask(self) -> list[int]:
        return [at for at, known in enumerate(self.by_repeat) if not known or self.missing(at)]

    def describe(self) -> str:
        carried, missing = (
            sum(map(len, self.by_repeat)),
            sum(map(len, map(self.missing, self.repeats_to_ask()))),
        )
        return carried_over(carried, carried + missing, self.origins)

    def completed(self, strategy: LoadedManifest, asked: Mapping[int, Answers], past: PastCases) -> Answers:
        """The whole attempt, from the repeats that were `asked`. It claims no more than its weakest part."""
        first, *later = (
            asked[at].predictions
            if at in asked
            else tuple(known.get(case) or Prediction(case, ERASED) for case in self.panel.record.cases)
            for at, known in enumerate(self.by_repeat)
        )
        parts: list[Answers | Attempt] = [*asked.values(), *self.origins.values()]
        blinding = weakest(part.blinding for part in parts)
        return Answers(
            strategy,
            first,
            blinding,
            sandbox=next(part.sandbox for part in parts if part.blinding == blinding),
            components=parts[0].components,
            corpora=parts[0].corpora,
            depth=min((part.depth for part in parts if part.depth is not None), default=None),
            dependencies=merged(part.dependencies for part in parts),
            later_repeats=tuple(later),
            history=source_for(strategy, past),
        )


def carried_over(carried: int, answers: int, origins: Collection[str]) -> str:
    return f"{portion(carried, answers, 'answer', 'carries', 'carry')} over from {some(origins, 3)}"


def nothing_carried(panel: StoredPanel, repeats: int = 1) -> Carried:
    return Carried(panel, [{}] * repeats)


def carried_to_run(
    store: Store,
    strategy: LoadedManifest,
    panel: StoredPanel,
    options: Options,
    depth: int | None,
    past: PastCases,
    repeats: int = 1,
) -> Carried:
    """The answers that running the strategy need not ask for, since all that they rested on still holds."""
    if strategy.settings.components():  # A cascade is composed anew, from its components' answers.
        return nothing_carried(panel, repeats)
    corpora = cache(lambda: locate_corpora(store, panel.dataset.record, options).versions)
    depth = search_depth(panel.dataset.task, depth)

    def applies(attempt: Attempt) -> bool:
        if attempt.corpora != corpora() or (attempt.blinding == "attested") != strategy.external:
            return False
        if strategy.external:
            return True
        # Another revision of the engine is no reason to pay again for answers that vary anyway.
        exact = strategy.settings.deterministic and not strategy.settings.model_name()
        if exact and attempt.revision != strategy.engine_type.revision:
            store.note(
                f"Not carrying answers over from {attempt.id}: "
                f"another revision of the {strategy.engine_name} engine gave them."
            )
            return False
        if mounts_unpinned(strategy, attempt):  # Or today's pins would vouch for its answers.
            return False
        return (attempt.depth or 0) >= (depth or 0) and dependencies_hold(store, attempt, options)

    workspaces = cache(lambda: open_workspaces(store, strategy, panel, options))

    def was_shown_the_same(given: Prediction, attempt: Attempt) -> bool:
        if (now := workspaces()) and now.commits.get(given.case) != given.commit:
            return False
        return past.would_show_again(given, attempt.history, history_size(strategy) or 0)

    return _find(store, strategy.id, panel, repeats, applies, was_shown_the_same)


def carried_to_submit(store: Store, strategy: str, panel: StoredPanel, options: Options) -> Carried:
    """The answers that a file may leave out: those that were submitted for other panels.

    Those for this panel are not among them, so that a file which was cut short is still refused.
    """
    corpora = cache(lambda: locate_corpora(store, panel.dataset.record, options).versions)

    def applies(attempt: Attempt) -> bool:
        return attempt.submitted and attempt.panel != panel.id and attempt.corpora == corpora()

    return _find(store, strategy, panel, 1, applies)


def last_repeats(store: Store, strategy: str, panel: StoredPanel) -> int:
    """The repeats of the strategy's newest attempt on the panel's dataset, so that its rows stay alike."""
    for attempt in _standing(store, strategy).values():
        if dataset_of(store, attempt.panel) == panel.dataset.id:
            return attempt.repeats
    return 1


def reply_key(store: Store, strategy: str, panel: StoredPanel, cases: Collection[str], repeat: int) -> int:
    """The key for cached model replies. Asking anew must not get back the reply to an earlier asking."""
    attempts = [store.read(layout.attempt(id), Attempt) for id in attempt_ids(store, strategy=strategy)]
    panels = (store.read(layout.panel(id), Panel) for id in {a.panel for a in attempts if a.repeats > repeat})
    wanted = set(cases)
    asked_before = any(one.dataset == panel.dataset.id and not wanted.isdisjoint(one.cases) for one in panels)
    return repeat * _KEYS_PER_REPEAT + (len(attempts) + 1 if asked_before else 1)


def _find(
    store: Store,
    strategy: str,
    panel: StoredPanel,
    repeats: int,
    applies: Callable[[Attempt], bool],
    fits: Callable[[Prediction, Attempt], bool] = lambda given, attempt: True,
) -> Carried:
    """The newest answer to each case that `fits`, from attempts that stand and that `applies` accepts.

    An attempt's predictions are only read while its panel has a case that is still missing.
    """
    standing = _standing(store, strategy)
    usable = cache(lambda id: id in standing and applies(standing[id]))
    read_panel = cache(lambda id: store.read(layout.panel(id), Panel))
    found: list[dict[str, Prediction]] = [{} for _ in range(repeats)]
    missing = [set(panel.record.cases) - panel.dataset.erased for _ in range(repeats)]
    for id in standing:
        held, wanted = read_panel(standing[id].panel), missing[: standing[id].repeats]
        if held.dataset != panel.dataset.id or all(cases.isdisjoint(held.cases) for cases in wanted):
            continue
        recorded = store.read(layout.predictions(id), Predictions).by_repeat
        for predictions, known, cases in zip(recorded, found, wanted, strict=False):
            for one in predictions:
                origin = one.carried_from or id
                answered = one.case in cases and isinstance(one.outcome, Answer)
                if answered and usable(origin) and fits(one, standing[origin]):
                    known[one.case] = replace(one, carried_from=origin)
            cases.difference_update(known)
    used = {one.carried_from for known in found for one in known.values()}
    return Carried(panel, found, {id: standing[id] for id in standing if id in used})


def _standing(store: Store, strategy: str) -> dict[str, Attempt]:
    """The strategy's attempts that are not retracted, by id, newest first."""
    attempts = (store.read(layout.attempt(id), Attempt) for id in standing_attempts(store, strategy=strategy))
    return {one.id: one for one in sorted(attempts, key=lambda one: (one.recorded, one.number), reverse=True)}
