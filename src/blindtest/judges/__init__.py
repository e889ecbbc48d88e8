"""The engines that grade answers. None is ever told whose answer it grades."""

ENGINES = {
    "label": "blindtest.judges.label:LabelJudge",
    "reference": "blindtest.judges.reference:ReferenceJudge",
    "ranking": "blindtest.judges.ranking:RankingJudge",
    "llm": "blindtest.judges.llm:LlmJudge",
    "command": "blindtest.judges.command:CommandJudge",
    "external": "blindtest.judges.external:ExternalJudge",
}
"""Each is an `Engine[Settings, Item, Ruling]`, imported only when it is used."""
