"""Blind backtests of competing strategies, with the evidence kept in git.

The names below are the public interface. They are imported when first used, so the command line starts fast.
Type checkers read the same names from `__init__.pyi`.
"""

from importlib import import_module

from blindtest.version import __version__

_NAMES_BY_MODULE = {
    "api": ["Ledger", "Options", "Watcher"],
    "api.runs": ["Packed"],
    "backtest.erase": ["Erased"],
    "backtest.estimates": ["Estimate"],
    "backtest.importing.datasets": ["Imported", "Preview", "Revised"],
    "backtest.results": ["CaseResult"],
    "demo": ["Demo"],
    "errors": ["BlindtestError", "CheckFailed", "Incomplete", "InputError"],
    "intake.audit.duplicates": ["Duplicate"],
    "intake.audit.findings": ["Audit", "Balance"],
    "intake.audit.leaks": ["Leak"],
    "intake.audit.predictors": ["Predictor"],
    "intake.audit.secrets": ["PossibleSecret"],
    "records.answers": ["Answer"],
    "records.cases": ["Case", "Cohort", "Corpus", "Panel"],
    "records.checks": ["Probe"],
    "records.comparisons": ["Comparison", "Contrast", "Flipped"],
    "records.decisions": ["Cut", "RuleDecision"],
    "records.leaderboard": [
        "Change",
        "Changes",
        "Flips",
        "Forward",
        "GraderAgreement",
        "Group",
        "JudgeCheck",
        "Leaderboard",
        "Row",
        "Standing",
        "Standings",
    ],
    "records.scores": ["Corrected", "Efficiency", "Repeats", "Scorecard"],
    "records.thresholds": ["CurrentThresholds", "ThresholdRule", "load_thresholds"],
    "records.transcripts": ["Message", "ModelCall", "Transcript"],
    "records.truth": ["Truth"],
    "review.sheet": ["ImportedLabels"],
    "studies.judging.calibrate": ["CalibrationResult", "Disagreement"],
    "studies.judging.consistency": ["ChangedReply", "ConsistencyResult"],
    "studies.research.coverage": ["ConceptState", "KnowledgeGap", "ResearchCoverage", "SourceState"],
    "studies.research.merge": ["ResearchMerge"],
    "studies.research.plan": ["ResearchPlan"],
    "studies.research.run": ["ResearchProgress"],
    "studies.results.details": ["CaseDetails", "RunDetails"],
    "studies.results.wrong_turns": ["WrongTurn"],
    "studies.retrieval.misses": ["Anchor", "MissAnalysis"],
    "studies.retrieval.parity.baseline": ["ParityBaseline", "VanishedFailure"],
    "studies.retrieval.parity.check": ["FailedQuery", "ForeignResults", "ParityCheck"],
    "studies.retrieval.parity.gates": ["ParityGate"],
    "studies.retrieval.phrasing": ["Breakdown", "QuestionSet"],
    "studies.truth.distil": ["Distillation"],
    "studies.truth.findings_file": ["FindingsFile", "InvalidFinding"],
    "studies.upkeep.status": ["DatasetStatus", "FolderStatus", "Status", "Todo"],
    "studies.upkeep.update": ["Movement", "Update"],
    "studies.verdicts.amend": ["AmendedStrategy"],
    "studies.verdicts.backtest_report": [
        "AdjustedMatrix",
        "BacktestReport",
        "BorderlineCase",
        "CohortSummary",
        "ProposedAmendment",
    ],
    "studies.verdicts.confidence": ["ConfidenceBin", "ConfidenceCalibration"],
    "studies.verdicts.confusion": ["LabelScore"],
    "studies.verdicts.shadow": ["Shadow", "ShadowRule"],
    "studies.verdicts.triage": ["Mistake", "TriageResult"],
    "studies.verdicts.tune": ["Tuning"],
    "validation.problems": ["Problem", "Remark", "Validation"],
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}

__all__ = ["__version__"]
__all__ += sorted(_MODULE_OF)


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'blindtest' has no attribute {name!r}")
    return getattr(import_module(f"blindtest.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
