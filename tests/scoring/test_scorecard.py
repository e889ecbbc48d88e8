import subprocess
import sys
from dataclasses import replace

import msgspec
import pytest

from blindtest.records.answers import Answer, Navigation, Prediction, Usage
from blindtest.records.base import encode
from blindtest.records.events import Override
from blindtest.records.runs import Contamination, Ruling
from blindtest.records.scores import Efficiency
from blindtest.scoring.rulings import final_rulings, weight
from blindtest.scoring.scorecard import Scored, score

from support.evidence import KEYS, by_id, evidence, with_rulings


def card_of(run, *events):
    return score(run, by_id(*events)).card


def override(grade, **changes):
    fields = {"dataset": "tickets", "truth": "r1", "case": "case-0", "answer": KEYS["w"], "run": "another"}
    return Override(grade=grade, **fields | changes)


def answering(*answers):
    run = evidence("a", "c" * len(answers))
    return replace(run, predictions=[Prediction(c.id, a) for c, a in zip(run.cases, answers, strict=True)])


@pytest.mark.parametrize(
    ("counts", "rates"),
    [
        ((158, 38, 0, 48), (1.0, 0.9031, 0.7254, 0.1967)),
        ((80, 89, 27, 48), (0.8622, 0.6352, 0.5102, 0.1967)),
        ((30, 43, 123, 48), (0.3724, 0.2628, 0.2111, 0.1967)),
    ],
)
def test_the_known_scorecards(counts, rates):
    card = card_of(evidence("a", "".join(letter * n for letter, n in zip("cpwu", counts, strict=True))))
    assert (card.correct, card.partial, card.wrong, card.unverifiable) == counts
    assert (card.n, card.gradable) == (244, 196)
    found = (card.defensibility, card.accuracy_on_gradable, card.raw_accuracy, card.abstention_rate)
    assert found == pytest.approx(rates, abs=5.1e-5)


def test_each_interval_has_its_own_denominator():
    card = card_of(evidence("a", "c" * 13 + "w" * 3 + "u" * 14))
    assert card.gradable_interval == card.defensibility_interval == pytest.approx((0.5699, 0.9341), abs=1e-4)
    assert card.raw_interval == pytest.approx((0.2738, 0.6080), abs=1e-4)
    assert card.escalation_interval == pytest.approx((0, 0.1135), abs=1e-4)


@pytest.mark.parametrize("families", [None, "xxyy"])
def test_nothing_gradable_gives_null_rates_and_keeps_the_reasons(families):
    card = card_of(evidence("a", "aeeu", families=families))
    assert card.accuracy_on_gradable is card.defensibility is card.gradable_interval is None
    assert card.unverifiable_by_reason == {"abstained": 1, "escalated": 2, "truth": 1}
    assert (card.raw_accuracy, card.escalation_rate, card.abstention_rate) == (0, 0.5, 1)
    assert b'"defensibility": null' in encode(card)


def test_a_clean_run_has_no_caveat():
    assert card_of(evidence("a", "cw")).caveats == ()


@pytest.mark.parametrize(
    ("run", "words"),
    [
        (
            evidence("a", "cccu", qualities="seeu"),
            "3 of 4 cases (2 echo, 1 unavailable), so scores show plausib",
        ),
        (evidence("a", "cw", blinding="unenforced"), "without a sandbox"),
        (evidence("a", "cw", blinding="attested"), "made elsewhere"),
        (evidence("a", "cw", supplied=True), "grades were supplied"),
        (evidence("a", "cff"), "2 errors counted as wrong"),
        (evidence("a", "cwcw", families="xxyy"), "2 families, too few"),
        (evidence("a", "c", contamination=(Contamination("kb.md", "input", 1, ("case-0",)),)), "kb.md"),
    ],
)
def test_each_doubt_is_a_caveat(run, words):
    (caveat,) = card_of(run).caveats
    assert words in caveat


def test_an_override_wins_in_every_run_with_that_answer():
    run, event = evidence("a", "ww"), override("correct", why="It is the same cause.")
    assert final_rulings(run, by_id(event)) == [Ruling("correct", "It is the same cause."), Ruling("wrong")]
    assert (card_of(run, event).raw_accuracy, card_of(run, event).overridden) == (0.5, 1)


@pytest.mark.parametrize(
    "other", [{"truth": "r2"}, {"dataset": "bugs"}, {"answer": KEYS["p"]}, {"this_run_only": True}]
)
def test_an_override_of_something_else_changes_nothing(other):
    assert card_of(evidence("a", "ww"), override("correct", **other)) == card_of(evidence("a", "ww"))


def test_an_override_for_one_run_reaches_that_run():
    run = evidence("a", "ww", supplied=True)
    assert card_of(run, override("partial", run=run.run.id, this_run_only=True)).raw_accuracy == 0.25


def test_overrides_that_disagree_are_settled_by_time_then_id_and_pointed_out():
    run, early, late = evidence("a", "ww"), override("correct", when="1"), override("partial", when="2")
    card = card_of(run, late, early)
    assert card.partial == 1
    assert 'disagree on "case-0"' in card.caveats[-1]
    twin = override("correct", when="2")
    assert card_of(run, twin, late) == card_of(run, late, twin)


def test_a_retrieval_run_is_weighed_by_its_metric_over_the_whole_panel():
    hit, skipped = (
        Ruling("correct", weight=0.25, metrics={"mrr@10": 0.25, "hit@10": 1}),
        Ruling("unverifiable"),
    )
    run = with_rulings(evidence("a", "wa", task="retrieval"), [hit, skipped])
    assert (card_of(run).raw_accuracy, card_of(run).metrics) == (0.125, {"hit@10": 0.5, "mrr@10": 0.125})
    assert weight(final_rulings(run, by_id(override("wrong")))[0]) == 0


def test_what_was_not_measured_is_null():
    assert card_of(evidence("a", "c", engine="external")).efficiency == Efficiency(*[None] * 6)


def test_time_tokens_and_cost_are_totals():
    efficiency = card_of(evidence("a", "cwa", usage=Usage(0.1, 100, 20, 0.0))).efficiency
    assert efficiency == Efficiency(0.3, 360, 0.0, None, 1200, None)


def test_a_chain_of_500_words_takes_two_minutes_to_follow():
    long = Answer("x", chain=("check the log now " * 25,) * 5, navigation=Navigation(1, 5, 4))
    efficiency = card_of(answering(long, long, Answer(abstain=True))).efficiency
    assert (efficiency.human_follow_seconds, efficiency.navigation) == (120, Navigation(2, 10, 8))


def test_a_scored_run_survives_the_cache():
    scored = score(evidence("a", "wcpa", families="xxyz", parrot="wwwc"), by_id(override("correct")))
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(scored), type=Scored) == scored


def test_scoring_imports_no_heavy_library():
    code = "import sys, blindtest.scoring.board, blindtest.scoring.compare; print(*sys.modules)"
    assert not {"numpy", "scipy"} & set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )
