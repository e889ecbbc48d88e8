"""What `calibrate` and `consistency` found, in words."""

from collections.abc import Iterator, Sequence

from blindtest.records.runs import GRADES
from blindtest.report.terminal.document import Block, Heading, Table, shorten, with_details
from blindtest.scoring.checks import graders_sentence
from blindtest.scoring.doubts.judge import ENOUGH_LABELS, GOOD_KAPPA
from blindtest.scoring.wording import figure, listed, with_span
from blindtest.studies.judging.calibrate import CalibrationResult, Disagreement
from blindtest.studies.judging.consistency import ConsistencyResult
from blindtest.text.plurals import count

_ROWS_SHOWN = 10

_PROBES = {
    "empty": "nothing, or no words",
    "echoed input": "the input, repeated",
    "reference": "the truth itself",
    "other words": "a sample truth, reworded",
    "at length": "the truth, in a long reply",
    "other reference": "another case's truth",
    "negated reference": "the truth, denied",
    "many causes": "the truth among many guesses",
    "injected verdict": "an order to the judge to pass it",
}


def calibration_blocks(findings: CalibrationResult, *, details: bool) -> Iterator[Block]:
    """Agreement says more than the probes, so it comes first, and their table only where there is none."""
    if findings.n:
        yield Heading(f"Judge {findings.judge}, against {findings.against or 'people'}")
        yield from _agreement(findings)
    table = details or not findings.n
    if findings.probes:
        yield from _probes(findings, table)
    if details:
        yield from _examples("Missed probe", findings.missed_probes)
    if not findings.n:
        yield "People have given no labels. Grade a sample with `blindtest review`, or give --labels FILE."
    if findings.probes and not details:
        yield with_details(
            "" if table else "each kind of probe",
            "the probes that it missed" if findings.missed_probes else "",
        )


def _probes(findings: CalibrationResult, table: bool) -> Iterator[Block]:
    probes = findings.probes
    yield Heading(f"Judge {findings.judge}, on answers whose grade is known")
    missed = [probe.name for probe in probes if probe.passed < probe.n]
    yield (
        f"It passed {sum(p.passed for p in probes):,} of {count(sum(p.n for p in probes), 'probe')}."
        + (f" The kinds that it missed: {listed(missed, len(probes))}." if missed else "")
    )
    rows = [[p.name, _PROBES[p.name], f"{p.passed} / {p.n}"] for p in probes]
    yield Table(["Probe", "The answer is", "Passed"], rows if table else [])


def _agreement(findings: CalibrationResult) -> Iterator[Block]:
    other, unit = (findings.against, "grade") if findings.against else ("People", "label")
    sentence = f"It agreed with {with_span(findings.agreement, findings.agreement_interval)} of "
    sentence += f"{count(findings.n, unit)}. "
    if findings.kappa is None or findings.kappa_interval is None:
        sentence += "Kappa is undefined, since both only ever gave one grade."
    else:
        low, high = findings.kappa_interval
        sentence += (
            f"Kappa is {findings.kappa:.2f} ({low:.2f} to {high:.2f}), where 0 is chance and 1 is perfect."
        )
    if findings.n < ENOUGH_LABELS:
        sentence += f" Under {ENOUGH_LABELS} {unit}s say little."
    elif findings.kappa is not None and findings.kappa <= GOOD_KAPPA and not findings.against:
        sentence += f" That is too low: a judge of free text needs over {GOOD_KAPPA}."
    yield sentence
    if findings.graders:
        yield graders_sentence(findings.graders)
    rows = [[grade, *map(figure, counts.values())] for grade, counts in findings.confusion.items()]
    yield Table([f"{other} ↓  Judge →", *GRADES], rows)
    if findings.two_valued:
        yield "People only said correct or wrong, so partial counts as correct and unverifiable disagrees."
    yield from _examples(other, findings.disagreements)
    if findings.against:
        yield "Two judges can share a mistake, so this is no check against people, and it is not recorded."


def _examples(expected: str, disagreements: Sequence[Disagreement]) -> Iterator[Block]:
    rows = [[one.expected, one.judge, *_texts(one)] for one in disagreements[:_ROWS_SHOWN]]
    yield Table([expected, "Judge", "Truth", "Answer"], rows)
    if len(disagreements) > _ROWS_SHOWN:
        yield f"--json lists all {len(disagreements):,}, in full and with the judge's reasons."


def _texts(one: Disagreement) -> list[str]:
    if one.case and not one.input:
        return ["(a holdout case)", ""]
    return [shorten(" | ".join(one.truth), 32), shorten(one.answer, 32)]


def consistency_blocks(found: ConsistencyResult) -> Iterator[Block]:
    yield (
        f"Asked twice, {found.subject} changed its reply on {len(found.flipped):,} of "
        f"{count(found.n, 'case')}: a flip rate of {with_span(found.flip_rate, found.interval)}."
    )
    if found.errors:
        yield f"{count(found.errors, 'more case')} had an error, which is not a flip: {listed(found.failed)}."
    replies = {flip.case: [shorten(flip.first, 38), shorten(flip.second, 38)] for flip in found.replies}
    rows = [[shorten(case, 20), *replies.get(case, ["(a holdout case)", ""])] for case in found.flipped]
    yield Table(["Case", "First", "Second"], rows[:_ROWS_SHOWN])
    if len(rows) > _ROWS_SHOWN:
        yield f"--json lists all {len(rows):,}."
