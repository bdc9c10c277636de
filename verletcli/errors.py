"""The error and the warning that users see, and the wording that their messages share."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_LONGEST_QUOTE = 80
_MOST_NAMED = 20
_noted: ContextVar[list[str] | None] = ContextVar("noted", default=None)


class VerletError(Exception):
    """Raised for bad input, or for a run that could not finish.

    The message names the cause and, where there is one, the remedy. The command line prints it and
    exits with code 2.

    Attributes:
        source: In the results of `audit_each` or `measure_each`, the name of the source that could
            not be run. It is None for an error that is about no one source.
    """

    source: str | None = None


class VerletWarning(UserWarning):
    """The category of the warnings that verletcli gives.

    A warning means that the run went on, but not quite as it was asked to. Use the standard
    `warnings` module to silence these, or to turn them into errors.
    """


def notice(message: str) -> None:
    """Warns the user with a `VerletWarning`, which points at the nearest line outside verletcli.

    Args:
        message: What is amiss, and what to do about it.
    """
    if (noted := _noted.get()) is not None and message not in noted:
        noted.append(message)
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("verletcli."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, VerletWarning, stacklevel=level)


@contextmanager
def noting() -> Iterator[list[str]]:
    """Lists each distinct notice that is given inside it, whatever the warning filters say."""
    noted: list[str] = []
    token = _noted.set(noted)
    try:
        yield noted
    finally:
        _noted.reset(token)


def quoted(value: object) -> str:
    """A wrong value, short enough for one line of an error."""
    if shape := getattr(value, "shape", None):
        return f"an array of shape {shape}"
    text = repr(value)
    if isinstance(value, str):
        return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."
    if len(text) > _LONGEST_QUOTE or "array(" in text:
        return f"a {type(value).__name__}"
    return text


def named_characters(characters: str) -> str:
    """The first few characters with their code points, for a message."""
    names = ", ".join(f"{c} (U+{ord(c):04X})" for c in characters[:_MOST_NAMED])
    more = len(characters) - _MOST_NAMED
    return f"{names} and {more} more" if more > 0 else names


def unknown(kind: str, name: str, known: Iterable[str]) -> VerletError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    from difflib import get_close_matches

    choices = list(known)
    nearest = get_close_matches(name.lower(), choices, n=1)
    if nearest:
        remedy = f"did you mean '{nearest[0]}'?"
    else:
        remedy = f"choose from {', '.join(choices)}" if choices else "there are none"
    return VerletError(f"unknown {kind} {name[:60]!r}; {remedy}")


def needs_extra(extra: str, library: str, package: str) -> VerletError:
    """The error for an optional dependency that is not installed."""
    return VerletError(
        f"this needs {library}, from the '{extra}' extra: run 'pip install \".[{extra}]\"' in a "
        f"checkout of verletcli, or 'pip install {package}'"
    )
