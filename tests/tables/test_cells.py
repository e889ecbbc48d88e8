import pytest

from blindtest.tables.cells import read_number, texts_in


def test_numbers_are_read_as_spreadsheets_show_them():
    spelled = {
        "0,125": 0.125,
        "1.1 %": 0.011,
        "$1,234.50": 1234.5,
        "1.234,5 €": 1234.5,
        "０．５": 0.5,
        "1e-3": 0.001,
    }
    assert {text: read_number(text) for text in spelled} == spelled


@pytest.mark.parametrize("text", ["1,234", "inf", "about 1", "#DIV/0!", "1,2,3"])
def test_a_doubtful_number_is_refused(text):
    with pytest.raises(ValueError, match=r"could be 1234 or 1\.234|not a number"):
        read_number(text)


def test_a_cell_is_a_list_only_when_it_spells_a_list_of_texts():
    assert texts_in('["a", "b"]') == texts_in("['a', 'b']") == ["a", "b"]
    for text in ("[1]", "[urgent]", "[a] or [b]", "[" * 5000 + "]" * 5000):
        assert texts_in(text) == [text]
