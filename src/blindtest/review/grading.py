"""The blind queues: answers from all the runs of a group, without their strategies or the judge's grades."""

from collections.abc import Iterator, Sequence
from typing import Literal

from blindtest.backtest.evidence import EvidenceLoader
from blindtest.errors import suggest
from blindtest.ledger.store import Store
from blindtest.records.runs import GRADES
from blindtest.review.cards import Card, read_cards
from blindtest.review.session import CardView, Choice, Passage, Refused, ReviewSession, messages
from blindtest.scoring.scorecard import Scored
from blindtest.studies.holdout.looks import disclose_in_review
from blindtest.studies.judging.labelling import Grader, Labeller
from blindtest.studies.judging.overriding import LabelOverrides
from blindtest.studies.judging.sampling import (
    Asked,
    borderline_queue,
    choose_group,
    erased_answers,
    runs_beside,
    sample_queue,
)
from blindtest.studies.truth.thread_messages import as_messages
from blindtest.text.markup import to_html
from blindtest.text.plurals import agreeing, count


class GradingSession(ReviewSession):
    def __init__(
        self,
        store: Store,
        grader: Grader,
        queue: Literal["sample", "borderline"],
        panel: str | None,
        run: str | None,
    ) -> None:
        super().__init__(store, grader)
        self.queue, self.title = queue, "Random sample" if queue == "sample" else "Borderline answers"
        self._first = first = choose_group(EvidenceLoader(store), panel, run)[0].card
        self.asked: dict[str, Asked] = {}
        self.texts: dict[str, Card] = {}
        with self.current():
            waiting = count(len(self.waiting()), "answer")
        store.note(
            f"Panel {first.panel}, judge {first.judge}, truth {first.truth}: "
            f"{waiting} to grade in the {queue} queue."
        )
        if closed := sum(card.holdout for card in self.texts.values()):
            held = agreeing(closed, "is to a holdout case", "are to holdout cases")
            store.note(f"{closed:,} in this queue {held}: do not tune a strategy on what you read.")

    def load(self) -> None:
        loader = EvidenceLoader(self.store)
        group = runs_beside(self.store, self._first.run)
        self._labeller, self._overrides = Labeller(self.store, self.grader), LabelOverrides(self.store, group)
        queue = {one.id: one for one in self._queue(loader, group)}
        known = self.asked | queue
        erased = {group[0].cases[at] for at in group[0].erased} if group else set()
        lost = erased_answers(loader, group)
        self._order = list(queue)
        self.asked = {
            id: one for id, one in known.items() if one.subject.case not in lost.get(one.run, erased)
        }
        new = [one for id, one in self.asked.items() if id not in self.texts]
        self.texts |= read_cards(loader, new)
        if closed := {one.subject.case for one in new if self.texts[one.id].holdout}:
            disclose_in_review(self.store, loader.dataset(self._first.dataset), closed)
        self.texts = {id: self.texts[id] for id in self.asked}

    def _queue(self, loader: EvidenceLoader, group: Sequence[Scored]) -> list[Asked]:
        labeller = self._labeller
        if self.queue == "sample":
            return sample_queue(loader, group, labeller) if group else []
        flagged = borderline_queue(loader, group, self.grader)
        return [one for one in flagged if labeller.own(one.subject) or one.waits_for(labeller)]

    def cards(self) -> list[str]:
        return self._order

    def knows(self, id: str) -> bool:
        return id in self.asked

    def view(self, id: str) -> CardView:
        card = self.texts[id]
        return CardView(to_html(card.input), tuple(_passages(card)), card.quality, to_html(card.answer))

    def choice(self, id: str) -> Choice | None:
        subject = self.asked[id].subject
        if not ((label := self._labeller.own(subject)) and label.grade):
            return None
        return Choice(label.grade, label.why, self._overrides.stand(self._labeller.ids(subject)))

    def choose(self, id: str, choice: Choice) -> None:
        asked, grade = self.asked[id], next((g for g in GRADES if g == choice.value), None)
        if grade is None:
            raise Refused(f'"{choice.value}" is not a grade. {suggest(choice.value, GRADES)}')
        if choice.override and self.grader.model:
            raise Refused("An override is a person's grade, so a model cannot give one.")
        if choice.override and not choice.note.strip():
            raise Refused("An override needs a note. Say why, for whoever reads the ledger later.")
        if self.choice(id) == Choice(
            grade, self._labeller.as_stored(asked.subject, choice.note), choice.override
        ):
            return
        self._overrides.withdraw(self._labeller.ids(asked.subject))
        label = self._labeller.label(asked.subject, grade, choice.note, asked.sample)
        if choice.override:
            self._overrides.give(label, asked.at)

    def undo(self, id: str) -> None:
        asked = self.asked[id]
        self._overrides.withdraw(self._labeller.ids(asked.subject))
        self._overrides.give_again(self._labeller.undo(asked.subject), asked.at)


def _passages(card: Card) -> Iterator[Passage]:
    for text in card.truth:
        turns = as_messages(text, card.thread) if len(card.truth) == 1 else []
        yield from messages(turns) if turns else [Passage(to_html(text))]
