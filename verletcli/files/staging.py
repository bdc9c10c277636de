"""Outputs appear by rename, so a failure or Ctrl-C leaves the old ones whole."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from verletcli.checks.values import real_path
from verletcli.errors import VerletError
from verletcli.running.interrupts import uninterrupted

_LOCK_SECONDS = 60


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
    """Files are told apart as the disk does, so no link or other spelling gets past."""
    taken = {identity: path for path in outputs if (identity := _identity(path))}
    for path in inputs if taken else ():
        if (identity := _identity(path)) and identity in taken:
            raise VerletError(
                f"cannot write {taken[identity]}: it is the source, or another input; "
                "give the output another name"
            )


def make_folder(folder: Path) -> None:
    try:
        real_path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise VerletError(f"cannot write {folder}: {error.strerror}") from None


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """Makes `folder` if need be, and removes it again if nothing has been put there."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    scratch = folder / _scratch_name()
    make_folder(scratch)
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        for path in made:
            with suppress(OSError):
                path.rmdir()


@contextmanager
def locked(file: Path) -> Iterator[None]:
    """Keeps other runs out while `file` is read, changed and written."""
    from filelock import SoftFileLock, Timeout

    # This kind removes its lock file, which would otherwise be left among the user's.
    lock = SoftFileLock(file.with_name(f".{file.name}.lock"), timeout=_LOCK_SECONDS)
    try:
        with lock:
            yield
    except Timeout:
        raise VerletError(
            f"{file} is locked; if no other run is changing it, delete {lock.lock_file}"
        ) from None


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
    return f".verletcli-{os.urandom(6).hex()}"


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
        yield scratch, target
    except OSError as error:
        raise VerletError(f"cannot write {destination}: {error.strerror or error}") from None
    finally:
        if os.path.isdir(scratch):
            shutil.rmtree(scratch, ignore_errors=True)
        elif os.path.exists(scratch):
            scratch.unlink()
