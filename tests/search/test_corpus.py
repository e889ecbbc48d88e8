import subprocess

import pytest

from blindtest.errors import InputError
from blindtest.search.corpus import documents, read_text, version_of
from blindtest.search.paths import by_key, path_key


def commit(folder):
    def git(*words):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        return subprocess.check_output(["git", *identity, *words], cwd=folder, text=True).strip()

    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "Save")
    return git("rev-parse", "HEAD")


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs" / "sub").mkdir(parents=True)
    (tmp_path / "docs" / "a.md").write_text("one\n")
    (tmp_path / "docs" / "sub" / "b.md").write_text("two\n")
    return tmp_path / "docs"


@pytest.mark.parametrize(
    ("path", "key"),
    [
        ("./FOO.MD", "foo"),
        (".\\Docs\\A.md", "docs/a"),
        ("././a.txt", "a.txt"),
        (".env", ".env"),
        ("e\u0301", "é"),
    ],
)
def test_paths_are_compared_on_one_key(path, key):
    assert path_key(path) == key


def test_files_that_collapse_to_one_key_are_found():
    assert by_key(["a.md", "b.md", "A"]) == {"a": ["a.md", "A"], "b": ["b.md"]}


def test_a_listing_leaves_out_git_and_links_that_lead_outside(docs):
    commit(docs)
    (docs.parent / "outside.md").write_text("x")
    links = {"out.md": "../outside.md", "up": "..", "loop": "loop", "config": ".git/config", "in.md": "a.md"}
    for name, target in links.items():
        (docs / name).symlink_to(target)
    assert documents(docs) == ["a.md", "in.md", "sub/b.md"]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere: no such folder"):
        documents(tmp_path / "nowhere")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Le café est fermé à midi", "cp1252"),
        ("café", "utf-16"),
        ("café", "utf-8-sig"),
        ("データベースに接続できない場合は、設定を確認してください。", "cp932"),
        ("Не удалось подключиться к базе данных, проверьте настройки", "cp1251"),
    ],
)
def test_text_is_read_as_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "a").write_bytes(f"{text}\r\n".encode(encoding))
    assert read_text(tmp_path / "a") == f"{text}\n"


def test_a_clean_repository_is_pinned_by_its_commit_and_a_changed_one_by_its_contents(docs):
    (docs / ".gitignore").write_text("built.md\n")
    head = commit(docs)
    assert version_of(docs) == f"git:{head}"
    (docs / "built.md").write_text("ignored by git, but searched")
    assert version_of(docs).startswith("sha256:")


def test_a_folder_inside_a_repository_drifts_only_with_its_own_paths_and_contents(docs):
    first = version_of(docs)
    commit(docs.parent)
    (docs / "a.md").write_bytes(b"one\r\n")
    assert version_of(docs) == first
    (docs / "a.md").rename(docs / "c.md")
    renamed = version_of(docs)
    (docs / "c.md").write_text("changed")
    assert len({first, renamed, version_of(docs)}) == 3
