"""Putting the page together: the views of each group, with styles, scripts and cases inside the file."""

import base64
import hashlib
import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

import jinja2
import msgspec
from markupsafe import Markup

from blindtest.records.runs import GRADES
from blindtest.report.html.cases import case_data
from blindtest.report.html.contents import Contents
from blindtest.report.html.sections import Section, group_key
from blindtest.scoring import wording
from blindtest.scoring.notes import BEST_TRADE_OFF
from blindtest.studies.results.breakdown import UNKNOWN
from blindtest.text import printable
from blindtest.text.plurals import count
from blindtest.version import __version__

OPENING = re.compile(
    rb"<!doctype html>\s+<html[^>]*>\s+<head>(\s+<meta [^>]*>)+\s+<title>[^<]* blindtest report</title>"
)
"""How every release's reports start."""

_STYLES = ("theme.css", "static/page.css", "static/charts.css", "static/cases.css", "static/print.css")
_SCRIPTS = (
    "static/links.js",
    "static/cases.js",
    "static/text.js",
    "static/detail.js",
    "static/filters.js",
    "static/matrix.js",
    "static/page.js",
)


def render_report(contents: Contents) -> Iterator[bytes]:
    """The whole page, in pieces."""
    sections = [Section(contents, group) for group in contents.groups]
    sections.sort(key=lambda section: (not section.ranked, section.successor is not None))
    script = _joined(_SCRIPTS)
    page = _templates().get_template("page.html")
    yield page.render(
        sections=sections,
        rank_by=contents.rank_by,
        audience=contents.audience,
        recorded=max((run.recorded for run in contents.scored.values()), default="")[:10],
        style=_joined(_STYLES),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    ).encode()
    # The cases come last, so that the first screen does not wait for megabytes of them.
    for id, content in () if contents.audience.summary else case_data(sections):
        yield b'\n<script type="application/json" id="%s">%s</script>' % (id.encode(), _in_script(content))
    yield b"\n</body>\n</html>\n"


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.globals.update(
        GRADES=GRADES,
        UNKNOWN=UNKNOWN,
        BEST_TRADE_OFF=BEST_TRADE_OFF,
        NOTHING=wording.NOTHING,
        version=__version__,
    )
    for word in (wording.percent, wording.span, wording.points, wording.ranks, count, wording.listed):
        templates.filters[word.__name__] = word
    templates.filters["threshold_text"] = wording.threshold_text
    templates.filters["at"] = lambda fraction: f"{100 * fraction:.2f}%"
    templates.filters["key"] = group_key
    return templates


def _joined(names: tuple[str, ...]) -> Markup:
    return Markup("\n".join(files(__package__).joinpath(name).read_text(encoding="utf-8") for name in names))


def _in_script(content: object) -> bytes:
    """With no `</` or `<!` left in it, no text can end the element or open a comment."""
    return msgspec.json.encode(content).replace(b"</", b"<\\/").replace(b"<!", b"\\u003c!")
