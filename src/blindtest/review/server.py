"""The review page's server: on loopback, for the one browser that holds its token.

Handlers do their work on the event loop itself and under the ledger's lock, so no two can overlap.
"""

import asyncio
import errno
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from blindtest.backtest.board import update_board
from blindtest.errors import BlindtestError, InputError
from blindtest.ledger.store import Store
from blindtest.review.session import Choice, Refused, ReviewSession

LOOPBACK = "127.0.0.1"

_ASSETS = {
    "/": ("review/page.html", "text/html"),
    "/theme.css": ("report/html/theme.css", "text/css"),
    "/page.css": ("review/page.css", "text/css"),
    "/page.js": ("review/page.js", "text/javascript"),
    "/card.js": ("review/card.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_LARGEST_REQUEST = 2**17
_PAUSE_FACTOR = 10
"""The board waits for a pause this many times as long as it last took to rebuild."""


def listen(port: int) -> socket.socket:
    """Claim a port on loopback, or with 0 any that is free."""
    with suppress(RuntimeError):  # No event loop is running, so the server can start its own.
        asyncio.get_running_loop()
        raise InputError(
            "The review page cannot be served inside a running event loop, such as a notebook's. "
            "Give it a thread: threading.Thread(target=ledger.review, daemon=True).start()"
        )
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        why = (
            "another program is using it" if error.errno == errno.EADDRINUSE else "this user may not open it"
        )
        raise InputError(
            f"Port {port} is taken: {why}. Choose another with --port, or leave that out to get a free one."
        ) from None


def serve(
    store: Store, session: ReviewSession, listener: socket.socket, announce: Callable[[str], object]
) -> None:
    """Serve the page until Ctrl-C. `announce` is given its address, token included."""
    app = _ReviewApp(store, session, listener.getsockname()[1])

    def ready(banner: str) -> None:
        announce(app.url)

    web.run_app(
        app.application(),
        sock=listener,
        print=ready,
        handle_signals=threading.current_thread() is threading.main_thread(),
        access_log=None,
        shutdown_timeout=1,
    )
    session.finish()


class _BoardRebuilder:
    """Rebuilds the board in a person's pauses, so that on a large ledger no label waits for it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._timer: asyncio.TimerHandle | None = None
        self._took = self._rebuild()  # A server that was killed may have left it behind its labels.

    def outdate(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_PAUSE_FACTOR * self._took, self.catch_up)

    def catch_up(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
            try:
                self._took = self._rebuild()
            except (BlindtestError, OSError) as error:
                self._store.note(f"The labels are saved, but `blindtest board` is needed: {error}")

    def _rebuild(self) -> float:
        started = time.monotonic()
        update_board(self._store)
        return time.monotonic() - started


class _ReviewApp:
    def __init__(self, store: Store, session: ReviewSession, port: int) -> None:
        self._store, self._session, self._board = store, session, _BoardRebuilder(store)
        self._token = secrets.token_hex(24)
        self._hosts = {f"{LOOPBACK}:{port}", f"localhost:{port}"}
        self.url = f"http://{LOOPBACK}:{port}/?token={self._token}"

    def application(self) -> web.Application:
        app = web.Application(middlewares=[self._guard, self._explain], client_max_size=_LARGEST_REQUEST)
        card = "/cards/{id}"
        app.add_routes(web.get(path, self._asset) for path in _ASSETS)
        app.add_routes([web.get("/queue", self._queue), web.get(card, self._view)])
        app.add_routes([web.post(card, self._choose), web.delete(card, self._undo)])
        app.on_response_prepare.append(_add_headers)
        app.on_cleanup.append(self._close)
        return app

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Another site may reach this port through the browser, under its own origin or its own host name."""
        host, origin = request.headers.get("Host"), request.headers.get("Origin")
        if host not in self._hosts or origin not in (None, f"http://{host}"):
            raise web.HTTPForbidden(text="This server only answers its own page.")
        if not secrets.compare_digest(ascii(request.query.get("token")), ascii(self._token)):
            raise web.HTTPForbidden(
                text="Open the address that `blindtest review` printed. It is new each time."
            )
        return await handler(request)

    @web.middleware
    async def _explain(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await handler(request)
        except Refused as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        except (BlindtestError, OSError) as error:
            # Such a message names files of the ledger, and with them strategies.
            self._store.note(f"Error: {error}")
            raise web.HTTPConflict(
                text="The ledger could not be read or written. The terminal says why."
            ) from None

    async def _asset(self, request: web.Request) -> web.Response:
        name, kind = _ASSETS[request.path]
        text = files("blindtest").joinpath(name).read_text(encoding="utf-8")
        return web.Response(text=text.replace("{{token}}", self._token), content_type=kind)

    async def _queue(self, request: web.Request) -> web.Response:
        session = self._session
        with session.current():
            cards = [{"id": id, "version": session.version(id)} for id in session.cards()]
        return web.json_response(
            {"queue": session.queue, "title": session.title, "cards": cards} | session.grader._asdict()
        )

    async def _view(self, request: web.Request) -> web.Response:
        with self._card(request) as id:
            state = {"choice": self._session.choice(id), "version": self._session.version(id)}
            return web.json_response(msgspec.to_builtins(self._session.view(id)) | msgspec.to_builtins(state))

    async def _choose(self, request: web.Request) -> web.Response:
        try:
            choice = msgspec.json.decode(await request.read(), type=Choice)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise Refused(f"That is not a choice: {error}.") from None
        return self._change(request, lambda id: self._session.choose(id, choice))

    async def _undo(self, request: web.Request) -> web.Response:
        return self._change(request, self._session.undo)

    def _change(self, request: web.Request, change: Callable[[str], None]) -> web.Response:
        with self._card(request) as id:
            if request.query.get("seen", "") != self._session.version(id):
                raise web.HTTPPreconditionFailed(
                    text="Nothing was saved: this had been changed in another tab or by a merge."
                )
            change(id)
            version = self._session.version(id)
        self._board.outdate()
        return web.json_response({"version": version})

    @contextmanager
    def _card(self, request: web.Request) -> Iterator[str]:
        with self._session.current():
            if not self._session.knows(id := request.match_info["id"]):
                raise web.HTTPGone(text="That case was erased or has changed, and is no longer in the queue.")
            yield id

    async def _close(self, app: web.Application) -> None:
        self._board.catch_up()


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
