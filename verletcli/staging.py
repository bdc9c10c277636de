"""Outputs appear by rename, so a failure or Ctrl-C leaves the old ones whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from verletcli.errors import VerletError


@contextmanager
def staged_file(destination: Path) -> Iterator[Path]:
    """Yields an empty scratch file that becomes `destination`, unless it is removed or we fail."""
    with _scratch_beside(destination) as (scratch, target):
        if target.is_dir():
            raise VerletError(f"cannot write {destination}: it is a folder")
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise VerletError(f"cannot write {destination}: it is not a writable file")
        scratch.touch()
        yield scratch
        if not scratch.exists():
            return
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)


@contextmanager
def staged_folder(destination: Path, ours: str) -> Iterator[Path]:
    """Yields an empty scratch folder whose files move into `destination` on success.

    Older files that match the glob `ours` are removed; any others stay.
    """
    with _scratch_beside(destination) as (scratch, target):
        if target.exists() and not target.is_dir():
            raise VerletError(f"cannot write {destination}: it is a file, not a folder")
        scratch.mkdir()
        yield scratch
        if not target.exists():
            scratch.replace(target)
            return
        stale = set(target.glob(ours))
        for file in sorted(scratch.iterdir()):
            stale.discard(file.replace(target / file.name))
        for file in stale:
            file.unlink()


def write_file(destination: Path, content: str | bytes) -> None:
    with staged_file(destination) as scratch:
        data = content.encode(errors="replace") if isinstance(content, str) else content
        scratch.write_bytes(data)


@contextmanager
def _scratch_beside(destination: Path) -> Iterator[tuple[Path, Path]]:
    target = Path(os.path.realpath(destination))
    # Inside an existing folder, since it may be a mount point or have a read-only parent.
    home = target if os.path.isdir(target) else target.parent
    scratch = home / f".verletcli-{os.urandom(6).hex()}{target.suffix}"
    if not os.path.isdir(home):
        raise VerletError(f"cannot write {destination}: there is no folder {destination.parent}")
    try:
        yield scratch, target
    except OSError as error:
        raise VerletError(f"cannot write {destination}: {error.strerror or error}") from None
    finally:
        if os.path.isdir(scratch):
            shutil.rmtree(scratch, ignore_errors=True)
        elif os.path.exists(scratch):
            scratch.unlink()
