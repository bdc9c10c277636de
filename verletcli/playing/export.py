"""Exports a take by running `verletcli render` in another process, so that the board plays on.

Windows has no signal that lets a process tidy up. So the export is stopped by closing its standard
input, which also happens if `play` is killed.
"""

import _thread
import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

_PREFIX = "verletcli: "
_WARNING = f"{_PREFIX}warning: "
_TIDYING_SECONDS = 30
# Ctrl-C at the terminal must not reach it too: a second interrupt could cut its tidying short.
_OWN_GROUP_ON_WINDOWS = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)


class ExportResult(NamedTuple):
    """How an export ended. Its message is its last line of output, or its error."""

    ok: bool
    message: str
    warnings: list[str]


class Export:
    """A running export of the file `out`, by a command with these arguments."""

    def __init__(self, arguments: list[str], out: Path) -> None:
        self.out = out
        self._log = TemporaryFile()  # noqa: SIM115
        # With -P, no file in the folder can stand in for a module.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *arguments],
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            start_new_session=True,
            creationflags=_OWN_GROUP_ON_WINDOWS,
        )

    def result(self) -> ExportResult | None:
        """The result of the export, or None until it has ended."""
        if (code := self._process.poll()) is None:
            return None
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        self.stop()
        warnings = [line.removeprefix(_WARNING) for line in lines if line.startswith(_WARNING)]
        output = "\n".join(line for line in lines if not line.startswith(_WARNING))
        return ExportResult(code == 0, output.rpartition(_PREFIX if code else "\n")[2], warnings)

    def stop(self) -> None:
        try:
            # This closes its input, and waits.
            self._process.communicate(timeout=_TIDYING_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        finally:
            self._log.close()


def _interrupt_at_end_of(pipe: int) -> None:
    os.read(pipe, 1)
    _thread.interrupt_main()


def _run_until_input_closes() -> None:
    pipe = os.dup(0)
    if sys.platform == "win32":
        # There, loading a library hangs while another thread is reading standard input.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # A process that was started in the background ignores interrupts.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # This thread holds no lock. One from `threading` would stop workers from being forked.
    _thread.start_new_thread(_interrupt_at_end_of, (pipe,))
    runpy.run_module("verletcli", run_name="__main__")


if __name__ == "__main__":
    _run_until_input_closes()
