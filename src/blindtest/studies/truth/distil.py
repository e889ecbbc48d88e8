"""From threads to the next truth version: ask a distiller, check its quotes, and record its findings."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from blindtest.backtest.calls import RESUME, Budget, call_all
from blindtest.backtest.engines import LoadedManifest, freeze, load_manifest, open_engine
from blindtest.backtest.estimates import Estimate, as_estimate
from blindtest.backtest.importing.truth_versions import next_version, record_truth
from blindtest.backtest.missing_runs import missing_runs
from blindtest.backtest.options import DryRun, Options
from blindtest.backtest.pack import pack_threads
from blindtest.distillers.protocol import Finding, ThreadItem
from blindtest.errors import Incomplete, InputError, some
from blindtest.intake.quality.assess import count_qualities
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.journal import Done, Journal, open_journal
from blindtest.ledger.store import Store
from blindtest.records.answers import Usage
from blindtest.records.base import Result
from blindtest.studies.holdout.looks import disclose_truth
from blindtest.studies.truth.findings_file import FindingsFile, read_findings
from blindtest.studies.truth.threads import Threads, sort_threads
from blindtest.text.plurals import portion

MOST_LISTED = 20
_PARTIAL = "To record the findings so far, and leave the other cases as they are, add --partial."


class Distillation(Result):
    """What `distil` recorded, or would record."""

    dataset: str
    distiller: str
    version: str
    """The truth version that holds the findings."""
    new: bool
    threads: int
    """Those that were new to this distiller, or had changed."""
    findings: int
    no_finding: int
    unfinished: int
    """Threads that have no valid reply yet."""
    unchanged: int
    """Threads that it had read before."""
    edited: int
    """Truths that were left as someone edited them."""
    truth: dict[str, int]
    """Cases per quality."""
    cost: float | None
    estimate: Estimate | None
    """In a dry run, what the unfinished threads would take."""
    file: FindingsFile | None
    runs_are_stale: bool
    """Some strategy's runs are not against the newest truth, or not on the newest cases."""


def distil(
    store: Store,
    dataset: str,
    by: str,
    options: Options,
    *,
    findings: Path | None = None,
    partial: bool = False,
    dry_run: bool = False,
    budget: Budget | None = None,
) -> Distillation:
    """Record a finding for each thread that is new or changed, as the next truth version.

    Unless `partial`, a thread without a valid reply raises `Incomplete`. The other replies are kept.
    """
    distiller = load_manifest(store, "distiller", by)
    with _open_replies(store, StoredDataset(store, dataset), distiller) as journal:
        threads = sort_threads(stored := StoredDataset(store, dataset), distiller.id)
        file = estimate = shortfall = None
        if findings is not None:
            journal = _copy(journal) if dry_run else journal
            file = _take_file(store, distiller, threads, findings, journal)
            shortfall = _file_shortfall(stored, threads, file, journal)
        elif dry_run:
            estimate = _estimate(store, stored, distiller, _waiting(threads, journal), options)
        elif distiller.external:
            if _waiting(threads, journal) and not (partial and journal.done):
                raise InputError(
                    f"{distiller.folder.path} is external, so its findings must come from a file. "
                    f"`blindtest pack DIR --dataset {stored.id} --distiller {distiller.id}` writes the "
                    "threads out, and --findings FILE takes the replies."
                )
        elif _waiting(threads, journal):
            shortfall = _ask(store, stored, distiller, threads, options, journal, budget)
        if shortfall and not dry_run and not (partial and journal.done):
            raise Incomplete(f"{shortfall} {_PARTIAL}" if journal.done else shortfall)
        if shortfall and not file:
            store.note(shortfall)
        replies = {id: done.result for id, done in journal.done.items()}
        with store.transaction():
            # Read again: an import, an edit or an erasure may have come while the distiller was at work.
            threads = sort_threads(stored := StoredDataset(store, dataset), distiller.id)
            truths = threads.truths(replies)
            new = truths != threads.newest or bool(estimate and estimate.calls)
            version = next_version(stored) if new else stored.newest_version
            if new and not dry_run:
                freeze(store, distiller)
                record_truth(stored, version, truths)
        if not dry_run:
            journal.discard()
    given = [replies[item.id] for item in threads.unread.values() if item.id in replies]
    return Distillation(
        dataset=stored.id,
        distiller=distiller.id,
        version=version,
        new=new,
        threads=len(threads.unread),
        findings=sum(bool(reply.finding) for reply in given),
        no_finding=sum(not reply.finding for reply in given),
        unfinished=len(threads.unread) - len(given),
        unchanged=len(threads.read),
        edited=len(threads.edited),
        truth=count_qualities(list(truths.values())),
        cost=journal.spent().cost,
        estimate=estimate,
        file=file,
        runs_are_stale=bool(missing_runs(StoredDataset(store, dataset))),
    )


def pack_waiting_threads(store: Store, folder: Path, dataset: str, by: str) -> int:
    """Write the threads that an external distiller has no valid reply to. Returns how many."""
    distiller, stored = load_manifest(store, "distiller", by), StoredDataset(store, dataset)
    _require_external(distiller)
    with _open_replies(store, stored, distiller) as journal, store.transaction():
        threads = sort_threads(stored, distiller.id)
        if not (items := _waiting(threads, journal)):
            raise InputError(f'No thread of "{stored.id}" waits for a finding from {distiller.id}.')
        pack_threads(store, folder, distiller.folder, items)
        cases = [case for case, item in threads.unread.items() if item.id not in journal.done]
        disclose_truth(store, stored, [(None, cases)])
    return len(items)


@contextmanager
def _open_replies(
    store: Store, dataset: StoredDataset, distiller: LoadedManifest
) -> Iterator[Journal[Finding]]:
    """The valid replies that are not recorded yet. Other commands wait, so that none is paid for twice."""
    name = f"distil__{dataset.id}"
    with (
        store.exclusive(name),
        open_journal(store, f"{name}__{distiller.folder.fingerprint}", Finding) as journal,
    ):
        yield journal


def _copy(journal: Journal[Finding]) -> Journal[Finding]:
    unsaved: Journal[Finding] = Journal()
    unsaved.done = dict(journal.done)
    return unsaved


def _waiting(threads: Threads, journal: Journal[Finding]) -> list[ThreadItem]:
    return [item for item in threads.items if item.id not in journal.done]


def _ask(
    store: Store,
    dataset: StoredDataset,
    distiller: LoadedManifest,
    threads: Threads,
    options: Options,
    journal: Journal[Finding],
    budget: Budget | None,
) -> str | None:
    """Put the threads to the engine, and say what is unfinished."""
    with open_engine(store, distiller, dataset.task, options) as engine:
        outcome = call_all(store, engine, threads.items, options, journal, budget)
    if not outcome.unfinished:
        return None
    case_of = {item.id: case for case, item in threads.unread.items()}
    return f"{outcome.explain(case_of, 'thread', 'valid reply')}\n{RESUME}"


def _estimate(
    store: Store, dataset: StoredDataset, distiller: LoadedManifest, items: list[ThreadItem], options: Options
) -> Estimate:
    with open_engine(store, distiller, dataset.task, DryRun.of(options)) as engine:
        return as_estimate(distiller.folder.path, len(items), engine.estimate(items))


def _take_file(
    store: Store, distiller: LoadedManifest, threads: Threads, path: Path, journal: Journal[Finding]
) -> FindingsFile:
    _require_external(distiller)
    valid, file = read_findings(path, threads.unread)
    if threads.unread and not file.replies:
        raise InputError(
            f"{path.name}: no id names a thread that waits for a finding. "
            "Give the names of the files in the pack's threads/, without .txt, or the cases' own ids."
        )
    if file.ignored:
        store.note(f"Passed over {some(file.ignored)}: no thread waits for a finding under such an id.")
    for id, finding in valid.items():
        journal.add(Done(id, finding, Usage()))
    return file


def _file_shortfall(
    dataset: StoredDataset, threads: Threads, file: FindingsFile, journal: Journal[Finding]
) -> str | None:
    if not (waiting := _waiting(threads, journal)):
        return None
    return "\n".join(
        [
            f"{portion(len(waiting), len(threads.items), 'thread', 'has', 'have')} no valid reply. "
            f"{file.describe()}",
            *(f'  {one.place} ("{one.id}"): {one.problem}.' for one in file.invalid[:MOST_LISTED]),
            "The valid replies are kept. Send the others with --findings, in this file or another; "
            f"`blindtest pack DIR --dataset {dataset.id} --distiller {threads.distiller}` packs only those.",
        ]
    )


def _require_external(distiller: LoadedManifest) -> None:
    if not distiller.external:
        raise InputError(
            f"{distiller.folder.path} reads the threads by itself. For outside readers, "
            "make a distiller with `blindtest new distiller ID --engine external`."
        )
