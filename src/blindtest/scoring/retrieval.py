"""What a retrieval score is the mean of, and signs that it says more of the set-up than of the engine."""

from collections.abc import Iterator, Sequence

from blindtest.errors import some
from blindtest.records.answers import Answer, Hit, Prediction
from blindtest.records.manifests import JudgeManifest
from blindtest.records.tasks import TASKS
from blindtest.scoring.evidence import Evidence
from blindtest.search.paths import has_id, path_key
from blindtest.text.plurals import count

_SELF_MATCHES = 0.1
"""The share of queries that must find themselves first. Fewer may be chance, where both are numbered."""


def main_metric(judge: JudgeManifest) -> str | None:
    """What a case earns under the `ranking` judge, in place of its grade's weight."""
    if judge.engine != "ranking":
        return None
    return f"{judge.settings.get('metric', 'hit')}@{judge.settings.get('k', 10)}"


def set_up_warnings(evidence: Evidence) -> Iterator[str]:
    if not TASKS[evidence.dataset.task].ranked:
        return
    served = [_served(prediction) for prediction in evidence.predictions]
    yield from _nothing_can_match(evidence, served)
    yield from _self_matches(evidence, served)


def _served(prediction: Prediction) -> Sequence[Hit]:
    outcome = prediction.outcome
    return outcome.answer if isinstance(outcome, Answer) and not isinstance(outcome.answer, str) else ()


def _nothing_can_match(evidence: Evidence, served: Sequence[Sequence[Hit]]) -> Iterator[str]:
    """The warning is kept on the board, which `erase` does not search, so it quotes no result or truth."""
    targets = [target for truth in evidence.truths for target in truth.targets]
    if not targets or any(graded.ruling.metrics.get("mrr") for graded in evidence.grades):
        return
    hits, strategy = {hit for each in served for hit in each}, evidence.attempt.strategy
    ids = {target.path for target in targets if target.opaque}
    keys = {path_key(name) for t in targets if not t.opaque for name in (t.path, t.alias) if name}
    named = [hit for hit in hits if hit.path in ids or path_key(hit.path) in keys]
    sources = {target.source for target in targets}
    if not hits:
        yield f"{strategy} gave no result for any query. Check that it can reach its documents."
    elif not named:
        yield (
            f"No result of {strategy} names a document that was judged for any query, so none could match. "
            "Check that both use the same ids, or paths from the source's root: "
            f"`blindtest show {evidence.run.id}`."
        )
    elif None not in sources and all(hit.source and hit.source not in sources for hit in named):
        yield (
            f"The results of {strategy} name another source than {some(sorted(filter(None, sources)))}, "
            "so none could match."
        )


def _self_matches(evidence: Evidence, served: Sequence[Sequence[Hit]]) -> Iterator[str]:
    if evidence.judge.engine != "ranking" or evidence.judge.settings.get("ignore_identical_ids"):
        return
    found = sum(
        bool(hits) and has_id(hits[0].path, case.id) and graded.ruling.metrics.get("mrr", 1) < 1
        for case, hits, graded in zip(evidence.cases, served, evidence.grades, strict=True)
    )
    if found and found >= _SELF_MATCHES * len(served):
        yield (
            f"For {found:,} of {count(len(served), 'query', 'queries')}, the first result of "
            f"{evidence.attempt.strategy} is the document with the query's own id, which costs it a rank. "
            "To pass over it as BEIR does, run with a judge from "
            "`blindtest new judge ID --engine ranking --set ignore_identical_ids=true`."
        )
