import runpy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blindtest.scoring.doubts.promotion import Terms
from blindtest.scoring.history import History
from blindtest.scoring.precision import Rule, Sample, Verdict
from blindtest.scoring.wording import threshold_text
from blindtest.stats.draws import chance_of_as_many
from blindtest.stats.intervals import wilson
from blindtest.studies.verdicts.thresholds import choose, promote

from support.guides import REPOSITORY

SPAM = Rule("spam", "spam")
HAM = Verdict("ham", 0.9, "ham", True)
HAMS = [HAM] * 50


def spam(right, judged, confidence=0.9):
    hit, miss = Verdict("spam", confidence, "spam", True), Verdict("spam", confidence, "ham", False)
    return [hit] * right + [miss] * (judged - right)


def decide(holdout, rule=SPAM, floor=0.8):
    chosen = choose(rule, Sample([*spam(40, 40), HAM]), 0.8)
    return promote(chosen, Sample(holdout), Terms(floor, "mail"), History([], {}))


def doubted(decision):
    return decision.status, [doubt.kind for doubt in decision.doubts]


@pytest.mark.parametrize(
    ("right", "judged", "bound", "status"),
    [
        (15, 15, 0.7961, "review-only"),
        (23, 24, 0.7976, "review-only"),
        (30, 32, 0.7985, "review-only"),
        (16, 16, 0.8064, "act"),
        (24, 25, 0.8046, "act"),
        (31, 33, 0.8039, "act"),
    ],
)
def test_wilsons_bound_decides_on_both_splits(right, judged, bound, status):
    decision = decide([*spam(right, judged), *HAMS])
    assert (decision.status, round(decision.holdout.lower_bound, 4)) == (status, bound)
    assert decision.more_cases == (None if status == "act" else 1)
    assert (choose(SPAM, Sample(spam(right, judged)), 0.8).threshold is not None) == (status == "act")


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=60), st.sampled_from([0.5, 0.7]))
def test_the_threshold_is_the_lowest_that_clears_the_floor(answers, floor):
    verdicts = [Verdict("spam", tenths / 10, "spam", luck > 0) for tenths, luck in answers]

    def clears(threshold):
        taken = [v.right for v in verdicts if v.confidence >= threshold]
        return wilson(sum(taken), len(taken))[0] >= floor

    lowest = min((v.confidence for v in verdicts if clears(v.confidence)), default=None)
    assert choose(SPAM, Sample(verdicts), floor).threshold == lowest


def test_a_bound_just_under_the_floor_is_not_printed_as_equal_to_it():
    assert "a lower bound of 80.6%, under 85.0%" in decide([*spam(16, 16), *HAMS], floor=0.85).reason
    assert "a lower bound of 84.98%, under 85.00%" in decide([*spam(107, 117), *HAMS], floor=0.85).reason


def test_what_a_rule_lacks_on_dev_goes_by_its_best_bound_and_not_by_one_lucky_answer():
    hopeless = choose(SPAM, Sample([*spam(1, 1, 0.99), *spam(150, 200)]), 0.8)
    assert hopeless.more_cases is None and "from 151 right of 201" in hopeless.reason
    assert choose(SPAM, Sample(HAMS), 0.8).reason.startswith("No dev case with a truth got such an answer")


@pytest.mark.parametrize(
    ("threshold", "text"),
    [(0.4865, "0.4865"), (0.65009693, "0.6500…"), (0.9999912345678, "0.999991234…"), (1e-05, "1e-05")],
)
def test_a_threshold_is_printed_with_the_digits_that_matter(threshold, text):
    assert threshold_text(threshold) == text


def test_the_holdout_tests_the_dev_threshold_though_a_higher_one_would_pass():
    decision = decide([*spam(40, 40, 0.99), *spam(0, 20, 0.9), *spam(0, 5, 0.89), HAM])
    assert (decision.threshold, decision.status, decision.holdout.judged) == (0.9, "review-only", 60)
    assert decision.more_cases is None and "would not help" in decision.reason


@pytest.mark.parametrize("rule", [SPAM, Rule("pooled")])
def test_a_holdout_of_one_class_promotes_nothing(rule):
    decision = decide(spam(40, 40), rule)
    assert decision.status == "review-only" and "Both classes" in decision.reason


def test_declined_and_undecidable_cases_count_against_coverage_and_not_precision():
    declined, undecidable = Verdict(None, 1, "spam", None), Verdict("spam", 0.95, None, None)
    cut = decide([*spam(20, 20), *[declined] * 20, *[undecidable] * 9, HAM]).holdout
    assert (cut.precision, cut.recall, cut.automated) == (1, 0.5, 0.58)


def test_cases_that_the_strategy_has_met_cannot_carry_a_rule():
    met = [verdict._replace(seen=True) for verdict in spam(30, 30)]
    assert decide([*met, *spam(15, 15), HAM]).status == "review-only"
    assert decide([*met, *spam(16, 16), *HAMS]).status == "act"


def test_a_family_counts_as_one_case_on_the_holdout():
    def families(number):
        return [*HAMS, *(verdict._replace(family=str(n)) for n in range(number) for verdict in spam(10, 10))]

    few = decide(families(15))
    assert (few.status, few.more_cases) == ("review-only", 10)
    assert "worth 15 independent cases gives a lower bound of 79.6%" in few.reason
    assert decide(families(16)).status == "act"


@pytest.mark.parametrize("rule", [SPAM, Rule("pooled")])
def test_a_rule_must_beat_what_one_label_for_every_case_would_score(rule):
    constant = decide(spam(180, 200), rule)
    assert (*doubted(constant), constant.holdout.base_rate) == ("review-only", ["control"], 0.9)
    assert doubted(decide([*spam(180, 182), *[HAM] * 18], rule)) == ("act", [])


def test_a_perfect_rule_shows_its_skill_on_few_exceptions_unless_it_has_met_them():
    assert doubted(decide([*spam(20, 20), HAM, HAM])) == ("act", [])
    assert doubted(decide([*spam(20, 20), HAM])) == ("review-only", ["control"])
    assert doubted(decide([*spam(20, 20), *[HAM._replace(seen=True)] * 9])) == ("review-only", ["control"])
    assert chance_of_as_many(3, 4, 4, 8) == pytest.approx(17 / 70)  # Fisher's cups of tea.


def test_the_base_rate_counts_every_case_for_which_the_label_would_do():
    either = HAM._replace(acceptable=("ham", "spam"))
    allowed = Verdict("spam", 0.9, "ham", True)
    assert Sample([*spam(1, 1), either, allowed, HAM]).base_rate(SPAM) == 0.75


def test_a_pass_that_rests_on_picked_cases_is_provisional():
    raised = [verdict._replace(overridden=True) for verdict in spam(5, 5)]
    gone = [Verdict(None, 0.9, None, False, erased=True)] * 5
    for picked, kind in ((raised, "overrides"), (gone, "erased")):
        assert doubted(decide([*spam(20, 20), *picked, *HAMS])) == ("act", [kind])
        assert doubted(decide([*spam(100, 100), *picked, *HAMS])) == ("act", [])


def test_a_rule_whose_true_precision_is_75_percent_is_seldom_promoted():
    simulation = runpy.run_path(str(REPOSITORY / "benchmarks" / "promotion.py"))
    promoted, bad = simulation["promoted"], simulation["bad"]
    assert promoted(bad, 100, 25, trials=400) < 0.025
    assert 0 < promoted(bad, 0, 16, trials=2000) < 0.025
    assert promoted(lambda confidence: 0.97, 400, 100, trials=20) > 0.9
