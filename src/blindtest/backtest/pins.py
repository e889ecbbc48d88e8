"""The files that an attempt or a run rests on, each with its hash."""

from blindtest.backtest.past_cases import source_files
from blindtest.ledger import layout
from blindtest.ledger.panels import StoredPanel
from blindtest.ledger.store import Store
from blindtest.records.answers import Attempt


def attempt_pins(store: Store, panel: StoredPanel, attempt: Attempt) -> dict[str, str]:
    earlier = map(layout.attempt, (*attempt.components, *attempt.carried))
    folders = [layout.folder("strategy", attempt.strategy), *earlier]
    return panel.pins() | store.pins(
        *map(layout.seal, folders), *source_files(panel.dataset, attempt.history)
    )


def run_pins(store: Store, panel: StoredPanel, attempt: str, judge: str, truth: str) -> dict[str, str]:
    folders = [layout.attempt(attempt), layout.folder("judge", judge)]
    return panel.truth_pins(truth) | store.pins(*map(layout.seal, folders))
