"""Reading a panel, with its cases and the files that a run on it pins."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from blindtest.errors import InputError, some, suggest
from blindtest.ledger import layout
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.files import Damaged
from blindtest.ledger.store import Store
from blindtest.records.base import Pins, opaque_id
from blindtest.records.cases import Case, Panel
from blindtest.records.events import Annotation
from blindtest.records.truth import Truth


def panel_ids(store: Store) -> list[str]:
    return [name.removesuffix(".json") for name in store.names("panels") if name.endswith(".json")]


def require_panel(store: Store, id: str) -> None:
    if id not in (known := panel_ids(store)):
        raise InputError(f'There is no panel "{id}". {suggest(id, known)}')


def dataset_of(store: Store, panel: str) -> str:
    """The id of a panel's dataset, without reading its cases."""
    return store.read(layout.panel(panel), Panel).dataset


@dataclass(frozen=True)
class StoredPanel:
    """A panel with its cases, in the panel's order."""

    record: Panel
    dataset: StoredDataset
    cases: tuple[Case, ...]

    @property
    def id(self) -> str:
        return self.record.id

    def truths(self, version: str) -> list[Truth]:
        truths = self.dataset.truths(version)
        return [truths[case.id] for case in self.cases]

    def only(self, cases: list[Case]) -> "StoredPanel":
        """A part of the panel, for work that is not recorded."""
        return StoredPanel(
            Panel(self.id, self.dataset.id, tuple(c.id for c in cases)), self.dataset, (*cases,)
        )

    @cached_property
    def opaque_ids(self) -> list[str]:
        """Each case's opaque id, made distinct where several cases have one input."""
        seen: Counter[str] = Counter()
        names = []
        for case in self.cases:
            name = case.opaque_id
            names.append(opaque_id(name, seen[name]) if name in seen else name)
            seen[name] += 1
        return names

    @cached_property
    def case_of(self) -> dict[str, str]:
        """Each case's id, by its opaque id."""
        return dict(zip(self.opaque_ids, self.record.cases, strict=True))

    @cached_property
    def _batches(self) -> list[str]:
        wanted = set(self.record.cases)
        return [name for name, cases in self.dataset.batches.items() if any(c.id in wanted for c in cases)]

    def pins(self) -> Pins:
        """What an attempt on this panel rests on."""
        dataset = self.dataset.id
        batches = [layout.cases(dataset, batch) for batch in self._batches]
        return self.dataset.store.pins(layout.panel(self.id), layout.dataset(dataset), *batches)

    def truth_pins(self, version: str) -> Pins:
        return self.dataset.store.pins(*(self.dataset.truth_file(batch, version) for batch in self._batches))


def load_panel(store: Store, id: str, datasets: dict[str, StoredDataset] | None = None) -> StoredPanel:
    """Read a panel. `datasets` keeps those already read, for a caller that loads several panels."""
    require_panel(store, id)
    record = store.read(layout.panel(id), Panel)
    datasets = {} if datasets is None else datasets
    if record.dataset not in datasets:
        if not store.exists(layout.dataset(record.dataset)):
            raise Damaged(layout.dataset(record.dataset), f'is missing, and panel "{id}" is drawn from it.')
        datasets[record.dataset] = StoredDataset(store, record.dataset)
    dataset = datasets[record.dataset]
    if unknown := [case for case in record.cases if case not in dataset.cases]:
        raise Damaged(layout.panel(id), f"names cases that its dataset lacks: {some(unknown)}.")
    if lost := [event for event in record.families_from if event not in dataset.annotations]:
        raise Damaged(f"events/{Annotation.tag()}/{lost[0]}.json", f'is missing, and panel "{id}" needs it.')
    cases = dataset.cases_with_families_from(record.families_from)
    return StoredPanel(record, dataset, tuple(cases[case] for case in record.cases))
