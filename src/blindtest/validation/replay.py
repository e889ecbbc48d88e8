"""Running deterministic strategies and judges again, to see that the frozen files give what was recorded."""

from dataclasses import replace

import msgspec

from blindtest.backtest.contamination import find_contamination
from blindtest.backtest.corpora import as_declared
from blindtest.backtest.engines import load_manifest, open_engine
from blindtest.backtest.evidence import EvidenceLoader
from blindtest.backtest.grade import grade_queue
from blindtest.backtest.options import Options
from blindtest.backtest.past_cases import PastCases
from blindtest.backtest.predict import open_strategy
from blindtest.backtest.queue import Queue
from blindtest.errors import Incomplete, InputError, some
from blindtest.judges.offline import NO_ANSWER
from blindtest.ledger import layout
from blindtest.ledger.files import Damaged
from blindtest.ledger.folders import load_folder
from blindtest.ledger.runs import standing_attempts
from blindtest.ledger.store import Store
from blindtest.ledger.upgrades import FORMAT_1_RELEASE
from blindtest.records.answers import Answer, Attempt, Failure, Predictions, weakest
from blindtest.records.dependencies import Dependencies, changed, differences, kind_of
from blindtest.records.runs import Ruling
from blindtest.runtime.temporary_folders import private_folder
from blindtest.scoring.evidence import Evidence
from blindtest.text.plurals import count
from blindtest.validation.past_cases import choose_again
from blindtest.validation.problems import Remark, ValidationLog
from blindtest.validation.trust import all_carried, why_attempt_is_trusted, why_run_is_trusted
from blindtest.validation.workspaces import moved_commits
from blindtest.version import __version__


class _Outdated(Exception):
    """The answers differ, as does the engine's revision, a dependency or the past cases. The old are gone."""


def check_replay(
    store: Store,
    attempts: list[str],
    runs: list[str],
    options: Options,
    log: ValidationLog,
    *,
    required: bool,
    new: bool,
) -> None:
    """`new` says that all of these attempts and runs are new since `--base`."""
    loader, options = EvidenceLoader(store), replace(options, sandbox=True)
    with private_folder() as scratch:
        store.cache = scratch  # Nothing that was cached before is believed, and nothing is left behind.
        for id in attempts:
            with log.about(path := layout.attempt(id)):
                _check_attempt(loader, store.read(path, Attempt), options, log, required, new)
        for id in runs:
            with log.about(layout.run(id)):
                evidence = loader.evidence(id)
                _check_contamination(store, evidence, log, required and new)
                obstacle = why_run_is_trusted(store, evidence.run) or _replay_run(loader, evidence, options)
                _conclude(log, layout.grades(id), obstacle)


def _check_attempt(
    loader: EvidenceLoader, attempt: Attempt, options: Options, log: ValidationLog, required: bool, new: bool
) -> None:
    path = layout.attempt(attempt.id)
    if all_carried(loader.store, attempt):  # The attempts that gave its answers answer for them.
        return
    try:
        past = PastCases.as_for(loader.panel(attempt.panel).dataset, attempt)
        other = choose_again(loader, attempt, past)
        if moved := moved_commits(loader, attempt, options):
            raise _Outdated(f"pins other commits than its repository now gives, for {some(moved)}.")
        obstacle = why_attempt_is_trusted(loader.store, attempt)
        obstacle = obstacle or _replay_attempt(loader, attempt, options, past, leaving=other.cases)
        if other.cases:
            raise _Outdated(other.reason)
    except _Outdated as error:
        if new:  # Otherwise anyone could excuse invented answers by naming an old revision or version.
            raise Damaged(
                path, f"is new, and {error}", "Record it again with what is installed here."
            ) from None
        _conclude(log, path, f"It {error}")
        return
    _conclude(log, path, obstacle)
    if obstacle and required and attempt.blinding == "enforced":
        fix = "Make it reproducible here, or withdraw it from the change."
        raise Damaged(path, f"is stamped enforced, and was not reproduced. {obstacle}", fix)


def _conclude(log: ValidationLog, path: str, obstacle: str | None) -> None:
    if obstacle:
        log.not_replayed.append(Remark(path, obstacle))
    else:
        log.replayed.append(path)


def _replay_attempt(
    loader: EvidenceLoader, attempt: Attempt, options: Options, past: PastCases, leaving: frozenset[str]
) -> str | None:
    """Raises when the answers differ. Returns what kept the strategy from giving any."""
    store, panel, path = loader.store, loader.panel(attempt.panel), layout.predictions(attempt.id)
    recorded = store.read(path, Predictions).by_repeat
    carried = {
        one[0].case: one[0]
        for one in zip(*recorded, strict=False)
        if one[0].case in leaving or all(p.carried_from for p in one)
    }
    options = replace(options, errors_as_wrong=True, corpus_versions=as_declared(attempt.corpora))
    try:
        strategy = load_manifest(store, "strategy", attempt.strategy)
        with open_strategy(
            store,
            strategy,
            panel,
            options,
            repeat=None,
            depth=attempt.depth,
            components=attempt.components,
            past_cases=past,
        ) as opened:
            if opened.corpora.versions != attempt.corpora:
                return "It cannot be replayed: the corpus has changed."
            is_recent = attempt.tool != FORMAT_1_RELEASE  # That one asked each query only once.
            again = replace(opened, carried=carried, counts_documents=is_recent).answer()
    except (InputError, Incomplete) as error:
        return f"It cannot be replayed here: {error}"
    pairs = [
        (a, b)
        for repeat in recorded
        for a, b in zip(repeat, again.predictions, strict=False)
        if a.case not in panel.dataset.erased and not a.carried_from
    ]
    failed = [a.case for a, b in pairs if isinstance(b.outcome, Failure) and isinstance(a.outcome, Answer)]
    changes = "; ".join(differences(attempt.dependencies, again.dependencies))
    if differing := [
        a.case for a, b in pairs if isinstance(b.outcome, Answer) and not _same(a.outcome, b.outcome)
    ]:
        if attempt.revision not in (None, revision := strategy.engine_type.revision):
            raise _Outdated(
                f"was made by revision {attempt.revision} of the {strategy.engine_name} engine. This "
                f"release has revision {revision}, which differs on {some(differing)}."
            )
        if changes:
            problem = f"rested on what has changed since: {changes}. It now differs on {some(differing)}."
            if not _stands_for_another_mount(store, attempt, again.dependencies):
                raise _Outdated(problem)
            fix = f"Put it back, or record the new answers: `blindtest run {strategy.id} --panel {panel.id}`."
            raise Damaged(layout.attempt(attempt.id), problem, fix)
        raise Damaged(
            path,
            f"is not what {strategy.folder.path} answers in a sandbox, "
            f"on {len(differing):,} of {count(len(pairs), 'case')}: {some(differing)}.",
            "Record the attempt with `blindtest run`. "
            'A strategy whose answers vary needs "deterministic": false.',
        )
    if changes:
        store.note(f"{layout.attempt(attempt.id)} rested on what has changed since: {changes}.")
    if failed:
        return f"It cannot be replayed here: the strategy fails on {some(failed)}. `blindtest try` shows why."
    if weakest([attempt.blinding, again.blinding]) != attempt.blinding:
        problem = f"is stamped {attempt.blinding}, but running it earns only {again.blinding}."
        raise Damaged(layout.attempt(attempt.id), problem, "Record the attempt with `blindtest run`.")
    return None


def _stands_for_another_mount(store: Store, attempt: Attempt, now: Dependencies) -> bool:
    """It is the newest on its panel, and a mount was changed. Installing software never fails a ledger."""
    newest = standing_attempts(store, strategy=attempt.strategy, panel=attempt.panel)[-1:]
    return newest == [attempt.id] and "mount" in map(kind_of, changed(attempt.dependencies, now))


def _same(recorded: Answer | Failure, again: Answer) -> bool:
    """The last digits of a confidence may differ from one processor to the next."""
    if isinstance(recorded, Failure):
        return False
    ours, theirs = ({None: one.confidence, **one.probabilities} for one in (recorded, again))
    close = ours.keys() == theirs.keys() and all(_close(ours[label], theirs[label]) for label in ours)
    numbers = {"confidence": recorded.confidence, "probabilities": recorded.probabilities}
    return close and recorded == msgspec.structs.replace(again, **numbers)


def _close(one: float | None, other: float | None) -> bool:
    return one == other if one is None or other is None else abs(one - other) < 1e-6


def _check_contamination(store: Store, evidence: Evidence, log: ValidationLog, strict: bool) -> None:
    run, strategy = evidence.run, load_folder(store, "strategy", evidence.attempt.strategy)
    stamped = {(one.file, case) for one in run.contamination for case in one.cases}
    found = find_contamination(strategy.contents, evidence.cases, evidence.truths, evidence.dataset.task)
    if not (hidden := {one.file for one in found for case in one.cases if (one.file, case) not in stamped}):
        return
    problem = f"does not stamp all the panel's own text that the strategy holds in {some(sorted(hidden))}."
    if strict or run.tool == __version__:
        raise Damaged(layout.run(run.id), problem, "Record the run with `blindtest run`.")
    # Another release's check may honestly have found less.
    log.not_replayed.append(Remark(layout.run(run.id), f"It is from release {run.tool}, and {problem}"))


def _replay_run(loader: EvidenceLoader, evidence: Evidence, options: Options) -> str | None:
    store, id = loader.store, evidence.run.id
    panel = loader.panel(evidence.panel.id)
    # Format 1 asked the judge about blank answers too, and what it ruled then stands.
    judged = {(graded.case, graded.answer) for graded in evidence.grades if graded.ruling != NO_ANSWER}
    queue = Queue(panel, evidence.run.truth, ask_if_blank=judged)
    sheets = [
        (layout.grades(id), one.grades, queue.add_predictions(one.predictions))
        for one in evidence.by_repeat()
    ]
    if evidence.control is not None:
        sheets.append((layout.control(id), evidence.control, queue.add_parrot()))
    queue.take_over(graded for _, recorded, _ in sheets for graded in recorded if graded.ruling.by)
    try:
        judge = load_manifest(store, "judge", evidence.run.judge)
        with open_engine(store, judge, panel.dataset.task, options, repeat=None) as engine:
            grade_queue(store, engine, queue, options)
    except (InputError, Incomplete) as error:
        return f"It cannot be replayed here: {error}"
    erased = panel.dataset.erased_answers(evidence.predictions)
    for path, recorded, sheet in sheets:
        pairs = zip(recorded, queue.grades(sheet).grades, strict=True)
        differing = [a.case for a, b in pairs if _decision(a.ruling) != _decision(b.ruling)]
        if differing := [case for case in differing if case not in erased]:
            problem = f"is not how {judge.folder.path} grades these answers: {some(differing)}."
            raise Damaged(
                path, problem, "Restore the judge's grades, and use `blindtest override` to disagree."
            )
    return None


def _decision(ruling: Ruling) -> Ruling:
    return msgspec.structs.replace(ruling, reason="")
