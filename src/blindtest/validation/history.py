"""Nothing that was recorded at the merge base has been changed or removed.

Hashes inside the ledger cannot show that, since whoever edits a file can recompute them. Git can.
"""

from blindtest.backtest.erase import without_case
from blindtest.errors import InputError
from blindtest.ledger import git, layout, lfs
from blindtest.ledger.files import Damaged
from blindtest.ledger.runs import attempt_ids, run_ids
from blindtest.ledger.store import Store
from blindtest.records.base import same_json
from blindtest.records.events import Erasure
from blindtest.validation.commits import Commit, read_commit
from blindtest.validation.forward import check_arrivals_in_git
from blindtest.validation.problems import Remark, ValidationLog
from blindtest.validation.trust import list_trust

_HONEST_WAY = "To correct the record, use `override`, `retract`, a new truth version or a fork."


def check_history(store: Store, ref: str, log: ValidationLog) -> tuple[list[str], list[str]]:
    """Returns the attempts and runs that are new."""
    base = _read_base(store, ref)
    if layout.CONFIG not in base.blobs:
        _check_not_moved(store, base, log)
    else:
        _check_release(store, base, log)
    for path in base.recorded():
        with log.about(path):
            _require_unchanged(store, base, path)
    check_arrivals_in_git(store, base, log)
    attempts = [id for id in attempt_ids(store) if layout.attempt(id) not in base.blobs]
    runs = [id for id in run_ids(store) if layout.run(id) not in base.blobs]
    list_trust(store, base.blobs.keys(), attempts, runs, log)
    return attempts, runs


def _read_base(store: Store, ref: str) -> Commit:
    root = store.root
    if not store.repository:
        raise InputError(f"--base needs history, and {root} is not in a git repository.")
    if git.ask(root, "rev-parse", "--is-shallow-repository") == "true":
        raise InputError(
            "--base needs the whole history, and this clone is shallow. "
            "Run `git fetch --unshallow`, or check out with `fetch-depth: 0`."
        )
    if not (
        commit := git.ask(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    ):
        raise InputError(
            f'--base: git knows no commit "{ref}". Fetch it, or name another, such as origin/main.'
        )
    if not (merge_base := git.ask(root, "--no-replace-objects", "merge-base", commit, "HEAD")):
        raise InputError(
            f'--base: "{ref}" shares no history with HEAD. Name a commit that this branch grew from.'
        )
    return read_commit(store, merge_base)


def _check_not_moved(store: Store, base: Commit, log: ValidationLog) -> None:
    """A ledger that was moved would otherwise pass as a new one, with no history to answer to."""
    top = store.repository[0]
    for path in (git.ask(top, "ls-tree", "-r", "-z", "--name-only", base.id) or "").split("\0"):
        if path.rpartition("/")[2] == layout.CONFIG and not (top / path).exists():
            problem = f"was a ledger at {base.id[:12]}, and has been moved or removed."
            log.add(
                Damaged(path, problem, "Put it back, or let the repository's owner merge the move alone.")
            )
    log.on_trust.append(Remark(layout.CONFIG, "The whole ledger is new."))


def _check_release(store: Store, base: Commit, log: ValidationLog) -> None:
    """A file that names another release is held only to its figures, so the reviewer hears of a new one."""
    for path, release in log.from_other_releases.items():
        if not base.holds(path, store.bytes_of(path) or b""):
            remark = (
                f"It is from release {release}: its figures were checked, but not its ranks or sentences."
            )
            log.on_trust.append(Remark(path, remark))


def _require_unchanged(store: Store, base: Commit, path: str) -> None:
    blob, data, when = base.blobs[path], store.bytes_of(path), base.id[:12]
    fix = f"Restore it with `git restore --source {when} {path}`. {_HONEST_WAY}"
    if data is None:
        raise Damaged(path, f"was recorded at {when}, and has been removed.", fix)
    if base.holds(path, data):
        return
    erasures = [e for e in store.live(Erasure).values() if any(rewrite.path == path for rewrite in e.files)]
    if not erasures:
        raise Damaged(path, f"was recorded at {when}, and has been changed.", fix)
    if (expected := lfs.committed_bytes(store.root, blob)) is None:
        problem = f"has had a case erased, and this clone lacks what Git LFS held for it at {when}."
        raise Damaged(
            path, problem, f"Run `git lfs fetch origin {base.id}`, so that the two can be compared."
        )
    for erasure in erasures:
        expected = without_case(store, path, expected, erasure.case)
    if not same_json(data, expected):
        raise Damaged(
            path, f"was recorded at {when}, and has been changed beyond the erasure of a case's text.", fix
        )
