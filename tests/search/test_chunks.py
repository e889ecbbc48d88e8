from hypothesis import given
from hypothesis import strategies as st

from blindtest.search.chunks import MAX_CHARACTERS, read_sections, split


def outline(text, path="a.md"):
    return [(section.lines, section.headings) for section in split(path, text)]


def test_markdown_is_cut_at_headings_and_remembers_those_above():
    text = "intro\n\n# Pool\ntext\n\n## Size ##\nmore\n# C#\nlast\n"
    assert outline(text) == [((1, 1), ()), ((3, 4), ("Pool",)), ((6, 7), ("Pool", "Size")), ((8, 9), ("C#",))]


def test_a_heading_with_no_text_joins_its_child_but_not_its_sibling():
    assert outline("# A\n## B\ntext\n## C\n## D\ntext") == [
        ((1, 3), ("A", "B")),
        ((4, 4), ("A", "C")),
        ((5, 6), ("A", "D")),
    ]


def test_comments_in_code_and_front_matter_are_not_headings():
    text = "---\ntitle: x\n---\n# Run\n```sh\n# a comment\n```\nNext\n----\ntext"
    assert outline(text) == [((1, 7), ("Run",)), ((8, 10), ("Run", "Next"))]
    assert outline("# a comment\nx = 1\n# another\n", "a.py") == [((1, 3), ())]


def test_long_text_is_cut_between_paragraphs():
    paragraph = "\n".join(["word " * 20] * 6)
    assert [lines for lines, _ in outline("\n\n".join([paragraph] * 4), "a.txt")] == [(1, 20), (22, 27)]


LINES = st.sampled_from(
    ["", " ", "# A", "## B", "```", "---", "===", "text", "a\fb", "word " * 150, "x" * 4500]
)


@given(st.lists(LINES, max_size=20), st.sampled_from(["a.md", "a.txt"]))
def test_sections_are_small_and_hold_all_the_text_at_its_own_lines(lines, path):
    sections = split(path, "\n".join(lines))
    assert "".join("".join(s.text for s in sections).split()) == "".join("".join(lines).split())
    for section in sections:
        assert len(section.text) <= MAX_CHARACTERS
        assert section.text in "\n".join(lines[section.lines[0] - 1 : section.lines[1]])


def test_binary_files_are_passed_over_with_a_note(tmp_path):
    (tmp_path / "logo.png").write_bytes(b"\x89PNG\0\0")
    (tmp_path / "a.txt").write_text("text")
    notes = []
    assert [section.path for section in read_sections(tmp_path, tmp_path / "cache", notes.append)] == [
        "a.txt"
    ]
    assert "logo.png" in notes[0]


def test_a_guessed_encoding_is_noted(tmp_path):
    (tmp_path / "old.txt").write_bytes("Диск заполнен".encode("cp1251"))
    (tmp_path / "new.txt").write_bytes("Диск заполнен".encode("utf-16"))
    notes = []
    assert [section.text for section in read_sections(tmp_path, tmp_path / "cache", notes.append)] == [
        "Диск заполнен"
    ] * 2
    assert len(notes) == 1 and "old.txt" in notes[0] and "new.txt" not in notes[0]


def test_cached_sections_follow_an_edit_and_outlive_damage(tmp_path):
    (docs := tmp_path / "docs").mkdir()
    for text in ("# Pool\ntext\n## Size\nmore", "intro\n# Disk\ntext"):
        (docs / "a.md").write_text(text)
        assert read_sections(docs, tmp_path) == read_sections(docs, tmp_path) == split("a.md", text)
        for file in tmp_path.glob("search/*"):
            file.write_bytes(file.read_bytes()[:9])
        assert read_sections(docs, tmp_path) == split("a.md", text)
