"""Checking distilled findings. A decision is an event at once; edits and rejections then make one version.

An event can never be erased, so an edit's text waits in this machine's state until it goes into the truth.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, get_args

from msgspec.structs import replace

from blindtest.backtest.importing.truth_versions import next_version, record_truth
from blindtest.backtest.missing_runs import missing_runs
from blindtest.intake.masking.configured import typed_text_masker
from blindtest.ledger import atomic
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.store import Store
from blindtest.records.checks import FindingCheck, FindingDecision
from blindtest.records.truth import Truth
from blindtest.studies.judging.labelling import Grader, decision_before
from blindtest.text.plurals import count

DECISIONS: tuple[FindingDecision, ...] = get_args(FindingDecision)
LONGEST_FINDING = 10_000


class Decided(NamedTuple):
    decision: FindingDecision
    text: str
    """An edit's, where this machine or the truth has it."""
    note: str


def distilled_findings(dataset: StoredDataset) -> dict[str, Truth]:
    """The newest truth's findings as their distiller wrote them, by case."""
    newest = dataset.newest_truths
    keys = {case: one.distilled.key for case, one in newest.items() if one.distilled}
    found: dict[str, Truth] = {}
    for version in reversed(dataset.versions):
        if len(found) == len(keys):
            break
        for case in keys.keys() - found.keys():
            truth = dataset.truths(version)[case]
            if truth.distilled and truth.distilled.key == keys[case] and not truth.distilled.revised:
                found[case] = truth
    return {case: truth for case, truth in found.items() if truth.answers and case not in dataset.erased}


class _Checks:
    """The live checks on a dataset's findings, and the truths that they call for."""

    def __init__(self, dataset: StoredDataset) -> None:
        self.dataset, self.findings = dataset, distilled_findings(dataset)
        self._newest = dataset.newest_truths
        self._checks: dict[str, dict[str, FindingCheck]] = defaultdict(dict)
        for id, check in dataset.store.live(FindingCheck).items():
            if check.dataset == dataset.id and check.finding == self._key(check.case):
                self._checks[check.case][id] = check

    def revisions(self) -> dict[str, Truth]:
        """The truths that the newest version does not have yet. A person's decision goes before a model's."""
        return {truth.case: truth for truth in self._called_for() if truth != self._newest[truth.case]}

    def _called_for(self) -> Iterator[Truth]:
        for case in (case for case, checks in self._checks.items() if checks):
            finding = replace(self.findings[case], closed=self._newest[case].closed)
            made = [(id, check) for id, check in self._checks[case].items() if check.decision]
            id, check = max(reversed(made), key=lambda one: not one[1].model, default=("", None))
            if not (check and finding.distilled) or check.decision == "accepted":
                yield finding
                continue
            distilled = replace(finding.distilled, revised=True)
            basis = f"{finding.basis}, and {check.decision} by a {'model' if check.model else 'person'}"
            if check.decision == "rejected":
                distilled = replace(distilled, quotes=())
                yield replace(finding, quality="unavailable", answers=(), basis=basis, distilled=distilled)
            elif text := self._saved_edit(case, id):  # Else it was made in another clone, which records it.
                yield replace(finding, answers=(text,), basis=basis, distilled=distilled)

    def _key(self, case: str) -> str:
        return truth.distilled.key if (truth := self.findings.get(case)) and truth.distilled else ""

    def _edit_path(self, case: str, check: str) -> Path:
        return self.dataset.store.edits_of(self.dataset.id, case) / check

    def _saved_edit(self, case: str, check: str) -> str:
        return path.read_bytes().decode() if (path := self._edit_path(case, check)).exists() else ""


class FindingChecker(_Checks):
    """One reviewer's decisions. Call it inside a transaction."""

    def __init__(self, dataset: StoredDataset, grader: Grader) -> None:
        super().__init__(dataset)
        self._grader, self._masked = grader, typed_text_masker(dataset.store, dataset.id)

    def own(self, case: str) -> Decided | None:
        for id, check in reversed(self._own(case).items()):
            if check.decision:
                text = self._edit(case, id) if check.decision == "edited" else ""
                return Decided(check.decision, text, check.why)
        return None

    def left_to_others(self, case: str) -> bool:
        """A person still checks what only a model has."""
        made = (check for check in self._checks[case].values() if check.decision)
        return not self.own(case) and any(self._grader.model or not check.model for check in made)

    def check(self, case: str, decision: FindingDecision, text: str, note: str) -> None:
        """Raises `ValueError` for an edit that cannot be a finding."""
        text = text.replace("\r\n", "\n").strip() if decision == "edited" else ""
        if decision == "edited" and not text:
            raise ValueError("an edit needs its text. Where the thread states no finding, reject it")
        if len(text) > LONGEST_FINDING:
            raise ValueError(f"a finding has at most {LONGEST_FINDING:,} characters. Shorten it")
        typed, text, note = text, self._masked(text), self._masked(note.strip())
        if self.findings[case].answers[0].split() in (typed.split(), text.split()):
            decision, text = "accepted", ""
        if self.own(case) != (decision, text, note):
            self._record(case, decision, text, note)

    def undo(self, case: str) -> None:
        if self.own(case):
            id, earlier = decision_before(self.dataset.store, [*self._own(case).values()][-1])
            if id and earlier:
                text = self._edit(case, id) if earlier.decision == "edited" else ""
                self._record(case, earlier.decision, text, earlier.why, restores=id)
            else:
                self._record(case, None, "", "")

    def _own(self, case: str) -> dict[str, FindingCheck]:
        return {id: check for id, check in self._checks[case].items() if self._grader.gave(check)}

    def _edit(self, case: str, check: str) -> str:
        newest = self._newest[case]
        recorded = "".join(newest.answers) if newest.distilled and newest.distilled.revised else ""
        return self._saved_edit(case, check) or recorded

    def _record(
        self, case: str, decision: FindingDecision | None, text: str, note: str, restores: str | None = None
    ) -> None:
        (who, model), earlier = self._grader, tuple(self._own(case))
        about = self.dataset.id, case, self._key(case)
        check = FindingCheck(*about, decision, model, restores, who=who, why=note, supersedes=earlier)
        id = self.dataset.store.add_event(check)
        if text:  # Before the event reaches the disk, so that no edit is ever without its text.
            (path := self._edit_path(case, id)).parent.mkdir(parents=True, exist_ok=True)
            atomic.write_one(path, text.encode())
        others = {other: one for other, one in self._checks[case].items() if other not in earlier}
        self._checks[case] = others | {id: check}


def record_revisions(store: Store, dataset: str) -> None:
    """Put all the edits and rejections that wait into one truth version."""
    with store.transaction():
        stored = StoredDataset(store, dataset)
        if not (revisions := _Checks(stored).revisions()):
            return
        version = next_version(stored)
        record_truth(stored, version, stored.newest_truths | revisions)
    said = f'Recorded truth {version} of "{dataset}", with {count(len(revisions), "changed finding")}.'
    if missing_runs(StoredDataset(store, dataset)):
        said += f" To bring the board up to date: blindtest update --dataset {dataset}"
    store.note(said)
