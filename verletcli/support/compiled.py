"""Finds the modules that scripts/compile_kernels.py compiles at install, if it could."""

import os
import zlib
from functools import cache
from importlib import import_module
from types import ModuleType

# For each package that has one, the folder of its sources and how their names end.
SOURCES: dict[str, tuple[str, tuple[str, ...]]] = {
    "physics": ("physics/kernels", (".py",)),
    "drawing": ("drawing", (".pyx", ".pxd")),
    "media": ("media", (".pyx",)),
}


@cache
def compiled(package: str) -> ModuleType | None:
    """A package's compiled module, or None if it is missing, stale or turned off."""
    if os.environ.get("VERLETCLI_INTERPRET"):
        return None
    try:
        module = import_module(f"verletcli.{package}._compiled")
    except ImportError:
        return None
    return module if fingerprint(package) == module.FINGERPRINT else None


def fingerprint(package: str) -> int:
    """A checksum of a package's sources, by which a stale compiled module is known."""
    checksum = 0
    for path in sources(package):
        with open(path, "rb") as file:
            checksum = zlib.crc32(file.read().replace(b"\r", b""), checksum)
    return checksum


def sources(package: str) -> list[str]:
    place, endings = SOURCES[package]
    folder = os.path.join(os.path.dirname(os.path.dirname(__file__)), place)
    names = sorted(name for name in os.listdir(folder) if name.endswith(endings))
    return [os.path.join(folder, name) for name in names]
