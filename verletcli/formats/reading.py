"""What every reader returns, and the checks that they share."""

from collections.abc import Callable, Generator, Sequence
from fractions import Fraction
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO, NamedTuple

from verletcli.checks import limits
from verletcli.checks.values import Size
from verletcli.errors import VerletError, notice
from verletcli.images.pixels import Pixels

# As ITU-T H.273 numbers them.
_HDR_TRANSFERS = {16: "PQ", 18: "HLG"}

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
    # How many times it plays. 0 is for ever.
    plays: int = 1


def as_played(
    path: Path,
    size: Size,
    delays: Sequence[Fraction],
    decode: Callable[[], Generator[LazyFrame, None, None]],
    plays: int,
) -> Stored:
    """An animated image, timed as browsers time it: 10 ms or less plays as 100 ms."""
    if not delays:
        raise damaged(path, "it has no frames")
    check_decodable(path, size, len(delays))
    played = (delay if delay > Fraction(1, 100) else Fraction(1, 10) for delay in delays)
    *starts, length = accumulate(played, initial=Fraction(0))
    return Stored(size, starts, length, True, decode, plays)


def untimed(
    size: Size, frames: int, decode: Callable[[], Generator[LazyFrame, None, None]]
) -> Stored:
    return Stored(size, list(map(Fraction, range(frames))), Fraction(frames), False, decode)


def warn_of_hdr(path: Path, transfer: int) -> None:
    if transfer in _HDR_TRANSFERS:
        notice(
            f"{path} is HDR ({_HDR_TRANSFERS[transfer]}), which is not tone-mapped: "
            "it reads darker and duller than a player shows it"
        )


def check_decodable(name: object, size: Size, frames: int) -> None:
    limits.check_size(*size, str(name))
    limits.refuse_over(frames, limits.FRAMES, f"frames in {name}", "cut it into parts")
    pixels = frames * size[0] * size[1]
    limits.refuse_over(pixels, limits.DECODED_PIXELS, f"pixels in {name}", "cut it into parts")


def damaged(path: Path, cause: str) -> VerletError:
    return VerletError(f"{path} is truncated or damaged: {cause}")


def read_exactly(file: BinaryIO, count: int, path: Path) -> bytes:
    # A damaged length field must not make us reserve gigabytes.
    fits = count < 1 << 20 or count <= path.stat().st_size
    if not fits or len(data := file.read(count)) != count:
        raise damaged(path, "it ends in the middle of its data")
    return data
