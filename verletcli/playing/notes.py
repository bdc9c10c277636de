"""The warnings that the page shows, since the player is not watching the terminal."""

import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

# What was being done when a warning was given. "run" is stepping and drawing.
Cause = Literal["options", "take", "edit", "build", "show", "run", "export"]
_MOST_SHOWN, _MOST_REMEMBERED = 6, 100


class RecentWarnings:
    """The last few warnings. Each is kept with its cause, and forgotten when that changes."""

    def __init__(self) -> None:
        self._causes: dict[str, Cause] = {}
        self._cause: Cause = "run"
        # A replay gives the same warnings at each loop, and the terminal needs them only once.
        self._printed: deque[str] = deque(maxlen=_MOST_REMEMBERED)

    @property
    def kept(self) -> list[str]:
        return list(self._causes)[-_MOST_SHOWN:]

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Keeps each warning that is given inside it, and still shows a new one as usual."""
        show = warnings.showwarning

        def keep(message: Warning | str, *details: Any, **more: Any) -> None:
            text = str(message)
            # Overlays are made as part of a build, but a switch takes them away without one.
            self._causes.setdefault(text, "show" if text.startswith("--show ") else self._cause)
            if len(self._causes) > _MOST_REMEMBERED:
                del self._causes[next(iter(self._causes))]
            if text not in self._printed:
                self._printed.append(text)
                show(message, *details, **more)

        with warnings.catch_warnings():
            warnings.showwarning = keep
            yield

    @contextmanager
    def about(self, cause: Cause) -> Iterator[None]:
        """Puts the warnings that are given inside it in place of the earlier ones of that cause."""
        self.forget(cause)
        with self.adding(cause):
            yield

    @contextmanager
    def adding(self, cause: Cause) -> Iterator[None]:
        outer, self._cause = self._cause, cause
        try:
            # Entering this makes Python forget which warnings it has already given.
            with warnings.catch_warnings():
                yield
        finally:
            self._cause = outer

    def forget(self, *causes: Cause) -> None:
        self._causes = {text: why for text, why in self._causes.items() if why not in causes}

    def __contains__(self, cause: Cause) -> bool:
        return cause in self._causes.values()
