import random
from collections import defaultdict
from statistics import fmean

import ir_measures
import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blindtest.judges.ranking import RankingJudge, rank_of
from blindtest.records.answers import Hit
from blindtest.records.runs import Item
from blindtest.records.truth import Target
from blindtest.stats.retrieval_measures import measures

from support.engines import build, drive

TREC_NAMES = {"map": "map", "mrr": "recip_rank", "precision@10": "P_10", "recall@10": "recall_10"}
TREC_NAMES |= {"ndcg@10": "ndcg_cut_10", "map@10": "map_cut_10", "hit@10": "success_10"}


@pytest.fixture
def rule(tmp_path):
    def rule(targets, hits, **settings):
        judge = build(RankingJudge, tmp_path, settings, task="retrieval")
        return drive(judge, [Item("i", "query", (), "strong", tuple(hits), tuple(targets))]).results["i"]

    return rule


def trec_metrics(rule, grades, scores):
    """trec_eval orders by score and then by id, both descending."""
    order = sorted(scores, key=lambda id: (scores[id], id), reverse=True)
    return rule(
        [Target(id, relevance=grade, opaque=True) for id, grade in grades.items()], map(Hit, order)
    ).metrics


def test_a_hit_at_k_is_correct_and_the_main_metric_is_the_weight(rule):
    targets, hits = [Target("a"), Target("b")], [Hit("x"), Hit("a")]
    ruling = rule(targets, hits, metric="recall")
    assert (ruling.grade, ruling.weight, ruling.metrics["precision@10"]) == ("correct", 0.5, 0.1)
    missed = rule(targets, hits, k=1)
    assert (missed.grade, missed.weight, missed.metrics["mrr@1"], missed.metrics["mrr"]) == (
        "wrong",
        0,
        0,
        0.5,
    )


def test_no_results_score_0_and_no_relevant_document_decides_nothing(rule):
    ruling = rule([Target("a")], [])
    assert (ruling.grade, set(ruling.metrics.values())) == ("wrong", {0})
    assert rule([Target("a", relevance=0)], [Hit("a")]).grade == "unverifiable"


def test_an_unknown_revision_is_refused(rule):
    with pytest.raises(msgspec.ValidationError, match="revision"):
        rule([], [], revision=3)


CHUNKS = [Hit("a.md", "wiki", (1, 4)), Hit("a.md", None, (5, 9)), Hit("b.md", "code"), Hit("./B.MD", "wiki")]


@pytest.mark.parametrize(
    ("target", "rank"),
    [
        (Target("a", "wiki"), 1),
        (Target("b.md", "wiki"), 3),  # The chunks of a.md count once, and the other source's b.md is no hit.
        (Target("b.md"), 2),
        (Target("b.md", "mail"), None),
        (Target("a.md", "wiki", line=4), 1),
        (Target("a.md", "wiki", line=5), 2),
        (Target("a.md", "wiki", line=10), None),
        (Target("b.md", "wiki", line=99), 4),
        (Target("a.md", opaque=True), 1),
        (Target("A.md", opaque=True), None),
        (Target("a", opaque=True), None),
    ],
)
def test_where_a_target_ranks(target, rank):
    assert rank_of(target, CHUNKS) == rank


def test_one_chunk_that_covers_two_anchors_is_one_useful_result_and_a_perfect_one(rule):
    metrics = rule([Target("a.md", line=1), Target("a.md", line=2)], CHUNKS).metrics
    assert [metrics[f"{name}@10"] for name in ("recall", "ndcg", "map", "precision")] == [1, 1, 1, 0.1]


@given(st.lists(st.tuples(st.none() | st.integers(1, 6), st.integers(1, 3)), min_size=1), st.integers(1, 5))
def test_every_measure_is_a_fraction_even_when_targets_share_ranks(targets, k):
    assert all(0 <= figure <= 1 for figure in measures(*zip(*targets, strict=True), k).values())


@pytest.mark.parametrize(
    ("run", "printed", "means"),
    [
        ("results.test", "out.test.aq", [0.1785, 0.4064, 0.3, 0.0317, 0.3016]),
        ("results.trunc", "out.test.aqc", [0.1016, 0.1667, 0.2, None, 0.1717]),
    ],
)
def test_it_agrees_with_trec_eval_to_4_places(rule, data, run, printed, means):
    def rows(name):
        return [line.split() for line in (data / "trec-eval" / name).read_text().splitlines()]

    grades, scores = defaultdict(dict), defaultdict(dict)
    for topic, _, id, grade in rows("qrels.test"):
        grades[topic][id] = int(grade)
    for topic, _, id, _, score, *_ in rows(run):
        scores[topic][id] = float(score)
    ours = {topic: trec_metrics(rule, grades[topic], scores[topic]) for topic in grades}
    theirs = {(name, topic): figure for name, topic, figure in rows(printed)}
    for topic, metrics in ours.items():
        for name, trec_name in TREC_NAMES.items():
            assert f"{metrics[name]:.4f}" == theirs[trec_name, topic], (name, topic)
    for name, mean in zip(TREC_NAMES, means, strict=False):
        assert mean in (None, round(fmean(metrics[name] for metrics in ours.values()), 4))


def test_it_agrees_with_ir_measures_on_random_runs_with_ties(rule):
    chance, ids = random.Random(0), [f"d{n}" for n in range(40)]
    qrels = {f"q{n}": {id: chance.randint(0, 3) for id in chance.sample(ids, 14)} for n in range(100)}
    run = {
        q: {id: float(chance.randint(0, 5)) for id in chance.sample(ids, chance.randint(1, 30))}
        for q in qrels
    }
    names = {"Success@10": "hit@10", "R@10": "recall@10", "P@10": "precision@10", "nDCG@10": "ndcg@10"}
    names |= {"AP@10": "map@10", "AP": "map", "RR": "mrr"}
    ours = {query: trec_metrics(rule, qrels[query], run[query]) for query in qrels}
    theirs = list(ir_measures.pytrec_eval.iter_calc(map(ir_measures.parse_measure, names), qrels, run))
    assert len(theirs) == 700
    for query, measure, figure in theirs:
        assert ours[query][names[str(measure)]] == pytest.approx(figure, abs=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_a_relevance_level_gives_trec_evals_figures(rule, seed):
    chance, ids = random.Random(seed), [f"d{n}" for n in range(15)]
    grades = {id: chance.choice([0, 1, 1, 2 if seed else 1]) for id in ids}
    scores = {id: chance.random() for id in chance.sample(ids, 12)}
    targets = [Target(id, relevance=grade, opaque=True) for id, grade in grades.items()]
    ruling = rule(targets, map(Hit, sorted(scores, key=scores.get)[::-1]), relevance_level=2, metric="ndcg")
    names = {"map": "AP(rel=2)", "mrr": "RR(rel=2)", "precision@10": "P(rel=2)@10", "ndcg@10": "nDCG@10"}
    for ours, measure in zip(names, map(ir_measures.parse_measure, names.values()), strict=True):
        theirs = ir_measures.calc_aggregate([measure], {"q": grades}, {"q": scores})[measure]
        assert ruling.metrics[ours] == pytest.approx(theirs, abs=1e-6)
    assert ruling.weight == ruling.metrics["ndcg@10"]
    assert ruling.grade != "unverifiable"


def test_revision_1_has_no_options(rule):
    with pytest.raises(msgspec.ValidationError, match='need "revision" 2'):
        rule([], [], revision=1, relevance_level=2)
