"""Commands as the user's shell needs them written."""

import os
import re
import shlex
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Literal

# MERGED running.progress
# A line on the terminal that says how far long work has come.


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


# MERGED running.shell
# Commands as the user's shell needs them written.


Shell = Literal["sh", "cmd", "powershell 5", "powershell 7"]

_PLAIN_ON_WINDOWS = re.compile(r"[\w=./:\\+-]+")
# PowerShell takes curly quotes for straight ones.
_LIVE_IN_DOUBLE_QUOTES = re.compile("[$`\u201c-\u201e]")
_SINGLE_QUOTE = re.compile("['\u2018-\u201b]")


def quote_command(words: Iterable[str]) -> str:
    """A command as one line, quoted so that the user's shell passes each word on unchanged.

    On Windows it is written for cmd, PowerShell or Git Bash, whichever started this process.
    Elsewhere it is written for a POSIX shell.

    Args:
        words: The words of the command, or of a part of one.
    """
    return quoted_for(users_shell(), list(words))


def users_shell() -> Shell:
    """On Windows, a shell is known by a variable that it gives to the programs that it starts."""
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


def quoted_for(shell: Shell, words: list[str]) -> str:
    """For cmd and PowerShell, it uses double quotes wherever both read those alike."""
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


def _for_powershell(word: str, shell: Shell) -> str:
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
    r"""As the C runtime reads it. A quote is doubled, since cmd would take \" for the end."""
    backslashes_doubled = re.sub(r'(\\+)(?="|\Z)', r"\1\1", text)
    return '"' + backslashes_doubled.replace('"', '""') + '"'
