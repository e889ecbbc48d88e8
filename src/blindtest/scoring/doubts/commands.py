"""The commands that settle doubts."""

from blindtest.scoring.scorecard import Scored


def label_answers(run: Scored) -> str:
    return f"blindtest review --run {run.card.run}"


def run_again(run: Scored) -> str:
    card = run.card
    if run.submitted:
        return f"blindtest submit {card.strategy} FILE --panel {card.panel} --again"
    return f"blindtest run {card.strategy} --panel {card.panel} --judge {card.judge} --again"


def answer_panel(rival: Scored, like: Scored) -> str:
    """Bring a strategy into another run's group."""
    group = f"--panel {like.card.panel} --judge {like.card.judge}"
    if rival.submitted:
        return f"blindtest submit {rival.card.strategy} FILE {group}"
    return f"blindtest run {rival.card.strategy} {group}"


def check_findings(run: Scored) -> str:
    return f"blindtest review --queue findings --panel {run.card.panel}"


def fork(run: Scored) -> str:
    return f"blindtest new strategy NEW --forked-from {run.card.strategy}"


def add_cases(run: Scored) -> str:
    return add_cases_to(run.card.dataset)


def add_cases_to(dataset: str) -> str:
    return f"blindtest import FILE --dataset {dataset} --append"


def improve_truth(run: Scored) -> str:
    return f"blindtest truth FILE --dataset {run.card.dataset}"


def change_judge(run: Scored) -> str:
    return f"blindtest regrade --panel {run.card.panel} --judge JUDGE"
