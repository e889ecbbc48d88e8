import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from blindtest.stats.families import number_families, too_few
from blindtest.stats.intervals import cases_to_clear, rate_interval, unpaired_difference, wilson
from blindtest.stats.rounding import rounded
from blindtest.stats.student import t_critical, t_tail

counts = st.integers(1, 3000).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


@pytest.mark.parametrize(
    ("right", "n", "expected"),
    [(13, 16, (0.5699, 0.9341)), (0, 30, (0, 0.1135)), (28, 28, (0.8794, 1)), (177, 244, (0.6662, 0.7776))],
)
def test_wilson_gives_the_known_intervals(right, n, expected):
    assert wilson(right, n) == pytest.approx(expected, abs=5.1e-5)


@pytest.mark.parametrize(
    ("right", "n", "bound"),
    [
        (15, 15, 0.7961),
        (23, 24, 0.7976),
        (30, 32, 0.7985),
        (16, 16, 0.8064),
        (24, 25, 0.8046),
        (31, 33, 0.8039),
    ],
)
def test_lower_bounds_fall_on_the_known_side_of_a_floor(right, n, bound):
    assert wilson(right, n)[0] == pytest.approx(bound, abs=5.1e-5)


@given(counts)
def test_wilson_agrees_with_statsmodels(count):
    assert wilson(*count) == pytest.approx(proportion_confint(*count, method="wilson"), abs=1e-6)


@pytest.mark.parametrize("n", [20, 50, 244])
def test_wilson_covers_every_true_score_92_times_in_100(n):
    intervals = [wilson(right, n) for right in range(n + 1)]
    for score in (percent / 100 for percent in range(5, 96)):
        covering = [right for right, (low, high) in enumerate(intervals) if low <= score <= high]
        assert stats.binom.pmf(covering, n, score).sum() >= 0.92


def test_no_cases_rule_nothing_out():
    assert wilson(0, 0) == (0, 1)


@pytest.mark.parametrize(("precision", "floor"), [(1, 0.8), (0.96, 0.8), (0.85, 0.8), (0.99, 0.9)])
def test_cases_to_clear_is_the_fewest_that_reach_the_floor(precision, floor):
    n = cases_to_clear(precision, floor)
    assert wilson(precision * (n - 1), n - 1)[0] < floor <= wilson(precision * n, n)[0]


def test_no_number_of_cases_clears_a_floor_from_below():
    assert cases_to_clear(0.8, 0.8) is None


@given(st.floats(0, 40), st.floats(0.1, 100_000))
def test_the_t_distribution_agrees_with_scipy(t, degrees):
    assert t_tail(t, degrees) == pytest.approx(2 * stats.t.sf(t, degrees), rel=1e-7, abs=1e-12)
    assert t_critical(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), rel=1e-7)


def test_families_that_disagree_get_the_jackknife_interval():
    sizes, right = [12, 8, 10, 10, 6, 14] * 4, [12, 0, 10, 0, 6, 0] * 4
    weights = [float(i < k) for size, k in zip(sizes, right, strict=True) for i in range(size)]
    families = [family for family, size in enumerate(sizes) for _ in range(size)]
    means = [(sum(right) - k) / (240 - size) for size, k in zip(sizes, right, strict=True)]
    error = math.sqrt(23 / 24 * sum((mean - sum(means) / 24) ** 2 for mean in means))
    margin = error * stats.t.ppf(0.975, 240**2 / sum(size**2 for size in sizes) - 1)
    assert rate_interval(weights, families) == pytest.approx(
        (112 / 240 - margin, 112 / 240 + margin), abs=1e-6
    )


@given(st.lists(st.tuples(st.sampled_from([0, 0.5, 1]), st.sampled_from([None, *"abcdefgh"])), min_size=1))
def test_families_never_narrow_an_interval(cases):
    weights, names = zip(*cases, strict=True)
    (low, high), (alone_low, alone_high) = (
        rate_interval(weights, number_families(names)),
        rate_interval(weights),
    )
    assert 0 <= low <= alone_low <= rounded(sum(weights) / len(weights)) <= alone_high <= high <= 1


def test_a_few_flawless_families_say_less_than_as_many_flawless_cases():
    assert rate_interval([1.0] * 240, [index // 20 for index in range(240)])[0] < 0.97 < wilson(240, 240)[0]


def test_one_family_rules_nothing_out():
    assert rate_interval([1.0] * 50, [0] * 50) == (0, 1)


def test_cases_without_a_family_stand_alone():
    assert number_families(["x", None, "x", None]) == (0, 1, 0, 2)
    assert number_families(["x", "y", None, None]) is None


def test_families_are_too_few_for_the_tests_asked_or_when_one_dominates():
    twelve = list(range(12)) * 5
    assert not too_few(twelve)
    assert too_few(twelve, pairs=300)
    assert too_few(list(range(5)) * 5)
    assert too_few([0] * 100 + twelve)


@given(counts, counts)
def test_an_unpaired_difference_has_newcombes_interval(a, b):
    gap, interval = unpaired_difference(*([1] * right + [0] * (n - right) for right, n in (a, b)))
    assert gap == pytest.approx(a[0] / a[1] - b[0] / b[1], abs=1e-6)
    assert interval == pytest.approx(confint_proportions_2indep(*a, *b, method="newcomb"), abs=2e-6)


def test_rounding_ignores_the_last_bits_and_the_sign_of_zero():
    assert rounded(math.nextafter(1 / 128, 0)) == rounded(math.nextafter(1 / 128, 1))
    assert str(rounded(-1e-9)) == "0.0"
