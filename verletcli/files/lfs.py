"""Recognises the placeholder that a checkout without Git LFS has in place of a large file."""

from contextlib import suppress
from pathlib import Path

from verletcli.errors import VerletError

_SIGNATURE = b"version https://git-lfs"


class LfsPointerError(VerletError):
    """The file has not been fetched, so it must not be taken for a damaged one."""


def refuse_lfs_pointer(path: Path) -> None:
    # Whatever reads the file next will say why it cannot be opened.
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                if file.read(len(_SIGNATURE)) == _SIGNATURE:
                    raise LfsPointerError(
                        f"{path} is a Git LFS pointer, and not the file itself; run 'git lfs pull'"
                    )
