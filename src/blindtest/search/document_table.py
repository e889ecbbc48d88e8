"""A corpus that is one table, with a document in each row, as BEIR's `corpus.jsonl` is."""

from pathlib import Path
from typing import NamedTuple

from blindtest.errors import InputError, some
from blindtest.search.trec_documents import read_trec_documents
from blindtest.tables.reading import open_input
from blindtest.text.plurals import count

_IDS = ("_id", "doc_id", "docno", "document_id", "corpus_id", "pid", "Issue key", "key", "Issue id", "path")
_TITLES = ("title", "summary", "subject")
_TEXTS = ("text", "contents", "content", "page_content", "body", "passage", "abstract", "description")


class Document(NamedTuple):
    title: str
    text: str

    @property
    def whole(self) -> str:
        """What its lines are counted in: the title, if it has one, and then the text."""
        return "\n".join(filter(None, self))


class DocumentTable(NamedTuple):
    documents: dict[str, Document]
    """By id, in the order of the rows."""
    notes: tuple[str, ...]
    """Which columns were read, and what was guessed."""


def read_document_table(path: Path) -> DocumentTable:
    """Where no column has a usual name, the first holds the ids and all the others the text."""
    file = open_input(path)
    table = read_trec_documents(file) or file.table(None, (*_IDS, *_TITLES, *_TEXTS))
    if not table.rows or len(set(table.columns)) < 2:
        raise InputError(
            f"{path.name}: a corpus in one file is a table, with an id and a text in each row. "
            "For a corpus of files, name their folder."
        )
    ids, titles = table.find(*_IDS) or table.column(table.columns[0]), table.find(*_TITLES)
    others = [name for name in dict.fromkeys(table.columns) if name not in (ids.name, titles and titles.name)]
    texts = [usual] if (usual := table.find(*_TEXTS)) else [table.column(name) for name in others]
    documents: dict[str, Document] = {}
    for row in table.rows:
        document = Document(
            " ".join(titles.text(row).split()) if titles else "",
            "\n".join(filter(None, (column.text(row) for column in texts))),
        )
        if not (id := ids.id(row)) or documents.setdefault(id, document) != document:
            problem = f"another document has the id {some([id])}" if id else "the document has no id"
            raise InputError(
                f'{row.place}: {problem} in column "{ids.name}". Give each its own, in a column "_id".'
            )
    read = some(column.name for column in (titles, *texts) if column)
    found = count(len(documents), "document")
    note = f'{path.name}: {found}, with ids from "{ids.name}" and text from {read}.'
    return DocumentTable(documents, (*table.notes, note))
