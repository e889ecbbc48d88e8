"""The `ranking` judge: where the relevant documents stand in a list of results."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, convert
from msgspec.structs import replace

from blindtest.judges.offline import check_revision
from blindtest.records.answers import Answer, Failure, Hit
from blindtest.records.manifests import Manifest
from blindtest.records.runs import Item, Ruling
from blindtest.records.truth import Target
from blindtest.runtime.engine import Engine, Settings
from blindtest.runtime.work import Work, run_inline
from blindtest.search.paths import has_id, path_key
from blindtest.stats.retrieval_measures import measures


def grade(item: Item, settings: "RankingSettings") -> Ruling:
    relevant = [target for target in item.targets if target.relevance > 0]
    if not relevant:
        return Ruling("unverifiable", "No document is known to be relevant.", undecided="truth")
    hits, k = () if isinstance(item.answer, str) else item.answer, settings.k
    ranks = ranks_of(relevant, hits)
    figures = measures(ranks, [target.relevance for target in relevant], k)
    metrics = {name: round(figure, 6) for name, figure in figures.items()}
    first = min(filter(None, ranks), default=None)
    if first:
        reason = f"The first relevant result is at rank {first}."
    else:
        reason = "No result is relevant." if hits else "There are no results."
    return Ruling(
        "correct" if metrics[f"hit@{k}"] else "wrong",
        reason,
        weight=metrics[f"{settings.metric}@{k}"],
        metrics=metrics,
    )


def grade_with_options(item: Item, settings: "RankingSettings") -> Ruling:
    """As `grade`, with `ignore_identical_ids` and `relevance_level`."""
    if not isinstance(item.answer, str):
        item = replace(item, answer=tuple(settings.counted(item.answer, item.query_id)))
    by_gain, relevant = grade(item, settings), tuple(settings.relevant(item.targets))
    if settings.relevance_level == 1 or not by_gain.metrics:
        return by_gain
    # As in trec_eval, nDCG keeps the gain of every grade, and the other measures are 0 with nothing to find.
    ruling, ndcg = grade(replace(item, targets=relevant), settings), f"ndcg@{settings.k}"
    metrics = dict.fromkeys(by_gain.metrics, 0.0) | ruling.metrics | {ndcg: by_gain.metrics[ndcg]}
    if not relevant and settings.metric == "ndcg":
        ruling = Ruling("wrong", f"No document has a grade of {settings.relevance_level} or more.")
    return replace(ruling, weight=metrics[f"{settings.metric}@{settings.k}"], metrics=metrics)


REVISIONS = {1: grade, 2: grade_with_options}


class RankingSettings(Settings, frozen=True, kw_only=True, omit_defaults=False):
    k: Annotated[int, Meta(ge=1)] = 10
    metric: Literal["hit", "recall", "precision", "mrr", "map", "ndcg"] = "hit"
    """The measure at `k` that becomes a case's weight."""
    relevance_level: Annotated[int, Meta(ge=1)] = 1
    """The lowest grade that counts as relevant, like trec_eval's `-l`."""
    ignore_identical_ids: bool = False
    """Pass over a result that has the query's own id, as BEIR does."""
    revision: int = max(REVISIONS)
    """The version of the algorithm, by default the newest. It gives the same grades in every release."""

    def __post_init__(self) -> None:
        check_revision(self.revision, REVISIONS)
        if self.revision == 1 and (self.relevance_level > 1 or self.ignore_identical_ids):
            raise ValueError('"relevance_level" and "ignore_identical_ids" need "revision" 2 or later')

    @property
    def depth(self) -> int:
        """How many documents an engine must serve, so that `k` are left to count."""
        return self.k + self.ignore_identical_ids

    def relevant(self, targets: Sequence[Target]) -> list[Target]:
        """What a query expects, the primary one first."""
        return [target for target in targets if target.relevance >= self.relevance_level]

    def counted(self, hits: Sequence[Hit], query_id: str | None) -> Sequence[Hit]:
        """The results that take up a rank."""
        if not self.ignore_identical_ids or query_id is None:
            return hits
        return [hit for hit in hits if not has_id(hit.path, query_id)]


def ranking_settings(judge: Manifest) -> RankingSettings:
    """How a study must read results to agree with this judge. Another kind of judge has the defaults."""
    return convert(judge.settings if judge.engine == "ranking" else {}, RankingSettings)


class RankingJudge(Engine[RankingSettings, Item, Ruling]):
    settings_type = RankingSettings
    tasks = ("retrieval",)

    def run(self, work: Work[Item, Ruling]) -> None:
        run_inline(work, self.rule)

    def rule(self, item: Item) -> Ruling:
        return REVISIONS[self.settings.revision](item, self.settings)


def hits_of(outcome: Answer | Failure) -> Sequence[Hit]:
    """What a strategy served: nothing, where it declined or failed."""
    if isinstance(outcome, Failure) or outcome.declined or isinstance(outcome.answer, str):
        return ()
    return outcome.answer


def rank_of(target: Target, hits: Sequence[Hit]) -> int | None:
    """Where a target stands among the results, from 1, or None if it is not among them.

    A document is ranked among documents, so that its several chunks count once. An anchor is ranked
    among the results as they were served, and needs one that covers its line. A result from another
    source takes up a rank and is no hit; one that names no source is taken to be from the right one.
    """
    return ranks_of([target], hits)[0]


def ranks_of(targets: Sequence[Target], hits: Sequence[Hit]) -> list[int | None]:
    """`rank_of` for each target, in one pass over the results for each source."""
    views = {(target.source, target.opaque) for target in targets}
    listings = {view: _Listing(hits, *view) for view in views}
    return [listings[target.source, target.opaque].rank(target) for target in targets]


class _Listing:
    """The results, as the targets of one source see them."""

    def __init__(self, hits: Sequence[Hit], source: str | None, opaque: bool) -> None:
        self._key = str if opaque else path_key
        self._documents: dict[tuple[str | None, str], int] = {}
        self._chunks: dict[tuple[str | None, str], list[tuple[int, Hit]]] = defaultdict(list)
        for rank, hit in enumerate(hits, start=1):
            document = (source and (hit.source or source), self._key(hit.path))
            self._documents.setdefault(document, len(self._documents) + 1)
            self._chunks[document].append((rank, hit))

    def rank(self, target: Target) -> int | None:
        document, line = (target.source, self._key(target.path)), target.line
        if target.alias and document not in self._documents:
            document = (target.source, self._key(target.alias))
        if line is None:
            return self._documents.get(document)
        covering = (
            n for n, hit in self._chunks[document] if not hit.lines or hit.lines[0] <= line <= hit.lines[1]
        )
        return next(covering, None)
