"""How the same answers fare under another truth or judge."""

from collections.abc import Sequence

from blindtest.records.leaderboard import Change, Changes
from blindtest.scoring.contest import Contest
from blindtest.scoring.scorecard import Scored
from blindtest.scoring.standings import Names
from blindtest.scoring.wording import listed
from blindtest.stats.paired import p_value
from blindtest.stats.ranks import holm
from blindtest.stats.rounding import rounded, significant


def changes(runs: Sequence[Scored], earlier: Sequence[Sequence[Scored]], names: Names) -> Changes | None:
    """A group's ranked runs against the nearest earlier group that graded some of the same attempts."""
    attempts = {run.card.attempt for run in runs}
    related = [group for group in earlier if any(run.card.attempt in attempts for run in group)]
    if not related:
        return None
    now = runs[0].card
    # Where only one thing differs, the change can be put down to it.
    nearest = max(
        reversed(related), key=lambda g: (g[0].card.judge == now.judge, g[0].card.truth == now.truth)
    )
    then, before = nearest[0].card, {run.card.attempt: run for run in nearest}
    pairs = [(before[run.card.attempt], run) for run in runs if run.card.attempt in before]
    contest = Contest.on_panel_of(runs[0])
    tests = [p_value(contest.series(a.weights), contest.series(b.weights)) for a, b in pairs]
    rows = tuple(
        Change(
            attempt=new.card.attempt,
            strategy=new.card.strategy,
            name=names[new.card.run],
            before=old.card.raw_accuracy,
            after=new.card.raw_accuracy,
            difference=rounded(new.card.raw_accuracy - old.card.raw_accuracy),
            significant=significant(p),
        )
        for (old, new), p in zip(pairs, holm(tests), strict=True)
    )
    differs = [f"judge {then.judge}"] if then.judge != now.judge else []
    differs += [f"truth {then.truth}"] if then.truth != now.truth else []
    improved = then.judge == now.judge and now.truth_quality["strong"] > then.truth_quality["strong"]
    return Changes(f"Change from {listed(differs)}", then.judge, then.truth, _sentence(rows, improved), rows)


def _sentence(rows: Sequence[Change], truth_improved: bool) -> str:
    fell = [row.name for row in rows if row.significant and row.difference < 0]
    rose = [row.name for row in rows if row.significant and row.difference > 0]
    moves = [f"{listed(names)} {verb}" for names, verb in ((rose, "rose"), (fell, "fell")) if names]
    if not moves:
        return "No score moved by more than chance would explain."
    sentence = f"With the same answers, {'; '.join(moves)}."
    if fell and truth_improved:
        sentence += " A strategy that falls when the truth improves was probably matching the input's words."
    return sentence
