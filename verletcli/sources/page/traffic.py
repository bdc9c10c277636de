"""Watches what a page asks for, so that the clock can wait for it and name what it cannot step."""

import asyncio
import base64
import re
from contextlib import suppress
from io import BytesIO
from typing import Any
from urllib.parse import unquote, urlsplit

from PIL import Image
from playwright.async_api import CDPSession, Error

# The page waits for its own fetches, and streams never end.
_AWAITED = ("Script", "Stylesheet", "Image", "Font")
_ANIMATED_SVG = re.compile(rb"<(\w+:)?(animate\w*|set)[\s/>]|@(-webkit-)?keyframes")


class Traffic:
    def __init__(self, session: CDPSession, address: str, patience: float) -> None:
        self.strays: set[str] = set()
        self._session, self._host, self._patience = session, urlsplit(address).netloc, patience
        # The address and the kind of each request that is under way, by its number.
        self._pending: dict[str, tuple[str, str]] = {}
        self._seen_images: set[str] = set()
        self._were_any, self._idle = False, asyncio.Event()

    async def start(self) -> None:
        session = self._session
        session.on("Network.requestWillBeSent", self._on_start)
        session.on("Network.loadingFinished", self._on_finish)
        session.on("Network.loadingFailed", lambda event: self._forget(event["requestId"]))
        # One session's events keep their order, so all requests are known when the page asks.
        session.on("Runtime.bindingCalled", self._on_asked)
        await asyncio.gather(
            session.send("Network.enable"),
            session.send("Runtime.enable"),
            session.send("Runtime.addBinding", {"name": "__verletcliAsks"}),
        )

    def _on_start(self, event: dict[str, Any]) -> None:
        address, kind = event["request"]["url"], event.get("type", "")
        # A worker's script has no loader, and neither it nor another site's frame ends here.
        is_own_frame = kind == "Document" and urlsplit(address).netloc == self._host
        if (kind in _AWAITED and event["loaderId"]) or is_own_frame:
            self._pending[event["requestId"]] = address, kind
            self._were_any = True
            self._idle.clear()

    async def _on_finish(self, event: dict[str, Any]) -> None:
        address, kind = self._pending.get(number := event["requestId"], ("", ""))
        if kind == "Image" and address not in self._seen_images:
            self._seen_images.add(address)
            with suppress(Error):
                reply = await self._session.send("Network.getResponseBody", {"requestId": number})
                body = reply["body"]
                if _is_animated(
                    base64.b64decode(body) if reply["base64Encoded"] else body.encode()
                ):
                    self.strays.add(f"the animated image {_shortened(address)}")
        self._forget(number)

    def _forget(self, number: str) -> None:
        self._pending.pop(number, None)
        if not self._pending:
            self._idle.set()

    async def _on_asked(self, event: dict[str, Any]) -> None:
        with suppress(TimeoutError):
            if self._pending:
                await asyncio.wait_for(self._idle.wait(), self._patience)
        for address, _ in self._pending.values():
            self.strays.add(f"{_shortened(address)}, which took over {self._patience:g} s")
        self._pending.clear()
        were_any, self._were_any = self._were_any, False
        with suppress(Error):
            answer = f"__verletcli.answerRequests({int(were_any)})"
            await self._session.send("Runtime.evaluate", {"expression": answer})


def _is_animated(data: bytes) -> bool:
    try:
        with Image.open(BytesIO(data), formats=("GIF", "PNG", "WEBP", "AVIF")) as image:
            return bool(getattr(image, "is_animated", False))
    except Exception:
        return bool(_ANIMATED_SVG.search(data))


def _shortened(address: str) -> str:
    if address.startswith(("data:", "blob:")):
        return f"({address[:40].partition(';')[0].partition(',')[0]})"
    return unquote(urlsplit(address).path)
