"""Reading a dataset: its batches of cases, what events added to them, and its truth versions."""

import re
from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from blindtest.errors import InputError, some, suggest
from blindtest.ledger import layout
from blindtest.ledger.files import Damaged
from blindtest.ledger.store import Store
from blindtest.records.answers import Prediction
from blindtest.records.cases import Case, Cases, ColumnMapping, Dataset
from blindtest.records.events import Annotation, BatchRetirement, Erasure, Remapping
from blindtest.records.tasks import TASKS
from blindtest.records.truth import Resolutions, Truth, version_number


def dataset_ids(store: Store) -> list[str]:
    return [id for id in store.names("datasets") if store.exists(layout.dataset(id))]


class StoredDataset:
    """A dataset with all its batches. Each file is read when it is first needed, and once."""

    def __init__(self, store: Store, id: str) -> None:
        if id not in (known := dataset_ids(store)):
            raise InputError(f'There is no dataset "{id}". {suggest(id, known)}')
        self.store = store
        self.record = store.read(layout.dataset(id), Dataset)
        self.id, self.task = id, self.record.task
        self._truths: dict[str, dict[str, Truth]] = {}
        self._updated: dict[str, set[str]] = {}
        self._first_versions: dict[str, dict[str, str]] = {}

    @cached_property
    def _imported(self) -> dict[str, tuple[Case, ...]]:
        return {batch: self.store.read(layout.cases(self.id, batch), Cases).cases for batch in self._versions}

    @cached_property
    def annotations(self) -> dict[str, Annotation]:
        if not self.store.names(f"events/{Annotation.tag()}"):
            return {}
        return {id: event for id, event in self.store.live(Annotation).items() if event.dataset == self.id}

    @cached_property
    def batches(self) -> dict[str, tuple[Case, ...]]:
        """The cases of each, with the tags, dates and families that were supplied later."""
        batches = self._imported
        for annotation in self.annotations.values():
            batches = {
                name: tuple(_annotated(case, annotation) for case in cases) for name, cases in batches.items()
            }
        return batches

    def cases_after(self, annotations: tuple[str, ...]) -> dict[str, Case]:
        """The cases as they were after just these annotations."""
        if annotations == tuple(self.annotations):
            return self.cases
        cases = {case.id: case for batch in self._imported.values() for case in batch}
        for annotation in annotations:
            cases = {id: _annotated(case, self.annotations[annotation]) for id, case in cases.items()}
        return cases

    @cached_property
    def family_annotations(self) -> tuple[str, ...]:
        return tuple(id for id, e in self.annotations.items() if any(one.family for one in e.cases.values()))

    def cases_with_families_from(self, annotations: tuple[str, ...]) -> dict[str, Case]:
        """The cases as a panel has them that was frozen after just these annotations."""
        if annotations == self.family_annotations:
            return self.cases
        families = {case.id: case.family for cases in self._imported.values() for case in cases}
        for annotation in annotations:
            for id, details in self.annotations[annotation].cases.items():
                families[id] = families.get(id) or details.family
        return {id: replace(case, family=families[id]) for id, case in self.cases.items()}

    @cached_property
    def remappings(self) -> dict[str, Remapping]:
        """One at most, unless two branches were merged."""
        return {id: event for id, event in self.store.live(Remapping).items() if event.dataset == self.id}

    @property
    def columns(self) -> ColumnMapping | None:
        return next((event.columns for event in reversed(self.remappings.values())), self.record.columns)

    @cached_property
    def cases(self) -> dict[str, Case]:
        return {case.id: case for batch in self.batches.values() for case in batch}

    @cached_property
    def erased(self) -> frozenset[str]:
        return frozenset(e.case for e in self.store.live(Erasure).values() if e.dataset == self.id)

    def erased_answers(self, predictions: Iterable[Prediction]) -> frozenset[str]:
        """The cases whose answer is gone: the erased ones, and in free text those that were shown one."""
        if not (self.erased and TASKS[self.task].free_text):
            return self.erased
        return self.erased.union(one.case for one in predictions if one.drew_on(self.erased))

    @cached_property
    def retired_batches(self) -> frozenset[str]:
        return frozenset(e.batch for e in self.store.live(BatchRetirement).values() if e.dataset == self.id)

    @property
    def current_cases(self) -> list[Case]:
        """Those that a new panel may draw: not erased, and in no retired batch."""
        batches = (cases for batch, cases in self.batches.items() if batch not in self.retired_batches)
        return [case for cases in batches for case in cases if case.id not in self.erased]

    @property
    def batch_ids(self) -> list[str]:
        return list(self._versions)

    def panel_of(self, batch: str) -> str:
        """The id of the panel of all cases that was frozen along with a batch."""
        return self.id if int(batch) == 1 else f"{self.id}-{batch}"

    @property
    def current_panel(self) -> str:
        return self.panel_of(max(self._versions.keys() - self.retired_batches, key=int, default="001"))

    @cached_property
    def _versions(self) -> dict[str, list[str]]:
        """The truth versions that each batch has a file for, oldest first."""
        found = {}
        for batch in self.store.names(f"datasets/{self.id}"):
            if batch.isdecimal() and self.store.exists(layout.cases(self.id, batch)):
                names = "/".join(self.store.names(f"datasets/{self.id}/{batch}"))
                versions = re.findall(r"resolutions-(r[1-9][0-9]{0,5})\.json", names)
                found[batch] = sorted({"r1", *versions}, key=version_number)
        return found

    @cached_property
    def versions(self) -> list[str]:
        return sorted({v for versions in self._versions.values() for v in versions}, key=version_number)

    @property
    def newest_version(self) -> str:
        return self.versions[-1]

    @property
    def newest_truths(self) -> dict[str, Truth]:
        return self.truths(self.newest_version)

    def version(self, wanted: str | None) -> str:
        """The truth version that was asked for, or else the newest."""
        if wanted is not None and wanted not in self.versions:
            raise InputError(
                f'Dataset "{self.id}" has no truth "{wanted}", only {some(self.versions)}. '
                "Add one with `blindtest truth`."
            )
        return wanted or self.newest_version

    def truth_file(self, batch: str, version: str) -> str:
        """A batch that was appended after a version was made has only its older truth."""
        available = [v for v in self._versions[batch] if version_number(v) <= version_number(version)]
        return layout.resolutions(self.id, batch, available[-1])

    def truths(self, version: str) -> dict[str, Truth]:
        """Every case's truth at a version."""
        if version not in self._truths:
            found: dict[str, Truth] = {}
            for batch, cases in self.batches.items():
                path = self.truth_file(batch, version)
                resolutions = self.store.read(path, Resolutions)
                self._updated.setdefault(resolutions.version, set()).update(resolutions.updated)
                truths = resolutions.truths
                if [truth.case for truth in truths] != [case.id for case in cases]:
                    raise Damaged(path, "does not hold exactly one truth for each case of its batch.")
                found.update((truth.case, truth) for truth in truths)
            self._truths[version] = found
        return self._truths[version]

    def since_export(self, case: str) -> list[Truth]:
        """A case's truth as `import` or `update` last brought it, and then in each later version."""
        history: list[Truth] = []
        for version in reversed(self.versions):
            history.append(self.truths(version)[case])
            if case in self._updated.get(version, ()):
                break
        return history[::-1]

    def first_versions(self, version: str) -> dict[str, str]:
        """For each case whose truth at this version is an older version's too, the oldest of those.

        What was ruled on an answer holds wherever the case's first version is the same.
        """
        if version not in self._first_versions:
            found: dict[str, str] = {}
            for batch, versions in self._versions.items():
                for older in (v for v in versions if version_number(v) < version_number(version)):
                    now = self.truths(version)
                    if all(case.id in found for case in self.batches[batch]):
                        break
                    for then in self.store.read(
                        layout.resolutions(self.id, batch, older), Resolutions
                    ).truths:
                        if then.case in now and _grades_alike(then, now[then.case]):
                            found.setdefault(then.case, older)
            self._first_versions[version] = found
        return self._first_versions[version]

    def first_version(self, version: str, case: str) -> str:
        return self.first_versions(version).get(case, version)

    def with_same_truth(self, cases: set[str], one: str, other: str) -> set[str]:
        """Those of the cases whose truth is the same at both versions."""
        if one == other:
            return cases
        return {case for case in cases if self.first_version(one, case) == self.first_version(other, case)}

    def case(self, id: str) -> Case:
        if id not in self.cases:
            raise InputError(f'Dataset "{self.id}" has no case "{id}". {suggest(id, self.cases)}')
        return self.cases[id]


def _annotated(case: Case, annotation: Annotation) -> Case:
    if not (details := annotation.cases.get(case.id)):
        return case
    tags = tuple(dict.fromkeys((*case.tags, *details.tags)))
    return replace(
        case,
        family=case.family or details.family,
        tags=tags,
        date=case.date or details.date,
        commit=case.commit or details.commit,
    )


def _grades_alike(one: Truth, other: Truth) -> bool:
    """Whether a judge is told the same of both."""
    return one.answers == other.answers and one.quality == other.quality and one.targets == other.targets
