"""Taking a strategy out of later updates, or a batch of cases out of later panels."""

from blindtest.backtest.board import record_event
from blindtest.backtest.corrections import require_reason
from blindtest.errors import InputError, some, suggest
from blindtest.ledger import layout
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.folders import folder_ids
from blindtest.ledger.store import Store
from blindtest.records.events import BatchRetirement, Retirement


def retire(store: Store, what: str, reason: str) -> str:
    """`what` is STRATEGY or DATASET/BATCH, or either's folder. Returns the event's id."""
    name = what.rstrip("/")
    if name.startswith("strategies/") or name.count("/") == 2:
        name = name.partition("/")[2]
    dataset, _, batch = name.partition("/")
    with store.transaction():
        event = _batch(store, dataset, batch, reason) if batch else _strategy(store, name, reason)
        return record_event(store, event)


def retired_strategies(store: Store) -> set[str]:
    return {event.strategy for event in store.live(Retirement).values()}


def _strategy(store: Store, id: str, reason: str) -> Retirement:
    if id not in (known := folder_ids(store, "strategy")):
        raise InputError(
            f'There is no strategy "{id}". {suggest(id, known)} A batch is named as DATASET/BATCH.'
        )
    if not store.is_frozen(layout.folder("strategy", id)):
        raise InputError(f"{id} is a draft, which no update runs. To be rid of it, delete its folder.")
    if id in retired_strategies(store):
        raise InputError(f"{id} is already retired.")
    return Retirement(id, why=require_reason(reason))


def _batch(store: Store, id: str, typed: str, reason: str) -> BatchRetirement:
    dataset, batch = StoredDataset(store, id), typed.zfill(3)
    if batch not in dataset.batches:
        raise InputError(f'Dataset "{id}" has no batch "{typed}", only {some(dataset.batches)}.')
    if batch in dataset.retired_batches:
        raise InputError(f"{id}/{batch} is already retired.")
    if dataset.batches.keys() - dataset.retired_batches == {batch}:
        raise InputError(f'{batch} is the only batch of "{id}". Import the right file under another id.')
    return BatchRetirement(id, batch, why=require_reason(reason))
