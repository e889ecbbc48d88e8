"""What `parity baseline` and `parity check` found, for a terminal and as JUnit XML."""

import re
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from blindtest.errors import some
from blindtest.report.terminal.document import Block, Bullets, Heading, Table, Verbatim, shorten
from blindtest.scoring.doubts import blocked, provisional, qualified
from blindtest.scoring.notes import how_to_settle
from blindtest.scoring.wording import NOTHING, percent
from blindtest.studies.retrieval.parity.baseline import ParityBaseline
from blindtest.studies.retrieval.parity.causes import CAUSE_NAMES
from blindtest.studies.retrieval.parity.check import FailedQuery, ParityCheck
from blindtest.text import printable
from blindtest.text.plurals import count, first_few

_PATHS_SHOWN = 10
_CASES_SHOWN = 20
_FAILURES_SHOWN = 3
_ALLOWED_SHOWN = 5
_CONTENT_ID = re.compile(r"[0-9a-f]{16}")


def baseline_blocks(pinned: ParityBaseline) -> Iterator[Block]:
    verb = "is now" if pinned.recorded else "was already"
    yield f'The gate on panel "{pinned.panel}" {verb} pinned to {pinned.run}, and so to truth {pinned.truth}.'
    if not pinned.recorded:
        yield "To record its results afresh, add --again and --reason."
    yield _gates(pinned)
    if pinned.failing:
        yield f"The incumbent itself fails {_names(pinned, pinned.failing)}. It is the baseline all the same."
    if pinned.previous:
        yield f"Moved from {pinned.previous}, which makes {count(len(pinned.vanished), 'failure')} vanish."
        yield Table(["Case", "Query", "How"], [[v.case, shorten(v.query), v.how] for v in pinned.vanished])
    if pinned.changed:
        yield f"Another primary path is now expected of {_names(pinned, pinned.changed)}."


def parity_blocks(parity: ParityCheck, *, details: bool) -> Iterator[Block]:
    """The verdict opens it, and closes it too, where the reader of a CI log looks."""
    passes = "passes provisionally" if provisional(parity.doubts) else "passes"
    outcome = passes if parity.passed else "fails"
    yield Heading(f"{parity.strategy} {outcome} on panel {parity.panel}, truth {parity.truth}")
    yield _gates(parity)
    if parity.drifted:
        yield f"The documents of {some(parity.drifted)} have changed since the golden set was imported."
    if parity.skipped:
        yield f"Not tested, since they expect nothing relevant or were erased: {some(parity.skipped)}."
    yield from _failures(parity, details)
    if parity.other_sources:
        yield Heading("Results from another source: an access problem, whatever the gates say")
        rows = [[leak.case, leak.source or "", _paths(leak.results)] for leak in parity.other_sources]
        yield Table(["Case", "Scoped to", "Served"], rows)
    if not parity.error:
        yield _against_baseline(parity)
    if parity.deleted:
        yield (
            f"What the baseline found for {_names(parity, parity.deleted)} has been deleted, so that "
            "is no regression. Correct the golden set with `blindtest truth`, and move the gate."
        )
    if parity.run:
        yield f"Recorded as {parity.run}."
    yield _verdict(parity)
    yield Bullets(how_to_settle(parity.doubts))


def _failures(parity: ParityCheck, details: bool) -> Iterator[Block]:
    """Those that fail the check, then a few of the misses that it allows. Regressions lead in both."""
    failures = sorted(parity.failures, key=lambda failure: (not failure.regressed, failure.scope))
    failing = [failure for failure in failures if _fails_check(parity, failure)]
    allowed = [failure for failure in failures if not _fails_check(parity, failure)]
    shown = (failing + allowed[:_ALLOWED_SHOWN])[: None if details else _FAILURES_SHOWN]
    for failure in shown:
        marks = [
            failure.scope,
            "regressed" * failure.regressed,
            "allowed" * (not _fails_check(parity, failure)),
        ]
        yield Verbatim(f"{failure.case} ({', '.join(filter(None, marks))})", _describe(failure))
    if rest := [failure.case for failure in failing[len(shown) :]]:
        yield f"The check also fails on {_names(parity, rest)}. --details describes each."
    if more := len(failures) - len(shown) - len(rest):
        yield f"The gate allows {more:,} more of the misses. --json and --junit list them all."
    if others := sum(failure.other_found for failure in failing):
        yield (
            f"For {others:,} of {count(len(failing), 'failure')}, an expected document that is not the first "
            f"is in the top {parity.top}. If any of them will do, add --any-relevant."
        )


def _names(result: ParityBaseline | ParityCheck, cases: Sequence[str]) -> str:
    """Cases by their ids, or by their queries where the golden set gave none and the id is a hash."""
    queries = (
        result.queries if isinstance(result, ParityBaseline) else {f.case: f.query for f in result.failures}
    )
    return some((shorten(queries[id], 40) if _CONTENT_ID.fullmatch(id) else id for id in cases), _CASES_SHOWN)


def _fails_check(parity: ParityCheck, failure: FailedQuery) -> bool:
    if parity.no_regression:
        return bool(failure.regressed)
    return any(gate.scope == failure.scope and gate.status == "failed" for gate in parity.gates)


def junit_xml(parity: ParityCheck) -> bytes:
    """A test for each query and each gate. It has a failure or an error exactly when the check fails."""
    suite = Element("testsuite", name=f"parity {parity.strategy} on {parity.panel}")
    if parity.error:
        _test(suite, "gate", "engine", "error", "The gate could not run.", parity.error)
    for gate in () if parity.no_regression else parity.gates:
        outcome = {"passed": None, "failed": "failure", "empty": "skipped"}[gate.status]
        summary = f"{gate.status}: {gate.found} of {gate.n} found, and {percent(gate.required)} are required"
        _test(suite, "gate", gate.scope, outcome, summary)
    for doubt in parity.doubts:
        _test(suite, "doubt", doubt.kind, "failure" if doubt.blocks else "skipped", doubt.text)
    for failure in parity.failures:
        counts = _fails_check(parity, failure)
        message = CAUSE_NAMES[failure.cause] + ("" if counts else " (a miss that the gate allows)")
        _test(suite, "query", failure.case, "failure" if counts else "skipped", message, _describe(failure))
    for leak in parity.other_sources:
        _test(suite, "access", leak.case, "skipped", CAUSE_NAMES["other_source"], _paths(leak.results))
    for case in parity.passes:
        _test(suite, "query", case)
    for case in parity.skipped:
        _test(suite, "query", case, "skipped", "It expects nothing relevant, or was erased.")
    suite.set("tests", str(len(suite)))
    for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(total, str(len(suite.findall(f"*/{tag}"))))
    root = Element("testsuites", {total: suite.attrib[total] for total in ("tests", "failures", "errors")})
    root.append(suite)
    ElementTree.indent(root)
    xml: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return xml + b"\n"


def _test(
    suite: Element, kind: str, name: str, outcome: str | None = None, message: str = "", text: str = ""
) -> None:
    test = SubElement(suite, "testcase", classname=f"parity.{kind}", name=_legal(name))
    if outcome:
        SubElement(test, outcome, message=message).text = _legal(text)


def _legal(text: str) -> str:
    """XML cannot hold control characters or these two, even escaped."""
    return printable(text).replace("\ufffe", r"\ufffe").replace("\uffff", r"\uffff")


def _gates(result: ParityBaseline | ParityCheck) -> Table:
    rows = [
        [
            gate.scope,
            f"{gate.found:,}/{gate.n:,}",
            percent(gate.found / gate.n) if gate.n else NOTHING,
            percent(gate.required),
            gate.status,
        ]
        for gate in result.gates
    ]
    found = f"{'Any in' if result.any_relevant else 'In'} the top {result.top}"
    if isinstance(result, ParityCheck) and result.no_regression:  # The shares decide nothing.
        return Table(["Scope", found, "Share"], [row[:3] for row in rows])
    return Table(["Scope", found, "Share", "Required", "Gate"], rows)


def _describe(failure: FailedQuery) -> str:
    primary, *others = failure.expected
    expected = [f"{primary} (line {failure.line})" if failure.line else primary, *others]
    return (
        f"Query:    {shorten(failure.query, 500)}\n"
        f"Expected: {_paths(expected)}\n"
        f"Actual:   {_paths(failure.actual) or '(no results)'}\n"
        f"Likely:   {CAUSE_NAMES[failure.cause]}. {failure.detail}"
    )


def _paths(paths: Sequence[str]) -> str:
    return first_few([shorten(path, 200) for path in paths], ", ", _PATHS_SHOWN)


def _against_baseline(parity: ParityCheck) -> str:
    if not parity.baseline:
        return "This panel has no baseline, so regressions were not looked for."
    regressed = f" Regressed: {_names(parity, parity.regressions)}." if parity.regressions else ""
    return (
        f"Against the baseline {parity.baseline}: {count(len(parity.regressions), 'regression')}, "
        f"{count(len(parity.improvements), 'improvement')}.{regressed}"
    )


def _verdict(parity: ParityCheck) -> str:
    if parity.error:
        return "FAILED: the gate could not run."
    empty = [] if parity.no_regression else [gate.scope for gate in parity.gates if gate.status == "empty"]
    outcome = (
        ("PASSED" if parity.passed else "FAILED")
        + (", on regressions alone." if parity.no_regression and not blocked(parity.doubts) else ".")
        + "".join(f" The {scope} scope is empty, and was not tested." for scope in empty)
    )
    return qualified(outcome, parity.doubts)
