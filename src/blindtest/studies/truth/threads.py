"""Which threads a distiller has yet to read, and the truth that its finding makes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from blindtest.distillers.protocol import Finding, ThreadItem, thread_item
from blindtest.errors import InputError
from blindtest.ledger.datasets import StoredDataset
from blindtest.ledger.folders import is_external
from blindtest.records.base import digest
from blindtest.records.tasks import TASKS
from blindtest.records.truth import Distilled, Truth, Turn


@dataclass
class Threads:
    """A dataset's threads, as they stand for one distiller. All is by case id."""

    distiller: str
    newest: Mapping[str, Truth]
    unread: dict[str, ThreadItem] = field(default_factory=dict)
    read: dict[str, Truth] = field(default_factory=dict)
    """What this distiller has made of the same thread, in this truth version or an earlier one."""
    edited: dict[str, Truth] = field(default_factory=dict)
    """Truths that a reviewer wrote or rejected, or that were supplied later. No distiller replaces them."""

    @property
    def items(self) -> list[ThreadItem]:
        """Equal cases are asked about once."""
        return list({item.id: item for item in self.unread.values()}.values())

    def truths(self, findings: Mapping[str, Finding]) -> dict[str, Truth]:
        """Every case's truth, given findings by item id. A thread without one keeps the truth that it has."""
        fresh = {
            case: _distilled(self.newest[case], findings[item.id], self.distiller)
            for case, item in self.unread.items()
            if item.id in findings
        }
        return {**self.newest, **self.read, **self.edited, **fresh}


class Backlog(NamedTuple):
    distiller: str
    threads: int
    external: bool


def sort_threads(dataset: StoredDataset, distiller: str) -> Threads:
    if not TASKS[dataset.task].free_text:
        raise InputError(
            f'"{dataset.id}" is a {dataset.task} dataset. Only a diagnosis has a finding to distil.'
        )
    versions = [dataset.truths(version) for version in dataset.versions]
    threads = Threads(distiller, versions[-1])
    for case in dataset.cases.values():
        history = [truths[case.id] for truths in versions]
        if case.id in dataset.erased or not (turns := _turns(history[-1])):
            continue
        distilled = [truth for truth in history if truth.distilled and truth.thread == turns]
        if _is_revised(history[-1]) or _was_supplied(dataset.since_export(case.id)):
            threads.edited[case.id] = history[-1]
        elif distilled and not history[-1].distilled and _is_revised(distilled[-1]):
            threads.edited[case.id] = distilled[-1]  # The same export has been taken in again since.
        elif own := [truth for truth in distilled if _is_current(truth, distiller)]:
            threads.read[case.id] = own[-1]
        else:
            threads.unread[case.id] = thread_item(case.input, turns)
    if not (threads.unread or threads.read or threads.edited):
        raise InputError(
            f'No case of "{dataset.id}" has a thread or an outcome to distil. '
            f"Add an export that has the comments: `blindtest truth FILE --dataset {dataset.id}`."
        )
    return threads


def backlog(dataset: StoredDataset) -> Backlog | None:
    """What waits for the distiller that most findings are by, in the newest truth that has any."""
    for version in reversed(dataset.versions if dataset.store.names("distillers") else ()):
        if made := Counter(t.distilled.by for t in dataset.truths(version).values() if t.distilled):
            [(by, _)] = made.most_common(1)
            n = waiting_threads(dataset, by)
            return Backlog(by, n, is_external(dataset.store, "distiller", by)) if n else None
    return None


def waiting_threads(dataset: StoredDataset, distiller: str) -> int:
    """How many cases have an outcome that no distiller's finding or person's edit stands for yet."""
    threads = sort_threads(dataset, distiller)
    due = [*threads.unread, *threads.read]
    return sum(not threads.newest[case].distilled for case in due)


def _turns(truth: Truth) -> tuple[Turn, ...]:
    """An outcome that was imported as plain text is read as a thread of one message."""
    return truth.thread or tuple(Turn("other", text) for text in truth.answers)


def _is_revised(truth: Truth) -> bool:
    return bool(truth.distilled and truth.distilled.revised)


def _was_supplied(history: Sequence[Truth]) -> bool:
    """Whether the newest text is neither a distiller's nor what was imported, at first or with its thread."""
    newest = history[-1]
    first = next(truth for truth in history if truth.thread == newest.thread or not newest.thread)
    return not newest.distilled and bool(first.distilled or newest.answers != first.answers)


def _is_current(truth: Truth, distiller: str) -> bool:
    made = truth.distilled
    return bool(made and made.by == distiller and made.key == _key(truth.thread, truth.answers, made.quotes))


def _key(thread: Sequence[Turn], answers: Sequence[str], quotes: Sequence[str]) -> str:
    return digest(thread, answers, quotes)


def _distilled(before: Truth, reply: Finding, distiller: str) -> Truth:
    thread, answers = _turns(before), (reply.finding,) if reply.finding else ()
    return replace(
        before,
        quality="strong" if answers else "unavailable",
        answers=answers,
        basis=f"distilled by {distiller}" if answers else f"{distiller} found no cause or fix in the thread",
        thread=thread,
        distilled=Distilled(distiller, _key(thread, answers, reply.quotes), reply.quotes),
    )
