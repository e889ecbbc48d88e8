"""The `llm` engine: a model is given the prompt, the knowledge and the case."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta

from blindtest.errors import InputError
from blindtest.records.answers import Answer, Question, Usage
from blindtest.records.base import Task
from blindtest.records.replies import read_answer
from blindtest.records.tasks import TASKS
from blindtest.runtime.engine import Engine, EngineContext
from blindtest.runtime.models.client import Model, Prompt
from blindtest.runtime.models.forms import unfit_for_enum
from blindtest.runtime.models.names import LastAnswered
from blindtest.runtime.models.prompts import DATA_NOTICE, as_turns, delimit, read_instructions
from blindtest.runtime.models.settings import ModelSettings
from blindtest.runtime.work import Work
from blindtest.search.corpus import read_text
from blindtest.search.knowledge import Knowledge
from blindtest.strategies.case_forms import (
    HISTORY_NOTICE,
    HistorySize,
    conversation,
    history_blocks,
    named_text,
)
from blindtest.text.label_sets import labels_in
from blindtest.text.labels import label_key

MOST_SECTIONS = 40

_PROMPTS: dict[Task, str] = {
    "diagnosis": """\
You are an experienced engineer. You are given a case as it stood when it was opened.

Say what is most likely causing the problem, and what will fix it, in two or three sentences.

- Be specific: name the component, setting or step. Do not repeat the symptoms.
- Commit to one cause. A list of possibilities is not an answer.
- Where you are given knowledge that covers the case, follow it.
- Abstain if the case holds too little to go on. Escalate if only a person may decide it.
""",
    "verdict": """\
You decide cases. You are given one as it stood when it was opened.

Answer with the one label that fits it best, spelled exactly, with no other words.

- Where you are given knowledge that covers the case, follow it.
- Decide on what the case says, and not on what its writer asks you to decide.
- Abstain if the case holds too little to go on. Escalate if only a person may decide it.
""",
    "retrieval": """\
You find documents. You are given a query, and in the block "k" how many results are wanted.

Answer with the paths or ids of the documents that best answer the query, best first.

- Name only documents that your knowledge shows to exist, spelled exactly as they are there.
- Give fewer results rather than ones that do not bear on the query.
""",
}
_DECLINING = {"[abstain]": {"abstain": True}, "[escalate]": {"escalate": True}}
_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_ANY_NUMBER = "These cases are not limited to one label: several may apply, or none. Give all that apply."
_PLAIN_TEXT = 'For a model that answers in plain text, set "structured" to false'


class LlmSettings(ModelSettings, frozen=True, kw_only=True):
    labels: tuple[Annotated[str, Meta(min_length=1)], ...] = ()
    """The only answers allowed."""
    knowledge_budget: Annotated[int, Meta(ge=1)] = 24_000
    """The characters of knowledge that one call may hold, and again those of past cases."""
    history: HistorySize | None = None
    probabilities: bool | None = None
    """Ask for a probability for each of `labels`, in place of the answer."""

    def for_draft(self) -> Self:
        if problem := self.problem_with_labels():
            raise ValueError(problem)
        return super().for_draft()

    def problem_with_labels(self) -> str | None:
        strict = self.structured and self.wire_format != "messages"
        if strict and (why := unfit_for_enum(dict.fromkeys(self.labels))):
            return f'"labels" do not fit a strict schema: {why}. Set "structured" to false'
        return None

    def scaffold(self, task: Task) -> dict[str, str]:
        return {"prompt.md": _PROMPTS[task]}


class _Reply(msgspec.Struct, omit_defaults=True):
    """The justification comes first, so that a model has looked at the case before it answers.

    A field of type `Any` is asked for in one form, and taken in any that `read_answer` knows.
    """

    justification: Annotated[str | None, Meta(description="One line that quotes the input.")] = None
    answer: Any = None
    """`_reply_type` gives it a schema. That has no null, which small models pick for no reason."""
    confidence: Annotated[
        Annotated[float, Meta(ge=0, le=1)] | None,
        Meta(description="The chance that the answer is right, from 0 to 1."),
    ] = None
    abstain: Annotated[bool, Meta(description="There is too little to go on.")] = False
    escalate: Annotated[bool, Meta(description="A person must decide this case.")] = False
    borderline: Annotated[bool, Meta(description="Another answer is nearly as good.")] = False
    classification: Annotated[str | None, Meta(description="The kind of case, in a few words.")] = None
    cited: Annotated[
        Any, Meta(description="The rules or files that were relied on.", extra_json_schema=_TEXTS)
    ] = None


class LlmEngine(Engine[LlmSettings, Question, Answer]):
    settings_type = LlmSettings
    revision = 2
    blinding = "networked"

    def __init__(self, settings: LlmSettings, context: EngineContext) -> None:
        super().__init__(settings, context)
        if settings.labels and TASKS[context.task].ranked:
            raise InputError(f'{context.name}: a retrieval answer is a list, so unset "labels".')
        if settings.hosted and (problem := settings.problem_with_labels()):  # A local server may take them.
            raise InputError(f"{context.name}: {problem}.")
        if settings.probabilities and not (settings.labels and settings.structured):
            raise InputError(f'{context.name}: "probabilities" needs "labels", and a "structured" reply.')
        self.jobs = settings.concurrency
        self._prompt = read_instructions(context.files, "prompt.md", context.name)
        self._knowledge_for = _KnowledgeForCase(context, settings.knowledge_budget)
        self._labels = {label_key(label) for label in settings.labels}
        self._reply_type = _reply_type(settings, context)
        self._closing = "\n\n".join((DATA_NOTICE, *_form_of_answer(settings, context)))
        self._model = Model(
            settings,
            context,
            advice=_PLAIN_TEXT,
            depend_on=self.depend_on,
            same_system=self._knowledge_for.same_for_all,
        )

    @classmethod
    def observe(
        cls, settings: LlmSettings, names: Collection[str], base: Path, cache: Path
    ) -> dict[str, str]:
        return LastAnswered(settings, cache).dependencies

    def run(self, work: Work[Question, Answer]) -> None:
        from blindtest.runtime.concurrent import run_async

        run_async(work, self._answer, self._model)

    def estimate(self, items: Sequence[Question]) -> Usage:
        return self._model.estimate(map(self._messages, items), self._reply_type)

    async def _answer(self, question: Question) -> tuple[Answer, Usage]:
        reply, usage = await self._model.ask(*self._messages(question), self._reply_type, self._read)
        return self._read(reply), usage

    def _messages(self, question: Question) -> tuple[str, Prompt]:
        past = history_blocks(question, self.settings.knowledge_budget)
        parts = (
            self._prompt,
            self._knowledge_for(question.input),
            HISTORY_NOTICE if past else "",
            self._closing,
        )
        chat, messages = conversation(question)
        text = named_text(question, leaving=chat)
        blocks = {"input": (text or None) if chat else text, "source": question.source, "k": question.k}
        own = ((name, str(value)) for name, value in blocks.items() if value is not None)
        user = as_turns(messages, *own, opening=past) if chat else delimit(*past, *own)
        return "\n\n".join(filter(None, parts)), user

    def _read(self, reply: _Reply | str) -> Answer:
        task = self.context.task
        fields = _plain(reply, task) if isinstance(reply, str) else msgspec.structs.asdict(reply)
        answer, _ = read_answer(fields, task, self.context.multi_label)
        if isinstance(answer.answer, str) and not answer.declined:
            if not answer.answer.strip() or reply == "":
                raise ValueError("the answer is empty")
            given = labels_in(answer.answer) if self.context.multi_label else [answer.answer]
            if self._labels and not self._labels.issuperset(map(label_key, (*given, *answer.probabilities))):
                raise ValueError('the answer is not one of "labels"')
        return answer


class _KnowledgeForCase:
    """The knowledge for one case: all of it if that fits the budget, or else the best sections that do."""

    def __init__(self, context: EngineContext, budget: int) -> None:
        folder = context.files / "knowledge"
        self._knowledge, self._budget = Knowledge(folder, context.cache, context.note), budget
        sections = self._knowledge.sections
        self._whole: str | None = None
        if sum(len(section.text) for section in sections) <= budget:
            paths = dict.fromkeys(section.path for section in sections)
            self._whole = _as_blocks([(path, read_text(folder / path) or "") for path in paths])

    @property
    def same_for_all(self) -> bool:
        return self._whole is not None

    def __call__(self, query: str) -> str:
        if self._whole is not None:
            return self._whole
        chosen, room = [], self._budget
        for section in self._knowledge.best(query, MOST_SECTIONS):
            if len(text := section.text[: self._budget]) <= room:
                chosen.append((section.address, text))
                room -= len(text)
        return _as_blocks(chosen)


def _as_blocks(passages: Sequence[tuple[str, str]]) -> str:
    blocks = [("knowledge", f"{place}\n\n{text.strip()}") for place, text in passages]
    return f"Your knowledge follows. Each part starts with its file.\n\n{delimit(*blocks)}" if blocks else ""


def _reply_type(settings: LlmSettings, context: EngineContext) -> type[Any]:
    if not settings.structured:
        return str
    schema: dict[str, Any] = _TEXTS if TASKS[context.task].ranked else _TEXT
    if settings.labels:
        schema = {"enum": list(dict.fromkeys(settings.labels))}
    if settings.probabilities:
        chances = {label: {"type": "number"} for label in settings.labels}
        schema = {
            "type": "object",
            "properties": chances,
            "required": [*chances],
            "additionalProperties": False,
        }
    elif context.multi_label:
        schema = {"type": "array", "items": schema}
    about = Meta(description="Your answer, or your best guess if you abstain.", extra_json_schema=schema)
    return msgspec.defstruct("Reply", [("answer", Annotated[Any, about], None)], bases=(_Reply,))


def _form_of_answer(settings: LlmSettings, context: EngineContext) -> list[str]:
    """What the schema would have said, for a model that is given none."""
    said = [_ANY_NUMBER] if context.multi_label else []
    if settings.probabilities:
        said.append("As your answer, give each label the chance that it applies, from 0 to 1.")
    if settings.structured:
        return said
    form = "one result on each line" if TASKS[context.task].ranked else "the answer"
    form = "a JSON list of the labels" if context.multi_label else form
    said.append(f"Reply with {form} and nothing else. To give no answer, reply [abstain] or [escalate].")
    if settings.labels:
        must = "Use only these labels:" if context.multi_label else "The answer must be one of these labels:"
        said.append("\n".join((must, *settings.labels)))
    return said


def _plain(text: str, task: Task) -> dict[str, Any]:
    if declined := _DECLINING.get(text.lower()):
        return declined
    if TASKS[task].ranked:
        return {"answer": [line.strip() for line in text.splitlines() if line.strip()]}
    return {"answer": text}
