"""Keeps warnings for the page, since whoever is playing is not looking at the terminal."""

import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_MOST_KEPT = 6


class Notices:
    def __init__(self) -> None:
        self.kept: deque[str] = deque(maxlen=_MOST_KEPT)

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Each new warning still goes where it would have gone."""
        show = warnings.showwarning

        def keep(message: Warning | str, *details: Any, **more: Any) -> None:
            if str(message) not in self.kept:
                self.kept.append(str(message))
                show(message, *details, **more)

        # Entering this also makes Python forget which warnings it has already given.
        with warnings.catch_warnings():
            warnings.showwarning = keep
            yield

    def clear(self) -> None:
        """For after a change. A warning that still applies will be given again."""
        self.kept.clear()
