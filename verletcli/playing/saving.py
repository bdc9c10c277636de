"""Names the files of takes and clips, in the working folder alone."""

import os
from collections.abc import Sequence
from pathlib import Path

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
