"""How far to trust a group's result: four questions, each with a short answer and its grounds."""

from collections.abc import Sequence
from typing import NamedTuple

from blindtest.records.answers import Blinding, weakest
from blindtest.records.leaderboard import Group, Row
from blindtest.records.tasks import TASKS
from blindtest.records.truth import Quality
from blindtest.scoring.doubts.judge import GOOD_KAPPA
from blindtest.scoring.efficiency import BASES
from blindtest.scoring.notes import AUTHOR_MAY_HAVE_READ, BEST_TRADE_OFF, control_warnings
from blindtest.scoring.scorecard import truth_caveat
from blindtest.scoring.wording import listed, percent
from blindtest.text.plurals import count

_DOUBTS = {
    "weak-truth": ("Truth", "Weak truth decides it"),
    "findings": ("Truth", "Most checked findings failed"),
    "long-truth": ("Truth", "Too long for the judge"),
    "contaminated": ("Blinding", "Contaminated"),
    "in-sample": ("Blinding", "Some cases were seen"),
    "labels-contradict": ("Judge", "People disagree"),
    "labels-undecided": ("Judge", "People leave it open"),
    "judge-disagrees": ("Judge", "Agreement is in doubt"),
    "judge-unchecked": ("Judge", "Not checked here"),
    "language": ("Judge", "Cannot read the language"),
    "overrides": ("Judge", "Overrides decide it"),
}
"""The check that each kind of doubt takes the tick from, and its answer then."""

_BLINDING: dict[Blinding, tuple[str, str]] = {
    "enforced": ("Enforced", "could reach neither the truth nor the network while running"),
    "networked": ("Enforced here only", "called a model or service, and the far end is unchecked"),
    "unenforced": ("Not enforced", "ran with no sandbox, so nothing kept the truth out of reach"),
    "attested": ("Taken on trust", "answered elsewhere, so blindness rests on the submitter's word"),
}

QUALITY_MEANINGS: dict[Quality, str] = {
    "echo": "An echo truth mostly repeats the input, so repeating the input can look right.",
    "weak": "A weak truth may not be the real outcome: the case went stale, or ended with no cause or fix.",
    "unavailable": "An unavailable truth records no outcome, so no answer can be graded against it.",
}


class Check(NamedTuple):
    subject: str
    sound: bool
    answer: str
    grounds: str


def checks(group: Group, ranked: Sequence[Row]) -> list[Check]:
    if not ranked:
        return []
    plain = [_truth(group), _blinding(ranked), _judge(group, ranked), _control(group, ranked)]
    return [_with_doubts(check, group) for check in plain]


def mark_meanings(group: Group) -> list[str]:
    """What the marks on this group's rows mean, where their words do not say it."""
    cost = BASES[group.cost_basis] if group.cost_basis else "cost"
    meanings = {
        "contaminated": "the text of these cases was found in the strategy's own files, so it may know them",
        "in-sample": "the strategy learned from these cases, so expect less on new ones",
        "supplied grades": "the grades came with the answers, and no judge gave them here",
        "flip rate unchecked": "nobody has measured how often it would answer the same case otherwise",
        BEST_TRADE_OFF: f"no other strategy beats it on both score and {cost}",
    }
    used = {mark.partition(":")[0] for row in group.rows for mark in row.marks}
    return [f"{mark.capitalize()}: {meaning}." for mark, meaning in meanings.items() if mark in used]


def other_warnings(group: Group, given: Sequence[Check]) -> list[str]:
    """The board's warnings that no check has given."""
    return [warning for warning in group.warnings if not any(warning in check.grounds for check in given)]


def _with_doubts(check: Check, group: Group) -> Check:
    """The gravest doubt on its subject gives the answer."""
    for doubt in group.doubts:
        subject, answer = _DOUBTS.get(doubt.kind, ("", ""))
        if subject == check.subject:
            said = doubt.kind.startswith("judge-")  # The grounds give the judge's record already.
            return Check(subject, False, answer, check.grounds if said else f"{doubt.text} {check.grounds}")
    return check


def _truth(group: Group) -> Check:
    findings, caveat = group.findings, truth_caveat(group.truth_quality)
    grounds = " ".join(filter(None, (caveat, findings.sentence.replace("`", "") if findings else None)))
    if caveat:
        met = (meaning for quality, meaning in QUALITY_MEANINGS.items() if group.truth_quality[quality])
        grounds = " ".join([grounds, *met])
        return Check("Truth", False, f"Strong on {group.truth_quality['strong']:,} of {group.n:,}", grounds)
    if findings and not findings.checked:
        return Check("Truth", False, "Findings are unchecked", grounds)
    if findings:
        answer = f"{findings.stood:,} of {count(findings.checked, 'checked finding')} stood"
        return Check("Truth", findings.stood == findings.checked, answer, grounds)
    return Check("Truth", True, "Strong throughout", "Every case has a real outcome to grade against.")


def _blinding(ranked: Sequence[Row]) -> Check:
    level = weakest(row.blinding for row in ranked if row.blinding)
    names = [row.name for row in ranked if row.blinding == level]
    answer, meaning = _BLINDING[level]
    who = "The strategies" if len(names) == len(ranked) > 1 else listed(names, 3)
    left_open = f" {AUTHOR_MAY_HAVE_READ}" if level == "enforced" else ""
    return Check("Blinding", level == "enforced", answer, f"{who} {meaning}.{left_open}")


def _judge(group: Group, ranked: Sequence[Row]) -> Check:
    check = group.judge_check
    if supplied := sum(row.supplied for row in ranked):
        grounds = f"The grades of {count(supplied, 'run')} came with the answers, and were not given blind."
        return Check("Judge", False, "Grades were supplied", f"{grounds} {check.sentence}")
    if check.by_rule and not check.labels:
        return Check("Judge", True, "A fixed rule", check.sentence)
    if not check.labels:
        answer = "Only probed" if check.checked else "Never checked"
        return Check("Judge", False, answer, f"{check.sentence} People might grade differently.")
    sound = check.kappa is not None and check.kappa > GOOD_KAPPA
    if not sound and TASKS[group.task].free_text:  # Unless people bore the lead out, a doubt replaces this.
        return Check("Judge", True, "People bear out the lead", check.sentence)
    return Check("Judge", sound, "Agrees with people" if sound else "Agreement is in doubt", check.sentence)


def _control(group: Group, ranked: Sequence[Row]) -> Check:
    if not (control := next((row for row in group.rows if row.control), None)):
        return Check(
            "Control", False, "None", "There is no baseline without skill to hold these scores against."
        )
    ahead = sum(bool(row.beats_control) for row in ranked)
    some = f"Beaten by {ahead} of {len(ranked)}"
    answer = {0: "Not clearly beaten", len(ranked): "Clearly beaten"}.get(ahead, some)
    if warnings := " ".join(control_warnings(ranked, control)):
        return Check("Control", False, answer, warnings)
    grounds = f"A baseline that takes no skill ({control.name}) scores {percent(control.raw_accuracy)}."
    return Check("Control", True, answer, grounds)
