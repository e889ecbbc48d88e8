"""Which answers a grader is asked about: those to a random sample of cases, or the borderline ones."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from blindtest.backtest.board import record_event
from blindtest.backtest.evidence import EvidenceLoader
from blindtest.backtest.results import case_results
from blindtest.backtest.score import cached_scores
from blindtest.errors import InputError
from blindtest.ledger import layout
from blindtest.ledger.layout import RunName
from blindtest.ledger.runs import find_run, group_runs, retracted_runs, run_ids
from blindtest.ledger.store import Store
from blindtest.records.answers import Predictions
from blindtest.records.base import opaque_id
from blindtest.records.checks import Sample, Subject
from blindtest.records.runs import Run
from blindtest.records.truth import version_number
from blindtest.scoring.corrected import PeopleLabels
from blindtest.scoring.scorecard import Scored
from blindtest.stats.shuffle import draw, shuffled
from blindtest.studies.judging.labelling import Grader, Labeller

DRAWN_CASES = 100
"""More are drawn for a grader who has labelled these."""
SHARED_EVERY = 10
"""One case in this many goes to every grader, to show how well they agree."""
CATCHING_UP = 1 / 3
"""The least share of the queue that goes to a new run's answers on cases that were labelled before."""


class Asked(NamedTuple):
    """An answer in a queue, with a run that gave it and its place on the panel."""

    subject: Subject
    run: str
    at: int
    sample: str | None = None
    shared: bool = False
    """It is asked even when a colleague has labelled it."""

    @property
    def id(self) -> str:
        return opaque_id(*self.subject)

    def waits_for(self, labeller: Labeller) -> bool:
        return not (labeller.own(self.subject) if self.shared else labeller.labelled(self.subject))


def runs_to_review(loader: EvidenceLoader, panel: str | None = None, run: str | None = None) -> list[str]:
    """The runs that are not retracted, newest first, after the one that was named.

    Those on a truth that their panel has since left come last, however late they were graded.
    """
    store, retracted = loader.store, retracted_runs(loader.store)
    named = find_run(store, run) if run else None
    if named in retracted:
        raise InputError(f"{named} was retracted, so it is no evidence. Name another run.")
    ids = [id for id in run_ids(store) if id not in retracted and panel in (None, RunName.parse(id).panel)]
    if named and named not in ids:
        raise InputError(f'{named} is not on panel "{panel}". Leave out --panel.')
    if not ids:
        raise InputError(
            "There are no answers to review. "
            f"`blindtest run STRATEGY --panel {panel or 'PANEL'}` records some."
        )

    truths = {id: (name.panel, version_number(name.truth)) for id in ids if (name := RunName.parse(id))}
    newest = dict(sorted(truths.values()))

    def age(id: str) -> tuple[bool, bool, str, int]:
        own, truth = truths[id]
        return id == named, truth == newest[own], store.read(layout.run(id), Run).recorded, truth

    return sorted(ids, key=age, reverse=True)


def choose_group(loader: EvidenceLoader, panel: str | None, run: str | None) -> list[Scored]:
    """The runs that share a panel, judge and truth with the named run, or else with the newest."""
    return runs_beside(loader.store, runs_to_review(loader, panel, run)[0])


def runs_beside(store: Store, run: str) -> list[Scored]:
    """The runs with this one's panel, judge and truth that are not retracted."""
    name = RunName.parse(run)
    group = set(group_runs(store, name.panel, name.judge, name.truth))
    return cached_scores(store, sorted(group - retracted_runs(store)))


def samples_for(store: Store, run: Scored) -> dict[str, Sample]:
    """The samples whose labels correct this run's score, by id."""
    samples = store.live(Sample)
    elsewhere = {(one.panel, one.truth) for one in samples.values()} - {(run.card.panel, run.card.truth)}
    runs = {(name.panel, name.truth): id for id in run_ids(store) if (name := RunName.parse(id))}
    scored = cached_scores(store, [id for group, id in runs.items() if group in elsewhere])
    counting = [sample for sample, _ in PeopleLabels(samples, scored).samples_of(run)]
    return {id: one for id, one in samples.items() if one in counting}


def sample_queue(loader: EvidenceLoader, group: Sequence[Scored], labeller: Labeller) -> list[Asked]:
    """What a grader has labelled, then what waits. More cases are drawn and recorded when too few wait."""
    sampler = _Sampler(loader, group, labeller)
    with loader.store.transaction():
        while True:
            done, behind, ahead = sampler.sort_answers()
            if len(ahead) > len(behind) or not sampler.draw_more():
                return [*done, *_interleave(behind, ahead)]


def borderline_queue(loader: EvidenceLoader, group: Sequence[Scored], grader: Grader) -> list[Asked]:
    """The answers that their strategy called borderline or the judge partial, in the grader's own order."""
    erased = erased_answers(loader, group)
    found = {
        run.subject(at): Asked(run.subject(at), run.card.run, at)
        for run in group
        for at, row in enumerate(case_results(loader.evidence(run.card.run), {}))
        if (row.borderline or row.grade == "partial")
        and run.answered[at]
        and row.case not in erased[run.card.run]
    }
    return shuffled(found.values(), grader.name, key=lambda asked: asked.id)


def erased_answers(loader: EvidenceLoader, group: Sequence[Scored]) -> dict[str, frozenset[str]]:
    """By run, the cases whose answer nobody can read any more."""
    found = {}
    for run in group:
        dataset, path = loader.dataset(run.card.dataset), layout.predictions(run.card.attempt)
        predictions = loader.store.read(path, Predictions).predictions if dataset.erased else ()
        found[run.card.run] = dataset.erased_answers(predictions)
    return found


class _Sampler:
    """Each person has cases of their own. A model is given the people's, to be compared with them."""

    def __init__(self, loader: EvidenceLoader, group: Sequence[Scored], labeller: Labeller) -> None:
        self._store, self._group, self._labeller = loader.store, group, labeller
        dataset = loader.dataset(group[0].card.dataset)
        self._seed = dataset.record.seed
        self._places = {case: at for at, case in enumerate(group[0].cases) if case not in dataset.erased}
        self._erased = erased_answers(loader, group)
        order = shuffled(group[0].cases, f"{self._seed}:shared")
        self._shared = dict.fromkeys(order[: len(order) // SHARED_EVERY])

    def sort_answers(self) -> tuple[list[Asked], list[Asked], list[Asked]]:
        """Those that the grader has labelled; those that labelled cases lack; and the others that wait."""
        own, others = self._samples()
        labeller, theirs = self._labeller, {case for sample in others.values() for case in sample.cases}
        done: dict[Subject, Asked] = {}
        behind: dict[Subject, Asked] = {}
        ahead: dict[Subject, Asked] = {}
        for id, sample in (own | others).items():
            cases = [self._answers(case, id, shared=id in own and case in theirs) for case in sample.cases]
            begun = [answers for answers in cases if any(labeller.labelled(one.subject) for one in answers)]
            # The last of them is the one that its grader is still at.
            for one in (one for answers in begun[:-1] for one in answers):
                if not labeller.labelled(one.subject):
                    behind.setdefault(one.subject, one)
            for one in (one for answers in cases for one in answers):
                if labeller.own(one.subject):
                    done.setdefault(one.subject, one)
                elif id in own and one.waits_for(labeller) and one.subject not in behind:
                    ahead.setdefault(one.subject, one)
        return (
            [*done.values()],
            [one for one in behind.values() if one.subject not in ahead],
            [*ahead.values()],
        )

    def draw_more(self) -> bool:
        """Record the grader's next cases, if any are left. Those that others will reach last come first."""
        own, others = self._samples()
        grader, card = self._labeller.grader, self._group[0].card
        left = self._places.keys() - {case for sample in own.values() for case in sample.cases}
        if not left:
            return False
        soonest: dict[str, int] = {}
        for sample in others.values():
            for position, case in enumerate(sample.cases):
                soonest[case] = min(position, soonest.get(case, position))
        apart = shuffled(left - self._shared.keys(), f"{self._seed}:{grader.name}")
        apart.sort(key=lambda case: -soonest.get(case, DRAWN_CASES))
        cases = apart[:DRAWN_CASES]
        shared = (case for case in self._shared if case in left)
        for position, case in zip(range(SHARED_EVERY // 2, DRAWN_CASES, SHARED_EVERY), shared, strict=False):
            cases.insert(position, case)
        who = "" if grader.model else grader.name
        record_event(
            self._store, Sample(card.panel, card.truth, self._seed, (), (*cases[:DRAWN_CASES],), who=who)
        )
        return True

    def _samples(self) -> tuple[dict[str, Sample], dict[str, Sample]]:
        """The grader's own, and the others'."""
        grader, samples = self._labeller.grader, samples_for(self._store, self._group[0])
        own = {id: sample for id, sample in samples.items() if grader.model or sample.who == grader.name}
        return own, {id: sample for id, sample in samples.items() if id not in own}

    def _answers(self, case: str, sample: str, *, shared: bool) -> list[Asked]:
        """The distinct answers to a case, in an order that says nothing of whose they are."""
        if (at := self._places.get(case)) is None:
            return []
        readable = (run for run in self._group if run.answered[at] and case not in self._erased[run.card.run])
        runs = {run.subject(at): run.card.run for run in readable}
        shared = shared and case in self._shared
        return sorted((Asked(*one, at, sample, shared) for one in runs.items()), key=lambda asked: asked.id)


def _interleave(behind: Sequence[Asked], ahead: Sequence[Asked]) -> Iterator[Asked]:
    """Mix at random and keep each order, or else a grader would know that a stretch is all the new run's."""
    first, second = deque(behind), deque(ahead)
    while first and second:
        share = max(CATCHING_UP, len(first) / (len(first) + len(second)))
        yield (first if draw(first[0].id, second[0].id) < share else second).popleft()
    yield from first + second
