"""Loading, freezing and starting a strategy, judge or distiller. Its engine gets only its own files."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from blindtest.backtest.access import confinement, require_grants
from blindtest.backtest.catalogue import TRAINED_ON, AnyEngine, engine_type, read_settings, with_defaults
from blindtest.backtest.options import DryRun, Options
from blindtest.errors import InputError, suggest
from blindtest.ledger import layout
from blindtest.ledger.atomic import File
from blindtest.ledger.folders import MANIFEST_TYPES, Folder, keep_spares, load_folder
from blindtest.ledger.layout import Role
from blindtest.ledger.panels import panel_ids
from blindtest.ledger.store import Store
from blindtest.records.base import Task, check_id, encode
from blindtest.records.tasks import TASKS
from blindtest.runtime.engine import Component, EngineContext, Settings
from blindtest.runtime.temporary_folders import private_folder


@dataclass(frozen=True)
class LoadedManifest:
    """A strategy, judge or distiller with valid settings, and its files as they are or will be frozen."""

    folder: Folder
    engine_type: type[AnyEngine]
    settings: Settings

    @property
    def id(self) -> str:
        return self.folder.id

    @property
    def engine_name(self) -> str:
        return self.folder.manifest.engine

    @property
    def external(self) -> bool:
        return self.engine_name == "external"

    @property
    def pure_judge(self) -> bool:
        """It is offline and quick, and always gives an answer the same grade."""
        return self.folder.role == "judge" and any(self.engine_name == t.judge_engine for t in TASKS.values())


def load_manifest(store: Store, role: Role, id: str, task: Task | None = None) -> LoadedManifest:
    """Load a folder, and check its manifest. None of its code runs."""
    loaded = _with_settings(store, load_folder(store, role, id))
    panel = loaded.folder.manifest.settings.get(TRAINED_ON)
    if panel is not None and panel not in (known := panel_ids(store)):
        raise InputError(
            f'{layout.manifest(role, id)}: "{TRAINED_ON}" names a panel, and there is no panel {panel!r}. '
            f"{suggest(str(panel), known)}"
        )
    if task is not None and task not in (tasks := loaded.engine_type.tasks):
        raise InputError(
            f"{layout.manifest(role, id)}: the {loaded.engine_name} engine serves the {' or '.join(tasks)} "
            f"task, and these cases are for {task}. Choose another {role}."
        )
    return loaded


def load_or_external(store: Store, role: Role, id: str, task: Task | None = None) -> LoadedManifest:
    """As `load_manifest`, but a new id gives an external one, which is written when it is frozen."""
    if store.names(layout.folder(role, check_id(id, role))) or store.is_frozen(layout.folder(role, id)):
        return load_manifest(store, role, id, task)
    return default_manifest(store, role, id, "external")


def default_manifest(store: Store, role: Role, id: str, engine: str) -> LoadedManifest:
    """A strategy or judge that is nothing but an engine with its defaults."""
    return _with_settings(store, Folder(role, id, MANIFEST_TYPES[role](engine=engine, title=id), {}))


def _with_settings(store: Store, folder: Folder) -> LoadedManifest:
    place = layout.manifest(folder.role, folder.id)
    draft = not store.is_frozen(folder.path)
    settings = read_settings(folder.role, folder.manifest, place, draft=draft)
    if draft:
        manifest = with_defaults(folder.manifest, settings)
        files = folder.files | {folder.manifest_name: File(encode(manifest))}
        folder = replace(folder, manifest=manifest, files=files)
    return LoadedManifest(folder, engine_type(folder.role, folder.manifest.engine, place), settings)


def freeze(store: Store, loaded: LoadedManifest) -> None:
    """Freeze the files that were loaded, unless they have been edited in the meantime."""
    folder = loaded.folder
    if load_or_external(store, folder.role, folder.id).folder.fingerprint != folder.fingerprint:
        raise InputError(
            f"{folder.path} was edited while it was at work, so nothing was recorded. "
            "Undo the edit to keep the finished work, and give the same command again."
        )
    if not store.is_frozen(folder.path):
        store.freeze(folder.path, folder.by_ledger_path())
        keep_spares(store, folder)


@contextmanager
def open_engine(
    store: Store,
    loaded: LoadedManifest,
    task: Task,
    options: Options,
    *,
    repeat: int | None = 1,
    corpora: Mapping[str, Path] | None = None,
    components: Mapping[str, Component] | None = None,
    multi_label: bool = False,
) -> Iterator[AnyEngine]:
    """Build the engine on a private copy of its files, once its requests are known to be granted.

    With a cluster, that is done on each of its workers, and the engine here only hands out the work.
    """
    name = loaded.folder.path
    require_grants(store, name, loaded.settings.requests(), options)
    store.cache.mkdir(parents=True, exist_ok=True)
    with private_folder() as copy:
        context = EngineContext(
            name=name,
            files=copy,
            task=task,
            cache=store.cache,
            confinement=confinement(store, options),
            repeat=repeat,
            corpora=corpora or {},
            components=components or {},
            dry_run=isinstance(options, DryRun),
            note=store.note,
            multi_label=multi_label,
        )
        if options.cluster is not None and _runs_on_cluster(loaded, context):
            from blindtest.backtest.cluster import connect
            from blindtest.backtest.cluster.engine import ClusterEngine

            with connect(options.cluster) as cluster:
                yield ClusterEngine(loaded.settings, context, loaded.folder, cluster, options.jobs)
        else:
            loaded.folder.copy_to(copy)
            yield loaded.engine_type(loaded.settings, context)


def _runs_on_cluster(loaded: LoadedManifest, context: EngineContext) -> bool:
    """If it stays on this machine, the user is told why."""
    if context.components:
        reason = "it only picks among recorded answers"
    elif loaded.engine_name == "search" and context.corpora:
        reason = "its corpus is on this disk"
    elif loaded.settings.repository():
        reason = "the repository of its workspace is on this disk"
    elif loaded.folder.role == "distiller":
        reason = "the threads hold the truth"
    elif loaded.pure_judge:
        reason = "it is quick, and so the truth need not travel"
    else:
        return not loaded.external
    context.note(f"{context.name} runs here and not on the cluster: {reason}.")
    return False
