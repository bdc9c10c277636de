"""Parses MP4, Matroska and AVI containers, for what FFmpeg does not check or does not pass on.

It needs no PyAV, so that a video can be recognised where that is not installed.
"""

import struct
from collections.abc import Iterator
from fractions import Fraction
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO, Literal

from verletcli import limits
from verletcli.media.codec import damaged, read_exactly

# FFmpeg's names. None of these can lead it to another file or to a URL.
Container = Literal["mov", "matroska", "avi"]
# Where the content of an MP4 box starts and ends.
_Span = tuple[int, int]
_NO_MEDIA = -1


def container_of(start: bytes) -> Container | None:
    """The container that a file's first bytes show, if it is a video."""
    if start[4:8] in (b"ftyp", b"moov", b"mdat", b"wide", b"free"):
        return "mov"
    if start.startswith(b"\x1a\x45\xdf\xa3"):
        return "matroska"
    if start.startswith(b"RIFF") and start[8:12] == b"AVI ":
        return "avi"
    return None


def check_whole(path: Path, container: Container) -> None:
    """Raises if a video is truncated. FFmpeg would play what there is, with no error."""
    part_end = {"mov": _box_end, "matroska": _element_end, "avi": _riff_end}[container]
    size, at = path.stat().st_size, 0
    with path.open("rb") as file:
        for _ in range(2 if container == "matroska" else limits.FRAMES):
            file.seek(at)
            at = part_end(file, path) or size
            if at > size:
                raise damaged(path, "it is shorter than its header says")
            if size - at < 8:
                return


def mov_track_length(path: Path, track_id: int) -> Fraction | None:
    """The seconds from a track's first frame to its end, if its header has them."""
    with path.open("rb") as file:
        try:
            (movie,) = _inside(file, path, (0, path.stat().st_size), b"moov")
            # A fragmented file's header covers only its first part.
            if _inside(file, path, movie, b"mvex"):
                return None
            per_second = _after_dates(_content(file, path, movie, b"mvhd"))[0]
            for track in _inside(file, path, movie, b"trak"):
                number, length = _after_dates(_content(file, path, track, b"tkhd"))
                if number == track_id:
                    return Fraction(length - _wait_before(file, path, track), per_second)
        except (ValueError, ZeroDivisionError, struct.error):
            return None
    return None


def _wait_before(file: BinaryIO, path: Path, track: _Span) -> int:
    """The length of the empty edits by which a track starts late, which its own length includes."""
    for edits in _inside(file, path, track, b"edts"):
        data = _content(file, path, edits, b"elst")
        entries = struct.iter_unpack(">Qq4x" if data.startswith(b"\1") else ">Ii4x", data[8:])
        return sum(length for length, _ in takewhile(lambda edit: edit[1] == _NO_MEDIA, entries))
    return 0


def _after_dates(header: bytes) -> tuple[int, ...]:
    """The fields after a header's dates: a movie's time scale, or a track's id and length."""
    return struct.unpack_from(">20xI4xQ" if header.startswith(b"\1") else ">12xI4xI", header)


def _content(file: BinaryIO, path: Path, parent: _Span, kind: bytes) -> bytes:
    ((start, end),) = _inside(file, path, parent, kind)
    file.seek(start)
    return read_exactly(file, end - start, path)


def _inside(file: BinaryIO, path: Path, parent: _Span, kind: bytes) -> list[_Span]:
    return [span for found, span in _boxes(file, path, *parent) if found == kind]


def _boxes(file: BinaryIO, path: Path, at: int, limit: int) -> Iterator[tuple[bytes, _Span]]:
    while limit - at >= 8:
        file.seek(at + 4)
        kind = file.read(4)
        file.seek(at)
        at = min(_box_end(file, path) or limit, limit)
        yield kind, (min(file.tell(), at), at)


def _box_end(file: BinaryIO, path: Path) -> int | None:
    at = file.tell()
    length, kind = struct.unpack(">I4s", read_exactly(file, 8, path))
    if length == 1:
        length = int.from_bytes(read_exactly(file, 8, path))
    # Some cameras append data of their own, which is no box.
    return at + length if length >= 8 and kind.isalnum() else None


def _element_end(file: BinaryIO, path: Path) -> int | None:
    first = read_exactly(file, 5, path)[4:]
    width = min(9 - first[0].bit_length(), 8)
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(first + read_exactly(file, width - 1, path)) & unknown
    # A live recording does not know its length.
    return None if length == unknown else file.tell() + length


def _riff_end(file: BinaryIO, path: Path) -> int | None:
    kind, length = struct.unpack("<4sI", read_exactly(file, 8, path))
    # One that was written to a pipe does not know its length.
    return file.tell() + length if kind == b"RIFF" and 0 < length < 0xFFFFFFFF else None
