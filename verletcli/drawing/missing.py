"""Warns of characters that no font has."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from verletcli.errors import named_characters, notice

# The characters so far, by the remedy that is offered for them.
_gathered: ContextVar[dict[str, set[str]] | None] = ContextVar("gathered", default=None)


def notice_missing(characters: str, remedy: str) -> None:
    if (gathered := _gathered.get()) is None:
        notice(f"the font has no {named_characters(characters)}; {remedy}")
    else:
        gathered.setdefault(remedy, set()).update(characters)


@contextmanager
def missing_named_once() -> Iterator[None]:
    """A board may set the same text many times over, as it tries what fits."""
    gathered: dict[str, set[str]] = {}
    token = _gathered.set(gathered)
    try:
        yield
    finally:
        _gathered.reset(token)
        for remedy, characters in gathered.items():
            notice_missing("".join(sorted(characters)), remedy)
