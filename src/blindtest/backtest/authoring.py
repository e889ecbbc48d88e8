"""Making a new strategy, judge or distiller, and freezing one by hand."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from blindtest.backtest.access import truth_within_reach
from blindtest.backtest.board import update_board
from blindtest.backtest.catalogue import engine_type, read_settings, with_defaults
from blindtest.backtest.engines import freeze, load_manifest
from blindtest.backtest.grids import combinations, described, with_values
from blindtest.errors import InputError
from blindtest.ledger import layout
from blindtest.ledger.atomic import File
from blindtest.ledger.datasets import StoredDataset, dataset_ids
from blindtest.ledger.folders import (
    MANIFEST_TYPES,
    MAX_FOLDER_BYTES,
    Folder,
    is_executable,
    load_for_fork,
    undo_edits,
)
from blindtest.ledger.layout import Role
from blindtest.ledger.local import grant, read_local
from blindtest.ledger.skeleton import add_distiller_rules
from blindtest.ledger.store import Store
from blindtest.records.base import Task, check_id, encode
from blindtest.records.manifests import StrategyManifest


def new(
    store: Store,
    role: Role,
    id: str,
    *,
    engine: str | None = None,
    title: str | None = None,
    kind: str | None = None,
    forked_from: str | None = None,
    knowledge: Sequence[Path] = (),
    settings: Mapping[str, object] | None = None,
    grid: tuple[str, ...] = (),
) -> Path:
    """Write a folder that runs as it is, grant what its user typed, and return where it lies."""
    path = layout.folder(role, check_id(id, role))
    engine, parent, inherited = _engine_and_parent(store, role, engine, forked_from)
    manifest = MANIFEST_TYPES[role](
        engine,
        title or id,
        forked_from,
        {**(inherited.manifest.settings if inherited else {}), **(settings or {})},
    )
    if isinstance(manifest, StrategyManifest):
        manifest = _described(manifest, parent, kind, knowledge)
        manifest = msgspec.structs.replace(manifest, grid=grid or msgspec.UNSET)
    engine_settings = read_settings(role, manifest, path, draft=True)

    files = (parent.files if parent else {}) | _read_knowledge(store, knowledge)
    if not inherited:
        has_knowledge = any(name.startswith("knowledge/") for name in files)
        for name, text in engine_settings.scaffold(_likely_task(store)).items():
            if not (has_knowledge and name.startswith("knowledge/")):
                files.setdefault(name, File(text.encode(), executable=text.startswith("#!")))
    files[f"{role}.json"] = File(encode(with_defaults(manifest, engine_settings, leaving="deterministic")))

    with store.transaction():
        _refuse_existing(store, role, id)
        for name, (data, executable) in files.items():
            store.write(f"{path}/{name}", data, executable=executable)
        if role == "distiller":
            add_distiller_rules(store)
        if parent and id == (grid or [id])[-1]:  # Every strategy of a grid takes over the edits.
            undo_edits(store, parent)
        ungranted = _ungranted(store, inherited)
        granted = [request for request in engine_settings.requests() if request not in ungranted]
        grant(store, path, granted)
    if granted:
        store.note(f"Granted to {path} on this machine: {', '.join(granted)}.")
    return store.root / path


def new_grid(
    store: Store,
    id: str,
    grid: Mapping[str, Sequence[object]],
    *,
    engine: str | None = None,
    title: str | None = None,
    forked_from: str | None = None,
    settings: Mapping[str, object] | None = None,
    **common: Any,
) -> list[Path]:
    """Write a strategy for each combination of the values: all of them, or none. `common` goes to `new`."""
    points = combinations(check_id(id, "strategy"), grid)
    engine, _, inherited = _engine_and_parent(store, "strategy", engine, forked_from)
    known = engine_type("strategy", engine, "--engine").settings_type.__struct_encode_fields__
    shared = {**(inherited.manifest.settings if inherited else {}), **(settings or {})}
    own = {member: with_values(shared, point, known) for member, point in points.items()}
    with store.transaction():
        for member in points:  # Before any is granted something.
            path = layout.folder("strategy", check_id(member, "strategy"))
            read_settings("strategy", StrategyManifest(engine, settings=own[member]), path, draft=True)
            _refuse_existing(store, "strategy", member)
        common |= {"engine": engine, "forked_from": forked_from, "grid": tuple(points)}
        titles = {member: f"{title or id} ({described(point)})" for member, point in points.items()}
        return [new(store, "strategy", one, title=titles[one], settings=own[one], **common) for one in points]


def _refuse_existing(store: Store, role: Role, id: str) -> None:
    if store.names(path := layout.folder(role, id)) or store.is_frozen(path):
        raise InputError(
            f"{path} exists, and is never overwritten. "
            f"Choose another id, with `--forked-from {id}` to build on it."
        )


def _engine_and_parent(
    store: Store, role: Role, engine: str | None, forked_from: str | None
) -> tuple[str, Folder | None, Folder | None]:
    """The engine, the parent, and the parent again if its settings are inherited."""
    parent = None if forked_from is None else load_for_fork(store, role, forked_from)
    if not (engine := engine or (parent.manifest.engine if parent else None)):
        raise InputError(f"Name the {role}'s engine with --engine, or fork one with --forked-from.")
    # Settings mean nothing to another engine, so such a fork takes only its parent's files.
    return engine, parent, parent if parent and parent.manifest.engine == engine else None


def freeze_path(store: Store, path: Path) -> str:
    """Freeze the strategy, judge or distiller at a path, and return its place in the ledger."""
    if path.exists() and path.resolve().is_relative_to(store.root):
        path = path.resolve().relative_to(store.root)
    parts = path.parts
    for role in layout.FOLDER_OF:
        if len(parts) == 1 and store.exists(layout.manifest(role, parts[0])):
            parts = (layout.FOLDER_OF[role], parts[0])
    roles = {folder: role for role, folder in layout.FOLDER_OF.items()}
    if len(parts) >= 2 and parts[0] in roles:
        with store.transaction():
            loaded = load_manifest(store, roles[parts[0]], parts[1])
            freeze(store, loaded)
            update_board(store)  # Its forks' lineage now runs through it.
        return loaded.folder.path
    if len(parts) >= 2 and parts[0] in layout.RECORDED and (store.root / Path(*parts)).exists():
        return _already_frozen(store, "/".join(parts))
    raise InputError(
        f"{path} is not a strategy or a judge of this ledger, nor a distiller. "
        "Give a path such as strategies/ID."
    )


def _described(
    manifest: StrategyManifest, parent: Folder | None, kind: str | None, knowledge: Sequence[Path]
) -> StrategyManifest:
    before = parent.manifest if parent and isinstance(parent.manifest, StrategyManifest) else manifest
    sources = dict.fromkeys([*before.knowledge_sources, *(path.resolve().name for path in knowledge)])
    kind = kind or (before.kind if before.engine == manifest.engine else "") or manifest.engine
    return msgspec.structs.replace(manifest, kind=kind, knowledge_sources=tuple(sources))


def _already_frozen(store: Store, path: str) -> str:
    """All else is frozen as it is recorded, and a change to it is never blessed afterwards."""
    for file in store.walk(path) or [path]:
        if not layout.is_generated(file):
            store.frozen_bytes(file)
    return path


def _ungranted(store: Store, parent: Folder | None) -> set[str]:
    """What a parent asks for and was never granted. Forking it is not the same as typing that."""
    if parent is None:
        return set()
    asked = read_settings(parent.role, parent.manifest, parent.path).requests()
    return set(asked) - set(read_local(store).grants.get(parent.path, ()))


def _likely_task(store: Store) -> Task:
    """The task of the dataset that was imported last."""
    ids = sorted(dataset_ids(store), key=lambda id: (store.root / layout.dataset(id)).stat().st_mtime)
    return StoredDataset(store, ids[-1]).task if ids else "diagnosis"


def _read_knowledge(store: Store, sources: Sequence[Path]) -> dict[str, File]:
    """The files to put under `knowledge/`: each file by its name, and the contents of each folder."""
    found: dict[str, Path] = {}
    for source in sources:
        if not source.exists():
            raise InputError(f"--knowledge {source}: no such file or folder.")
        _refuse_truth(store, source)
        for file in _files_below(source) if source.is_dir() else [source]:
            if file.is_symlink():
                _refuse_truth(store, file)
            if not file.is_file():
                raise InputError(f"--knowledge {file}: not an ordinary file. Put a copy in its place.")
            name = f"knowledge/{file.relative_to(source).as_posix() if source.is_dir() else file.name}"
            if found.setdefault(name, file) != file:
                raise InputError(f"--knowledge: both {found[name]} and {file} would be {name}. Rename one.")
    if sum(file.stat().st_size for file in found.values()) > MAX_FOLDER_BYTES:
        raise InputError("--knowledge: more than 1 GiB. Keep large files outside, and list them in `mounts`.")
    return {name: File(file.read_bytes(), is_executable(file)) for name, file in found.items()}


def _files_below(folder: Path) -> list[Path]:
    """Without hidden files, which are seldom knowledge and often secrets."""
    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "__pycache__"]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        files += [Path(parent, name) for name in (*names, *links) if not name.startswith(".")]
    return sorted(files)


def _refuse_truth(store: Store, path: Path) -> None:
    if reached := truth_within_reach(store, path):
        raise InputError(
            f"--knowledge {path} reaches the truth in {reached}, which would undo the blindness. "
            "Give a file of its own that holds none of the cases to be tested."
        )
