"""The user's terminal: a progress line for long work, and commands quoted for their shell."""

import os
import re
import shlex
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal, Never

if TYPE_CHECKING:
    from tqdm import tqdm


_Shell = Literal["sh", "cmd", "powershell 5", "powershell 7"]

_PLAIN_ON_WINDOWS = re.compile(r"[\w=./:\\+-]+")
# PowerShell takes curly quotes for straight ones.
_LIVE_IN_DOUBLE_QUOTES = re.compile("[$`\u201c-\u201e]")
_SINGLE_QUOTE = re.compile("['\u2018-\u201b]")

_QUIET_SECONDS = 0.7
_REFRESH_SECONDS = 0.2
# The tasks that are under way in this process, of which only the first shows its progress.
_tasks: list[str] = []


def silence_progress() -> None:
    """Turns progress off for good. A worker calls it, since its parent reports for it."""
    _tasks.append("worker")


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with how much of `total` is done.

    Progress is shown only on a terminal, only once the work has proved long, and only for the
    outermost task. Its line is erased at the end.
    """
    if _tasks or not sys.stderr or sys.stderr.closed or not sys.stderr.isatty():
        yield lambda done: None
        return
    started, line = time.time(), None

    def update(done: int) -> None:
        nonlocal line
        if line is None and done and time.time() >= started + _QUIET_SECONDS:
            line = _progress_line(os.path.basename(label.rstrip("/"))[:40], total, started)
        if line is not None:
            line.update(done - line.n)

    _tasks.append(label)
    try:
        yield update
    finally:
        _tasks.pop()
        if line is not None:
            line.close()


def _progress_line(name: str, total: int, started: float) -> "tqdm[Never]":
    """A tqdm for work that began at `started`. Short runs are spared the import."""
    from threading import RLock

    from tqdm import tqdm

    class _Line(tqdm):  # type: ignore[type-arg]
        # A monitor thread would stop workers from being forked.
        monitor_interval = 0

    # The default lock is one of multiprocessing's, which can start a process of its own.
    _Line.set_lock(RLock())
    line = _Line(
        desc=name,
        total=total,
        bar_format="{desc}: {percentage:.0f}%, {remaining} left",
        leave=False,
        delay=_QUIET_SECONDS,
        mininterval=_REFRESH_SECONDS,
        miniters=1,
        smoothing=0,
        # tqdm shows nothing on a terminal that reports no size.
        ncols=79,
        nrows=24,
    )
    line.start_t = line.last_print_t = started
    return line


def quote_command(words: Iterable[str]) -> str:
    """A command as one line, quoted so that the user's shell passes each word on unchanged.

    On Windows it is written for cmd, PowerShell or Git Bash, whichever started this process.
    Elsewhere it is written for a POSIX shell.

    cmd and PowerShell get double quotes, so most commands work in both. A value that holds `"`,
    `$`, a backtick, two `%` signs or a line break is quoted for the one shell. cmd's form is for
    its prompt: in a batch file, double each `%`. A line break may fail in cmd.

    Args:
        words: The words of the command, or of a part of one.
    """
    return _quoted_for(_users_shell(), list(words))


def _users_shell() -> _Shell:
    """The shell that started this process. On Windows, its environment variables give it away."""
    if sys.platform != "win32":
        return "sh"
    if "PROMPT" in os.environ:
        return "cmd"
    if "MSYSTEM" in os.environ:
        return "sh"
    if modules := os.environ.get("PSMODULEPATH", "").lower():
        # Version 5, which comes with Windows, keeps its modules under WindowsPowerShell.
        return "powershell 7" if "\\powershell\\modules" in modules else "powershell 5"
    return "cmd"


def _quoted_for(shell: _Shell, words: list[str]) -> str:
    """A command for `shell`, in double quotes wherever cmd and PowerShell read those alike."""
    if shell == "sh":
        return shlex.join(words)
    if shell == "cmd":
        return _for_cmd(words)
    return " ".join(_for_powershell(word, shell) for word in words)


def _for_cmd(words: list[str]) -> str:
    # Quotes guard neither %NAME% nor a line break, so these go outside them. %"NAME"% is no
    # variable, and a caret with a blank line stands for a line break.
    unguarded = "([%\n])" if "".join(words).count("%") > 1 else "(\n)"
    escapes = {"%": "%", "\n": "^\n\n"}

    def escaped(word: str) -> str:
        if len(pieces := re.split(unguarded, word)) == 1:
            return _for_windows(word)
        return "".join(escapes.get(piece) or _double_quoted(piece) for piece in pieces if piece)

    return " ".join(map(escaped, words))


def _for_powershell(word: str, shell: _Shell) -> str:
    if not word or '"' in word or (word.endswith("\\") and _needs_quotes(word)):
        # Version 5 does not escape such a word as it passes it on, so that is done here.
        return _single_quoted(_double_quoted(word) if shell == "powershell 5" else word)
    return _single_quoted(word) if _LIVE_IN_DOUBLE_QUOTES.search(word) else _for_windows(word)


def _single_quoted(text: str) -> str:
    return "'" + _SINGLE_QUOTE.sub(r"\g<0>\g<0>", text) + "'"


def _needs_quotes(word: str) -> bool:
    return not _PLAIN_ON_WINDOWS.fullmatch(word)


def _for_windows(word: str) -> str:
    return _double_quoted(word) if _needs_quotes(word) else word


def _double_quoted(text: str) -> str:
    r"""Text quoted for the C runtime. A quote is doubled, since cmd would end the text at \"."""
    backslashes_doubled = re.sub(r'(\\+)(?="|\Z)', r"\1\1", text)
    return '"' + backslashes_doubled.replace('"', '""') + '"'
