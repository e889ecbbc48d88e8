import pytest

from blindtest.stats.shuffle import draw, shuffled

CASES = [f"case-{number}" for number in range(1, 1001)]


def test_draws_give_the_known_split():
    assert (draw(0, "case-1"), draw(0, "case-5")) == pytest.approx((0.3230, 0.9251), abs=5e-5)
    assert sum(draw(0, case) < 0.8 for case in CASES) == 800


def test_the_order_depends_on_the_seed_and_not_on_the_order_given():
    assert shuffled(CASES, 1) == shuffled(reversed(CASES), 1) != shuffled(CASES, 2)


def test_new_items_move_no_old_one():
    old = set(CASES[:100])
    assert [case for case in shuffled(CASES, 0) if case in old] == shuffled(old, 0)


def test_the_head_of_a_shuffle_is_not_all_dev_cases():
    assert 10 < sum(draw(0, case) >= 0.8 for case in shuffled(CASES, 0)[:100]) < 30
