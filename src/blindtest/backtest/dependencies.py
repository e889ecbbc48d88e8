"""Whether what an attempt rested on outside the ledger is still as it was."""

from itertools import chain

from blindtest.backtest.access import missing_grants, require_grants
from blindtest.backtest.engines import LoadedManifest, load_manifest
from blindtest.backtest.options import Options
from blindtest.backtest.workspaces import moved_since
from blindtest.errors import InputError, some
from blindtest.ledger import layout
from blindtest.ledger.layout import strategy_of
from blindtest.ledger.runs import attempt_ids, standing_attempts
from blindtest.ledger.store import Store
from blindtest.records.answers import Attempt
from blindtest.records.dependencies import MODEL, Dependencies, differences, mixed, of_components


def dependencies_hold(store: Store, attempt: Attempt, options: Options) -> bool:
    """Whether its answers may be used in place of new ones. If not, the user is told what has changed.

    An attempt that takes over some of these answers must also take over their dependencies, with `merged`.
    """
    strategy = load_manifest(store, "strategy", attempt.strategy)
    if changes := _changes(store, strategy, attempt, options):
        store.note(f"Not reusing the attempt {attempt.id}. Changed since: {'; '.join(changes)}.")
    elif model := attempt.dependencies.get(MODEL):
        store.note(f'{attempt.id} was answered by "{model}". Only a call can show whether that has changed.')
    elif mounts_unpinned(strategy, attempt):
        store.note(f"Warning: {attempt.id} did not pin its mounts, so a change to them cannot be seen.")
    return not changes


def mounts_unpinned(strategy: LoadedManifest, attempt: Attempt) -> bool:
    """The strategy has mounts, and the attempt is from before they were pinned."""
    return not attempt.dependencies and any(one.startswith("mount:") for one in strategy.settings.requests())


def warn_if_mixed(store: Store, strategy: LoadedManifest, dependencies: Dependencies) -> None:
    if varied := mixed(dependencies):
        store.note(
            f"Warning: not the same for all answers of {strategy.folder.path}: {'; '.join(varied)}. "
            "`run --again` asks for all of them anew."
        )


def component_attempt(store: Store, name: str, panel: str) -> Attempt:
    """The attempt with this id, or else the newest that stands of the strategy with this id."""
    attempts = (attempt_ids if "__" in name else standing_attempts)(store, panel=panel)
    if not (matches := [id for id in attempts if name in (id, strategy_of(id))]):
        raise InputError(
            f'The component "{name}" has no attempt on panel "{panel}". '
            f"Run it first: `blindtest run {strategy_of(name)} --panel {panel}`."
        )
    return store.read(layout.attempt(matches[-1]), Attempt)


def require_current_components(store: Store, cascade: LoadedManifest, panel: str, options: Options) -> None:
    """A cascade reuses its components' answers, so it is held to the same rule."""
    if outdated := _outdated_components(store, cascade, panel, options):
        changes = "; ".join(change for changes in outdated.values() for change in changes)
        raise InputError(
            f"{cascade.folder.path} would reuse the answers of {some(outdated)}. Changed since: {changes}. "
            f"Get new ones first: `blindtest run {' '.join(outdated)} --panel {panel}`."
        )


def _changes(store: Store, strategy: LoadedManifest, attempt: Attempt, options: Options) -> list[str]:
    if not attempt.dependencies:
        return []
    if strategy.settings.components():
        newest = _newest_components(store, strategy, attempt.panel)
        now = of_components((one.strategy, one.dependencies) for one in newest)
        outdated = _outdated_components(store, strategy, attempt.panel, options)
        return differences(attempt.dependencies, now) or list(chain(*outdated.values()))
    require_grants(store, strategy.folder.path, _local_requests(strategy), options)
    return differences(attempt.dependencies, _present(store, strategy, attempt, options))


def _newest_components(store: Store, cascade: LoadedManifest, panel: str) -> list[Attempt]:
    """Only of those that it names by strategy. One that is named by its attempt was chosen as it is."""
    names = (name for name in cascade.settings.components() if "__" not in name)
    standing = (name for name in names if standing_attempts(store, panel=panel, strategy=name))
    return [component_attempt(store, name, panel) for name in standing]


def _outdated_components(
    store: Store, cascade: LoadedManifest, panel: str, options: Options
) -> dict[str, list[str]]:
    """What has changed, by strategy."""
    outdated = {}
    for attempt in _newest_components(store, cascade, panel):
        strategy = load_manifest(store, "strategy", attempt.strategy)
        if not (attempt.dependencies or strategy.settings.repository()):
            continue
        if changes := visible_changes(store, strategy, attempt, options):
            outdated[strategy.id] = changes
    return outdated


def visible_changes(store: Store, strategy: LoadedManifest, attempt: Attempt, options: Options) -> list[str]:
    """What has changed of all that the attempt rested on, as far as the grants allow a look."""
    if missing_grants(store, strategy.folder.path, _local_requests(strategy), options):
        store.note(f"Warning: without its grants, what {attempt.id} rested on cannot be checked.")
        return []
    return _changes(store, strategy, attempt, options) + moved_since(store, strategy, attempt, options)


def _present(store: Store, strategy: LoadedManifest, attempt: Attempt, options: Options) -> dict[str, str]:
    """The attempt's dependencies as they are now, on the machines where the strategy would run."""
    from blindtest.runtime.code import CodeSettings

    names, settings = list(attempt.dependencies), strategy.settings
    only_a_model = settings.model_name() and not isinstance(settings, CodeSettings)
    stays_here = (
        settings.repository() or only_a_model or (strategy.engine_name == "search" and attempt.corpora)
    )
    if options.cluster is None or options.cluster == "local" or stays_here:
        return strategy.engine_type.observe(settings, names, store.root, store.cache)
    from blindtest.backtest.cluster import connect
    from blindtest.backtest.cluster.engine import observe_on_workers

    with connect(options.cluster) as cluster:
        return observe_on_workers(cluster, strategy.folder, names, store.root, store.cache)


def _local_requests(strategy: LoadedManifest) -> list[str]:
    """To hash a mount or to ask an interpreter is to use it, which needs the owner's grant."""
    return [
        request
        for request in strategy.settings.requests()
        if request.startswith(("mount:", "python:", "workspace:"))
    ]
