"""The engines that answer cases. Nothing here can import the ledger or the truth."""

ENGINES = {
    "python": "blindtest.strategies.python:PythonEngine",
    "command": "blindtest.strategies.command:CommandEngine",
    "search": "blindtest.strategies.search:SearchEngine",
    "llm": "blindtest.strategies.llm:LlmEngine",
    "http": "blindtest.strategies.http:HttpEngine",
    "flowchart": "blindtest.strategies.flowchart:FlowchartEngine",
    "cascade": "blindtest.strategies.cascade:CascadeEngine",
    "fixture": "blindtest.strategies.fixture:FixtureEngine",
    "external": "blindtest.strategies.external:ExternalEngine",
}
"""Each is an `Engine[Settings, Question, Answer]`, imported only when it is used."""
