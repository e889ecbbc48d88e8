"""Writing the prompts, and getting a result for each concept that has none."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from blindtest.backtest.access import confinement
from blindtest.backtest.calls import Budget
from blindtest.backtest.options import Options
from blindtest.errors import InputError
from blindtest.ledger.store import Store
from blindtest.records.answers import Usage
from blindtest.records.base import Result, encode
from blindtest.records.research import Claim, Concept, Findings, Worklist
from blindtest.runtime.endpoints import refuse_echo
from blindtest.runtime.engine import EngineContext
from blindtest.runtime.temporary_folders import private_folder
from blindtest.runtime.work import CallFailed, Work
from blindtest.studies.research.coverage import ConceptState, states
from blindtest.studies.research.files import ResearchFiles
from blindtest.studies.research.prompts import render
from blindtest.studies.research.researchers import (
    AgentResearcher,
    Assignment,
    ModelResearcher,
    make_researcher,
)
from blindtest.studies.research.results import read_findings

C = TypeVar("C", bound=Claim)

JOBS = 3


class ResearchProgress(Result):
    folder: str
    researched: tuple[str, ...]
    """By this command."""
    concepts: tuple[ConceptState, ...]
    stopped: str | None
    """Why some concepts were not tried."""

    @property
    def incomplete(self) -> bool:
        return bool(self.stopped) or any(concept.state == "blocked" for concept in self.concepts)


def run(store: Store, strategy: str, settings: Mapping[str, object], options: Options) -> ResearchProgress:
    """`settings` are an agent's or a model's. With none, the prompts are left for an operator."""
    research = ResearchFiles(store, strategy)
    with store.exclusive(research.folder.replace("/", "-")), private_folder() as folder:
        worklist = research.planned_worklist()
        context = EngineContext(
            research.folder,
            folder,
            "diagnosis",
            store.cache,
            confinement(store, options),
            repeat=None,  # The results are the cache, and deleting one is how it is asked for again.
            note=store.note,
        )
        researcher = make_researcher(store, settings, context) if settings else None
        if options.max_cost is not None and not (researcher and researcher.priced):
            raise InputError('--max-cost needs a model with prices. Set "input_price" and "output_price".')
        results = research.results(worklist)
        todo = [concept for concept in worklist.concepts if concept.id not in results]
        with store.transaction():
            for concept in todo:
                store.write(research.prompt_path(concept), render(concept, worklist).encode())
        (store.root / research.folder / "results").mkdir(exist_ok=True)
        if not (researcher and todo):
            return ResearchProgress(research.folder, (), states(research, worklist), None)
        with store.watcher.progress(research.folder, 0, len(todo)) as advance:
            wave = _ResearchWork(research, worklist, todo, researcher, options, advance)
            researcher.run(wave)
    stopped = wave.stopped if len(wave.researched) < len(todo) else None
    return ResearchProgress(
        research.folder, tuple(wave.researched), states(research, research.worklist()), stopped
    )


class _ResearchWork(Work[Assignment, str]):
    """Work in which a reply that fails its checks is a failed try, and each outcome is written at once."""

    def __init__(
        self,
        research: ResearchFiles,
        worklist: Worklist,
        todo: Sequence[Concept],
        researcher: AgentResearcher | ModelResearcher,
        options: Options,
        advance: Callable[[], None],
    ) -> None:
        assignments = [Assignment(concept.id, render(concept, worklist)) for concept in todo]
        super().__init__(assignments, jobs=options.jobs or JOBS, on_result=lambda *_: advance())
        self._research, self._researcher, self._min_sources = research, researcher, worklist.min_sources
        self._concepts = {concept.id: concept for concept in todo}
        self._budget = Budget(options.max_cost)
        self.researched: list[str] = []
        self._spend(Usage())

    def done(self, item: Assignment, result: str, usage: Usage) -> None:
        try:
            findings = read_findings(result, "The reply was not usable", self._min_sources)
            refuse_echo(findings, self._researcher.secrets)
        except (InputError, ValueError) as flaw:
            self.fail(item, CallFailed("invalid_response", str(flaw), usage=usage))
            return
        concept, store = self._concepts[item.id], self._research.store
        with store.transaction():
            store.write(self._research.result_path(concept), encode(self._signed(findings)))
            self._research.set_blocked(concept, None)
        self.researched.append(item.id)
        super().done(item, result, usage)
        self._spend(usage)

    def fail(self, item: Assignment, error: CallFailed) -> None:
        super().fail(item, error)
        if item.id in self.failed:  # The hint may quote the agent, so only the kind goes into a file.
            self._research.set_blocked(self._concepts[item.id], error.failure.kind)
            self._research.store.note(f"{item.id} is blocked. {error}")
        self._spend(error.usage)

    def _spend(self, usage: Usage) -> None:
        self._budget.spend(usage)
        if self._budget.used_up:
            self.stop(self._budget.notice)

    def _signed(self, findings: Findings) -> Findings:
        """With its true author, and no source said to be opened that the author had no way to open."""

        def honest(claim: C) -> C:
            sources = (replace(s, opened=s.opened and self._researcher.can_open(s)) for s in claim.sources)
            return replace(claim, sources=tuple(sources))

        checked = (replace(honest(f), contrary=tuple(map(honest, f.contrary))) for f in findings.findings)
        return replace(findings, findings=tuple(checked), by=self._researcher.role)
