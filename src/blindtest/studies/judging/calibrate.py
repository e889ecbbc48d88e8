"""Measuring a judge: on answers whose grade is known, and against people's labels."""

from collections.abc import Mapping, Sequence
from itertools import islice

from msgspec.structs import asdict

from blindtest.backtest.calls import RESUME, call_all
from blindtest.backtest.engines import LoadedManifest, load_manifest, open_engine
from blindtest.backtest.evidence import EvidenceLoader
from blindtest.backtest.options import Options
from blindtest.errors import Incomplete, InputError
from blindtest.intake.submissions.labels import LabelledAnswer
from blindtest.judges.probes import KnownAnswer, build_probes, tally
from blindtest.ledger.datasets import StoredDataset, dataset_ids
from blindtest.ledger.journal import Journal
from blindtest.ledger.store import Store
from blindtest.records.answers import Hit
from blindtest.records.base import Result, Task
from blindtest.records.cases import Case
from blindtest.records.checks import Calibration, Label, Probe
from blindtest.records.leaderboard import GraderAgreement
from blindtest.records.runs import Grade, Item, Ruling
from blindtest.records.tasks import TASKS
from blindtest.scoring.corrected import PeopleLabels
from blindtest.stats.shuffle import shuffled
from blindtest.studies.judging.agreement import Agreement, Pair, measure_agreement
from blindtest.studies.judging.checking import record_check, resumable
from blindtest.studies.judging.labelled import from_file, from_review
from blindtest.studies.judging.recorded import runs_with_datasets

PROBED_CASES = 12
"""From each dataset. A case gives up to eight probes, and a model judge is paid for each."""


class Disagreement(Result):
    """An answer that the judge graded otherwise than it should. A holdout case's texts are empty."""

    case: str | None
    """Null for a probe, and for a row of a file."""
    input: str
    truth: tuple[str, ...]
    answer: str
    expected: str
    """The person's grade, the other judge's, or the kind of probe."""
    judge: Grade
    reason: str
    expected_reason: str = ""
    """The other judge's reason."""


class CalibrationResult(Agreement):
    judge: str
    probes: tuple[Probe, ...]
    missed_probes: tuple[Disagreement, ...]
    disagreements: tuple[Disagreement, ...]
    event: str | None
    """Null for a comparison of two judges, which is not recorded."""
    against: str | None = None
    """The other judge, where its grades stand in place of people's."""
    labelled_on: str | None = None
    """The dataset that all the labels are about. Its results may rest on this check."""
    graders: GraderAgreement | None = None
    """For the labels from `review`, where two people have labelled the same answers."""


def calibrate(
    store: Store, id: str, labels: Sequence[LabelledAnswer] | None, options: Options
) -> CalibrationResult:
    """Probe a judge, compare it with these labels or else those from `review`, and record the result."""
    judge, loader = load_manifest(store, "judge", id), EvidenceLoader(store)
    datasets = _datasets(loader, judge)
    task = datasets[0].task if datasets else _tasks(judge)[0]
    if labels is not None and (judge.external or TASKS[task].ranked):
        raise InputError(
            f"{judge.folder.path} cannot be asked about the texts of a file. "
            "Leave out --labels, and label the answers that it graded with `blindtest review`."
        )
    labelled = from_review(loader, judge, datasets) if labels is None else from_file(store, labels, datasets)
    about = {one.dataset for one in labelled}
    labelled_on = about.pop() if len(about) == 1 else None
    probes = [] if judge.external else _probes(datasets, task)
    if not probes and not labelled:
        raise InputError(
            f"{judge.folder.path} grades elsewhere, so it cannot be probed. "
            "Label some of the answers that it graded with `blindtest review`, and calibrate it then."
        )
    waiting = [*(probe.item for probe in probes), *(one.item for one in labelled if one.ruling is None)]
    with resumable(store, judge, Ruling, "calibrate") as journal:
        rulings = _ask(store, judge, task, waiting, options, journal)
        judged = [(one, one.ruling or rulings[one.item.id]) for one in labelled]
        pairs = [Pair(one.grade, ruling.grade) for one, ruling in judged]
        two_valued = {one.grade for one in labelled} <= {"correct", "wrong"}
        found, tallies = measure_agreement(pairs, two_valued=two_valued), tally(probes, rulings)
        rests_on = tuple(sorted(event for one in labelled for event in one.events))
        finding = Calibration(
            id, tallies, found.n, found.agreement, found.kappa, found.kappa_interval, labelled_on, rests_on
        )
        event = record_check(store, judge, finding)
    return CalibrationResult(
        **asdict(found),
        judge=id,
        probes=tallies,
        missed_probes=tuple(
            disagreement(probe.item, probe.name, ruling)
            for probe in probes
            if (ruling := rulings[probe.item.id]).grade not in probe.passing
        ),
        disagreements=tuple(
            disagreement(one.item, one.grade, ruling, one.case)
            for (one, ruling), pair in zip(judged, pairs, strict=True)
            if not pair.agrees(found.two_valued)
        ),
        event=event,
        labelled_on=labelled_on,
        graders=PeopleLabels(store.live(Label)).between_graders(*(one.id for one in datasets))
        if labels is None
        else None,
    )


def _tasks(judge: LoadedManifest) -> Sequence[Task]:
    """What a judge is meant for, which for a built-in one is less than what it accepts."""
    own = [task for task, traits in TASKS.items() if traits.judge_engine == judge.engine_name]
    return own or judge.engine_type.tasks


def _datasets(loader: EvidenceLoader, judge: LoadedManifest) -> list[StoredDataset]:
    """Those that the judge has graded, or before its first run, those that it is meant for."""
    graded = {dataset for _, name, dataset in runs_with_datasets(loader.store) if name.judge == judge.id}
    datasets = map(loader.dataset, sorted(graded) or dataset_ids(loader.store))
    return [dataset for dataset in datasets if graded or dataset.task in _tasks(judge)]


def _probes(datasets: Sequence[StoredDataset], task: Task) -> list[KnownAnswer]:
    """From dev cases only, since the probes that a judge misses are shown."""
    probes = [] if datasets else build_probes([], task)
    for dataset in datasets:
        truths = dataset.newest_truths
        dev = (id for id, case in dataset.cases.items() if case.split == "dev" and id not in dataset.erased)
        strong = (id for id in shuffled(dev, dataset.record.seed) if truths[id].quality == "strong")
        sample = [(dataset.cases[id].input, truths[id]) for id in islice(strong, PROBED_CASES)]
        probes += build_probes(sample, dataset.task)
    return list({probe.item.id: probe for probe in probes}.values())


def _ask(
    store: Store,
    judge: LoadedManifest,
    task: Task,
    items: Sequence[Item],
    options: Options,
    journal: Journal[Ruling],
) -> Mapping[str, Ruling]:
    if not (distinct := {item.id: item for item in items}):
        return {}
    with open_engine(store, judge, task, options) as engine:
        outcome = call_all(store, engine, list(distinct.values()), options, journal)
    if outcome.unfinished:
        openings = {id: _text(item.answer)[:40] for id, item in distinct.items()}
        raise Incomplete(f"{outcome.explain(openings, 'answer', 'grade')}\n{RESUME}")
    return {id: done.result for id, done in journal.done.items()}


def disagreement(
    item: Item, expected: str, ruling: Ruling, case: Case | None = None, expected_reason: str = ""
) -> Disagreement:
    """Of a holdout case it keeps only the id and the grades, since a reason may quote the truth."""
    if case and case.split != "dev":
        return Disagreement(case.id, "", (), "", expected, ruling.grade, "")
    texts = item.input, item.truth, _text(item.answer)
    return Disagreement(
        case.id if case else None, *texts, expected, ruling.grade, ruling.reason, expected_reason
    )


def _text(answer: str | tuple[Hit, ...]) -> str:
    return answer if isinstance(answer, str) else "\n".join(hit.path for hit in answer)
