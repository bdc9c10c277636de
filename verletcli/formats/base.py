"""What every reader returns and every writer takes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from verletcli.pixels import Pixels
from verletcli.values import Size

# Called only for the frames that are wanted, and only until the next one is decoded.
LazyFrame = Callable[[], Pixels]


class Stored(NamedTuple):
    """An animation on disk whose structure has been checked, but not yet its pixels."""

    size: Size
    # When each frame appears, from 0, and when the last one ends. Stills count in frames.
    starts: Sequence[Fraction]
    length: Fraction
    # False for stills, which carry no timing.
    timed: bool
    # Yields one whole picture, as a browser shows it, for each of `starts`.
    decode: Callable[[], Generator[LazyFrame, None, None]]


class Encoding(NamedTuple):
    size: Size
    fps: Fraction
    # How many times the clip plays; 0 is for ever.
    plays: int = 0
    # False promises that every frame is opaque.
    alpha: bool = False


class Writer(ABC):
    """Streams frames, each lasting 1/fps, to `path`. Call `close` whether or not it finished."""

    def __init__(self, path: Path, encoding: Encoding) -> None:
        self.path = path
        self.encoding = encoding

    @abstractmethod
    def add(self, pixels: Pixels) -> None: ...

    @abstractmethod
    def finish(self) -> None:
        """Completes the file, after at least one frame."""

    @abstractmethod
    def close(self) -> None: ...
