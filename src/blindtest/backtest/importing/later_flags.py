"""A dataset's column flags over time: remembered from one export to the next, or first given later."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from blindtest.errors import InputError, some
from blindtest.intake.cases.batch import Batch
from blindtest.intake.cases.columns import Columns
from blindtest.intake.cases.remembered_columns import flags_of, remembered_flags, spelled
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.store import Store
from blindtest.records.cases import Case, ColumnMapping, Details
from blindtest.records.events import Annotation, Remapping
from blindtest.text.plurals import count

PARTS = ("id", "input", "truth")
_OUTCOME = ("truth", "closed", "quality", "basis")


def with_remembered(
    dataset: StoredDataset,
    given: Columns,
    paths: Sequence[Path],
    *,
    partial: bool = False,
    is_open: bool = False,
    required: Sequence[str] = (),
) -> Columns:
    """The flags that were given, and of the others those that are remembered and fit the first file.

    A `partial` file, such as one of corrections, is not expected to have every column. One that lacks
    what a `required` flag names is refused.
    """
    if not paths:
        return given
    store, name = dataset.store, paths[0].name
    used, lacking = remembered_flags(dataset.columns, given, paths[0], store.root)
    if is_open:  # No outcome is read, so none is missed.
        lacking = {flag: value for flag, value in lacking.items() if flag not in _OUTCOME}
    if essential := {flag: value for flag, value in lacking.items() if flag in required}:
        raise InputError(
            f'{name} looks like the export of another dataset: "{dataset.id}" is read with '
            f"{spelled(essential)}, which does not fit it. Check --dataset. "
            "If a column has another name now, give that flag anew."
        )
    if used:
        store.note(f'Using the remembered flags of "{dataset.id}": {spelled(used)}.')
    if lacking and not partial:
        store.note(f"Warning: {name} is read without the remembered {spelled(lacking)}, which it lacks.")
    return replace(given, **used)


def mapping_after(
    store: Store,
    before: ColumnMapping | None,
    given: Columns,
    taken: Mapping[str, str],
    mask: bool | None = None,
) -> ColumnMapping:
    """What to remember, once an export was read with these flags and its parts `taken` from those columns."""
    before, flags = before or ColumnMapping(), flags_of(given, store.root)
    kept = {name: value for name, value in before.flags.items() if not (name == "truth" and given.comments)}
    fresh = {part: taken[part] for part in PARTS if part in taken}
    # Files of comments have other names each month, which is no news.
    settled = {part: origin for part, origin in before.taken.items() if not flags.keys() & {part, "preset"}}
    return ColumnMapping(
        kept | flags,
        fresh | settled,
        comment_files=bool(given.comments) or (before.comment_files and not given.truth),
        unmasked=before.unmasked if mask is None else not mask,
    )


def flags_to_repeat(
    dataset: StoredDataset, given: Columns, batch: Batch, *, mask: bool | None, is_open: bool
) -> Iterator[str]:
    """What to say of each flag that was left out, and that cannot be taken over from the earlier imports.

    A file of comments is another each time, and text goes unmasked only where that is asked for.
    """
    before, start = dataset.columns or ColumnMapping(), f'"{dataset.id}" was imported with'
    has_threads = any(truth.thread for truth in batch.truths) or any(
        entry.cleaned and entry.cleaned.said for entry in batch.known
    )
    if before.comment_files and not (given.comments or given.truth or has_threads or is_open):
        yield (
            f"{start} a file of comments, and this export has none. Give their file with --comments, "
            "or name the column of the outcome with --truth."
        )
    if before.unmasked and mask is None and dataset.store.config.mask:
        yield f"{start} --no-mask, which is not remembered. Give it again, or --mask to mask from now on."


def record_mapping(dataset: StoredDataset, mapping: ColumnMapping) -> None:
    if mapping != (dataset.columns or ColumnMapping()):
        dataset.store.add_event(Remapping(dataset.id, mapping, supersedes=tuple(dataset.remappings)))


def record_details(
    dataset: StoredDataset, details: Mapping[str, Details], *, dry_run: bool = False
) -> StoredDataset:
    """Give recorded cases the details that they lacked. Returns the dataset with them."""
    store = dataset.store
    if not (details := {case: one for case, one in details.items() if case not in dataset.erased}):
        return dataset
    counts = {
        what: sum(bool(getattr(one, part)) for one in details.values())
        for part, what in (
            ("tags", "tags"),
            ("date", "a date"),
            ("commit", "a commit"),
            ("family", "a family"),
        )
    }
    gains = ", ".join(f"{n:,} {'would get' if dry_run else 'get'} {what}" for what, n in counts.items() if n)
    store.note(f"Of the recorded cases, {gains}.")
    if counts["a family"]:
        store.note(
            "The families count in panels that are frozen from now on. Earlier runs keep their figures."
        )
        if divided := _divided_families(dataset.current_cases, details):
            store.note(
                f"Warning: {count(len(divided), 'family has', 'families have')} cases in both dev and the "
                f"holdout: {some(divided)}. No case is moved, so the holdout is less independent than it "
                "looks. For a clean split, import the cases as a new dataset with --family."
            )
    if dry_run:
        return dataset
    store.add_event(Annotation(dataset.id, dict(details)))
    return StoredDataset(store, dataset.id)


def warn_of_lost_details(dataset: StoredDataset, new: Sequence[Case]) -> None:
    """New cases that lack what the recorded ones have, as when format 1 remembered no flag."""
    old = dataset.current_cases
    for part, flag in (("family", "--family"), ("tags", "--tag"), ("date", "--date")):
        is_usual = sum(bool(getattr(case, part)) for case in old) > len(old) / 2
        if new and is_usual and not any(getattr(case, part) for case in new):
            dataset.store.note(
                f"Warning: most recorded cases have their {part}, and none of the new ones. "
                f"If the file has that column, give the same command again with {flag} COL."
            )


def _divided_families(cases: Iterable[Case], details: Mapping[str, Details]) -> list[str]:
    sides = defaultdict(set)
    for case in cases:
        sides[case.family or details.get(case.id, Details()).family].add(case.split)
    supplied = {one.family for one in details.values()}
    return sorted(family for family in supplied if family and len(sides[family]) > 1)
