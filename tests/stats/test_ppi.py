import runpy

import pytest

from blindtest.stats.ppi import corrected_score, ppi

from support.guides import REPOSITORY


def test_ppi_gives_the_known_values():
    estimate = ppi([1, 1, 0, 0, 1, 0, 1, 0], [1, 0, 0, 1, 1, 0, 1, 0], [1, 1, 0, 1, 0, 1, 0, 1], pseudo=())
    assert estimate == pytest.approx((0.238095, 0.529762, 0.165051), abs=5e-7)


def test_a_sample_without_a_disagreement_still_leaves_doubt():
    agreed = [1] * 30, [1] * 30, [1] * 200
    assert ppi(*agreed, pseudo=()).error == 0
    assert ppi(*agreed).error > 0.04


@pytest.mark.parametrize(("judge", "rest"), [([1] * 4, [1] * 9), ([0, 1, 0, 1], [0, 1]), ([1, 0, 1, 0], [])])
def test_a_judge_that_adds_nothing_leaves_peoples_own_mean(judge, rest):
    assert ppi([1, 0, 1, 0], judge, rest)[:2] == (0, 0.5)


def test_a_good_judge_narrows_the_interval():
    labels = {index: index % 2 for index in range(40)}
    _, (good_low, good_high) = corrected_score([0, 1] * 500, labels, range(1000))
    _, (blind_low, blind_high) = corrected_score([1] * 1000, labels, range(1000))
    assert blind_low < good_low < 0.5 < good_high < blind_high


def test_cases_without_an_answer_still_count_against_the_score():
    assert corrected_score([1] * 50 + [0] * 50, dict.fromkeys(range(10), 1), range(50))[0] == 0.5


def test_families_widen_the_interval():
    judged, labels = [1] * 100 + [0] * 100, {index: float(index < 100) for index in range(0, 200, 5)}
    _, (low, high) = corrected_score(judged, labels, range(200))
    _, (wide_low, wide_high) = corrected_score(judged, labels, range(200), [i // 20 for i in range(200)])
    assert wide_high - wide_low > 2 * (high - low)


def test_on_nq301_labels_on_60_cases_recover_the_difference_that_people_find(data, tmp_path):
    pairs = runpy.run_path(REPOSITORY / "benchmarks/people_labels.py")["pairs"](
        data / "nq301-judges", tmp_path
    )
    assert len(pairs) == 66
    assert sum(pair.judge_is_sure and pair.by_people <= 0 for pair in pairs) == 8
    assert min(pair.covered for pair in pairs) >= 0.9
    assert max(pair.wrong_way for pair in pairs) < 0.05
