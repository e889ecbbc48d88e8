"""The recorded facts that scores are computed from."""

from collections.abc import Sequence
from dataclasses import dataclass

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
