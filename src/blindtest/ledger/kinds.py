"""Which record type each file of a ledger holds."""

import re
from typing import Any, get_args

from blindtest.records import checks, decisions, events, forward, parity
from blindtest.records.answers import Attempt, Predictions
from blindtest.records.cases import Cases, Dataset, Panel
from blindtest.records.leaderboard import Leaderboard
from blindtest.records.manifests import DistillerManifest, JudgeManifest, Seal, StrategyManifest
from blindtest.records.runs import Grades, Run
from blindtest.records.scores import Scorecard
from blindtest.records.thresholds import CurrentThresholds
from blindtest.records.truth import Resolutions

AnyEvent = (
    events.Override
    | events.Retraction
    | events.Retirement
    | events.BatchRetirement
    | events.Remapping
    | events.Annotation
    | events.Erasure
    | events.Justification
    | checks.Sample
    | checks.Label
    | checks.FindingCheck
    | checks.Calibration
    | checks.Consistency
    | decisions.Triage
    | decisions.Amendment
    | decisions.Look
    | decisions.Thresholds
    | forward.Arrival
    | parity.Baseline
    | parity.Misses
)
EVENT_TYPES: dict[str, type[events.Event]] = {kind.tag(): kind for kind in get_args(AnyEvent)}

_ATTEMPT = r"[^/]+__[^/]+__[1-9][0-9]*"
_RUN = rf"{_ATTEMPT}__[^/]+__r[1-9][0-9]*"

KINDS: dict[str, tuple[str, Any]] = {
    "dataset": (r"datasets/[^/]+/dataset\.json", Dataset),
    "cases": (r"datasets/[^/]+/[0-9]{3,}/cases\.json", Cases),
    "resolutions": (r"datasets/[^/]+/[0-9]{3,}/resolutions-r[1-9][0-9]*\.json", Resolutions),
    "panel": (r"panels/[^/]+\.json", Panel),
    "strategy": (r"strategies/[^/]+/strategy\.json", StrategyManifest),
    "judge": (r"judges/[^/]+/judge\.json", JudgeManifest),
    "distiller": (r"distillers/[^/]+/distiller\.json", DistillerManifest),
    "attempt": (rf"attempts/{_ATTEMPT}/attempt\.json", Attempt),
    "predictions": (rf"attempts/{_ATTEMPT}/predictions\.json", Predictions),
    "run": (rf"runs/{_RUN}/run\.json", Run),
    "grades": (rf"runs/{_RUN}/(grades|control)\.json", Grades),
    "scorecard": (rf"runs/{_RUN}/scorecard\.json", Scorecard),
    "event": (r"events/[a-z]+/[0-9a-f]{64}\.json", AnyEvent),
    "seal": (r"seals/.+\.json", Seal),
    "leaderboard": (r"scoreboard/leaderboard\.json", Leaderboard),
    "thresholds": (r"scoreboard/thresholds/[^/]+\.json", CurrentThresholds),
}
"""By the name of each kind's JSON Schema: where its files lie, and their type."""


def type_of(path: str) -> Any:
    """The record type that belongs at this path, or None."""
    return next((kind for pattern, kind in KINDS.values() if re.fullmatch(pattern, path)), None)
