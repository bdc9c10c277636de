"""A line on the terminal that says how far long work has come."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 0.7
_REFRESH_SECONDS = 0.2
_owner: list[str] = []


def silence() -> None:
    """For a worker, whose parent reports for it."""
    _owner.append("worker")


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with how much is done. Only the outermost task is shown."""
    if _owner or not sys.stderr or sys.stderr.closed or not sys.stderr.isatty():
        yield lambda done: None
        return
    started = time.monotonic()
    due, shown = started + _QUIET_SECONDS, 0

    def update(done: int) -> None:
        nonlocal due, shown
        if (now := time.monotonic()) >= due and done:
            minutes, seconds = divmod(round((now - started) * (total - done) / done), 60)
            name = os.path.basename(label.rstrip("/"))[:40]
            line = f"{name}: {100 * done // total}%, {minutes}:{seconds:02d} left"
            print(f"\r{line:{shown}}", end="", file=sys.stderr, flush=True)
            due, shown = now + _REFRESH_SECONDS, len(line)

    _owner.append(label)
    try:
        yield update
    finally:
        _owner.pop()
        if shown:
            print(f"\r{'':{shown}}\r", end="", file=sys.stderr, flush=True)
