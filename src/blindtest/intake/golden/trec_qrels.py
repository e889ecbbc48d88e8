"""TREC relevance judgments, `TOPIC 0 DOCUMENT GRADE` on each line, and the topic files that go with them."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from blindtest.errors import InputError, some
from blindtest.intake.golden.expected_documents import Expected
from blindtest.tables import Row, Table
from blindtest.tables.reading import open_input
from blindtest.tables.scores import read_scores

Judgments = dict[str, list[Expected]]
"""By topic, with the highest grade first, since the first is the primary one."""

_Grades = dict[str, dict[str, int]]
_Line = tuple[int, list[str]]

_BEIR_COLUMNS = ("query-id", "corpus-id", "score")
_BEIR_HEADER = re.compile(r"\s*+(?=.*query[-_]id)(?=.*corpus[-_]id)(?=.*score)(?=.*[\t,;])", re.IGNORECASE)
_GRADE = re.compile(r"[-+]?[0-9]{1,9}(?:\.0*)?")
_TOPIC = re.compile(r"<top>", re.IGNORECASE)
_NUMBER = re.compile(r"<num>\s*+(?:Number:\s*+)?([^\s<]++)", re.IGNORECASE)
_TITLE = re.compile(r"<title>\s*+(?:Topic:)?([^<]*+)", re.IGNORECASE)


def read_qrels(path: Path, encoding: str | None) -> Judgments:
    """Also reads BEIR's table, whose ids may hold spaces, and ranx's JSON."""
    file = open_input(path, encoding)
    if _BEIR_HEADER.match(file.text):
        grades = _line_grades(file.name, _beir_rows(file.table(None, _BEIR_COLUMNS)))
    elif file.is_json:
        grades = _json_grades(file.name, file.text)
    else:
        grades = _line_grades(file.name, _without_header(list(_lines(file.text))))
    if not grades:
        raise InputError(f"{path.name}: there are no judgments in it. Check --qrels.")
    return {
        topic: [Expected(id, relevance=judged[id]) for id in sorted(judged, key=lambda id: -judged[id])]
        for topic, judged in grades.items()
    }


def _json_grades(name: str, text: str) -> _Grades:
    if (scores := read_scores(text)) is None:
        raise InputError(f'{name}: write judgments in JSON as one object, {{"TOPIC": {{"DOCUMENT": 1}}}}.')
    for topic, judged in scores.items():
        if odd := [id for id, grade in judged.items() if not id or not _GRADE.fullmatch(str(grade))]:
            raise InputError(
                f"{name}: topic {some([topic])} needs an id and a whole number as the grade for {some(odd)}. "
                "If this is a run, give it to `blindtest submit`."
            )
    return {topic: {id: int(n) for id, n in judged.items()} for topic, judged in scores.items() if judged}


def _line_grades(name: str, lines: Iterable[_Line]) -> _Grades:
    grades: _Grades = {}
    for number, fields in lines:
        if len(fields) not in (3, 4) or not all(fields) or not _GRADE.fullmatch(fields[-1]):
            raise InputError(
                f"{name}, line {number}: write each judgment as TOPIC 0 DOCUMENT GRADE, "
                "with a whole number as the grade."
            )
        topic, document, grade = fields[0], fields[-2], int(float(fields[-1]))
        if grades.setdefault(topic, {}).setdefault(document, grade) != grade:
            raise InputError(
                f"{name}, line {number}: topic {some([topic])} gives {some([document])} "
                "a second, different grade. Keep one."
            )
    return grades


def _beir_rows(table: Table) -> list[_Line]:
    columns = [table.column(name) for name in _BEIR_COLUMNS]
    return [(row.number, [column.id(row) for column in columns]) for row in table.rows]


def _without_header(lines: list[_Line]) -> list[_Line]:
    has_header = lines and len(first := lines[0][1]) in (3, 4) and not any(map(str.isdigit, "".join(first)))
    return lines[1:] if has_header else lines


def _lines(text: str) -> Iterator[_Line]:
    for number, line in enumerate(text.split("\n"), start=1):
        if (fields := line.split()) and not fields[0].startswith("#"):
            yield number, fields


def read_topics(name: str, text: str, topics: Collection[str]) -> Table | None:
    """TREC's `<top>` elements, or `TOPIC TEXT` lines with no header. None if the text is neither."""
    if text.lstrip().startswith("<") and _TOPIC.search(text):
        return topic_table(name, "topic", list(_elements(name, text)))
    lines = [(number, fields[0], " ".join(fields[1:])) for number, fields in _lines(text)]
    has_header = not lines or not (lines[0][1] in topics or lines[0][1].isdecimal())
    return None if has_header else topic_table(name, "line", lines)


def _elements(name: str, text: str) -> Iterator[tuple[int, str, str]]:
    for place, element in enumerate(_TOPIC.split(text)[1:], start=1):
        number, title = _NUMBER.search(element), _TITLE.search(element)
        if not number or not title:
            raise InputError(f"{name}, topic {place}: it needs a <num> and a <title>. Add them.")
        yield place, number[1], " ".join(title[1].split())


def topic_table(name: str, unit: str, topics: list[tuple[int, str, str]]) -> Table:
    """Topics, each a place, an id and a text, as a table of queries."""
    return Table(
        name, ("id", "query"), [Row(f"{name}, {unit}", place, [id, text]) for place, id, text in topics]
    )
