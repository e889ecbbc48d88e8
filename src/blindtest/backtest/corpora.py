"""The sources of a retrieval dataset: pinned at import, and found again as they are on this machine now."""

import os
import re
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from blindtest.backtest.access import exports, require_grants, truth_within_reach
from blindtest.backtest.options import Options
from blindtest.errors import InputError, some
from blindtest.intake.golden import beir
from blindtest.ledger import git
from blindtest.ledger.store import Store
from blindtest.records.cases import Corpus, Dataset

DECLARED = "declared:"
"""Starts the version of a source whose documents live in a database."""
CORPUS_FOLDER = "corpus"
"""The folder, beside a strategy's own files, in which its code finds each source."""

_DECLARE_AGAIN = "Give --corpus-version to each run on it, so that it is ranked apart."
_NAME = re.compile(r"\w[\w .@+-]{0,99}")


@dataclass(frozen=True)
class Corpora:
    folders: dict[str, Path] = field(default_factory=dict)
    """Where each source's documents are: a folder, or the file of a table."""
    versions: dict[str, str] = field(default_factory=dict)
    absent: dict[str, Path] = field(default_factory=dict)
    """Where the folders should be that this machine lacks."""

    def explain_absence(self) -> str:
        return " ".join(
            f'Corpus "{name}" is not on this machine: put its documents, or a link to them, at {folder}.'
            for name, folder in self.absent.items()
        )


def pin_corpus(store: Store, name: str, place: str) -> Corpus:
    """A source as the user typed it: a folder, a table, or `declared:VERSION`."""
    from blindtest.search.corpus import version_of

    _check_name(name)
    if place.startswith(DECLARED):
        if not (version := place.removeprefix(DECLARED).strip()):
            raise InputError(f'Source "{name}" has an empty version. Give --corpus-version {name}=VERSION.')
        return Corpus(name, DECLARED + version)
    folder = beir.documents_in(Path(os.path.expanduser(place)))  # noqa: PTH111 (it never raises)
    if not place or not _is_here(folder):
        raise InputError(
            f'Corpus "{name}": {some([place])} is not a folder or a file. Check the path. For documents in '
            f"a database, give --corpus-version {name}=VERSION."
        )
    _refuse_corpus_with_truth(store, name, folder)
    return Corpus(name, version_of(folder), Path(os.path.relpath(folder.resolve(), store.root)).as_posix())


def note_if_not_in_git(store: Store, corpus: Corpus) -> None:
    """The `git add` line of a command names only the ledger's own files."""
    path = corpus.path
    if path and store.repository and not _requests(store, path) and not git.tracked(store.root, path):
        store.note(
            f'Corpus "{corpus.name}" is not in git, so CI could not search it. '
            f"To add it: {git.command_line(store.root, 'add', path)}"
        )


def require_same_sources(store: Store, dataset: Dataset, typed: Mapping[str, str]) -> None:
    """A later batch or truth has the dataset's own sources. It may name them again, but no others."""
    recorded = {corpus.name: corpus for corpus in dataset.corpora}
    for name, place in typed.items():
        named = pin_corpus(store, name, place)
        if name not in recorded or named.path != recorded[name].path:
            known = some(f"{c.name}={c.path or c.version}" for c in dataset.corpora) or "it has none"
            raise InputError(
                f'The sources of dataset "{dataset.id}" never change ({known}), and "{name}={place}" is not '
                "one of them. Leave out --corpus, or import into a new dataset."
            )
        if named.path is None:
            _note_drift(store, recorded[name], named.version)
    corpora = locate_corpora(store, dataset, Options(allow=typed_requests(store, dataset, typed)))
    if corpora.absent:
        raise InputError(corpora.explain_absence())


def golden_sources(store: Store, dataset: Dataset, files: Sequence[Path]) -> dict[str, Path | str]:
    """What the golden set in `files` is checked against: each source's folder, or its declared version."""
    sources: dict[str, Path | str] = {corpus.name: corpus.version for corpus in dataset.corpora}
    for corpus in dataset.corpora:
        if corpus.path is not None:
            sources[corpus.name] = folder = (store.root / corpus.path).resolve()
            _refuse_corpus_with_truth(store, corpus.name, folder, files)
    return sources


def typed_requests(store: Store, dataset: Dataset, typed: Collection[str]) -> tuple[str, ...]:
    """What the sources with these names ask for. To type a folder's path is to grant it."""
    paths = (corpus.path for corpus in dataset.corpora if corpus.name in typed)
    return tuple(request for path in paths if path for request in _requests(store, path))


def locate_corpora(store: Store, dataset: Dataset, options: Options) -> Corpora:
    """Find each corpus and its version, and say so when that is not the version that was imported."""
    imported = {corpus.name: corpus.version for corpus in dataset.corpora}
    found = Corpora(versions=imported | _declared_now(store, dataset, options.corpus_versions))
    for corpus in dataset.corpora:
        if corpus.path is None:
            _note_drift(store, corpus, found.versions[corpus.name])
            continue
        if not _is_here(folder := (store.root / corpus.path).resolve()):
            found.absent[corpus.name] = folder
            continue
        from blindtest.search.corpus import version_of

        _refuse_corpus_with_truth(store, corpus.name, folder)
        require_grants(store, f"datasets/{dataset.id}", _requests(store, corpus.path), options)
        found.folders[corpus.name], found.versions[corpus.name] = folder, version_of(folder)
        _note_drift(store, corpus, found.versions[corpus.name])
    return found


def as_declared(versions: Mapping[str, str]) -> tuple[str, ...]:
    """The databases among an attempt's sources, as `Options.corpus_versions` names them."""
    return tuple(
        f"{name}={v.removeprefix(DECLARED)}" for name, v in versions.items() if v.startswith(DECLARED)
    )


def copy_corpora(folders: Mapping[str, Path], home: Path) -> None:
    """Copy each source's documents into a strategy's working folder.

    A copy holds exactly what the version pins, and works where a mount cannot: inside the ledger.
    A table of any format arrives as BEIR's `corpus.jsonl`.
    """
    from blindtest.search.corpus import documents

    for name, folder in folders.items():
        copy = home / CORPUS_FOLDER / _check_name(name)
        if copy.exists() or copy.parent.is_file():
            raise InputError(
                f'The strategy has a "{CORPUS_FOLDER}/{name}" of its own, where the source goes. Rename it.'
            )
        if folder.is_file():
            _copy_table(folder, copy)
            continue
        paths = documents(folder)
        for parent in {copy, *((copy / path).parent for path in paths)}:
            parent.mkdir(parents=True, exist_ok=True)
        for path in paths:
            shutil.copyfile(folder / path, copy / path)


def _copy_table(table: Path, copy: Path) -> None:
    from blindtest.search.document_table import read_document_table

    rows = [{"_id": id, **one._asdict()} for id, one in read_document_table(table).documents.items()]
    copy.mkdir(parents=True)
    (copy / beir.CORPUS).write_bytes(msgspec.json.Encoder().encode_lines(rows))


def _is_here(place: Path) -> bool:
    return place.is_dir() or place.is_file()


def _declared_now(store: Store, dataset: Dataset, typed: Iterable[str]) -> dict[str, str]:
    databases = [corpus.name for corpus in dataset.corpora if corpus.path is None]
    versions = {}
    for name, _, version in (text.partition("=") for text in typed):
        if name not in databases:
            raise InputError(
                f'{some([name])} is no database of dataset "{dataset.id}". Write --corpus-version as '
                f"NAME=VERSION, for a source that was imported with one: {some(databases) or 'it has none'}."
            )
        versions[name] = pin_corpus(store, name, DECLARED + version).version
    return versions


def _note_drift(store: Store, corpus: Corpus, version: str) -> None:
    if version != corpus.version:
        store.note(
            f'Corpus "{corpus.name}" has drifted: it was {corpus.version} at import, and is {version} now. '
            + ("Runs on different versions are ranked apart." if corpus.path else _DECLARE_AGAIN)
        )


def _requests(store: Store, path: str) -> list[str]:
    """A corpus outside the ledger's repository needs the owner's grant."""
    home = store.repository[0] if store.repository else store.root
    return [] if (store.root / path).resolve().is_relative_to(home) else [f"mount:{path}"]


def _refuse_corpus_with_truth(store: Store, name: str, folder: Path, importing: Iterable[Path] = ()) -> None:
    """`importing` names the files that are about to become truth."""
    for file in (*importing, *exports(store)):
        if file.resolve().is_relative_to(folder.resolve()):
            raise InputError(
                f'{file} holds the answers and lies inside corpus "{name}", where an engine could find it. '
                f"Move it out of {folder}."
            )
        if folder.resolve().is_relative_to(file.resolve()):
            raise InputError(
                f'Corpus "{name}" lies inside {file}, which is read as questions and answers. '
                "Keep those in a folder of their own."
            )
    if reached := truth_within_reach(store, folder):
        raise InputError(
            f'Corpus "{name}" reaches the truth in {reached}. Choose a folder of documents alone.'
        )


def _check_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InputError(
            f'{some([name])} cannot name a source. Use letters, digits, "-" and "_", as in "wiki".'
        )
    return name
