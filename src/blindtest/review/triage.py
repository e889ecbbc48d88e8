"""The triage queue: one run's errors. It is not blind, as the question is why this strategy went wrong."""

from collections.abc import Sequence

from blindtest.backtest.evidence import EvidenceLoader
from blindtest.errors import InputError
from blindtest.ledger.layout import RunName
from blindtest.ledger.store import Store
from blindtest.records.base import opaque_id
from blindtest.records.tasks import TASKS
from blindtest.review.session import CardView, Choice, Passage, Refused, ReviewSession, more_in_holdout
from blindtest.studies.judging.labelling import Grader
from blindtest.studies.judging.sampling import runs_to_review
from blindtest.studies.verdicts import triage
from blindtest.studies.verdicts.verdict_run import load_verdicts
from blindtest.text import printable
from blindtest.text.markup import to_html
from blindtest.text.plurals import count


class TriageSession(ReviewSession):
    queue = "triage"

    def __init__(
        self, store: Store, grader: Grader, panel: str | None, run: str | None, holdout: bool
    ) -> None:
        if grader.model:
            raise InputError("Only a person confirms why an error happened. Leave out --model.")
        super().__init__(store, grader)
        loader = EvidenceLoader(store)
        runs = runs_to_review(loader, panel, run)
        self._run, self._holdout = runs[0] if run else _verdict_run(loader, runs), holdout
        self.title = f"Errors of {RunName.parse(self._run).strategy}"
        closed = triage.list_errors(store, self._run, holdout=holdout).closed  # This records the look.
        with self.current():
            store.note(f"{self._run}: {count(len(self.waiting()), 'error')} to triage.")
        if closed:
            store.note(more_in_holdout(closed))

    def load(self) -> None:
        loader = EvidenceLoader(self.store)
        evidence, rows = load_verdicts(loader, self._run)
        errors = triage.sort_errors(self.store, evidence, rows, opened=self._holdout).errors
        erased = loader.dataset(evidence.dataset.id).erased
        self._mistakes = {opaque_id(one.case): one for one in errors if one.case not in erased}
        self._rows = {row.case: row for row in rows}

    def cards(self) -> list[str]:
        return list(self._mistakes)

    def knows(self, id: str) -> bool:
        return id in self._mistakes

    def view(self, id: str) -> CardView:
        one = self._mistakes[id]
        row = self._rows[one.case]
        about = f"Case {one.case}" + (f", of {one.date}" if one.date else "")
        about += f". Proposed: {triage.BUCKET_NAMES[one.proposed]} ({one.because})."
        if one.bucket and one.who != self.grader.name:
            about += f" {one.who} has chosen already."
        truth = tuple(Passage(to_html(text)) for text in row.truth)
        return CardView(to_html(row.input), truth, row.quality, to_html(row.answer), printable(about))

    def choice(self, id: str) -> Choice | None:
        """An error has one bucket, whoever chose it."""
        one = self._mistakes[id]
        return Choice(one.bucket, one.note, False, one.amendment, one.live_gap) if one.bucket else None

    def choose(self, id: str, choice: Choice) -> None:
        case = self._mistakes[id].case
        _check(choice, failed=bool(self._rows[case].error))
        self._mistakes[id] = triage.confirm(
            self.store,
            self._run,
            case,
            choice.value,
            choice.note,
            amendment=choice.amendment,
            live_gap=choice.live_gap,
            holdout=self._holdout,
            who=self.grader.name,
        )

    def undo(self, id: str) -> None:
        raise Refused("A bucket cannot be taken back. Choose another in its place.")


def _check(choice: Choice, *, failed: bool) -> None:
    """What `triage` would refuse by the names of its flags, said by the names of the page's controls."""
    if choice.value not in triage.BUCKET_NAMES:
        raise Refused(f'"{choice.value}" is not a bucket.')
    if not choice.note.strip():
        raise Refused("Say why in the note, for whoever reads the ledger later.")
    if choice.live_gap and choice.value != "era":
        raise Refused("“Still an error today” is only for an era artifact. Untick it.")
    if choice.amendment.strip() and choice.value == "weak-truth":
        raise Refused("A weak truth teaches nothing. Empty “Add to the prompt”, or choose another bucket.")
    if failed and choice.value != "miss":
        raise Refused("The strategy failed here, which no date or label excuses. Choose “Genuine miss”.")


def _verdict_run(loader: EvidenceLoader, runs: Sequence[str]) -> str:
    """The first that can be triaged, or else the first, for triage to say why it cannot."""
    return next(
        (id for id in runs if TASKS[loader.panel(RunName.parse(id).panel).dataset.task].labelled), runs[0]
    )
