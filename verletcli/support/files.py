"""Writes output files safely: each appears by rename, so a failure leaves the old one whole."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from verletcli.errors import VerletError
from verletcli.support.workers import uninterrupted
from verletcli.values import real_path

_SCRATCH = ".verletcli-"
# A glob for the files and folders that a run which is killed can leave behind.
SCRATCH_FILES = f"{_SCRATCH}*"
LOCK_FILE = ".verletcli.lock"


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
def staged_folder(destination: Path, *ours: str) -> Iterator[Path]:
    """Yields an empty scratch folder whose files move into `destination` on success.

    Older files that match a glob in `ours` are removed; any others stay.
    """
    with _scratch_beside(destination) as (scratch, target):
        if target.exists() and not target.is_dir():
            raise VerletError(f"cannot write {destination}: it is a file, not a folder")
        scratch.mkdir()
        yield scratch
        if target.exists():
            with uninterrupted():
                _exchange(scratch, target, ours)
        else:
            scratch.replace(target)


def refuse_to_replace(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raises if an output is one of the inputs, even through a link or another spelling."""
    taken = {identity: path for path in outputs if (identity := _identity(path))}
    for path in inputs if taken else ():
        if (identity := _identity(path)) and identity in taken:
            raise VerletError(
                f"cannot write {taken[identity]}: it is the source, or another input; "
                "give the output another name"
            )


def make_folder(folder: Path) -> None:
    with writing(folder):
        real_path(folder).mkdir(parents=True, exist_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Reports a failure of the file system as an error about `path`."""
    try:
        yield
    except OSError as error:
        raise VerletError(f"cannot write {path}: {error.strerror or error}") from None


@contextmanager
def provisional_folder(folder: Path) -> Iterator[None]:
    """Makes `folder` if need be, and removes it again if nothing has been put there."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    # This keeps another run, which has made the folder too, from removing it meanwhile.
    keeper = folder / _scratch_name()
    make_folder(keeper)
    try:
        yield
    finally:
        for path in (keeper, *made):
            with suppress(OSError):
                path.rmdir()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps other runs from changing `folder`. The system frees a killed run's lock."""
    from filelock import FileLock

    with writing(folder), FileLock(folder / LOCK_FILE):
        try:
            yield
        finally:
            # A run that waits on this file sees that it has gone, and makes another. Windows
            # refuses to remove it, and there the lock does so itself.
            with suppress(OSError):
                (folder / LOCK_FILE).unlink()


def write_file(destination: Path, content: str | bytes) -> None:
    with staged_file(destination) as scratch:
        data = content.encode(errors="replace") if isinstance(content, str) else content
        scratch.write_bytes(data)


def _exchange(scratch: Path, target: Path, ours: Iterable[str]) -> None:
    """Moves the old files out and the new ones in, and undoes all of it if any move fails."""
    new = sorted(scratch.iterdir())
    old = {file for pattern in ours for file in target.glob(pattern)}
    old |= {target / file.name for file in new if os.path.lexists(target / file.name)}
    set_aside = scratch / ".old"
    set_aside.mkdir()
    moves = [(file, set_aside / file.name) for file in sorted(old) if not file.is_dir()]
    moves += [(file, target / file.name) for file in new]
    begun = 0
    try:
        for origin, destination in moves:
            begun += 1
            origin.replace(destination)
    except BaseException:
        for origin, destination in reversed(moves[:begun]):
            if not os.path.lexists(origin):
                destination.replace(origin)
        raise


def _scratch_name() -> str:
    return f"{_SCRATCH}{os.urandom(6).hex()}"


def _identity(path: Path) -> tuple[int, int] | str | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    if not status.st_ino:
        # Some network and cloud drives give every file the number 0.
        return os.path.normcase(os.path.realpath(path))
    return status.st_dev, status.st_ino


@contextmanager
def _scratch_beside(destination: Path) -> Iterator[tuple[Path, Path]]:
    target = real_path(destination)
    # Inside an existing folder, since it may be a mount point or have a read-only parent.
    home = target if os.path.isdir(target) else target.parent
    scratch = home / f"{_scratch_name()}{target.suffix}"
    if not os.path.isdir(home):
        raise VerletError(f"cannot write {destination}: there is no folder {destination.parent}")
    try:
        with writing(destination):
            yield scratch, target
    finally:
        if os.path.isdir(scratch):
            shutil.rmtree(scratch, ignore_errors=True)
        elif os.path.exists(scratch):
            scratch.unlink()
