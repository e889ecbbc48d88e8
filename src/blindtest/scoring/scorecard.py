"""One run's scorecard, and the little else that the board needs to know of the run."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import asdict, replace

from blindtest.errors import some
from blindtest.records.answers import Answer, LaterCommits
from blindtest.records.base import Result, digest
from blindtest.records.checks import Subject
from blindtest.records.events import Erasure, Event
from blindtest.records.manifests import Manifest
from blindtest.records.scores import Figures, Scorecard
from blindtest.records.tasks import TASKS
from blindtest.records.truth import QUALITIES, Quality
from blindtest.scoring.controls import Control, control
from blindtest.scoring.efficiency import efficiency, partly_measured
from blindtest.scoring.evidence import Evidence
from blindtest.scoring.judge_limits import foreign_truths, long_truths
from blindtest.scoring.repeats import case_means, mean_efficiency, mean_figures, spread
from blindtest.scoring.retrieval import main_metric, set_up_warnings
from blindtest.scoring.rulings import Overrides, find_overrides, in_order, overrule, weight
from blindtest.scoring.wording import could_read, few_families, quality_counts, span
from blindtest.stats.families import number_families, too_few
from blindtest.stats.intervals import rate_interval
from blindtest.text.plurals import count
from blindtest.version import release_stamp


class Scored(Result):
    """A run without its texts, small enough to cache. Of all events, it depends on overrides and erasures."""

    card: Scorecard
    number: int
    """The attempt's."""
    recorded: str
    lineage: tuple[str, ...]
    grid: tuple[str, ...]
    """The strategies that were made with its own by one `new --grid`."""
    components: tuple[str, ...]
    """The attempts that a cascade was composed of."""
    contaminated: tuple[str, ...]
    """The cases whose text is in the strategy's own files."""
    trained_on: tuple[str, ...]
    """The cases that it says it was fitted to."""
    corpora: dict[str, str]
    strategy_varies: bool
    judge_varies: bool
    judged_by_rule: bool
    """A built-in judge compares labels or rankings, which takes no judgment."""
    graded_by_judge: bool
    """Grades that came with the answers are only an external judge's own."""
    reaches_outside: bool
    """Its strategy can use files or a service that were not frozen with it."""
    later_commits: LaterCommits | None
    disputed: int
    """Answers whose live overrides disagree."""
    graded_by_people: tuple[str, ...]
    """The cases on which a person graded, since the judge failed."""
    control: Control | None
    cases: tuple[str, ...]
    """In the panel's order, as are the sequences below."""
    answers: tuple[str, ...]
    """Each answer's key."""
    first_versions: tuple[str, ...]
    """The oldest version that has each case's truth as it is here."""
    weights: tuple[float, ...]
    overruled: dict[int, float]
    """The judge's own weight, where a person overrode it."""
    first_repeat: tuple[float, ...]
    """With repeats, the judge's own weights for `answers`, which are the first repeat's."""
    repeat_keys: tuple[str, ...]
    """For each repeat, a digest of its answers."""
    origins: dict[str, int]
    """The attempts that it carried answers from, and how many from each."""
    families: tuple[int, ...] | None
    held_out: bytes
    """1 where the case is in the holdout."""
    strong: bytes
    """1 where the truth is strong."""
    has_truth: bytes
    """1 where there is a truth of any quality."""
    answered: bytes
    """1 where there is both an answer and a truth to hold it against."""
    erased: tuple[int, ...]
    """The places of the cases that are erased."""
    unerased: Figures | None
    """The figures without them, by which the board is ordered. None where nothing or all is erased."""
    failed: tuple[int, ...]
    """The places of the errors that were counted as wrong."""
    findings: tuple[str, ...]
    """The key of each truth that a distiller found."""
    long_truths: int
    """How many truths are too long for the judge."""
    foreign_truths: int
    """How many are in a language that it cannot read."""
    set_up_warnings: tuple[str, ...]
    """Retrieval: the signs that its results do not fit the golden set."""

    @property
    def group(self) -> object:
        """Equal for the runs that are ranked together."""
        return self.card.panel, self.card.judge, self.card.truth, frozenset(self.corpora.items())

    @property
    def submitted(self) -> bool:
        """As `Attempt.submitted`."""
        return self.card.blinding == "attested" and not self.components

    @property
    def holdout(self) -> bool:
        """The panel has holdout cases."""
        return 1 in self.held_out

    @property
    def judged(self) -> Sequence[float]:
        """The judge's own weights. Overrides are picked by hand, so they stay out of any estimate."""
        overruled = self.overruled
        return (
            [overruled.get(at, weight) for at, weight in enumerate(self.weights)]
            if overruled
            else self.weights
        )

    def subject(self, at: int) -> Subject:
        """What a label of the answer at this place is about. It names the truth by its first version."""
        return Subject(self.card.dataset, self.first_versions[at], self.cases[at], self.answers[at])


def score(evidence: Evidence, events: Mapping[str, Event]) -> Scored:
    """Score a run. `events` holds the live events by id."""
    repeats = evidence.by_repeat()
    overrides = [find_overrides(one, one.grades, events) for one in repeats]
    rulings = [overrule(one.grades, filed) for one, filed in zip(repeats, overrides, strict=True)]
    overridden = sorted({at for filed in overrides for at in filed})
    families = number_families([case.family for case in evidence.cases])
    weights = case_means(rulings)
    qualities = Counter([truth.quality for truth in evidence.truths])
    run, attempt, task = evidence.run, evidence.attempt, TASKS[evidence.dataset.task]
    contaminated = sorted({case for finding in run.contamination for case in finding.cases})
    gone = {event.case for event in in_order(events, Erasure) if event.dataset == evidence.dataset.id}
    erased = tuple(at for at, case in enumerate(evidence.panel.cases) if case in gone) if gone else ()
    failed = tuple(sorted({at for one in repeats for at in _failed(one)}))
    took = [efficiency(one, set(erased)) for one in repeats]
    card = Scorecard(
        **asdict(mean_figures(rulings, families)),
        run=run.id,
        attempt=attempt.id,
        strategy=attempt.strategy,
        title=evidence.strategy.title,
        kind=evidence.strategy.kind,
        dataset=evidence.dataset.id,
        task=evidence.dataset.task,
        panel=evidence.panel.id,
        judge=run.judge,
        truth=run.truth,
        blinding=attempt.blinding,
        truth_quality={quality: qualities[quality] for quality in QUALITIES},
        families=max(families) + 1 if families else None,
        raw_interval_by_case=rate_interval(weights) if too_few(families) else None,
        supplied=run.supplied,
        overridden=len(overridden),
        failures=len(failed),
        contaminated=len(contaminated),
        efficiency=mean_efficiency(took),
        caveats=(),
        written_by=release_stamp(),
        carried=sum(attempt.carried.values()),
        repeats=spread(rulings, took),
        metric=main_metric(evidence.judge),
    )
    disputed = list(dict.fromkeys(case for filed in overrides for case in _disputed(filed)))
    kept = [at for at, case in enumerate(evidence.panel.cases) if case not in gone] if erased else []
    set_up = tuple(set_up_warnings(evidence))
    return Scored(
        card=replace(card, caveats=(*set_up, *_caveats(card, evidence, disputed))),
        set_up_warnings=set_up,
        number=attempt.number,
        recorded=run.recorded,
        lineage=tuple(evidence.lineage),
        grid=evidence.strategy.grid or (),
        components=attempt.components,
        contaminated=tuple(contaminated),
        trained_on=tuple(sorted(evidence.trained_on)),
        corpora=attempt.corpora,
        strategy_varies=_varies(evidence.strategy, calls_out=attempt.blinding == "networked"),
        judge_varies=_varies(evidence.judge),
        graded_by_judge=evidence.judge.engine == "external" or not evidence.run.supplied,
        judged_by_rule=not task.free_text and evidence.judge.engine == task.judge_engine,
        reaches_outside=attempt.blinding == "unenforced" or _reaches_outside(evidence.strategy),
        later_commits=attempt.later_commits,
        disputed=len(disputed),
        graded_by_people=tuple(_graded_by_people(evidence)),
        control=control(evidence, events, families),
        cases=evidence.panel.cases,
        answers=tuple([graded.answer for graded in evidence.grades]),
        first_versions=tuple([evidence.first_version(run.truth, case) for case in evidence.panel.cases]),
        weights=weights,
        overruled={at: case_means([[one.grades[at].ruling] for one in repeats])[0] for at in overridden},
        first_repeat=tuple(weight(one.ruling) for one in evidence.grades) if card.repeats else (),
        repeat_keys=tuple(digest([graded.answer for graded in one.grades]) for one in repeats),
        origins=attempt.carried,
        families=families,
        held_out=bytes([case.split == "holdout" for case in evidence.cases]),
        strong=bytes([truth.quality == "strong" for truth in evidence.truths]),
        has_truth=bytes([truth.quality != "unavailable" for truth in evidence.truths]),
        answered=bytes(
            isinstance(p.outcome, Answer) and not p.outcome.declined and truth.quality != "unavailable"
            for p, truth in zip(evidence.predictions, evidence.truths, strict=True)
        ),
        erased=erased,
        unerased=mean_figures([[each[at] for at in kept] for each in rulings]) if kept else None,
        failed=failed,
        findings=tuple(
            t.distilled.key for t in evidence.truths if t.distilled and (t.answers or t.distilled.revised)
        ),
        long_truths=long_truths(evidence),
        foreign_truths=foreign_truths(evidence),
    )


def truth_caveat(truth_quality: Mapping[Quality, int]) -> str | None:
    """What must be said of a score whenever any truth is not strong."""
    doubtful = {q: truth_quality[q] for q in QUALITIES if q != "strong" and truth_quality[q]}
    if not doubtful:
        return None
    return (
        f"The truth is not strong on {sum(doubtful.values()):,} of "
        f"{count(sum(truth_quality.values()), 'case')} ({quality_counts(doubtful)}), "
        "so scores show plausibility, not proven accuracy."
    )


def _varies(manifest: Manifest, calls_out: bool = False) -> bool:
    """Whether the same question might get another answer."""
    declared = manifest.settings.get("deterministic")
    return declared is False or manifest.engine in ("llm", "http") or (calls_out and declared is not True)


def _failed(evidence: Evidence) -> list[int]:
    return [at for at, one in enumerate(evidence.predictions) if not isinstance(one.outcome, Answer)]


def _reaches_outside(manifest: Manifest) -> bool:
    return manifest.engine == "http" or any(map(manifest.settings.get, ("mounts", "workspace", "network")))


def _disputed(overrides: Overrides) -> list[str]:
    """An override under one truth version cannot supersede one under another, and is no dispute with it."""
    return [
        latest.case
        for *earlier, latest in overrides.values()
        if any(event.grade != latest.grade and event.truth == latest.truth for event in earlier)
    ]


def _graded_by_people(evidence: Evidence) -> list[str]:
    return sorted({graded.case for one in evidence.by_repeat() for graded in one.grades if graded.ruling.by})


def _caveats(card: Scorecard, evidence: Evidence, disputed: list[str]) -> Iterator[str]:
    if caveat := truth_caveat(card.truth_quality):
        yield caveat
    if card.raw_interval_by_case and card.families:
        yield (
            f"{few_families(card.families)} "
            f"If every case stood alone, raw accuracy's interval would be {span(card.raw_interval_by_case)}%."
        )
    if card.blinding == "unenforced":
        yield "The strategy ran without a sandbox, so nothing kept it from the truth."
    if later := evidence.attempt.later_commits:
        yield could_read("The strategy", later)
    if card.blinding == "attested":
        yield "The answers were made elsewhere, so their blindness rests on the submitter's word."
    if card.supplied:
        yield "The grades were supplied with the answers, and not given blind."
    if card.contaminated:
        files = some(sorted({finding.file for finding in evidence.run.contamination}), 3)
        yield f"The strategy holds text from {count(card.contaminated, 'case')} of this panel, in {files}."
    if card.repeats:
        yield (
            f"Each case is scored by the mean of {card.repeats.n} repeats, which earned differently on "
            f"{count(card.repeats.varied, 'case')}. Answers and labels shown are the first repeat's."
        )
    if card.failures:
        yield f"{count(card.failures, 'error')} counted as wrong."
    if partly := partly_measured(card):
        yield f"No total is given where only some cases reported a figure: {partly}."
    yield from _by_people(card, evidence, disputed)


def _by_people(card: Scorecard, evidence: Evidence, disputed: list[str]) -> Iterator[str]:
    if cases := _graded_by_people(evidence):
        yield f"The judge failed on {count(len(cases), 'case')}, which a person graded: {some(cases)}."
    if card.overridden:
        yield f"A person overrode {count(card.overridden, 'grade')}."
    if disputed:
        yield f"Overrides disagree on {some(disputed)}. The latest counts; override again to settle it."
