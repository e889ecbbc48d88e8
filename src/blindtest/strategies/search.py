"""The `search` engine: an answer looked up in past cases or knowledge, or a ranked list from a corpus."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from blindtest.errors import InputError, some, suggest
from blindtest.records.answers import Answer, Question
from blindtest.records.base import Task
from blindtest.records.tasks import TASKS
from blindtest.runtime.engine import Engine, EngineContext, Settings
from blindtest.runtime.work import CallFailed, Work, run_inline
from blindtest.search.corpus import documents
from blindtest.search.index import Index
from blindtest.search.knowledge import Knowledge
from blindtest.search.stack import Method, SourceIndex, search
from blindtest.search.tokens import Language, Words
from blindtest.search.vote import Neighbour, related, vote
from blindtest.strategies.case_forms import HistorySize
from blindtest.strategies.examples import TABLE_SUFFIXES, read_examples, sample_table

if TYPE_CHECKING:
    from blindtest.search.dense import EmbeddingModel

DEFAULT_K = 10

_HUB = "https://huggingface.co"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(?:@\S+)?")
_NO_MATCH = Answer(
    abstain=True, justification="Nothing in the knowledge shares a word of substance with the case."
)
_NO_PAST_CASE = Answer(abstain=True, justification="No past case shares a word of substance with the case.")
_SAMPLE_DOCUMENT = """\
# Cannot sign in after a password change

The old password is still saved in the client. Remove it, and sign in again.
"""


class SearchSettings(Settings, frozen=True, kw_only=True):
    k: Annotated[int, Meta(ge=1)] | None = None
    """The rows that vote, or the sections that are cited. In retrieval, each question brings the depth."""
    text: str | tuple[str, ...] = ()
    """A table's column, or columns, to match the input against."""
    answer: str | None = None
    """A table's column of answers."""
    stem: Language | dict[str, Language] | None = None
    """A language, or one for each source that is named. So is `stop_words`."""
    stop_words: Language | dict[str, Language] | None = None
    methods: Annotated[tuple[Method, ...], Meta(min_length=1)] | None = None
    """Retrieval: the searches to fuse. Unset, it is all that can run."""
    model: Annotated[str, Meta(min_length=1)] | None = None
    """Retrieval: the embedding model, as `OWNER/NAME` on the hub or as a folder."""
    history: HistorySize | None = None

    def __post_init__(self) -> None:
        if self.methods and "dense" in self.methods and not self.model:
            raise ValueError('the method "dense" needs a "model", such as "Xenova/all-MiniLM-L6-v2"')

    def requests(self) -> tuple[str, ...]:
        if not self.model:
            return ()
        return (f"host:{_HUB}" if _HUB_NAME.fullmatch(self.model) else f"mount:{self.model}",)

    def scaffold(self, task: Task) -> dict[str, str]:
        if TASKS[task].ranked or self.history is not None:
            return {}
        if TASKS[task].free_text and not (self.text or self.answer):
            return {"knowledge/example.md": _SAMPLE_DOCUMENT}
        return {
            "knowledge/examples.csv": sample_table(self.text_columns or ["text"], self.answer or "answer")
        }

    @property
    def text_columns(self) -> tuple[str, ...]:
        return (self.text,) if isinstance(self.text, str) else self.text

    def words(self, source: str | None = None) -> Words:
        def language(choice: Language | dict[str, Language] | None) -> Language | None:
            return choice.get(source or "") if isinstance(choice, dict) else choice

        return Words(language(self.stem), language(self.stop_words))


class SearchEngine(Engine[SearchSettings, Question, Answer]):
    settings_type = SearchSettings
    revision = 2

    def __init__(self, settings: SearchSettings, context: EngineContext) -> None:
        super().__init__(settings, context)
        for choice in (settings.stem, settings.stop_words):
            for name in choice if isinstance(choice, dict) else ():
                if name not in context.corpora:
                    raise InputError(
                        f'{context.name}: a language is set for "{name}", which is no source. '
                        f"{suggest(name, context.corpora)}"
                    )
        self._answer = _lookup(settings, context)

    @classmethod
    def observe(
        cls, settings: SearchSettings, names: Collection[str], base: Path, cache: Path
    ) -> dict[str, str]:
        present, packages = super().observe(settings, names, base, cache), ["tantivy"]
        if settings.model and "dense" in (settings.methods or ["dense"]):
            from blindtest.search.dense import PACKAGES, downloaded_commit

            packages += PACKAGES
            if _HUB_NAME.fullmatch(settings.model) and (commit := downloaded_commit(settings.model)):
                present[f"embedding:{settings.model}"] = commit
        return present | {f"package:{name}": version(name) for name in packages}

    def run(self, work: Work[Question, Answer]) -> None:
        run_inline(work, self._answer)


def _lookup(settings: SearchSettings, context: EngineContext) -> Callable[[Question], Answer]:
    folder = context.files / "knowledge"
    if TASKS[context.task].ranked:
        return _Retrieval(settings, context, folder)
    if settings.model or settings.methods:
        raise InputError(f'{context.name}: "model" and "methods" are for retrieval only. Unset them.')
    paths = documents(folder) if folder.is_dir() else []
    if settings.history is None:
        return _in_knowledge(settings, context, folder, paths)
    return _PastCases(settings, _in_knowledge(settings, context, folder, paths) if paths else None)


def _in_knowledge(
    settings: SearchSettings, context: EngineContext, folder: Path, paths: list[str]
) -> Callable[[Question], Answer]:
    tables = [path for path in paths if path.lower().endswith(TABLE_SUFFIXES)]
    wants_a_table = settings.text or settings.answer
    if wants_a_table and not tables:
        raise InputError(
            f'{context.name}: "text" and "answer" name columns, but knowledge/ holds no table. '
            f"Add a file that ends in {some(TABLE_SUFFIXES, 9)}, or unset them."
        )
    if tables and (wants_a_table or tables == paths or TASKS[context.task].labelled):
        if others := sorted(set(paths) - set(tables)):
            context.note(f"{context.name} votes among rows, and passes over {some(others)}.")
        return _Rows(settings, context, folder, tables)
    return _Sections(settings, context, folder)


class _PastCases:
    """The past cases vote, the n-th with a weight of 1/n. Where none is related, the knowledge answers."""

    def __init__(self, settings: SearchSettings, otherwise: Callable[[Question], Answer] | None) -> None:
        self._words, self._k, self._otherwise = settings.words(), settings.k, otherwise

    def __call__(self, question: Question) -> Answer:
        nearest = [
            Neighbour(f"history:{rank}", past.input, str(past.truth), rank**-0.5)  # A vote squares it.
            for rank, past in enumerate((question.history or ())[: self._k], 1)
        ]
        if voters := related(question.input, nearest, self._words):
            return _by_vote(question, voters, self._words)
        return self._otherwise(question) if self._otherwise else _NO_PAST_CASE


class _Sections:
    """The best section is the answer. Where a label is wanted, its heading is."""

    def __init__(self, settings: SearchSettings, context: EngineContext, folder: Path) -> None:
        self._words, self._cited = settings.words(), settings.k or 1
        self._knowledge = Knowledge(folder, context.cache, context.note, self._words)
        self._wants_a_label = TASKS[context.task].labelled
        if not self._knowledge.sections:
            raise InputError(
                f"{context.name}: there is no text to search. Put documents or a table in knowledge/."
            )

    def __call__(self, question: Question) -> Answer:
        found = [
            Neighbour(
                s.address, s.searched, s.title if self._wants_a_label and s.headings else s.text, s.score
            )
            for s in self._knowledge.best(question.input, max(self._cited, DEFAULT_K))
        ]
        if not (found := related(question.input, found, self._words)):
            return _NO_MATCH
        return Answer(
            found[0].answer,
            # Against its runner-up alone the best section always wins, and the vote says by how much.
            confidence=vote(question.input, found[:2], self._words).confidence,
            cited=tuple(f"knowledge/{section.place}" for section in found[: self._cited]),
            chain=(
                "Search the knowledge for the words of the case.",
                f"Read the best match, {found[0].place}.",
            ),
        )


class _Rows:
    """The nearest rows vote."""

    def __init__(
        self, settings: SearchSettings, context: EngineContext, folder: Path, tables: list[str]
    ) -> None:
        self._words, self._k = settings.words(), settings.k or DEFAULT_K
        self._rows = list(
            read_examples(
                folder, tables, settings.text_columns, settings.answer, context.note, context.multi_label
            )
        )
        if not self._rows:
            raise InputError(f"{context.name}: no row has both a text and an answer. Check {some(tables)}.")
        self._index = Index([row.text for row in self._rows], self._words, context.cache)

    def __call__(self, question: Question) -> Answer:
        matches = self._index.with_terms(question.input, self._k)
        nearest = [self._rows[number]._replace(score=score) for number, score in matches]
        if not (voters := related(question.input, nearest, self._words)):
            return _NO_MATCH
        return _by_vote(question, voters, self._words, "knowledge/")


def _by_vote(question: Question, voters: Sequence[Neighbour], words: Words, folder: str = "") -> Answer:
    winners, confidence = vote(question.input, voters, words)
    return Answer(
        winners[0].answer,
        confidence=confidence,
        cited=tuple(folder + row.place for row in winners[:3]),
        chain=(
            "Look up the solved cases that are most like this one.",
            f"Answer as {len(winners)} of the nearest {len(voters)} do, such as {winners[0].place}.",
        ),
    )


class _Retrieval:
    """The reference stack over the dataset's corpora, or over the knowledge when it has none on disk."""

    def __init__(self, settings: SearchSettings, context: EngineContext, folder: Path) -> None:
        if not context.corpora and not folder.is_dir():
            raise InputError(
                f"{context.name}: there is no folder to search. Import the dataset with "
                "--corpus NAME=DIR, or put the documents in knowledge/."
            )
        folders: Sequence[tuple[str | None, Path]] = sorted(context.corpora.items()) or [(None, folder)]
        methods = settings.methods or ("identifiers", "bm25", "dense")
        model = _model(settings.model, context) if settings.model and "dense" in methods else None
        index = partial(SourceIndex, cache=context.cache, methods=methods, model=model, note=context.note)
        self._sources = {name: index(name, path, words=settings.words(name)) for name, path in folders}
        if settings.k:
            context.note(
                f'{context.name}: "k" has no effect in retrieval, where the judge\'s "k" sets the depth.'
            )

    def __call__(self, question: Question) -> Answer:
        if question.source is None or None in self._sources:
            sources = list(self._sources.values())
        elif question.source in self._sources:
            sources = [self._sources[question.source]]
        else:
            hint = f'The source "{question.source}" has no folder, so the search engine cannot read it.'
            raise CallFailed("crash", hint, lasting=True)
        return Answer(search(sources, question.input, question.k or DEFAULT_K))


def _model(name: str, context: EngineContext) -> "EmbeddingModel":
    from blindtest.search.dense import EmbeddingModel, download

    if _HUB_NAME.fullmatch(name):
        return EmbeddingModel(download(name))
    return EmbeddingModel(context.confinement.base / Path(name).expanduser())
