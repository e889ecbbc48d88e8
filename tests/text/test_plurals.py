import pytest

from blindtest.text.plurals import first_few, portion


@pytest.mark.parametrize(
    ("n", "total", "expected"),
    [
        (0, 3, "0 of 3 cases have"),
        (1, 1, "1 of 1 case has"),
        (1, 3, "1 of 3 cases has"),
        (1200, 3080, "1,200 of 3,080 cases have"),
    ],
)
def test_the_noun_agrees_with_the_whole_and_the_verb_with_the_part(n, total, expected):
    assert portion(n, total, "case", "has", "have") == expected


def test_a_list_is_cut_only_where_something_is_left_out():
    assert first_few(["a", "b"], "; ", 2) == "a; b"
    assert first_few(["a", "b", "c"], "; ", 2) == "a; b and 1 more"
