"""A baseline is a folder of two files, which store a case's record and its pictures.

`frames.png` is a lossless animated PNG, which any browser can play. `record.json` has these keys:

- `format` is 4. The cases file has a number of its own, which is 2.
- `version` is that of the verletcli that made it, and `tools` has that of a page's Chromium.
- `inputs` has the options that were given. A script or a file is stored as a hash. So are the
  contents of `setup` and `style`, and the names in a `storage_state`, but never its values.
- `states` has the hash of a board's state at every step, as `trace` prints it.
- `frames` has the time of every frame, and a hash of its pixels with ignored boxes painted grey.
- `pictures` has the indexes of the frames that `frames.png` holds.
- `measurement` has the meter's figures.
- `journal` has a hash of what changed in each step of a page, or an empty string if nothing did.
- `bodies` has the names and places of a board's bodies, compressed with zlib and written in Base64.
- `unsteady` is a mask of a page's pixels that are left out, written in the same way.
- `files` is a hash of the local files that a page read.
- `pictures_hash` is a hash of the bytes of `frames.png`. While it matches, a check need not decode
  that file to know that it is whole.
- `checksum` is a hash of all the keys from `inputs` on, but for `files`. It makes a bad merge show
  up as a damaged baseline, and not as a change in the physics.

Each hash but the journal's is the first 16 hex digits of a SHA-256. A frame's hash is taken over
its decoded pixels, so the PNG can be recompressed without failing the check.

Replacing `record.json` is the one step that changes which baseline a folder holds. The new pictures
are written under another name before it, and get their usual name after it. The record has their
hash, so a run that is killed at any moment leaves the old baseline or the new one. The next run
clears away what it left, and several runs may add and update cases in one folder at once.

Every older format opens, and is compared over the window that it was recorded with. Format 3 holds
nothing about bodies, and no frames between a board's samples. A format 1 or 2 baseline fails if it
would miss a change that format 3 catches, and one `update` replaces it. These did not record:

- in formats 1 and 2, the steps between a page's samples;
- in formats 1 and 2, what follows a script, in a case with no `duration` or `frames`;
- in format 1, the frames between the samples of an animation or a video without `every_frame`;
- in format 1, the transparency of a transparent `background`, since pictures were laid over white;
- in format 1, the pictures of all but four samples, which a `tolerance` needs.

Reference: The golden format
"""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from verletcli.drawing.colours import CLEAR
from verletcli.errors import VerletError
from verletcli.golden.record import PictureStore, Record, read_pictures, write_pictures
from verletcli.images.pixels import Pixels
from verletcli.options.declarations import FILE, PAGE
from verletcli.support.files import LOCK_FILE, SCRATCH_FILES, locked, writing
from verletcli.support.hashing import digest, file_digest
from verletcli.support.text import read_text

FORMAT = 4
RECORD_FILE, PICTURES_FILE = "record.json", "frames.png"
_NEXT_RECORD, _NEXT_PICTURES = "record.next.json", "frames.next.png"
_FORMAT_1_PICTURES = "sample-[0-9][0-9][0-9]*.png"
# Globs for the files that storing a baseline replaces or removes.
BASELINE_FILES = (RECORD_FILE, PICTURES_FILE, _FORMAT_1_PICTURES)
_IN_EVERY_FORMAT = ("inputs", "states", "frames")
# For each format, the keys that its checksum covers.
_CHECKSUMMED = {
    1: (*_IN_EVERY_FORMAT, "pictures", "measurement"),
    2: (*_IN_EVERY_FORMAT, "measurement"),
    3: (*_IN_EVERY_FORMAT, "measurement", "journal", "pictures_hash"),
    4: (
        *_IN_EVERY_FORMAT,
        "measurement",
        "journal",
        "pictures_hash",
        "pictures",
        "bodies",
        "unsteady",
    ),
}


class Baseline(NamedTuple):
    """A stored record, with the format that it was stored in and the files of its pictures."""

    record: Record
    format: int
    picture_files: list[Path]

    def pictures(self) -> Iterator[tuple[str, Pixels]]:
        """Decodes each stored picture, and yields it with its hash."""
        for file in self.picture_files:
            yield from read_pictures(file)

    def blind_spots(self, has_tolerance: bool) -> list[str]:
        """The kinds of change that this baseline's old format misses, and later formats catch."""
        record, inputs, is_format_1 = self.record, self.record.inputs, self.format == 1
        is_timed_file = inputs["source"] == FILE and record.unit == "s"
        has_own_end = inputs.keys() & {"duration", "frames"}
        missed = {
            "between its samples": inputs["source"] == PAGE
            or (is_format_1 and is_timed_file and not inputs.get("every_frame")),
            "after its script": "script" in inputs and not has_own_end,
            "in its transparency": is_format_1 and inputs.get("background") == list(CLEAR),
            "in the samples that have no picture": has_tolerance
            and len(record.pictures) < len(record.frames),
        }
        return [where for where, applies in missed.items() if applies and self.format < 3]


def load_baseline(folder: Path) -> Baseline:
    """Loads a baseline of any format as today's record, and raises if any of it is damaged."""
    file = folder / RECORD_FILE
    if not file.exists():
        raise VerletError(f"{file} is missing")
    try:
        content = json.loads(read_text(file))
        if (format := content["format"]) not in _CHECKSUMMED:
            raise VerletError(f"{file} has format {format}, which needs a newer verletcli")
        # Without this, a bad merge would be reported as a change in the physics.
        if content["checksum"] != _checksum(content):
            raise VerletError(f"{file} is damaged: it has been changed since it was written")
        frames = [(time, hashed) for time, hashed in content["frames"]]
        # Formats 2 and 3 store the picture of every frame.
        fields: dict[str, Any] = {"pictures": range(len(frames))}
        fields |= {key: content[key] for key in (*_CHECKSUMMED[format], "version")}
        fields |= {"frames": frames, "tools": dict(content["tools"])}
        fields["files"] = content.get("files", "")
        record = Record(**{name: fields[name] for name in Record._fields if name in fields})
        return Baseline(record, format, _picture_files(folder, record, content))
    except (ValueError, LookupError, TypeError, RecursionError):
        raise VerletError(f"{file} is damaged: it is not a whole record") from None


def store_baseline(folder: Path, record: Record, store: PictureStore) -> None:
    """Replaces the baseline in `folder`. The caller holds the golden folder's lock."""
    with writing(folder):
        _finish_or_roll_back(folder)
        try:
            folder.mkdir(exist_ok=True)
            write_pictures(folder / _NEXT_PICTURES, record.stored_frames, store)
            content = {"format": FORMAT, **record._asdict(), "pictures": list(record.pictures)}
            content["pictures_hash"] = file_digest(folder / _NEXT_PICTURES)
            content["checksum"] = _checksum(content)
            lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
            (folder / _NEXT_RECORD).write_bytes(("{\n" + ",\n".join(lines) + "\n}\n").encode())
            (folder / _NEXT_RECORD).replace(folder / RECORD_FILE)
        finally:
            _finish_or_roll_back(folder)


def is_foreign(folder: Path) -> bool:
    """Whether something other than a baseline, or the start of one, has this folder's name."""
    if not folder.exists() or (folder / RECORD_FILE).exists():
        return False
    return not folder.is_dir() or bool(set(folder.iterdir()) - set(_leftovers_in(folder)))


def clear_leftovers(golden: Path) -> None:
    """Removes the temporary files of runs that were killed. A read-only folder is left as it is."""
    untidy = [folder for folder in golden.iterdir() if _leftovers_in(folder)]
    if untidy or _leftovers_beside_cases(golden) or (golden / LOCK_FILE).exists():
        with suppress(VerletError), locked(golden):
            for folder in untidy:
                _finish_or_roll_back(folder)
            _remove(_leftovers_beside_cases(golden))


def _leftovers_beside_cases(golden: Path) -> list[Path]:
    """Temporary folders and cases files. Any other may be an output that is still being written."""
    return [path for path in golden.glob(SCRATCH_FILES) if path.suffix in ("", ".toml")]


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)


def _leftovers_in(folder: Path) -> list[Path]:
    patterns = (_NEXT_PICTURES, _NEXT_RECORD, SCRATCH_FILES)
    return [file for pattern in patterns for file in folder.glob(pattern)]


def _finish_or_roll_back(folder: Path) -> None:
    """Finishes storing a baseline whose record is in place, and removes what is left of others."""
    pictures = folder / _NEXT_PICTURES
    if pictures.exists() and file_digest(pictures) == _recorded_pictures_hash(folder):
        for file in folder.glob(_FORMAT_1_PICTURES):
            file.unlink()
        pictures.replace(folder / PICTURES_FILE)
    _remove(_leftovers_in(folder))
    # Only an empty folder goes: that of a first baseline that was never finished.
    with suppress(OSError):
        folder.rmdir()


def _recorded_pictures_hash(folder: Path) -> object:
    with suppress(VerletError, ValueError, LookupError, TypeError):
        return json.loads(read_text(folder / RECORD_FILE))["pictures_hash"]
    return None


def _picture_files(folder: Path, record: Record, content: dict[str, Any]) -> list[Path]:
    """The files that hold a record's pictures. It raises if they are not as recorded."""
    if content["format"] == 1:
        expected = {folder / f"sample-{n:03d}.png": {record.frames[n][1]} for n in record.pictures}
    else:
        expected = {folder / PICTURES_FILE: record.stored_hashes}
    # A file whose bytes are as recorded is not decoded, which can take longer than running a page.
    for file in (folder / _NEXT_PICTURES, folder / PICTURES_FILE):
        with suppress(OSError):
            if file_digest(file) == content.get("pictures_hash"):
                return [file]
    for file, hashes in expected.items():
        if {hashed for hashed, _ in read_pictures(file)} != hashes:
            raise VerletError(f"{file} is damaged: it is not as recorded")
    return list(expected)


def _checksum(content: dict[str, Any]) -> str:
    evidence = [content[key] for key in _CHECKSUMMED[content["format"]]]
    return digest(json.dumps(evidence, sort_keys=True).encode())
