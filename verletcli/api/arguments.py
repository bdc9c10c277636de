"""Checks the shape of arguments that hold several values, which the command line gets right."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from verletcli.errors import VerletError, quoted


def several(value: object, what: str, example: str) -> list[Any]:
    """The items of a list or another iterable. Text is one value, not a list of its letters."""
    if not isinstance(value, Iterable) or isinstance(value, str | bytes | Mapping):
        raise VerletError(f"{what} must be a list, such as {example}, not {quoted(value)}")
    return list(value)


def pair(value: object, what: str, example: str) -> tuple[Any, Any]:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise VerletError(f"{what} must be a pair, such as {example}, not {quoted(value)}")
    return value[0], value[1]


def output_paths(out: object) -> list[object]:
    if out is None:
        return []
    if isinstance(out, str | os.PathLike):
        return [out]
    return several(out, "out, if it is not a path,", '["a.gif", "a.mp4"]')


def check_case_names(*names: object) -> None:
    for name in names:
        if not isinstance(name, str):
            hint = "; unpack a list of names with *" if isinstance(name, list | tuple) else ""
            raise VerletError(f"a case's name must be text, not {quoted(name)}{hint}")
