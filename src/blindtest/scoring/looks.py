"""Counting the times that a strategy and its relatives have used a holdout."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

from blindtest.records.decisions import Look, Thresholds
from blindtest.records.events import Event
from blindtest.scoring.scorecard import Scored


class Looks(NamedTuple):
    """The times that a lineage has used a dataset's holdout."""

    attempts: int
    opened: int
    decisions: int
    truth_only: int = 0
    """Packs for a judge or a distiller. They hold no result, so no strategy can be chosen by them."""

    @property
    def total(self) -> int:
        return sum(self)

    @property
    def repeated(self) -> bool:
        """One attempt, and one decision taken on it, is what a holdout is for."""
        return self.attempts + self.opened > 1 or self.decisions > 1


def source_strategies(lineage: Collection[str], scored: Sequence[Scored]) -> set[str]:
    """A lineage with every strategy that a cascade in it draws on, and with their lineages in turn."""
    found = set(lineage)
    while parts := {id for run in scored if run.card.strategy in found for id in run.components}:
        more = {strategy for run in scored if run.card.attempt in parts for strategy in run.lineage}
        if more <= found:
            break
        found |= more
    return found


def holdout_looks(
    lineage: Collection[str], dataset: str, scored: Sequence[Scored], events: Mapping[str, Event]
) -> Looks:
    """Count the looks by all that a strategy comes from, by their other forks, and by their grids.

    The best of ten siblings was chosen on the holdout as surely as the last of ten generations was.
    Retracting a run takes no look back.
    """
    ancestors = source_strategies(lineage, scored)
    ancestors = ancestors.union(*(run.grid for run in scored if not ancestors.isdisjoint(run.grid)))
    strategies = ancestors.union(*(run.lineage for run in scored if not ancestors.isdisjoint(run.lineage)))
    runs = [r for r in scored if r.holdout and r.card.dataset == dataset and r.card.strategy in strategies]
    # A cascade cannot be run without its components' attempts, so together they are one look.
    components = {attempt for run in runs for attempt in run.components}
    attempts = [test for test in _holdout_tests(runs) if components.isdisjoint(test)]
    own = [
        event
        for event in events.values()
        if isinstance(event, Look | Thresholds)
        and event.dataset == dataset
        and (event.strategy is None or event.strategy in strategies)
    ]
    truth_only = [event.truth_only for event in own if isinstance(event, Look)]
    return Looks(len(attempts), truth_only.count(False), len(own) - len(truth_only), truth_only.count(True))


def _holdout_tests(runs: Iterable[Scored]) -> list[set[str]]:
    """The runs' attempts, grouped so that each group is one test on the holdout.

    A strategy's attempts are one test while they agree on every holdout case, and those at one panel on all
    its cases. So carrying answers, answering new cases and repeating oneself exactly are no further look.
    """
    attempts = {run.card.attempt: run for run in sorted(runs, key=lambda run: run.card.run)}
    if len({run.card.strategy for run in attempts.values()}) == len(attempts):
        return [{attempt} for attempt in attempts]
    tries = Counter((run.card.strategy, run.card.panel) for run in attempts.values())
    tests: dict[str, list[tuple[set[str], dict[object, str]]]] = {}
    for attempt, run in attempts.items():
        given = _answers_to_agree_on(run, whole_panel=tries[run.card.strategy, run.card.panel] > 1)
        earlier = tests.setdefault(run.card.strategy, [])
        for members, answers in earlier:
            if all(answers.get(case, answer) == answer for case, answer in given.items()):
                members.add(attempt)
                answers.update(given)
                break
        else:
            earlier.append(({attempt}, given))
    return [members for of_strategy in tests.values() for members, _ in of_strategy]


def _answers_to_agree_on(run: Scored, *, whole_panel: bool) -> dict[object, str]:
    """Those to holdout cases by case, and with `whole_panel` the others by panel and case."""
    unanswered, places = {*run.erased, *run.failed}, range(len(run.cases))
    return {
        run.cases[at] if run.held_out[at] else (run.card.panel, run.cases[at]): run.answers[at]
        for at in (places if whole_panel else compress(places, run.held_out))
        if at not in unanswered
    }
