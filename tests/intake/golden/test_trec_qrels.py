import pytest

from blindtest.errors import InputError
from blindtest.intake.cases.columns import Columns
from blindtest.intake.golden.golden_set import GoldenSet, read_golden
from blindtest.intake.masking.masker import Masker
from blindtest.records.truth import Target

QRELS = "# judged in May\n1 0 a 1\n1 0 B 2\n1 0 c 0\n\n2 0 a 1\n"

BEIR = "query-id\tcorpus-id\tscore\n1\ta\t1\n1\tB\t2\n1\tc\t0\n2\ta\t1\n"
RANX = '{"1": {"a": 1, "B": 2, "c": 0}, "2": {"a": 1}}'


@pytest.fixture
def read(tmp_path):
    def read(qrels, queries=None, corpora=None):
        (tmp_path / "qrels").write_text(qrels)
        (tmp_path / "queries").write_text(queries or "")
        paths = [tmp_path / "queries"] if queries else []
        return read_golden(GoldenSet(paths, Columns(), corpora or {}, Masker(), tmp_path / "qrels"))

    return read


@pytest.mark.parametrize("qrels", [QRELS, BEIR, RANX])
def test_judgments_alone_give_graded_opaque_targets_with_the_best_first(read, qrels):
    batch = read(qrels)
    assert [(case.id, case.input) for case in batch.cases] == [("1", "1"), ("2", "2")]
    graded = [("B", 2), ("a", 1), ("c", 0)]
    assert batch.truths[0].targets == tuple(Target(id, relevance=n, opaque=True) for id, n in graded)


@pytest.mark.parametrize(
    "queries",
    [
        "1\twing lift\n9\tunjudged\n",
        "qid,query\n1,wing lift\n9,unjudged\n",
        '{"_id": "1", "text": "wing lift"}\n{"_id": "9", "text": "unjudged"}\n',
        "<top>\n<num> Number: 1\n<title> wing\nlift\n<desc> More.\n</top>\n<top><num>9</num><title>x",
    ],
)
def test_queries_join_by_id_and_whatever_does_not_is_reported(read, queries):
    batch = read(QRELS, queries)
    assert [(case.id, case.input) for case in batch.cases] == [("1", "wing lift"), ("2", "2")]
    assert any('no text, so the id is the query: "2"' in note for note in batch.notes)
    assert any('("9"): dropped' in note for note in batch.notes)
    assert any("may number the queries in another way" in note for note in batch.notes)


def test_with_a_folder_the_ids_must_be_its_files(read, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "b.md").write_text("text")
    batch = read(QRELS, corpora={"docs": tmp_path / "docs"})
    assert [truth.targets for truth in batch.truths] == [(Target("b.md", "docs", 2),)]


@pytest.mark.parametrize(
    "qrels",
    [
        'query-id\tcorpus-id\tscore\n1\t"The ""Wall"" (album)"\t1\n',
        '{"score": 1.0, "query-id": 1, "corpus-id": "The \\"Wall\\" (album)"}\n',
    ],
)
def test_beirs_judgments_are_a_table_whose_ids_may_hold_spaces_and_quotes(read, qrels):
    [truth] = read(qrels).truths
    assert truth.targets[0].path == 'The "Wall" (album)'


def test_the_queries_of_other_splits_are_dropped_in_one_line(read):
    notes = read(QRELS, "".join(f"{n}\tquery {n}\n" for n in range(1, 812))).notes
    [dropped] = [note for note in notes if "no document is expected" in note]
    assert dropped.startswith("809 questions are dropped")
    assert not any("in another way" in note for note in notes)


def test_a_topic_with_no_relevant_document_stays_without_a_truth(read):
    assert [truth.quality for truth in read("1 0 a 1\n2 0 a 0\n").truths] == ["strong", "unavailable"]


@pytest.mark.parametrize(
    ("qrels", "queries", "message"),
    [
        ("1 0 a 1\n1 0 b high\n", None, "qrels, line 2: write each judgment"),
        ("1 Q0 a 1 2.5 run\n", None, "line 1: write each judgment"),
        ("1 0 a 1\n1 0 a 2\n", None, "line 2: .* second, different grade"),
        ('{"1": {"a": 0.3}}', None, "If this is a run"),
        ('{"1": ["a"]}', None, "judgments in JSON"),
        (BEIR + "3\t\t1\n", None, "line 6: write each judgment"),
        ("# nothing\n", None, "no judgments"),
        (QRELS, "id,query\nq1,wing\n", "none of its topics"),
        (QRELS, "query,note\nwing,x\n", "no column holds the topic ids"),
    ],
)
def test_bad_judgments_are_refused(read, qrels, queries, message):
    with pytest.raises(InputError, match=message):
        read(qrels, queries)


def test_trec_evals_own_judgments_are_read_with_or_without_comments(data):
    plain, commented = (
        read_golden(GoldenSet([], Columns(), {}, Masker(), data / "trec-eval" / name)).truths
        for name in ("qrels.test", "qrels.test.with-comments")
    )
    for truths in (plain, commented):
        assert [sum(target.relevance > 0 for target in truth.targets) for truth in truths] == [474, 77, 10]
    assert Target("CR#93E-1860", relevance=0, opaque=True) in commented[0].targets
