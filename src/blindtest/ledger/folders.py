"""The folders of strategies, judges and distillers: editable until something is recorded with them."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from blindtest.errors import InputError, some, suggest
from blindtest.ledger import git, layout
from blindtest.ledger.atomic import File
from blindtest.ledger.layout import Role
from blindtest.ledger.store import Store, parse
from blindtest.records.base import LedgerPath, check_id, decode, digest, sha256
from blindtest.records.manifests import DistillerManifest, JudgeManifest, Manifest, StrategyManifest

M = TypeVar("M", bound=Manifest)

MANIFEST_TYPES: dict[Role, type[Manifest]] = {
    "strategy": StrategyManifest,
    "judge": JudgeManifest,
    "distiller": DistillerManifest,
}
MAX_FOLDER_BYTES = 2**30
_SPARE_BYTES = 2**20
_NEVER_FROZEN = re.compile(r"(^|/)(\.git|__pycache__|\.DS_Store)(/|$)")


@dataclass(frozen=True)
class Folder:
    """A strategy, judge or distiller as it is at one moment."""

    role: Role
    id: str
    manifest: Manifest
    files: dict[str, File]
    """By their path inside the folder."""

    @property
    def path(self) -> str:
        return layout.folder(self.role, self.id)

    @property
    def manifest_name(self) -> str:
        return f"{self.role}.json"

    @property
    def fingerprint(self) -> str:
        return digest({name: (sha256(data), executable) for name, (data, executable) in self.files.items()})

    @property
    def contents(self) -> dict[str, bytes]:
        return {name: file.data for name, file in self.files.items()}

    def by_ledger_path(self) -> dict[str, File]:
        return {f"{self.path}/{name}": file for name, file in self.files.items()}

    def copy_to(self, target: Path) -> None:
        for name, (data, executable) in self.files.items():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (target / name).write_bytes(data)
            (target / name).chmod(0o755 if executable else 0o644)


def folder_ids(store: Store, role: Role) -> list[str]:
    return [id for id in store.names(layout.FOLDER_OF[role]) if store.exists(layout.manifest(role, id))]


def load_folder(store: Store, role: Role, id: str) -> Folder:
    """Exactly the frozen files, or, before freezing, the files that git would carry."""
    id = id.removeprefix(f"{layout.FOLDER_OF[role]}/").removesuffix("/")  # As a shell completes it.
    path, manifest = layout.folder(role, check_id(id, role)), layout.manifest(role, id)
    if store.is_frozen(path):
        files = {n: File(store.frozen_bytes(n), f.executable) for n, f in store.sealed(path).items()}
        if added := kept_by_git(store, [name for name in store.walk(path) if name not in files]):
            store.note(f"Warning: {path} is frozen, so it runs without {some(added)}. Move that to a fork.")
    elif store.exists(manifest):
        files = _read_draft(store, path)
    else:
        raise InputError(
            f'There is no {role} "{id}". {suggest(id, folder_ids(store, role))} '
            f"`blindtest new {role} {id} --engine ENGINE` makes one."
        )
    if manifest not in files:
        raise InputError(f"{manifest} is ignored by git, so it cannot be frozen. Change the .gitignore.")
    record = read_manifest(store, role, id, MANIFEST_TYPES[role])
    return Folder(role, id, record, {name.removeprefix(f"{path}/"): file for name, file in files.items()})


def load_for_fork(store: Store, role: Role, id: str) -> Folder:
    """The folder as it is now, even if it was edited after freezing: an edit belongs in a fork."""
    path = layout.folder(role, check_id(id, role))
    if not store.is_frozen(path) or not store.exists(layout.manifest(role, id)):
        return load_folder(store, role, id)
    files = {name.removeprefix(f"{path}/"): file for name, file in _read_draft(store, path).items()}
    manifest = decode(files[f"{role}.json"].data, MANIFEST_TYPES[role], layout.manifest(role, id))
    return Folder(role, id, manifest, files)


def keep_spares(store: Store, folder: Folder) -> None:
    """Until a frozen file is committed, a spare copy is the only way back from an edit to it."""
    (spares := store.cache / "frozen").mkdir(parents=True, exist_ok=True)
    for data, _ in folder.files.values():
        if len(data) <= _SPARE_BYTES:
            (spares / sha256(data)).write_bytes(data)


def undo_edits(store: Store, forked: Folder) -> None:
    """Put a frozen folder back as it was, now that its edits are safe in a fork."""
    if not store.is_frozen(forked.path):
        return
    sealed, found = store.sealed(forked.path), forked.by_ledger_path()
    for path in sorted(found.keys() - sealed.keys()):
        store.note(f"The fork has {path}, which was added after freezing. Remove it here.")
    for path, file in sealed.items():
        if path in found and sha256(found[path].data) == file.sha256:
            continue
        spare = store.cache / "frozen" / file.sha256
        if spare.exists() and sha256(data := spare.read_bytes()) == file.sha256:
            store.write(path, data, executable=file.executable)
            store.note(f"The fork has your edit of {path}, which is back as it was frozen.")
        else:
            store.note(f"The fork has your edit of {path}. Put the frozen one back: `git restore {path}`.")


def read_manifest(store: Store, role: Role, id: str, kind: type[M]) -> M:
    path = layout.manifest(role, id)
    if store.is_frozen(path):
        return parse(path, store.frozen_bytes(path), kind)
    try:
        return decode(store.bytes_of(path) or b"", kind, path)
    except InputError as error:
        raise InputError(f"{error} Correct the manifest; schemas/{role}.schema.json describes it.") from None


def is_external(store: Store, role: Role, id: str) -> bool:
    """Its work is done elsewhere, and comes back in a file."""
    return read_manifest(store, role, id, MANIFEST_TYPES[role]).engine == "external"


def lineage(store: Store, strategy: str) -> list[str]:
    """A strategy's id, then the one it was forked from, and so on, as far as frozen manifests go."""
    ids: list[str] = []
    parent: str | None = strategy
    while parent and parent not in ids:
        ids.append(parent)
        frozen = store.is_frozen(layout.folder("strategy", parent))
        parent = read_manifest(store, "strategy", parent, StrategyManifest).forked_from if frozen else None
    return ids


def kept_by_git(store: Store, paths: list[str]) -> list[str]:
    """Those of the paths that git would carry to another machine."""
    paths = [path for path in paths if not _NEVER_FROZEN.search(path)]
    ignored = git.ignored(store.root, [layout.CONFIG, *paths]) if paths else set()
    if layout.CONFIG in ignored:  # The whole ledger is, so the rules say nothing about any one file.
        return paths
    return [path for path in paths if path not in ignored]


def is_executable(path: Path) -> bool:
    return os.name == "posix" and bool(path.stat().st_mode & 0o100)


def _read_draft(store: Store, folder: str) -> dict[str, File]:
    _refuse_links(store, [folder])
    present = store.walk(folder)
    paths = kept_by_git(store, present)
    _refuse_links(store, paths)
    if left_out := sorted(path for path in set(present) - set(paths) if not _NEVER_FROZEN.search(path)):
        store.note(f"Left out, because git ignores them: {some(left_out)}.")
    for path in paths:
        _check_name(store, path)
    _require_portable(store, present, paths)
    if sum((store.root / path).stat().st_size for path in paths) > MAX_FOLDER_BYTES:
        raise InputError(
            f"{folder} holds more than 1 GiB. Keep large files outside, and list them in `mounts`."
        )
    return {path: File((store.root / path).read_bytes(), is_executable(store.root / path)) for path in paths}


def _refuse_links(store: Store, paths: list[str]) -> None:
    for path in paths:
        if (store.root / path).is_symlink():
            raise InputError(f"{path} is a symbolic link, which cannot be frozen. Put a copy in its place.")


def _require_portable(store: Store, present: list[str], kept: list[str]) -> None:
    """A clone must get the very bytes that are frozen."""
    if nested := next((path for path in present if ".git" in path.split("/")), None):
        raise InputError(
            f"{nested.partition('/.git')[0]} is a git repository of its own, which git would not carry. "
            "Remove its .git, or keep it outside and list it in `mounts`."
        )
    if converted := git.converted(store.root, kept):
        raise InputError(
            f"git may convert the line ends of {some(converted, 1)}, and a clone would differ from what is "
            "frozen. Remove the folder's own .gitattributes, or restore the `-text` rules in the ledger's."
        )


def _check_name(store: Store, path: str) -> None:
    try:
        msgspec.convert(path.encode().decode(), LedgerPath)
    except (UnicodeError, msgspec.ValidationError):
        raise InputError(f"{path!r} is not a name that every system can hold. Rename the file.") from None
    if not (store.root / path).is_file():
        raise InputError(f"{path} is not an ordinary file, so it cannot be frozen. Remove it.")
