from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from blindtest.stats.paired import Series, cases_needed, cases_to_settle, difference, name_of_test, p_value
from blindtest.stats.ranks import holm, rank_ranges, victories
from blindtest.stats.signflip import sign_flip

grade = st.sampled_from([0, 0.5, 1])
metric = st.integers(0, 1000).map(lambda thousandths: thousandths / 1000)


def discordant(better, worse, tied=3):
    return Series([1] * better + [0] * worse + [1] * tied), Series([0] * better + [1] * worse + [1] * tied)


def by_convolution(differences):
    chances = np.ones(1)
    for size in map(abs, differences):
        chances = (np.pad(chances, (0, 2 * size)) + np.pad(chances, (2 * size, 0))) / 2
    sums = np.arange(len(chances)) - len(chances) // 2
    return chances[abs(sums) >= abs(sum(differences))].sum()


def flipped(differences):
    return sign_flip(Counter(map(abs, differences)), sum(differences))


@pytest.mark.parametrize(("better", "worse", "p"), [(6, 16, 0.052479), (0, 5, 0.0625), (0, 6, 0.03125)])
def test_right_or_wrong_grades_get_mcnemars_known_values(better, worse, p):
    assert p_value(*discordant(better, worse)) == pytest.approx(p, abs=5e-7)
    assert name_of_test(*discordant(better, worse)) == "exact McNemar test"


def test_partial_grades_get_the_known_sign_flip_value():
    differences = [1, 0.5, 0.5, 1, -0.5, 0, 1, 0.5, -1, 0.5]
    a, b = Series([max(d, 0) for d in differences]), Series([max(-d, 0) for d in differences])
    assert p_value(a, b) == pytest.approx(0.1953125, abs=1e-12)
    assert name_of_test(a, b) == "exact sign-flip test"


@given(st.integers(0, 400), st.integers(0, 400))
def test_mcnemar_agrees_with_statsmodels(better, worse):
    expected = mcnemar([[0, better], [worse, 0]], exact=True).pvalue
    assert p_value(*discordant(better, worse)) == pytest.approx(expected, rel=1e-9, abs=1e-25)


def test_mcnemar_stays_exact_on_a_very_large_panel():
    assert p_value(*discordant(30_400, 30_000)) == pytest.approx(stats.binomtest(30_400, 60_400).pvalue)


@given(st.lists(st.tuples(grade, grade), min_size=1, max_size=120), st.integers(1, 9))
def test_the_sign_flip_test_counts_every_way_of_flipping_the_families(pairs, size):
    families = [index // size for index in range(len(pairs))]
    a, b = (Series(weights, families if size > 1 else None) for weights in zip(*pairs, strict=True))
    halves = np.bincount(families, [2 * (one - other) for one, other in pairs]).astype(int).tolist()
    assert p_value(a, b) == pytest.approx(by_convolution(halves), rel=1e-9, abs=1e-25)


def test_the_sign_flip_test_agrees_with_scipys_permutations():
    differences = [7, -3, 12, 5, 5, -1, 9, 0, 4]
    expected = stats.permutation_test((differences,), np.sum, permutation_type="samples").pvalue
    assert flipped(differences) == pytest.approx(expected)


@pytest.mark.parametrize("giants", [[], [900], [400, -350]])
def test_past_the_limit_of_exact_counting_the_p_value_is_still_close(giants):
    differences = [1, 2, 3] * 270 + [-1, -2, -3] * 240 + giants
    assert flipped(differences) == pytest.approx(by_convolution(differences), rel=0.02)


@given(st.lists(st.tuples(metric, metric), min_size=3, max_size=60))
def test_continuous_metrics_get_scipys_paired_t_test(pairs):
    one, other = zip(*pairs, strict=True)
    a, b = Series(one), Series(other)
    assume(not (a.graded and b.graded) and len({round(x - y, 6) for x, y in pairs}) > 1)
    expected = stats.ttest_rel(one, other)
    assert p_value(a, b) == pytest.approx(expected.pvalue, abs=1e-9)
    assert difference(a, b)[1] == pytest.approx(np.clip(expected.confidence_interval(), -1, 1), abs=1e-6)


def test_equal_families_of_a_metric_are_tested_on_their_means():
    one, other = np.random.default_rng(1).random((2, 8, 3)).round(4)
    a, b = (Series(each.ravel().tolist(), [i // 3 for i in range(24)]) for each in (one, other))
    assert p_value(a, b) == pytest.approx(stats.ttest_rel(one.mean(1), other.mean(1)).pvalue)


def test_the_same_gap_on_a_few_cases_is_no_certainty():
    assert p_value(Series([0.7] * 3), Series([0.4] * 3)) == 0.25
    assert p_value(Series([0.7]), Series([0.4])) == 1


def test_runs_that_never_differ_may_still_differ_on_new_cases():
    gap, (low, high) = difference(*discordant(0, 0, tied=20))
    assert gap == 0
    assert -low == high > 0.1


def test_cases_needed_gives_the_known_value():
    assert cases_needed(0.03, 1 / 9) == 969
    assert cases_needed(0, 1 / 9) is None


def test_a_clean_sweep_needs_as_many_cases_as_the_exact_test_does():
    assert cases_to_settle(*discordant(3, 0, tied=0)) == 6


def test_holm_gives_the_known_values():
    assert holm([0.01, 0.04, 0.03]) == [0.03, 0.06, 0.06]


def test_holm_agrees_with_statsmodels():
    p_values = (np.random.default_rng(2).random(300) ** 6).tolist() + [0.0001] * 3
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1], abs=1e-6)


def test_a_pair_that_differs_alone_may_not_once_all_pairs_are_tested():
    good, poor, between = Series([1] * 6), Series([0] * 6), Series([1, 0] * 3)
    assert rank_ranges(victories([poor, good])) == [(2, 2), (1, 1)]
    assert rank_ranges(victories([poor, good, between])) == [(1, 3)] * 3
