"""The command line: it parses, calls the library and prints."""

import gc
import os
import signal
import sys
import warnings
from typing import NoReturn

import click

from verletcli import VerletError, VerletWarning
from verletcli.cli.commands import cli
from verletcli.cli.printing import complain

_FAILED, _INTERRUPTED = 2, 130


def main() -> NoReturn:
    """The program's entry point. It sets the process up, runs the command and exits."""
    # Starting BLAS threads is a good part of NumPy's import time, and nothing here needs them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A short run is mostly imports, whose objects are never garbage.
    gc.set_threshold(50_000)
    if sys.getfilesystemencoding() == "ascii" and sys.executable:
        # In the C locale, only UTF-8 mode can pass names with accents between files and text.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for name in ("SIGTERM", "SIGHUP"):
        # One that is being ignored, as under nohup, stays so.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    for name in ("stdout", "stderr"):
        # It is None if it was closed before we started.
        stream = getattr(sys, name) or open(os.devnull, "w")  # noqa: SIM115
        # Windows would write to a pipe or a file in its legacy code page.
        encoding = stream.encoding if stream.isatty() else "utf-8"
        stream.reconfigure(encoding=encoding, errors="backslashreplace")
        setattr(sys, name, stream)
    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)


def run(arguments: list[str]) -> int:
    """Runs a command line, prints its warnings and any error, and returns its exit code."""
    said = set()

    def say_once(message: Warning | str, *details: object, **more: object) -> None:
        if str(message) not in said:
            said.add(str(message))
            complain(f"warning: {message}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", VerletWarning)
        warnings.showwarning = say_once
        try:
            return cli.main(arguments or ["--help"], "verletcli", standalone_mode=False) or 0
        except click.UsageError as error:
            command = error.ctx.command_path if error.ctx else "verletcli"
            complain(f"{error.format_message()} See '{command} --help'.")
        except VerletError as error:
            complain(error)
        except MemoryError:
            complain("out of memory; use a smaller --size or scene, or --jobs 1")
        except OSError as error:
            complain(f"{error.filename or 'cannot go on'}: {error.strerror or error}")
        except (click.Abort, KeyboardInterrupt):
            complain("interrupted")
            return _INTERRUPTED
    return _FAILED
