"""The web server of `play`: its page and socket on loopback, and the watching of files."""

import asyncio
import json
import secrets
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple

from aiohttp import WSMsgType, web
from watchfiles import awatch

from verletcli.errors import VerletError
from verletcli.support.reports import filled

_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "Content-Security-Policy": "default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data:; connect-src 'self'; frame-ancestors 'none'",
}
_LONGEST_MESSAGE = 100_000


class PageOpened:
    """A page has connected, in place of any other."""


class PageClosed:
    """The page that was playing has gone."""


class FilesChanged(NamedTuple):
    files: set[Path]


# A dict is a request from the page.
PlayEvent = PageOpened | PageClosed | FilesChanged | dict[str, Any]


class Server:
    """A server that runs on a thread of its own, and puts what happens in the queue `events`.

    Only the newest tab plays, since a board has one pointer.
    """

    def __init__(self, listener: socket.socket) -> None:
        self.events: SimpleQueue[PlayEvent] = SimpleQueue()
        self._listener, self._token = listener, secrets.token_urlsafe(24)
        port = listener.getsockname()[1]
        self._hosts = f"127.0.0.1:{port}", f"localhost:{port}"
        self.address = f"http://{self._hosts[0]}/?token={self._token}"
        self._loop, self._ended = asyncio.new_event_loop(), asyncio.Event()
        self._page: web.WebSocketResponse | None = None
        self._sending = asyncio.Lock()
        self._folders: set[Path] = set()
        self._unwatch = threading.Event()

    def send(self, description: str, pixels: bytes) -> None:
        asyncio.run_coroutine_threadsafe(self._send(description, pixels), self._loop)

    def watch(self, files: frozenset[Path]) -> None:
        """Watches the folders of these files, because many editors save by replacing a file."""
        if (folders := {file.parent for file in files}) - self._folders:
            self._unwatch.set()
            self._folders, self._unwatch = folders, threading.Event()
            asyncio.run_coroutine_threadsafe(self._watch(folders, self._unwatch), self._loop)

    def serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    def stop(self) -> None:
        self._unwatch.set()
        self._loop.call_soon_threadsafe(self._ended.set)

    async def _serve(self) -> None:
        @web.middleware
        async def guard(
            request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
        ) -> web.StreamResponse:
            if not self._is_ours(request):
                raise web.HTTPForbidden(text="Open the address that 'verletcli play' printed.")
            return await handler(request)

        application = web.Application(middlewares=[guard])
        application.add_routes([web.get("/", self._index), web.get("/socket", self._socket)])
        runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.2)
        await runner.setup()
        try:
            await web.SockSite(runner, self._listener).start()
            await self._ended.wait()
        finally:
            await runner.cleanup()

    def _is_ours(self, request: web.Request) -> bool:
        """Whether a request has our host, origin and token. Any site can call loopback."""
        host, token = request.headers.get("Host"), request.query.get("token", "")
        return (
            host in self._hosts
            and request.headers.get("Origin") in (None, f"http://{host}")
            and secrets.compare_digest(token.encode(errors="replace"), self._token.encode())
        )

    async def _index(self, request: web.Request) -> web.Response:
        return web.Response(text=filled("play.html"), content_type="text/html", headers=_HEADERS)

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        page = web.WebSocketResponse(compress=False, max_msg_size=_LONGEST_MESSAGE, timeout=0.5)
        await page.prepare(request)
        earlier, self._page = self._page, page
        self.events.put(PageOpened())
        try:
            if earlier is not None:
                with suppress(TimeoutError, ConnectionError):
                    await asyncio.wait_for(earlier.send_json({"isReplaced": True}), 0.5)
            async for message in page:
                if message.type == WSMsgType.TEXT and page is self._page:
                    with suppress(ValueError, RecursionError):
                        if isinstance(asked := json.loads(message.data), dict):
                            self.events.put(asked)
        finally:
            if page is self._page:
                self._page = None
                self.events.put(PageClosed())
        return page

    async def _send(self, description: str, pixels: bytes) -> None:
        async with self._sending:
            if (page := self._page) is not None:
                with suppress(ConnectionError):
                    await page.send_str(description)
                    await page.send_bytes(pixels)

    async def _watch(self, folders: set[Path], stop: threading.Event) -> None:
        there = [folder for folder in folders if folder.is_dir()]
        async for changes in awatch(*there, watch_filter=None, recursive=False, stop_event=stop):
            self.events.put(FilesChanged({Path(name) for _, name in changes}))


@contextmanager
def serving(port: int) -> Iterator[Server]:
    """Yields a running server. With a `port` of 0, it takes any free one."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError:
        raise VerletError(
            f"cannot listen on port {port}; choose another, or leave it out"
        ) from None
    server = Server(listener)
    thread = threading.Thread(target=server.serve, daemon=True)
    thread.start()
    try:
        yield server
    finally:
        server.stop()
        thread.join()
        listener.close()
