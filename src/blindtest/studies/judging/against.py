"""Two judges, compared on the grades that both have recorded."""

from msgspec.structs import asdict

from blindtest.backtest.engines import LoadedManifest, load_manifest
from blindtest.backtest.evidence import EvidenceLoader
from blindtest.errors import InputError
from blindtest.judges.offline import is_blank
from blindtest.ledger.layout import RunName
from blindtest.ledger.runs import retracted_runs, run_ids
from blindtest.ledger.store import Store
from blindtest.studies.judging.agreement import Pair, measure_agreement
from blindtest.studies.judging.calibrate import CalibrationResult, disagreement
from blindtest.studies.judging.recorded import RecordedAnswer, graded_answers
from blindtest.text.plurals import count


def compare_judges(store: Store, id: str, against: str) -> CalibrationResult:
    """Neither judge is asked. Nothing is recorded, since another judge's grades are not people's labels."""
    if id == against:
        raise InputError(
            f"--against needs another judge. To hold {id} against itself: "
            f"`blindtest consistency judges/{id} --panel PANEL`."
        )
    loader = EvidenceLoader(store)
    ours, theirs = (_decided(loader, load_manifest(store, "judge", one)) for one in (id, against))
    if not (shared := [(ours[item], other) for item, other in theirs.items() if item in ours]):
        raise InputError(_nothing_shared(id, against, ours, theirs))
    if alone := len(ours) + len(theirs) - 2 * len(shared):
        store.note(f"Left out {count(alone, 'answer')} that only one of the judges has graded.")
    pairs = [Pair(other.ruling.grade, one.ruling.grade) for one, other in shared]
    return CalibrationResult(
        **asdict(measure_agreement(pairs, two_valued=False)),
        judge=id,
        probes=(),
        missed_probes=(),
        disagreements=tuple(
            disagreement(one.item, other.ruling.grade, one.ruling, one.case, other.ruling.reason)
            for one, other in shared
            if one.ruling.grade != other.ruling.grade
        ),
        event=None,
        against=against,
    )


def _decided(loader: EvidenceLoader, judge: LoadedManifest) -> dict[str, RecordedAnswer]:
    """The answers of a judge's standing runs, by item id.

    Those that were graded without it are left out: by rule, or by a person where the judge failed.
    """
    retracted = retracted_runs(loader.store)
    return {
        one.item.id: one
        for run in run_ids(loader.store)
        if RunName.parse(run).judge == judge.id and run not in retracted
        for one in graded_answers(loader, run)
        if one.graded_by(judge)
        and not one.ruling.by
        and not (one.given.declined or is_blank(one.given.answer) or one.truth.quality == "unavailable")
    }


def _nothing_shared(
    id: str, against: str, ours: dict[str, RecordedAnswer], theirs: dict[str, RecordedAnswer]
) -> str:
    problem = f"{id} and {against} have graded no answer in common against the same truth."
    behind, graded = (id, theirs) if theirs else (against, ours)
    if not graded:
        return f"{problem} Record some with `blindtest run`, then `blindtest regrade` under the other judge."
    run = next(reversed(graded.values())).run
    group = f"--panel {RunName.parse(run.id).panel} --judge {behind} --truth {run.truth}"
    return f"{problem} Try `blindtest regrade {group}`."
