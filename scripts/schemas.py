"""Writes the JSON Schemas in src/blindtest/schemas from the record types. Run by `make schemas`."""

import json
import re
from typing import Any

import msgspec

from blindtest.ledger.kinds import KINDS
from blindtest.ledger.schemas import SHIPPED
from blindtest.records import (
    answers,
    cases,
    checks,
    decisions,
    events,
    forward,
    leaderboard,
    manifests,
    parity,
    runs,
    scores,
    thresholds,
    truth,
)

NAMES: dict[type, str] = {
    answers.Answer: "Answer",
    answers.Attempt: "Attempt",
    answers.Failure: "Failure",
    answers.HistorySource: "HistorySource",
    answers.LaterCommits: "LaterCommits",
    answers.Hit: "Hit",
    answers.Navigation: "Navigation",
    answers.Prediction: "Prediction",
    answers.Predictions: "Predictions",
    answers.Usage: "Usage",
    cases.Case: "Case",
    cases.Cases: "Cases",
    cases.Cohort: "Cohort",
    cases.ColumnMapping: "ColumnMapping",
    cases.Corpus: "Corpus",
    cases.Dataset: "Dataset",
    cases.Details: "Details",
    cases.Panel: "Panel",
    checks.Calibration: "Calibration",
    checks.Consistency: "Consistency",
    checks.Drawn: "Drawn",
    checks.FindingCheck: "FindingCheck",
    checks.Label: "Label",
    checks.Probe: "Probe",
    checks.Sample: "Sample",
    decisions.Amendment: "Amendment",
    decisions.Cut: "Cut",
    decisions.Look: "Look",
    decisions.RuleDecision: "RuleDecision",
    decisions.Thresholds: "Thresholds",
    decisions.Triage: "Triage",
    events.Annotation: "Annotation",
    events.BatchRetirement: "BatchRetirement",
    events.Erasure: "Erasure",
    events.Justification: "Justification",
    events.Override: "Override",
    events.Remapping: "Remapping",
    events.Retirement: "Retirement",
    events.Retraction: "Retraction",
    events.Rewrite: "Rewrite",
    manifests.DistillerManifest: "DistillerManifest",
    forward.Arrival: "Arrival",
    manifests.JudgeManifest: "JudgeManifest",
    manifests.Seal: "Seal",
    manifests.SealedFile: "SealedFile",
    manifests.StrategyManifest: "StrategyManifest",
    parity.Baseline: "Baseline",
    parity.Misses: "Misses",
    runs.Contamination: "Contamination",
    runs.Graded: "Graded",
    runs.Grades: "Grades",
    runs.Ruling: "Ruling",
    runs.Run: "Run",
    leaderboard.Change: "Change",
    leaderboard.Changes: "Changes",
    scores.Corrected: "Corrected",
    scores.CorrectedDifference: "CorrectedDifference",
    scores.Doubt: "Doubt",
    leaderboard.FindingsCheck: "FindingsCheck",
    scores.Efficiency: "Efficiency",
    leaderboard.Flips: "Flips",
    leaderboard.Forward: "Forward",
    leaderboard.GraderAgreement: "GraderAgreement",
    leaderboard.Group: "Group",
    leaderboard.JudgeCheck: "JudgeCheck",
    leaderboard.Leaderboard: "Leaderboard",
    scores.Repeats: "Repeats",
    leaderboard.Row: "Row",
    scores.Scorecard: "Scorecard",
    leaderboard.Standing: "Standing",
    leaderboard.Standings: "Standings",
    thresholds.CurrentThresholds: "CurrentThresholds",
    thresholds.ThresholdRule: "ThresholdRule",
    truth.Resolutions: "Resolutions",
    truth.Target: "Target",
    truth.Truth: "Truth",
    truth.Turn: "Turn",
    truth.Distilled: "Distilled",
}
"""Each type's name under `$defs`. Users refer to these, so a name stays when its class is renamed."""


def schemas() -> dict[str, str]:
    """The text of each file, by its name."""
    return {f"{name}.schema.json": _schema(kind) for name, (_, kind) in KINDS.items()}


def _schema(kind: Any) -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | msgspec.json.schema(kind)
    names = {record.__name__: name for record, name in NAMES.items()}
    if unnamed := schema["$defs"].keys() - names.keys():
        raise SystemExit(f"Give {', '.join(sorted(unnamed))} a name in NAMES, in scripts/schemas.py.")
    schema["$defs"] = {names[own]: _titled(part, names[own]) for own, part in schema["$defs"].items()}
    text = json.dumps(schema, indent=2, sort_keys=True, ensure_ascii=False)
    return re.sub(r"(?<=#/\$defs/)\w+", lambda own: names[own[0]], text) + "\n"


def _titled(definition: dict[str, Any], name: str) -> dict[str, Any]:
    """Python releases indent docstrings differently, so a description becomes one line."""
    if "description" in definition:
        definition["description"] = " ".join(definition["description"].split())
    return definition | {"title": name}


if __name__ == "__main__":
    SHIPPED.mkdir(exist_ok=True)
    for file, text in schemas().items():
        (SHIPPED / file).write_bytes(text.encode())
