import os

import pytest

from blindtest.errors import InputError
from blindtest.search.index import Index
from blindtest.search.knowledge import Knowledge
from blindtest.search.tokens import Words, identifiers


@pytest.fixture
def knowledge(tmp_path):
    def write(text, words=None):
        (tmp_path / "knowledge").mkdir(exist_ok=True)
        (tmp_path / "knowledge" / "a.md").write_text(text, encoding="utf-8")
        return Knowledge(tmp_path / "knowledge", tmp_path / "cache", words=words)

    return write


def titles(knowledge, query):
    return [section.title for section in knowledge.best(query, 5)]


def test_the_best_section_comes_first_with_its_place_and_score(knowledge):
    best, second = knowledge("# Disk\nThe disk is full.\n# Pool\nThe pool is full.").best("full pool", 5)
    assert (best.path, best.lines, best.text) == ("a.md", (3, 4), "# Pool\nThe pool is full.")
    assert best.score > second.score > 0


@pytest.mark.parametrize(
    "query", ["-pool", "NOT pool", 'text:"pool', "pool AND (", "pool^9 ~ * [x TO", "\0pool"]
)
def test_a_query_is_never_syntax(knowledge, query):
    assert titles(knowledge("# Disk\nfull\n# Pool\nempty"), query) == ["Pool"]


def test_no_words_and_no_folder_find_nothing(knowledge, tmp_path):
    assert knowledge("text").best("?! *", 3) == []
    assert Knowledge(tmp_path / "absent", tmp_path).best("text", 3) == []


def test_text_without_spaces_is_searchable(knowledge):
    found = knowledge("# zh\n数据库连接超时了\n# ja\nパスワードを再設定する方法\n# cat\n我的猫很好")
    assert [titles(found, query) for query in ("连接超时", "ﾊﾟｽﾜｰﾄﾞ", "猫")] == [["zh"], ["ja"], ["cat"]]


def test_stemming_and_stop_words_are_off_unless_asked_for(knowledge):
    text = "# One\nthe connections"
    assert [titles(knowledge(text), query) for query in ("connecting", "the")] == [[], ["One"]]
    english = knowledge(text, Words("english", "english"))
    assert [titles(english, query) for query in ("connecting", "the")] == [["One"], []]


def test_a_language_without_stop_words_says_so():
    with pytest.raises(InputError, match="no stop words for tamil"):
        Words(stop_words="tamil")("text")


def test_ties_go_to_the_earlier_text_even_at_the_cut_off(tmp_path):
    texts = [f"alpha beta gamma {'delta' if n % 3 else 'other'}" for n in range(2000)]
    matches = Index(texts, Words(), tmp_path).with_terms("gamma delta alpha beta", 4)
    assert [match.number for match in matches] == [1, 2, 4, 5]


def test_an_index_is_cached_by_content_and_rebuilt_when_damaged(knowledge, tmp_path):
    titles(knowledge("# A\nfirst"), "first")
    (meta,) = tmp_path.glob("cache/search/*/meta.json")
    built = meta.read_text()
    assert titles(knowledge("# A\nfirst"), "first") == ["A"]
    assert meta.read_text() == built
    meta.write_text("{")
    assert titles(knowledge("# A\nfirst"), "first") == ["A"]
    assert titles(knowledge("# B\nsecond"), "second") == ["B"]


def test_an_index_that_has_long_gone_unused_is_removed(tmp_path):
    Index(["in use"], Words(), tmp_path)
    (used,) = tmp_path.glob("search/*")
    Index(["abandoned"], Words(), tmp_path)
    (tmp_path / "search" / "vectors").touch()
    (used / "mark").touch()
    for entry in tmp_path.glob("search/*"):
        os.utime(entry, (0, 0))
    Index(["in use"], Words(), tmp_path)
    assert list(tmp_path.glob("search/*")) == [used]
    assert (used / "mark").exists()


def test_identifiers_are_told_from_prose():
    names = [
        "max_size",
        "getUser",
        "HTTPError",
        "src/db/pool",
        "pool.py",
        "src/a.py",
        "3FA9C1E",
        "0x1F",
        "a3f9c21",
        "ORA-00942",
        "ENOENT",
    ]
    assert identifiers(f"Why is {', '.join(names)}.") == names
    assert identifiers("Who reads /etc/hosts and/or 错误/ENOENT?") == ["etc/hosts", "ENOENT"]
    assert identifiers("Is a well-known SQL read/write split, e.g. in 2024, 3.5 times faster?") == []
