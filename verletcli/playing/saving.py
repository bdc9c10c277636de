"""Writes takes and clips, in the working folder alone."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile

from verletcli.checks.values import real_path
from verletcli.errors import VerletError, quoted

CLIP_ENDINGS = (".gif", ".mp4", ".webm", ".webp", ".apng")
SCRIPT_ENDING = ".pointer"


def inside_folder(name: str) -> Path:
    path = Path(name)
    if "\0" in name or not real_path(path).is_relative_to(real_path(Path())):
        raise VerletError(f"{quoted(name)} is outside the working folder")
    return path


def output_named(stem: str, ending: str) -> Path:
    stem = stem.strip()
    # A script's own paths start from its folder, so it must not be in another.
    if not stem or not stem.isprintable() or stem[0] in ".-" or set(stem) & set('/\\:*?"<>|'):
        raise VerletError(
            f"{quoted(stem)} cannot name a file here; use a plain name, with no folder"
        )
    for known in (SCRIPT_ENDING, *CLIP_ENDINGS):
        stem = stem.removesuffix(known)
    return inside_folder(stem + ending)


def existing(paths: Sequence[Path]) -> list[str]:
    return [str(path) for path in paths if os.path.lexists(path)]


class Export:
    """The command that the page shows, run in a process of its own so that the board plays on."""

    def __init__(self, arguments: list[str], out: Path) -> None:
        self.out = out
        # With -P, no file in the folder can stand in for a module. In a session of its own it
        # gets one request to stop, from us, and a second cannot cut its tidying short.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "verletcli", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=(log := TemporaryFile()),  # noqa: SIM115
            stderr=log,
            start_new_session=True,
        )
        self._log = log

    def outcome(self) -> tuple[bool, str] | None:
        """Once it has ended: whether it worked, and the last thing that it said."""
        if (code := self._process.poll()) is None:
            return None
        with self._log as log:
            log.seek(0)
            said = log.read().decode(errors="replace").strip()
        return code == 0, said.rpartition("verletcli: " if code else "\n")[2]

    def stop(self) -> None:
        self._process.terminate()
        self._process.wait()
        self._log.close()
