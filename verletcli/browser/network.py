"""Which hosts a page may reach, and the loopback server that serves a local page's folder.

The server is also the browser's proxy, and as that it refuses every request. So a page reaches only
the hosts that bypass the proxy.
"""

import mimetypes
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import unquote, urlsplit

# Python's own table, since a system's (Windows' above all) may call a module plain text.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".xhtml": "application/xhtml+xml",
    ".webp": "image/webp",
    ".wasm": "application/wasm",
}


def host_of(url: str) -> str | None:
    """The "host:port" of a URL, or None if it is not an address on a network."""
    try:
        parts = urlsplit(url)
        port = parts.port or {"http": 80, "ws": 80, "https": 443, "wss": 443}.get(parts.scheme)
    except ValueError:
        return None
    if not parts.hostname or not port:
        return None
    return f"[{parts.hostname}]:{port}" if ":" in parts.hostname else f"{parts.hostname}:{port}"


def is_loopback(url: str) -> bool:
    """Whether the address itself names this machine. No name is looked up."""
    # A browser ends the host at a backslash, where Python would read on to a later "@".
    host = (urlsplit(url.replace("\\", "/")).hostname or "").removesuffix(".")
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


def allowed_hosts(address: str) -> list[str]:
    """The hosts that a page at this address may reach without `--allow-network`."""
    host = host_of(address) or ""
    # A site may send a visitor on from http to https.
    return [host, host.removesuffix(":80") + ":443"] if host.endswith(":80") else [host]


def blocking_flags(server: str, allowed: list[str]) -> list[str]:
    """Chromium's flags to block every other host.

    A proxy catches what request interception misses: sockets, workers and redirects.
    """
    return [
        f"--proxy-server=http://{server}",
        f"--proxy-bypass-list=<-loopback>;{';'.join(allowed)}",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    ]


def _content_type(file: Path) -> str:
    return _TYPES.get(file.suffix.lower(), "application/octet-stream")


@contextmanager
def serving(root: Path | None, served: set[Path]) -> Iterator[str]:
    """Serves `root`, and yields the server's host and port. With no `root` it only refuses.

    Each file that it sends is added to `served`.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            file = _file_for(root, self.path) if self.headers["Host"] == address else None
            if file is None:
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            served.add(file)
            data = file.read_bytes()
            kind = _content_type(file)
            with suppress(UnicodeDecodeError):
                # Left to guess, a browser misreads UTF-8 that comes from a server.
                if kind.startswith("text/") and data.decode():
                    kind += "; charset=utf-8"
            # A video can be moved to another time only if it can be fetched in parts.
            part = re.fullmatch(r"bytes=(\d{1,15})-(\d{0,15})", self.headers["Range"] or "")
            if part and (first := int(part[1])) < len(data):
                whole, data = len(data), data[first : int(part[2] or len(data)) + 1]
                self.send_response(HTTPStatus.PARTIAL_CONTENT)
                self.send_header("Content-Range", f"bytes {first}-{first + len(data) - 1}/{whole}")
            else:
                self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def handle(self) -> None:
            with suppress(OSError):
                super().handle()

        def log_message(self, format: str, *args: object) -> None:
            """Requests are reported from the browser's side."""

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        address = f"127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True)
        thread.start()
        try:
            yield address
        finally:
            server.shutdown()
            thread.join()


def _file_for(root: Path | None, target: str) -> Path | None:
    if root is None or not target.startswith("/"):
        return None
    with suppress(OSError, ValueError, RuntimeError):
        file = root / unquote(urlsplit(target).path).lstrip("/")
        # Resolved first, so that neither ".." nor a link leads out of the folder.
        file = (file / "index.html" if file.is_dir() else file).resolve()
        if file.is_relative_to(root) and file.is_file():
            return file
    return None
