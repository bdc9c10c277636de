"""A case's record, and the folder that stores it as a baseline."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from verletcli.errors import VerletError
from verletcli.files.text import read_text
from verletcli.golden.pictures import Album, read_pictures, write_pictures
from verletcli.images.pixels import Pixels
from verletcli.maths.digest import digest

FORMAT = 3
RECORD_FILE, PICTURES_FILE = "record.json", "frames.png"
# Globs for the files of a baseline, in every format.
BASELINE_FILES = (RECORD_FILE, PICTURES_FILE, "sample-[0-9][0-9][0-9]*.png")
# For each format, the keys that its checksum covers.
_EVIDENCE = {
    1: ("inputs", "states", "frames", "pictures", "measurement"),
    2: ("inputs", "states", "frames", "measurement"),
    3: ("inputs", "states", "frames", "measurement", "journal", "pictures_hash"),
}

# A time, and the hash of the pixels at that time.
Frame = tuple[float, str]


class Record(NamedTuple):
    format: int
    version: str
    tools: dict[str, str]
    inputs: dict[str, Any]
    # A hash for each step, from 0. Only boards have them.
    states: list[str]
    # The samples, each change that a file makes between them, and from format 3 every step of a
    # page and what follows a script. A check of a page has only those that it pictured.
    frames: list[Frame]
    measurement: dict[str, Any]
    # For a page, from format 3: a hash of what changed in each step, from 0.
    journal: Sequence[str] = ()
    # Format 1 stores the pictures of these few samples only.
    pictures: tuple[int, ...] = ()

    @property
    def stored(self) -> set[str]:
        """The hashes of the frames whose pictures a baseline holds."""
        frames = [self.frames[n] for n in self.pictures] if self.format == 1 else self.frames
        return {hashed for _, hashed in frames}

    @property
    def size(self) -> str:
        return "{width}x{height}".format(**self.measurement)


def write_baseline(record: Record, album: Album, folder: Path) -> None:
    content = record._asdict()
    del content["pictures"]
    write_pictures(folder / PICTURES_FILE, record.frames, album)
    content["pictures_hash"] = digest((folder / PICTURES_FILE).read_bytes())
    content["checksum"] = _checksum(content)
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
    (folder / RECORD_FILE).write_bytes(("{\n" + ",\n".join(lines) + "\n}\n").encode())


def load_baseline(folder: Path) -> Record:
    """Its pictures are checked too, so that one that is damaged never passes."""
    file = folder / RECORD_FILE
    if not file.exists():
        raise VerletError(f"{file} is missing")
    try:
        content = json.loads(read_text(file))
        if content["format"] not in _EVIDENCE:
            raise VerletError(
                f"{file} has format {content['format']}, which needs a newer verletcli"
            )
        # Without this, a bad merge would be reported as a change in the physics.
        if content.pop("checksum") != _checksum(content):
            raise VerletError(f"{file} is damaged: it has been changed since it was written")
        record = Record(**{name: content[name] for name in Record._fields if name in content})
        record = record._replace(
            tools=dict(record.tools),
            frames=[(time, hashed) for time, hashed in record.frames],
            pictures=tuple(record.pictures),
        )
        for picture, hashes in _picture_files(record, folder).items():
            # Decoding every step of a page would take longer than running it.
            if _file_hash(picture) == content.get("pictures_hash", ""):
                continue
            if {hashed for hashed, _ in read_pictures(picture)} != hashes:
                raise VerletError(f"{picture} is damaged: it is not as recorded")
    except (ValueError, LookupError, TypeError, RecursionError):
        raise VerletError(f"{file} is damaged: it is not a whole record") from None
    return record


def baseline_pictures(record: Record, folder: Path) -> Iterator[tuple[str, Pixels]]:
    for file in _picture_files(record, folder):
        yield from read_pictures(file)


def _picture_files(record: Record, folder: Path) -> dict[Path, set[str]]:
    """Each file, and the hashes of the pictures that it must hold."""
    if record.format == 1:
        return {folder / f"sample-{n:03d}.png": {record.frames[n][1]} for n in record.pictures}
    return {folder / PICTURES_FILE: record.stored}


def _file_hash(file: Path) -> str | None:
    try:
        return digest(file.read_bytes())
    except OSError:
        return None


def _checksum(content: dict[str, Any]) -> str:
    evidence = [content[key] for key in _EVIDENCE[content["format"]]]
    return digest(json.dumps(evidence, sort_keys=True).encode())
