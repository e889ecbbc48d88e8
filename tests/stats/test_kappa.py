import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.inter_rater import cohens_kappa

from blindtest.stats.kappa import kappa


def test_kappa_gives_the_known_value():
    assert kappa([[20, 5], [10, 15]])[0] == 0.4


@given(st.lists(st.lists(st.integers(1, 200), min_size=3, max_size=3), min_size=3, max_size=3))
def test_kappa_agrees_with_statsmodels_and_is_never_surer(table):
    value, (low, high) = kappa(table)
    expected = cohens_kappa(np.array(table))
    assert value == pytest.approx(expected.kappa, abs=1e-6)
    assert low <= max(-1, expected.kappa_low) + 1e-6
    assert high >= min(1, expected.kappa_upp) - 1e-6


def test_with_many_labels_the_interval_is_the_usual_one():
    table = [[700, 150], [100, 550]]
    expected = cohens_kappa(np.array(table))
    assert kappa(table)[1] == pytest.approx((expected.kappa_low, expected.kappa_upp), abs=0.003)


def test_perfect_agreement_on_a_few_labels_is_no_certainty():
    value, (low, high) = kappa([[5, 0], [0, 5]])
    assert value == high == 1
    assert low < 0.5


@pytest.mark.parametrize("table", [[], [[0, 0], [0, 0]], [[9, 0], [0, 0]]])
def test_there_is_no_kappa_where_chance_explains_everything(table):
    assert kappa(table) is None
