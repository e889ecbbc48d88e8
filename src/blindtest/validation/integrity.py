"""The ledger agrees with itself: seals, records, references and generated files."""

from collections import Counter

from blindtest.backtest.catalogue import ENGINES, read_settings
from blindtest.backtest.evidence import EvidenceLoader
from blindtest.backtest.pins import attempt_pins, run_pins
from blindtest.errors import some
from blindtest.ledger import atomic, layout
from blindtest.ledger.datasets import StoredDataset, dataset_ids
from blindtest.ledger.files import Damaged
from blindtest.ledger.folders import MANIFEST_TYPES, read_manifest
from blindtest.ledger.layout import RunName
from blindtest.ledger.panels import panel_ids
from blindtest.ledger.runs import attempt_ids, run_ids
from blindtest.ledger.store import Store
from blindtest.records.answers import Failure
from blindtest.records.base import Pins, check_id
from blindtest.records.events import Erasure, Event
from blindtest.records.forward import Arrival
from blindtest.records.tasks import TASKS
from blindtest.scoring.evidence import Evidence
from blindtest.scoring.scorecard import score
from blindtest.text.quotes import find_quote
from blindtest.validation.carried import CarriedAnswers
from blindtest.validation.forward import check_arrival
from blindtest.validation.generated import check_generated
from blindtest.validation.past_cases import check_nothing_from_the_future
from blindtest.validation.problems import ValidationLog
from blindtest.validation.seals import check_seals


def check_integrity(store: Store, log: ValidationLog) -> None:
    with log.about(layout.STATE):
        store.require_own_state()
    if store.exists(atomic.PLAN):
        fix = "Run `blindtest board` to finish it."
        log.add(Damaged(atomic.PLAN, "shows that a command was killed while it was writing.", fix))
    check_seals(store, log)
    _check_manifests(store, log)
    loader = EvidenceLoader(store)
    _check_cases(loader, log)
    for path in store.event_paths():
        with log.about(path):
            _check_event(loader, path)
    runs, scored, carried = run_ids(store), [], CarriedAnswers(loader)
    for id in runs:
        with log.about(layout.run(id)):
            evidence = loader.evidence(id)
            check_nothing_from_the_future(loader.dataset(evidence.dataset.id), evidence)
            carried.check(evidence)
            _check_run(loader, evidence)
            scored.append(score(evidence, store.live(Event)))
    for id in sorted(set(attempt_ids(store)) - {RunName.parse(run).attempt for run in runs}):
        log.add(
            Damaged(layout.attempt(id), "has no run, so it is not on the board.", "Restore its run from git.")
        )
    check_generated(store, scored, log, whole=len(scored) == len(runs))


def _check_manifests(store: Store, log: ValidationLog) -> None:
    for role, folder in layout.FOLDER_OF.items():
        for id in (name for name in store.names(folder) if store.exists(layout.manifest(role, name))):
            with log.about(path := layout.manifest(role, id)):
                manifest = read_manifest(store, role, check_id(id, role), MANIFEST_TYPES[role])
                if manifest.engine in ENGINES[role] or not store.is_frozen(path):  # CI may lack a plug-in.
                    read_settings(role, manifest, path)


def _check_cases(loader: EvidenceLoader, log: ValidationLog) -> None:
    for id in dataset_ids(loader.store):
        with log.about(path := layout.dataset(id)):
            dataset = loader.dataset(id)
            _require_named(path, dataset.record.id, id)
            _require_distinct(path, [case.id for batch in dataset.batches.values() for case in batch])
            for version in dataset.versions:
                _check_findings(dataset, version)
    for id in panel_ids(loader.store):
        with log.about(path := layout.panel(id)):
            panel = loader.panel(id).record
            _require_named(path, panel.id, id)
            _require_distinct(path, list(panel.cases))


def _check_findings(dataset: StoredDataset, version: str) -> None:
    truths = dataset.truths(version)
    for batch, cases in dataset.batches.items():
        for truth in (truths[case.id] for case in cases):
            if not truth.distilled:
                continue
            dataset.store.sealed(layout.folder("distiller", truth.distilled.by))
            thread = "\n".join(turn.text for turn in truth.thread)
            if not all(find_quote(quote, thread) for quote in truth.distilled.quotes):
                problem = f"quotes words for case {some([truth.case])} that are not in its thread."
                raise Damaged(dataset.truth_file(batch, version), problem)


def _check_event(loader: EvidenceLoader, path: str) -> None:
    store = loader.store
    event = store.read_event(path)
    places = {"run": layout.run, "dev_run": layout.run, "holdout_run": layout.run, "panel": layout.panel}
    for field, place in (places | {"dataset": layout.dataset}).items():
        if (id := getattr(event, field, None)) and not store.exists(place(id)):
            raise Damaged(place(id), f"is missing, and {path} refers to it.")
    for id in event.supersedes:
        if not store.exists(earlier := f"{path.rpartition('/')[0]}/{id}.json"):
            raise Damaged(earlier, f"is missing, and {path} supersedes it.")
        if not event.may_supersede(store.read_event(earlier)):
            raise Damaged(path, f"claims to supersede {earlier}, which it cannot.", "Remove it.")
    if isinstance(event, Arrival):
        check_arrival(loader.dataset(event.dataset), path, event)
    if isinstance(event, Erasure):
        _check_erasure(store, event)


def _check_erasure(store: Store, event: Erasure) -> None:
    from blindtest.backtest.erase import holds_text_of

    if left := holds_text_of(store, event.dataset, event.case):
        fix = "Run `blindtest erase` for the case again."
        raise Damaged(left[0], f'holds text of the case "{event.case}", which was erased.', fix)


def _check_run(loader: EvidenceLoader, evidence: Evidence) -> None:
    store, run, attempt = loader.store, evidence.run, evidence.attempt
    panel = loader.panel(attempt.panel)
    _require_pins(layout.attempt(attempt.id), attempt.pins, attempt_pins(store, panel, attempt))
    _require_pins(layout.run(run.id), run.pins, run_pins(store, panel, attempt.id, run.judge, run.truth))
    if run.truth not in panel.dataset.versions:
        raise Damaged(layout.run(run.id), f"is graded against {run.truth}, which its dataset does not have.")
    if attempt.corpora.keys() != {corpus.name for corpus in evidence.dataset.corpora}:
        raise Damaged(layout.attempt(attempt.id), "names other corpora than its dataset has.")
    if attempt.components and evidence.strategy.engine != "cascade":
        raise Damaged(layout.attempt(attempt.id), "names components, but its strategy is no cascade.")
    if evidence.strategy.engine == "external" and attempt.blinding != "attested":
        raise Damaged(
            layout.attempt(attempt.id), f"claims to be {attempt.blinding}, but its strategy is external."
        )
    for repeat in evidence.by_repeat():
        _check_grades(repeat, panel.dataset.erased_answers(repeat.predictions))


def _check_grades(evidence: Evidence, erased: frozenset[str]) -> None:
    run, attempt, ranked = evidence.run, evidence.attempt, TASKS[evidence.dataset.task].ranked
    if not attempt.errors_as_wrong and any(isinstance(p.outcome, Failure) for p in evidence.predictions):
        raise Damaged(layout.predictions(attempt.id), "holds failures, but the attempt is not stamped so.")
    for prediction, graded in zip(evidence.predictions, evidence.grades, strict=True):
        if graded.answer != prediction.outcome.key and graded.case not in erased:
            problem = (
                f'grades another answer to "{graded.case}" than the one in {layout.predictions(attempt.id)}.'
            )
            raise Damaged(layout.grades(run.id), problem)
        if graded.ruling.weight is not None and not ranked:
            raise Damaged(layout.grades(run.id), f'gives "{graded.case}" a weight apart from its grade.')


def _require_pins(path: str, recorded: Pins, present: Pins) -> None:
    for file in sorted(recorded.keys() | present.keys()):
        if recorded.get(file) != present.get(file):
            name = layout.sealed_unit(file) if file.startswith("seals/") else file
            fix = f"Restore {name} and its seal from git. A correction is a new version, a fork or an event."
            raise Damaged(name, f"is not what {path} was pinned to.", fix)


def _require_named(path: str, found: str, expected: str) -> None:
    if found != expected:
        raise Damaged(path, f'holds the id "{found}", which is not its name.')


def _require_distinct(path: str, cases: list[str]) -> None:
    if len(set(cases)) < len(cases):
        raise Damaged(
            path, f"repeats cases: {some(id for id, count in Counter(cases).items() if count > 1)}."
        )
