import pytest

from blindtest.errors import InputError
from blindtest.records.comparisons import Flipped
from blindtest.records.events import Override, Retraction
from blindtest.records.runs import Ruling
from blindtest.scoring.compare import compare

from support.evidence import KEYS, by_id, evidence, with_rulings


def test_runs_are_paired_by_case():
    result = compare(
        evidence("a", "c" * 6 + "w" * 16 + "cw" * 39), evidence("b", "w" * 6 + "c" * 16 + "cw" * 39), {}
    )
    assert (result.better, result.worse, result.tied, result.difference) == (6, 16, 78, -0.1)
    assert (result.p, result.significant, result.warnings) == (0.052479, False, ())
    assert result.interval[0] < -0.1 < result.interval[1]
    assert result.flipped[0] == Flipped("case-0", "correct", "wrong", 1)
    assert result.cases_needed == 167
    assert "cannot be told apart on 100 cases (p = 0.052)" in result.sentence


def test_a_real_loss_is_called_worse_and_few_discordant_pairs_are_warned_of():
    result = compare(evidence("a", "a" * 6 + "cccc"), evidence("b", "c" * 10), {})
    assert "a is worse than b by 60.0 points (p = 0.031)." in result.sentence
    assert result.cases_needed is None
    assert "differ on 6 cases" in result.warnings[0]


@pytest.mark.parametrize("families", [None, "xxx"])
def test_a_run_ties_with_itself(families):
    run = evidence("a", "cpw", families=families)
    result = compare(run, run, {})
    assert (result.p, result.difference, result.flipped, result.cases_needed) == (1, 0, (), None)


def test_families_decide_and_too_few_bring_the_result_by_case():
    result = compare(*(evidence(s, g * 30, families="xyz" * 10) for s, g in ("ac", "bw")), {})
    assert (result.p, result.significant, result.by_case.significant) == (0.25, False, True)
    assert result.cases_needed == 60
    assert "3 families, too few" in result.warnings[0]


def test_a_continuous_metric_gets_the_t_test():
    a = with_rulings(evidence("a", "ccc"), [Ruling("correct", weight=w) for w in (0.1, 0.2, 0.3)])
    result = compare(a, evidence("b", "www"), {})
    assert (result.test, result.p) == ("paired t-test", 0.07418)


def test_tags_are_broken_down_and_corrected_for_their_number():
    tags = [("db",)] * 6 + [("net", "net")] * 4
    result = compare(evidence("a", "c" * 10, tags=tags), evidence("b", "w" * 6 + "cccc", tags=tags), {})
    assert {tag: (c.n, c.better, c.p) for tag, c in result.by_tag.items()} == {
        "db": (6, 6, 0.0625),
        "net": (4, 0, 1),
    }


@pytest.mark.parametrize(("rule", "counts"), [("fixed", (2, 2, 0)), ("urgent", (1, 0, 1))])
def test_a_rule_limits_it_to_one_label_or_tag(rule, counts):
    panel = {
        "task": "verdict",
        "labels": ["Fixed", "Fixed", "Invalid"],
        "tags": [(), (), ("priority=Urgent",)],
    }
    result = compare(evidence("a", "ccw", **panel), evidence("b", "wwc", **panel), {}, rule=rule)
    assert (result.n, result.better, result.worse) == counts


def test_an_unknown_rule_is_refused_with_the_nearest():
    run = evidence("a", "c", task="verdict", labels=["Fixed"])
    with pytest.raises(InputError, match='Did you mean "Fixed"'):
        compare(run, run, {}, rule="Fixd")


@pytest.mark.parametrize(
    ("other", "why"),
    [
        ({"panel": "small"}, "different panels"),
        ({"judge": "other"}, "different judges.*regrade"),
        ({"truth": "r2"}, "different truth versions.*regrade"),
        ({"corpora": {"docs": "v2"}}, "different corpus versions"),
    ],
)
def test_runs_that_are_not_comparable_are_refused_with_the_reason(other, why):
    with pytest.raises(InputError, match=why):
        compare(evidence("a", "cw"), evidence("b", "cw", **other), {})


def test_overrides_count_and_a_retraction_is_pointed_out():
    a, b = evidence("a", "w"), evidence("b", "c")
    fix = Override(
        dataset="tickets", truth="r1", case="case-0", answer=KEYS["w"], grade="correct", run=a.run.id
    )
    result = compare(a, b, by_id(fix, Retraction(run=b.run.id, why="A leak.")))
    assert result.tied == 1
    assert result.warnings[-1] == f"{b.run.id} was retracted: A leak."
