"""The server: the page's three files from memory, and the board's answers, on loopback only."""

import asyncio
import logging
import mimetypes
import socket
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import Any

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast import Model, load
from jaxfoot.report.board.board import Board
from jaxfoot.report.board.guards import LARGEST_REQUEST, guard
from jaxfoot.report.board.lanes import Lane
from jaxfoot.report.board.questions import Drawing, Question, Saving, Search, View, Where
from jaxfoot.report.bundle import PITCH_SCRIPTS, PITCH_STYLES, joined
from jaxfoot.tracking import read
from jaxfoot.tracking.io.reading import Source

logger = logging.getLogger(__name__)
LOOPBACK, USUAL_PORT = "127.0.0.1", 8642
ASSETS = Path(__file__).with_name("assets")
SCRIPTS = ("requests", "drawing", "marks", "picture", "panel", "session", "dragging", "controls")


@contextmanager
def serving(match: Source, *, port: int | None = None, model: Model | None = None) -> Iterator[str]:
    """Serve the board on this machine, from a thread, until the block ends. It gives the address.

    Args:
        match: A `Match`, or anything that `jaxfoot.read` takes.
        port: By default 8642, or any free one if that is taken. 0 is any free one.
        model: One that samples and follows waypoints. By default, the bundled one.

    >>> with serving(match, port=0) as address:
    ...     address.startswith("http://127.0.0.1:")
    True
    """
    with _listening(port) as listener:
        match = read(match)
        logger.info("Preparing the board for %s.", match.name)
        board = Board(match, model or load())
        board.warm_up()
        with running(application(board), listener) as address:
            yield address


def application(board: Board) -> web.Application:
    """Every route. None of them reads a path that a request names."""
    forecasts, replays, extras, files = Lane(), Lane(), Lane(), Lane()
    script = joined(*PITCH_SCRIPTS, *(ASSETS / f"{name}.js" for name in SCRIPTS))
    app = web.Application(middlewares=[guard], client_max_size=LARGEST_REQUEST)
    app.add_routes(
        [
            web.get("/", _text(joined(ASSETS / "board.html"), "text/html")),
            web.get("/board.css", _text(joined(*PITCH_STYLES, ASSETS / "board.css"), "text/css")),
            web.get("/board.js", _text(script, "text/javascript")),
            web.post("/match", _asking(replays, Question, lambda _: board.outline())),
            web.post("/landmarks", _asking(extras, Question, lambda _: board.landmarks)),
            web.post("/play", _asking(replays, Where, board.play)),
            web.post("/what-if", _asking(forecasts, Drawing, board.what_if)),
            web.post("/control", _asking(extras, View, board.control)),
            web.post("/suggest", _asking(forecasts, Search, board.suggest)),
            web.post("/save", _asking(files, Saving, board.save)),
        ]
    )
    return app


@contextmanager
def running(app: web.Application, listener: socket.socket) -> Iterator[str]:
    """Run an application in a thread of its own, which leaves the caller's signals alone."""
    ended: Future[None] = Future()

    async def serve() -> None:
        runner = web.AppRunner(app, access_log=None, logger=logger, shutdown_timeout=1)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        await asyncio.wrap_future(ended)
        await runner.cleanup()

    address = "http://{}:{}/".format(*listener.getsockname())
    thread = Thread(target=asyncio.run, args=[serve()], name="jaxfoot board", daemon=True)
    thread.start()
    try:
        yield address
    finally:
        ended.set_result(None)
        thread.join()


def _listening(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((LOOPBACK, USUAL_PORT))
    try:
        return socket.create_server((LOOPBACK, port or 0))
    except (OSError, OverflowError):
        raise JaxfootError(f"Port {port} is taken or not allowed. Try `port=0` for any.") from None


def _text(text: str, content_type: str) -> Handler:
    async def handle(request: web.Request) -> web.Response:
        return web.Response(text=text, content_type=content_type)

    return handle


def _asking(lane: Lane, kind: type[Question], answer: Callable[[Any], Any]) -> Handler:
    async def handle(request: web.Request) -> web.Response:
        if request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType(text="Send the request as application/json.")
        question = msgspec.json.decode(await request.read(), type=kind)
        # Each open page names itself, and overtakes only its own requests.
        sender = request.path, request.headers.get("Board-Page") or object()
        found = await lane.run(sender, lambda: answer(question))
        if isinstance(question, Saving):
            return web.Response(body=found, content_type=mimetypes.types_map[f".{question.format}"])
        return web.Response(body=msgspec.json.encode(found), content_type="application/json")

    return handle
