import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blindtest.errors import InputError
from blindtest.strategies.flowchart.mermaid import MAX_NESTING, parse

SHAPES = [
    pair.split()
    for pair in (
        *("[ ]", "( )", "([ ])", "[[ ]]", "[( )]", "(( ))", "((( )))", "> ]", "{ }", "{{ }}", "(- -)"),
        *("[/ /]", "[\\ \\]", "[/ \\]", "[\\ /]"),
    )
]
LINKS = ["-->", "---", "---->", "-.->", "-.-", "-...->", "==>", "===", "====>", "--o", "--x", "<-->", "o--o"]
LABELLED_LINKS = [
    *("-->|{}|", "--> |{}|", "---|{}|", "-.->|{}|", "==>|{}|"),
    *("-- {} -->", "--{}-->", "-- {} ---", "-- {} ---->", "-. {} .->", "-. {} ..->", "== {} ==>"),
]


def nodes(body):
    return parse(f"flowchart TD\n{body}", "chart.mmd").nodes()


def links(body):
    return [(node.id, way.label, way.target) for node in nodes(body).values() for way in node.branches]


def arrows(body):
    return " ".join(f"{source}>{target}" for source, _, target in links(body))


@pytest.mark.parametrize(("opener", "closer"), SHAPES)
@pytest.mark.parametrize(
    ("written", "text"), [("Disk full?", "Disk full?"), ('"a ([{|}]) b"', "a ([{|}]) b")]
)
def test_every_shape_gives_its_text(opener, closer, written, text):
    assert nodes(f"A{opener}{written}{closer} --> B")["A"].text == text


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("A", "A"),
        ("A [spaced]", "spaced"),
        ('A@{ shape: diam, label: "Is it, really: {so}?" }', "Is it, really: {so}?"),
        ("A@{\n  label: bare words\n  shape: rect\n}", "bare words"),
        ("A@{ shape: circle }", "A"),
        ('A["two\n    lines"]', "two lines"),
        ("A[two\n    lines]", "two lines"),
        ("A[one<br>two<BR/>three<br />four\\nfive]", "one two three four five"),
        ('A["`**Bold** and _slanted_\n max_wal_size`"]', "Bold and slanted max_wal_size"),
        ('A["#quot;x#quot; #35;1 &amp; &lt;b&gt; #9829; #nosuch;"]', '"x" #1 & <b> ♥ #nosuch;'),
        ("A[\"<b>kill</b> <span style='color:red'>it</span> <pid>\"]", "kill it <pid>"),
        ("A[fa:fa-ban Stop]", "Stop"),
        ("A[/var/log is full]", "/var/log is full"),
        ("A[(optional) restart]", "(optional) restart"),
        ("A[C:\\new\\file.txt]", "C:\\new\\file.txt"),
        ("A[x; y --> z & 100%% end]", "x; y --> z & 100%% end"),
        ("A[styled]:::warn-box", "styled"),
        ("A:::warn", "A"),
        ("A[first]\nA[last]\nA", "last"),
    ],
)
def test_text_is_what_a_reader_sees(written, text):
    found = nodes(f"{written} --> B")
    assert {name: node.text for name, node in found.items()} == {"A": text, "B": "B"}


@pytest.mark.parametrize("link", [*LINKS, "e1@-->"])
def test_every_kind_of_link_joins_its_nodes(link):
    assert links(f"A {link} B") == [("A", "", "B")]


@pytest.mark.parametrize("link", LABELLED_LINKS)
@pytest.mark.parametrize(
    ("written", "label"), [("re-try v1.2", "re-try v1.2"), ('"a --> b|\nc"', "a --> b| c")]
)
def test_both_forms_of_label_are_read(link, written, label):
    assert links(f"A {link.format(written)} B") == [("A", label, "B")]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("A --> B -- x --> C -->|y| D", "A>B B>C C>D"),
        ("A & B --> C & D --> E", "A>C A>D B>C B>D C>E D>E"),
        ("A-->B;B-.->C; C==>D;", "A>B B>C C>D"),
        ("A\n  --> B -->\n  %% why\n  C", "A>B B>C"),
        ("%% X --> Y\nA --> B %% Y --> Z\n%%{init: {\n'theme': 'dark'}}%%\nB --> C", "A>B B>C"),
        ("开始 --> größe --> step-1.a --> 2 --> जाँच", "开始>größe größe>step-1.a step-1.a>2 2>जाँच"),
        (
            "style --> endpoint --> classify --> subgraphs",
            "style>endpoint endpoint>classify classify>subgraphs",
        ),
        ("A --> B\nA --> B\nB ~~~ C", "A>B"),
        ("A --> B\nA -.- note", "A>B"),
        ("subgraph one [First]\ndirection LR\nA --> B\nend\nB --> C", "A>B B>C"),
        ('subgraph "Two words"\nsubgraph Three more words\nA --> B\nend\nend', "A>B"),
        ("S --> g\nsubgraph g\nB\nA --> B\nA --> C\nend\ng --> E", "S>A B>E A>B A>C C>E"),
        ("subgraph out\nsubgraph in\nA --> B\nend\nin --> C\nend\nS --> out --> E", "A>B B>C C>E S>A"),
        ("subgraph empty\nend\nA --> empty", "A>empty"),
    ],
)
def test_statements_give_these_links(body, expected):
    assert arrows(body) == expected


@pytest.mark.parametrize(
    "line",
    [
        "style A fill:#f9f,stroke:#333,stroke-width:4px",
        "classDef warn fill:#f96;stroke:#333;",
        "class A,B warn",
        "linkStyle 0,1 stroke:#ff3",
        'click A "https://example.com/?a;b" "A tip" _blank',
        "click A call open()",
        "accTitle: Disks",
        "accDescr {\n  Several\n  lines\n}",
    ],
)
def test_styling_adds_no_node(line):
    assert list(nodes(f"A --> B\n{line}\nB --> C")) == ["A", "B", "C"]


@pytest.mark.parametrize(
    "header", ["graph LR;", "flowchart\n", "flowchart-elk BT\n", "%% c\n\ngraph TD %% d\n"]
)
def test_any_header_may_follow_front_matter(header):
    diagram = parse(f'---\ntitle: "Full disks"\nconfig:\n  theme: dark\n---\n{header}A --> B', "chart.mmd")
    assert (diagram.title, list(diagram.nodes())) == ("Full disks", ["A", "B"])


@pytest.mark.parametrize("text", ["sequenceDiagram\nA->>B: hi", "stateDiagram-v2\n[*] --> A", "pie\n", " \n"])
def test_other_diagrams_are_passed_over(text):
    assert parse(text, "chart.mmd") is None


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("A --> B", 1, '"flowchart TD"'),
        ("\nflowchat TD\nA --> B", 2, "flowchat"),
        ("graph XY\nA --> B", 1, "a direction"),
        ("graph TD\nA --> B\nB[open --> C\nC --> D[x]", 3, '"[" is not closed'),
        ("graph TD\nA{open] --> B\nB --> C{x}", 2, '"{" is not closed'),
        ('graph TD\nA["open] --> B\nB --> C["x"]', 2, "is not closed"),
        ("graph TD\nA(f(x)) --> B", 2, "double quotes"),
        ("graph TD\nA -> B", 2, '"-> B"'),
        ("graph TD\nA -- B\nC --> D", 2, '"-- B"'),
        ("graph TD\nA -->|yes B\nA -->|no| C", 2, "label is not closed"),
        ("graph TD\nA --> B\nB -->\n\n", 3, "leads nowhere"),
        ("graph TD\nA & --> B", 2, "a node"),
        ("graph TD\nsome loose words", 2, '"loose words"'),
        ("graph TD\nsubgraph g\nA --> B", 2, "never closed"),
        ("graph TD\nA --> B\nend", 3, "closes no subgraph"),
        pytest.param("graph TD\n" + "subgraph g\n" * 99, MAX_NESTING + 2, "nested", id="deep"),
        pytest.param(f"graph TD\n{'A & ' * 999}A --> {'B & ' * 999}B", 2, "20,000 links", id="wide"),
    ],
)
def test_a_broken_chart_is_named_with_its_line(text, line, says):
    with pytest.raises(InputError, match=f"^chart.mmd, line {line}: ") as raised:
        parse(text, "chart.mmd")
    assert says in str(raised.value)


ids = st.text("abnQ7_é語", min_size=1, max_size=4)
texts = st.text("ab é語[](){}|-=.>;%/?'", min_size=1, max_size=12).map(lambda s: " ".join(s.split()) or "x")


@st.composite
def written_charts(draw):
    """The statements of a random chart in random styles, with the texts and links that they mean."""
    names = draw(st.dictionaries(ids, texts, min_size=1, max_size=5))
    ends = st.sampled_from(list(names))
    meant = draw(st.lists(st.tuples(ends, st.just("") | texts, ends), max_size=8, unique=True))
    statements = [
        f'{n}{(shape := draw(st.sampled_from(SHAPES)))[0]}"{text}"{shape[1]}' for n, text in names.items()
    ]
    for source, label, target in meant:
        forms = LABELLED_LINKS if label else [link for link in LINKS if link[-1] in ">xo"]
        link = draw(st.sampled_from(forms)).format(f'"{label}"')
        statements.append(f"{source} {link} {target}")
    return draw(st.permutations(statements)), names, meant


@given(written_charts(), st.sampled_from(["\n", ";", " ;\n\t", " %% A --> [\n", "\nstyle a fill:#fff\n"]))
def test_a_chart_reads_back_however_it_is_written(chart, between):
    statements, names, meant = chart
    body = between.join(statements)
    assert {name: node.text for name, node in nodes(body).items()} == names
    assert sorted(links(body)) == sorted(meant)


@settings(max_examples=40)
@given(written_charts(), st.data())
def test_a_bad_line_is_found_wherever_it_stands(chart, data):
    statements = chart[0]
    at = data.draw(st.integers(0, len(statements)))
    with pytest.raises(InputError, match=f"line {at + 2}:"):
        nodes("\n".join([*statements[:at], "A -> B", *statements[at:]]))


PIECES = [
    *'AB[](){}|"&;\n <>.-=',
    "-->",
    " --> ",
    "\nsubgraph A\n",
    "\nsubgraph B\n",
    "\nend\n",
    "@{",
    "%%",
    "#9;",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_gives_a_whole_chart_or_an_input_error(body):
    with contextlib.suppress(InputError):
        found = nodes(body)
        assert all(way.target in found for node in found.values() for way in node.branches)
