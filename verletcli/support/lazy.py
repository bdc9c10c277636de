"""Public names that are imported on first use, so that a short run pays only for its own."""

from collections.abc import Callable
from importlib import import_module


def lazy_names(module: str, homes: dict[str, str]) -> Callable[[str], object]:
    """The `__getattr__` of `module`. `homes` has each of our modules, with the names it holds."""

    def look_up(name: str) -> object:
        for home, names in homes.items():
            if name in names.split():
                return getattr(import_module(f"verletcli.{home}"), name)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return look_up
