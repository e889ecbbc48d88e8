"""What people and probes have shown of a group's judge and of its distilled truth."""

from blindtest.records.checks import Calibration, FindingCheck
from blindtest.records.leaderboard import FindingsCheck, GraderAgreement, JudgeCheck
from blindtest.scoring.corrected import Agreement
from blindtest.scoring.history import History, flip_words, flips
from blindtest.scoring.rulings import in_order
from blindtest.scoring.scorecard import Scored
from blindtest.scoring.wording import listed, percent
from blindtest.text.plurals import agreeing, count

_FEWEST_SHARED = 10
"""Answers with two labels. A judge may well beat people's agreement on fewer, by chance."""


def findings_check(run: Scored, history: History) -> FindingsCheck | None:
    """How many of the panel's findings a person has checked, and how many of those stood."""
    if not run.findings:
        return None
    decisions = {
        check.finding: check.decision
        for check in in_order(history.events, FindingCheck)
        if check.dataset == run.card.dataset and check.decision and not check.model
    }
    made = [decision for key in run.findings if (decision := decisions.get(key))]
    stood, findings = made.count("accepted"), count(len(run.findings), "distilled finding")
    sentence = (
        f"A person has checked {len(made):,} of the {findings}, and {stood:,} stood."
        if made
        else f"No person has checked any of the {findings}: "
        f"`blindtest review --queue findings --panel {run.card.panel}`."
    )
    return FindingsCheck(len(run.findings), len(made), stood, sentence)


def judge_check(run: Scored, history: History) -> JudgeCheck:
    """How the judge compares with people, on this dataset if they have labelled it, and its newest probes."""
    judge, events = run.card.judge, history.events
    checks = [event for event in in_order(events, Calibration) if event.judge == judge]
    elsewhere = (Agreement(event.n, event.agreement, event.kappa) for event in reversed(checks) if event.n)
    labelled = here if (here := history.agreement(run)).labels else next(elsewhere, None)
    probes = next((event.probes for event in reversed(checks) if event.probes), ())
    findings = [_agreement(labelled)] if labelled else []
    if probes:
        passed, asked = sum(probe.passed for probe in probes), sum(probe.n for probe in probes)
        missed = [probe.name for probe in probes if probe.passed < probe.n]
        findings.append(
            f"passed {passed:,} of {count(asked, 'probe')}"
            + (f" (missed: {listed(missed)})" if missed else "")
        )
    by_rule = run.judged_by_rule
    unchecked = "grades by a fixed rule" if by_rule else "has never been checked"
    sentence = f"Judge {judge} {' and '.join(findings) or unchecked}"
    if probes and not labelled and not by_rule:
        sentence += ", but was never compared with people"
    measured = flips(f"judges/{judge}", run.card.panel, events)
    if measured or run.judge_varies:
        sentence += f"; {flip_words(measured)}"
    if by_models := history.labels.by_models[run.card.dataset]:
        do = agreeing(by_models, "does", "do")
        sentence += f"; the {count(by_models, 'label')} that a model gave {do} not count as people's"
    graders = history.labels.between_graders(run.card.dataset)
    return JudgeCheck(
        checked=bool(findings),
        labels=labelled.labels if labelled else 0,
        kappa=labelled.kappa if labelled else None,
        flips=measured,
        sentence=f"{sentence}. {graders_sentence(graders)}" if graders else f"{sentence}.",
        graders=graders,
        by_rule=by_rule,
    )


def graders_sentence(graders: GraderAgreement) -> str:
    kappa = "" if graders.kappa is None else f" (kappa {graders.kappa:.2f})"
    meaning = "the ceiling for any judge" if graders.answers >= _FEWEST_SHARED else "too few to go by"
    return (
        f"People agreed with each other on {percent(graders.agreement)} of the "
        f"{count(graders.answers, 'answer')} that two of them labelled{kappa}: {meaning}."
    )


def _agreement(check: Agreement) -> str:
    kappa = "" if check.kappa is None else f" (kappa {check.kappa:.2f})"
    return f"agreed with {percent(check.share)} of {count(check.labels, 'label')}{kappa}"
