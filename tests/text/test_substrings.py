import pytest

from blindtest.text.substrings import Substrings

PARTS = ("pass", "password", "sword", "ключ", "密码")


@pytest.mark.parametrize("text", ["", "none of them", "a password", "ключ密码", "pa\ud83dss, \udc00sword"])
def test_finds_what_in_finds(text: str) -> None:
    assert Substrings(PARTS).found_in(text) == {part for part in PARTS if part in text}
