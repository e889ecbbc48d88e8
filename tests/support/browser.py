"""A real headless Chromium, found on PATH, and pages that remember what went wrong in them."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field

import pytest
from playwright.sync_api import Page, sync_playwright

# Without these, Chromium calls home. Some of its services obey no switch, so no outside name resolves.
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@dataclass
class Visit:
    page: Page
    errors: list[str] = field(default_factory=list)
    """Uncaught exceptions and errors on the console, which include what the page's policy blocked."""
    requests: list[str] = field(default_factory=list)
    """The address of everything that the page asked for, itself included."""


@contextmanager
def chromium():
    """Start the browser, or skip the test. Hold it in a fixture of module scope: while it is open,
    Playwright's event loop runs in this thread, and `asyncio.run` cannot."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH; install Debian's chromium package")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def visit(browser, url, *, width=1280, height=800, **options):
    """Open a page in a fresh profile. `options` are those of Playwright's `new_context`."""
    with browser.new_context(viewport={"width": width, "height": height}, **options) as context:
        seen = Visit(context.new_page())
        seen.page.on("pageerror", lambda error: seen.errors.append(str(error)))
        seen.page.on("console", lambda line: seen.errors.append(line.text) if line.type == "error" else None)
        seen.page.on("request", lambda request: seen.requests.append(request.url))
        seen.page.goto(url)
        yield seen
