"""Finding attempts and runs."""

from blindtest.errors import InputError, some, suggest
from blindtest.ledger import kinds, layout
from blindtest.ledger.layout import RunName
from blindtest.ledger.store import Store
from blindtest.records.events import Retraction
from blindtest.records.runs import Run
from blindtest.records.truth import version_number


def attempt_ids(store: Store, *, panel: str | None = None, strategy: str | None = None) -> list[str]:
    """By strategy and panel, and oldest first among those."""
    found = []
    for id in store.names("attempts"):
        if id.count("__") == 2 and kinds.type_of(layout.attempt(id)) and store.exists(layout.attempt(id)):
            by, on, number = id.split("__")
            if panel in (None, on) and strategy in (None, by):
                found.append((by, on, int(number), id))
    return [id for *_, id in sorted(found)]


def standing_attempts(store: Store, *, panel: str | None = None, strategy: str | None = None) -> list[str]:
    """As `attempt_ids`, but without those whose every run is retracted: nothing more is built on them."""
    attempts = attempt_ids(store, panel=panel, strategy=strategy)
    if not retracted_runs(store):
        return attempts
    standing = {run.attempt for run in standing_runs(store)}
    return [id for id in attempts if id in standing]


def next_attempt_number(store: Store, strategy: str, panel: str) -> int:
    earlier = attempt_ids(store, strategy=strategy, panel=panel)
    return int(earlier[-1].rpartition("__")[2]) + 1 if earlier else 1


def run_ids(store: Store) -> list[str]:
    return [
        id
        for id in store.names("runs")
        if id.count("__") == 4 and kinds.type_of(layout.run(id)) and store.exists(layout.run(id))
    ]


def retracted_runs(store: Store) -> set[str]:
    return {event.run for event in store.live(Retraction).values()}


def standing_runs(store: Store) -> list[RunName]:
    """The runs that are not retracted."""
    retracted = retracted_runs(store)
    return [RunName.parse(id) for id in run_ids(store) if id not in retracted]


def group_runs(store: Store, panel: str, judge: str, truth: str) -> list[str]:
    """The runs that are ranked together."""
    names = {id: RunName.parse(id) for id in run_ids(store)}
    return [id for id, name in names.items() if (name.panel, name.judge, name.truth) == (panel, judge, truth)]


def find_run(store: Store, prefix: str) -> str:
    """A strategy's newest run, the run with this id, or the only one that starts so.

    Whole parts go first: "v1" is not "v10".
    """
    prefix = prefix.removeprefix("runs/").rstrip("/")
    known = run_ids(store)
    if len(own := [id for id in known if RunName.parse(id).strategy == prefix]) > 1:
        store.note(f"The newest run of {prefix} is {(newest := _newest(store, own))}.")
        return newest
    matches = (
        [id for id in known if id == prefix]
        or [id for id in known if id.startswith(f"{prefix}__")]
        or [id for id in known if id.startswith(prefix)]
    )
    if not matches:
        raise InputError(f'No run starts with "{prefix}". {suggest(prefix, known)}')
    if len(matches) > 1:
        raise InputError(
            f'{len(matches)} runs start with "{prefix}": {some(matches, 8)}. Give more of the id.'
        )
    return matches[0]


def _newest(store: Store, runs: list[str]) -> str:
    """A retracted run is taken only when there is no other."""
    retracted = retracted_runs(store)

    def age(id: str) -> tuple[object, ...]:
        name, recorded = RunName.parse(id), store.read(layout.run(id), Run).recorded
        return id not in retracted, recorded, version_number(name.truth), name.panel, name.number

    return max(runs, key=age)
