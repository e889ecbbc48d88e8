"""How steady a strategy or judge is: the same questions twice, with the cache bypassed."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from blindtest.backtest.calls import RESUME, Budget, Outcome, call_all
from blindtest.backtest.engines import LoadedManifest, load_manifest, open_engine
from blindtest.backtest.options import Options
from blindtest.backtest.predict import open_strategy
from blindtest.backtest.queue import Queue
from blindtest.errors import Incomplete, InputError, suggest
from blindtest.ledger import layout
from blindtest.ledger.folders import folder_ids
from blindtest.ledger.journal import Journal
from blindtest.ledger.layout import Role
from blindtest.ledger.panels import StoredPanel, load_panel
from blindtest.ledger.runs import attempt_ids
from blindtest.ledger.store import Store
from blindtest.records.answers import Answer, Predictions
from blindtest.records.base import Result
from blindtest.records.checks import Consistency
from blindtest.records.runs import Ruling
from blindtest.records.scores import Interval
from blindtest.stats.intervals import wilson
from blindtest.stats.rounding import rounded
from blindtest.studies.judging.checking import record_check, resumable
from blindtest.text.labels import same_label


class ChangedReply(Result):
    """What was said about one case each time."""

    case: str
    first: str
    second: str


class ConsistencyResult(Result):
    subject: str
    panel: str
    n: int
    """The cases that got a reply both times."""
    flip_rate: float
    interval: Interval
    flipped: tuple[str, ...]
    replies: tuple[ChangedReply, ...]
    """For the dev cases among those that flipped."""
    errors: int
    """The cases that failed either time. They are not in `n`."""
    failed: tuple[str, ...]
    event: str


@dataclass(frozen=True)
class _RepeatedWork:
    reply_type: type[Answer | Ruling]
    case_of: Mapping[str, str]
    ask: Callable[[Journal[Any], Budget], Outcome[Any]]
    """Starts the engine afresh, so that it cannot remember the first round."""


def consistency(store: Store, name: str, panel: str, options: Options) -> ConsistencyResult:
    """Ask twice, and record how many cases flipped."""
    stored, (role, id) = load_panel(store, panel), _find(store, name)
    subject = load_manifest(store, role, id, stored.dataset.task)
    if subject.external:
        raise InputError(f"{subject.folder.path} works elsewhere, so it cannot be asked again from here.")
    work = (_for_strategy if role == "strategy" else _for_judge)(store, subject, stored, options)
    with ExitStack() as stack:
        budget, rounds = Budget(options.max_cost), []
        for number in (1, 2):
            journal = stack.enter_context(resumable(store, subject, work.reply_type, stored.pins(), number))
            rounds.append(_replies(store, work, work.ask(journal, budget)))
        first, second = rounds
        both = [case for case in stored.cases if case.id in first and case.id in second]
        if not both:
            raise Incomplete(f"{subject.folder.path} replied to no case both times. {RESUME}")
        flips = [case for case in both if not _same(first[case.id], second[case.id])]
        failed = sorted(set(work.case_of.values()).difference(case.id for case in both))
        finding = Consistency(subject.folder.path, panel, len(both), tuple(c.id for c in flips), len(failed))
        event = record_check(store, subject, finding)
    return ConsistencyResult(
        subject=finding.subject,
        panel=panel,
        n=finding.n,
        flip_rate=rounded(len(flips) / finding.n),
        interval=wilson(len(flips), finding.n),
        flipped=finding.flipped,
        replies=tuple(
            ChangedReply(c.id, _said(first[c.id]), _said(second[c.id])) for c in flips if c.split == "dev"
        ),
        errors=finding.errors,
        failed=tuple(failed),
        event=event,
    )


def _find(store: Store, name: str) -> tuple[Role, str]:
    roles: tuple[Role, ...] = ("strategy", "judge")
    known = {layout.folder(role, id): (role, id) for role in roles for id in folder_ids(store, role)}
    matches = [path for path, (_, id) in known.items() if name.rstrip("/") in (path, id)]
    if len(matches) > 1:
        raise InputError(f'"{name}" is both a strategy and a judge. Write {" or ".join(matches)}.')
    if not matches:
        names = known if "/" in name else [id for _, id in known.values()]
        raise InputError(f'There is no strategy or judge "{name}". {suggest(name, names)}')
    return known[matches[0]]


def _for_strategy(
    store: Store, strategy: LoadedManifest, panel: StoredPanel, options: Options
) -> _RepeatedWork:
    if strategy.settings.components():
        store.note(f"{strategy.id} reads recorded answers, so it cannot flip. Check its components too.")

    def ask(journal: Journal[Answer], budget: Budget) -> Outcome[Answer]:
        with open_strategy(store, strategy, panel, options, repeat=None) as opened:
            return opened.ask(journal, budget)

    case_of = {id: case for id, case in panel.case_of.items() if case not in panel.dataset.erased}
    return _RepeatedWork(Answer, case_of, ask)


def _for_judge(store: Store, judge: LoadedManifest, panel: StoredPanel, options: Options) -> _RepeatedWork:
    """One recorded answer for each case, picked by its hash, since several would not be independent."""
    queue = Queue(panel, panel.dataset.newest_version)
    for attempt in attempt_ids(store, panel=panel.id):
        queue.add_predictions(store.read(layout.predictions(attempt), Predictions).predictions)
    case_of = queue.case_of()
    if not (items := list({case_of[item.id]: item for item in queue.items()}.values())):
        raise InputError(
            f'Panel "{panel.id}" has no answers for {judge.id} to grade. '
            f"Record some first: `blindtest run STRATEGY --panel {panel.id}`."
        )

    def ask(journal: Journal[Ruling], budget: Budget) -> Outcome[Ruling]:
        with open_engine(store, judge, panel.dataset.task, options, repeat=None) as engine:
            return call_all(store, engine, items, options, journal, budget)

    return _RepeatedWork(Ruling, {item.id: case_of[item.id] for item in items}, ask)


def _replies(store: Store, work: _RepeatedWork, outcome: Outcome[Any]) -> dict[str, Answer | Ruling]:
    """By case. Some errors are a finding, but a round that was cut short has measured nothing."""
    if outcome.unfinished:
        trouble = outcome.explain(work.case_of, "case", "reply")
        if outcome.stopped or len(outcome.unfinished) == outcome.asked:
            raise Incomplete(f"{trouble}\n{RESUME}")
        store.note(trouble)
    done = outcome.journal.done
    return {case: done[id].result for id, case in work.case_of.items() if id in done}


def _same(first: Answer | Ruling, second: Answer | Ruling) -> bool:
    one, other = _gist(first), _gist(second)
    return same_label(one, other) if isinstance(one, str) and isinstance(other, str) else one == other


def _gist(reply: Answer | Ruling) -> object:
    """What must stay the same. A confidence and a judge's reason may vary."""
    if isinstance(reply, Ruling):
        return reply.grade
    if reply.declined:
        return reply.abstain, reply.escalate
    return reply.answer if isinstance(reply.answer, str) else list(reply.answer)


def _said(reply: Answer | Ruling) -> str:
    if isinstance(reply, Ruling):
        return reply.grade
    if reply.declined:
        return "(escalated)" if reply.escalate else "(abstained)"
    return reply.answer if isinstance(reply.answer, str) else ", ".join(hit.path for hit in reply.answer)
