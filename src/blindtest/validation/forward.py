"""A claim that a strategy was frozen before a truth came in: against the ledger, and against git."""

from collections.abc import Iterator, Sequence

from blindtest.backtest.importing.arrivals import arrival_pins
from blindtest.backtest.importing.known_outcomes import known_outcomes
from blindtest.errors import some
from blindtest.ledger import git, layout
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.files import Damaged
from blindtest.ledger.store import Store
from blindtest.records.forward import Arrival
from blindtest.records.truth import Resolutions, version_number
from blindtest.validation.commits import Commit, read_commit
from blindtest.validation.problems import Remark, ValidationLog

_WITHDRAW = "Remove the file and run `blindtest board`. Its cases are then not forward."


def check_arrival(dataset: StoredDataset, path: str, arrival: Arrival) -> None:
    """It pins what it names, and its version is the first to hold each case's outcome."""
    cases = [case for case in arrival.cases if case not in dataset.erased]
    if arrival.truth not in dataset.versions or not arrival.cases.keys() <= dataset.cases.keys():
        raise Damaged(path, f'names a truth or a case that "{dataset.id}" does not have.', _WITHDRAW)
    pins = arrival_pins(dataset, arrival.truth, arrival.cases, arrival.strategies, arrival.attempts)
    for file in sorted(pins.keys() | arrival.pins.keys()):
        if pins.get(file) != arrival.pins.get(file):
            raise Damaged(
                path, f"does not pin {file} as it is.", f"Restore that file from git. Or: {_WITHDRAW}"
            )
    truths = dataset.truths(arrival.truth)
    if wrong := [c for c in cases if not truths[c].has_outcome or truths[c].closed != arrival.cases[c]]:
        raise Damaged(path, f"does not agree with truth {arrival.truth} on {some(wrong)}.", _WITHDRAW)
    for version in dataset.versions:
        if version_number(version) >= version_number(arrival.truth):
            break
        if old := [case for case in cases if dataset.truths(version)[case].has_outcome]:
            raise Damaged(path, f"calls {some(old)} new, but truth {version} had the outcome.", _WITHDRAW)


def check_arrivals_in_git(store: Store, base: Commit, log: ValidationLog) -> None:
    """Hold each arrival that is new since the base against the commits that brought its truth."""
    for path in store.event_paths():
        with log.about(path):
            if path not in base.blobs and isinstance(arrival := store.read_event(path), Arrival):
                adding = list(_commits_adding(store, base, _truth_files(arrival)))
                before = [parent for _, parent in adding] or [read_commit(store, "HEAD")]
                _require_frozen(store, path, arrival, [commit for commit, _ in adding])
                _require_new(store, path, arrival, [base, *before])
                _require_whole(store, path, arrival)
                if unshown := sorted(
                    {unit for commit in before for unit in _lacking(store, arrival, commit)}
                ):
                    remark = (
                        f"Git cannot show that {some(unshown)} came first: it is committed with this truth."
                    )
                    log.on_trust.append(Remark(path, remark))


def _require_frozen(store: Store, path: str, arrival: Arrival, adding: Sequence[Commit]) -> None:
    for commit in adding:
        if late := _lacking(store, arrival, commit):
            problem = f"says that {some(late)} came first, but {commit.id[:12]} has the truth without it."
            raise Damaged(path, problem, _WITHDRAW)


def _require_new(store: Store, path: str, arrival: Arrival, before: Sequence[Commit]) -> None:
    dataset = StoredDataset(store, arrival.dataset)
    claimed = [case for id, case in dataset.cases.items() if id in arrival.cases and id not in dataset.erased]
    if old := sorted(known_outcomes(store, claimed, lambda file: any(file in one.blobs for one in before))):
        raise Damaged(path, f"calls {some(old)} new, but git had the outcome already.", _WITHDRAW)


def _require_whole(store: Store, path: str, arrival: Arrival) -> None:
    """To leave out the cases that went badly would raise a forward score."""
    dataset, files = StoredDataset(store, arrival.dataset), _truth_files(arrival)
    truths = (truth for file in files for truth in store.read(file, Resolutions).truths)
    unlisted = [t.case for t in truths if t.has_outcome and t.case not in arrival.cases]
    if not (unlisted := [case for case in unlisted if case not in dataset.erased]):
        return
    later = [
        version for version in dataset.versions if version_number(version) >= version_number(arrival.truth)
    ]
    batches = [b for b in dataset.batches if layout.resolutions(dataset.id, b, arrival.truth) in files]
    since = {layout.resolutions(dataset.id, batch, version) for batch in batches for version in later}
    known = known_outcomes(store, [dataset.cases[id] for id in unlisted], lambda file: file not in since)
    if left_out := [case for case in unlisted if case not in known]:
        raise Damaged(path, f"leaves out {some(left_out)}, whose outcome came with the others.", _WITHDRAW)


def _truth_files(arrival: Arrival) -> list[str]:
    return sorted(pin for pin in arrival.pins if not pin.startswith("seals/"))


def _lacking(store: Store, arrival: Arrival, commit: Commit) -> list[str]:
    """The strategies and attempts of an arrival that a commit does not have as they are now."""
    seals = (pin for pin in arrival.pins if pin.startswith("seals/"))
    return [layout.sealed_unit(seal) for seal in seals if not commit.holds(seal, store.bytes_of(seal) or b"")]


def _commits_adding(store: Store, base: Commit, files: Sequence[str]) -> Iterator[tuple[Commit, Commit]]:
    """Each since the base that brought in one of the files, even if it was undone, with its parent.

    A file is also known by its seal, which stays as it is when a case is erased.
    """
    now = {path: store.bytes_of(path) or b"" for file in files for path in (file, layout.seal(file))}

    def held(commit: Commit) -> set[str]:
        return {path.removeprefix("seals/") for path, data in now.items() if commit.holds(path, data)}

    command = [
        "--no-replace-objects",
        "log",
        "--full-history",
        "--no-renames",
        "--diff-filter=AM",
        "--format=%H %P",
    ]
    for line in (git.ask(store.root, *command, f"{base.id}..HEAD", "--", *now) or "").splitlines():
        commit, *parents = (read_commit(store, id) for id in line.split())
        parent = parents[0] if parents else Commit("", {})
        if held(commit) - held(parent):
            yield commit, parent
