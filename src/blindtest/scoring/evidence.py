"""The recorded facts that scores are computed from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from blindtest.errors import InputError, suggest
from blindtest.records.answers import Attempt, Prediction
from blindtest.records.cases import Case, Dataset, Panel
from blindtest.records.manifests import JudgeManifest, StrategyManifest
from blindtest.records.runs import Graded, Run
from blindtest.records.truth import Truth


@dataclass(frozen=True)
class Evidence:
    """One run with all that it rests on. Every sequence is in the panel's order."""

    run: Run
    attempt: Attempt
    dataset: Dataset
    panel: Panel
    cases: Sequence[Case]
    truths: Sequence[Truth]
    predictions: Sequence[Prediction]
    grades: Sequence[Graded]
    control: Sequence[Graded] | None
    """The parrot's grades. The first run of a diagnosis group keeps them."""
    strategy: StrategyManifest
    lineage: Sequence[str]
    """The strategy's id, then the one it was forked from, and so on."""
    size_bytes: int
    judge: JudgeManifest
    first_version: Callable[[str, str], str] = lambda version, case: version
    """From a truth version and a case, the oldest version that gives the case this same truth."""
    later_repeats: Sequence[tuple[Sequence[Prediction], Sequence[Graded]]] = ()
    """`predictions` and `grades` are the first repeat's."""
    trained_on: frozenset[str] = frozenset()
    """The panel's cases that the strategy says it was fitted to."""

    def position(self, case: str) -> int:
        """Where a case stands in the sequences."""
        if case not in (cases := self.panel.cases):
            raise InputError(f'Panel "{self.panel.id}" has no case "{case}". {suggest(case, cases)}')
        return cases.index(case)

    def by_repeat(self) -> list["Evidence"]:
        """The run as if each repeat were its only one."""
        repeats = [(self.predictions, self.grades), *self.later_repeats]
        return [
            replace(self, predictions=given, grades=grades, later_repeats=()) for given, grades in repeats
        ]
