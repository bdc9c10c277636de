"""Which hosts a page may reach, and how the browser is kept from the others."""

from ipaddress import ip_address
from urllib.parse import urlsplit


def host_of(url: str) -> str | None:
    """Host and port, for an address on a network."""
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
    host = host_of(address) or ""
    # A site may send a visitor on from http to https.
    return [host, host.removesuffix(":80") + ":443"] if host.endswith(":80") else [host]


def blocking_flags(server: str, allowed: list[str]) -> list[str]:
    """A proxy catches what request interception misses: sockets, workers and redirects."""
    return [
        f"--proxy-server=http://{server}",
        f"--proxy-bypass-list=<-loopback>;{';'.join(allowed)}",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    ]
