"""The record of one run of a case: all that a later run is compared with."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import Any, NamedTuple

# A time, and the hash of the pixels at that time.
Frame = tuple[float, str]


class Record(NamedTuple):
    version: str
    tools: dict[str, str]
    inputs: dict[str, Any]
    # For a board, the hash of its state at each step from 0.
    states: list[str]
    # Every frame that is compared. A check of a page has only the steps that it captured.
    frames: list[Frame]
    # The indexes of the frames whose pixels are stored. The others are known by their hashes.
    pictures: Sequence[int]
    measurement: dict[str, Any]
    # For a page, the hash of what changed in each step from 0.
    journal: Sequence[str] = ()
    # For a board, where its bodies went, as `trajectories.Recorder` packs it.
    bodies: str = ""
    # For a page, a packed mask of the pixels on which no two runs agreed.
    unsteady: str = ""

    @property
    def stored_frames(self) -> list[Frame]:
        return [self.frames[index] for index in self.pictures]

    @property
    def stored_hashes(self) -> set[str]:
        return {hashed for _, hashed in self.stored_frames}

    @property
    def size(self) -> str:
        return "{width}x{height}".format(**self.measurement)

    @property
    def unit(self) -> str:
        return str(self.measurement["unit"])


def pack(data: bytes) -> str:
    """Compresses bytes into text that JSON can hold."""
    return b64encode(zlib.compress(data)).decode()


def unpack(text: str) -> bytes:
    return zlib.decompress(b64decode(text))
