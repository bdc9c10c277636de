"""Reads animated AVIF and multi-page TIFF, through imageio."""

import warnings
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import imageio.v3 as iio
from imageio.plugins.pillow import PillowPlugin
from PIL import Image

from verletcli import limits
from verletcli.errors import VerletError
from verletcli.images.decoding import ORIENTATION, decoding, open_image, upright
from verletcli.images.image_files import still_size
from verletcli.images.pixels import Pixels
from verletcli.media.codec import LazyFrame, StoredClip, as_played, check_decodable, untimed

# The bit of a TIFF page's NewSubfileType that marks a smaller copy of another page.
_THUMBNAIL = 1
_PROFILED_MODES = ("L", "LA", "CMYK")


def read_frames(path: Path) -> StoredClip | None:
    """Reads an animated AVIF or the pages of a TIFF, or gives None for a file of one frame."""
    # This also keeps imageio, which would try every format, to the ones that we accept.
    size = still_size(path)
    with open_image(path, path) as first:
        # An AVIF describes its colours once, and a TIFF on each page.
        info = first.info if first.format == "AVIF" else None
    indices: list[int] = []
    # In milliseconds. An AVIF gives them up only as each frame is decoded.
    starts: list[int] = []
    end = 0
    with _opened(path) as reader, decoding(path), _whole_directories():
        count = reader.properties(index=...).n_images or 1  # type: ignore[arg-type]
        if count == 1:
            return None
        check_decodable(path, size, count)
        for index in range(count):
            if index and reader.metadata(index).get("NewSubfileType", 0) & _THUMBNAIL:
                continue
            height, width = _frame(path, reader, index, info).shape[:2]
            if (width, height) != size:
                raise VerletError(
                    f"frame {index + 1} of {path} is {width}x{height} but the first is "
                    f"{size[0]}x{size[1]}; frames must all be one size"
                )
            indices.append(index)
            if "timestamp" in (details := reader.metadata(index)):
                starts.append(details["timestamp"])
                end = details["timestamp"] + details["duration"]

    def decode() -> Generator[LazyFrame, None, None]:
        with _opened(path) as reader:
            for index in indices:
                yield partial(_frame, path, reader, index, info)

    if not starts:
        return untimed(size, len(indices), decode)
    # Each duration is rounded, so adding those up would drift.
    delays = [Fraction(after - start, 1000) for start, after in pairwise([*starts, end])]
    # Pillow does not say how often an AVIF plays, and nearly all of them loop.
    return as_played(path, size, delays, decode, plays=0)


@contextmanager
def _opened(path: Path) -> Iterator[PillowPlugin]:
    with ExitStack() as stack:
        with decoding(path), _whole_directories():
            # Given a name, imageio would look in it for a URL, a home folder or a zip file.
            file = stack.enter_context(path.open("rb"))
            reader = iio.imopen(file, "r", plugin="pillow")
            stack.callback(reader.close)
        yield reader


@contextmanager
def _whole_directories() -> Iterator[None]:
    """Raises if a TIFF's list of pages is cut short, where Pillow would only warn."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "corrupt EXIF|possibly corrupt|truncated", module="PIL")
        yield
    if caught:
        raise EOFError("it ends in the middle of its data")


def _frame(path: Path, reader: PillowPlugin, index: int, info: dict[Any, Any] | None) -> Pixels:
    with decoding(path):
        details = reader.metadata(index)
        width, height = details["shape"]
        limits.check_size(width, height, str(path))
        # Converting 16-bit grey would clip it, and a profile needs the mode that it is for.
        mode = (
            details["mode"]
            if details["mode"].startswith("I") or details["mode"] in _PROFILED_MODES
            else "RGBA"
        )
        stored = reader.read(index=index, mode=mode, writeable_output=False)
        if mode == "CMYK":
            image = Image.frombytes(mode, stored.shape[1::-1], stored.tobytes())
        else:
            image = Image.fromarray(stored)
        if info is None:
            # Pillow's own entry keeps the profile of an earlier page.
            image.info["icc_profile"] = details.get("InterColorProfile")
        else:
            image.info = {key: info[key] for key in ("icc_profile", "code_points") if key in info}
        # imageio's own `rotate` mirrors a grey picture along the wrong axis once it is RGBA.
        left_to_apply = reader.metadata(index, exclude_applied=False).get("Orientation", 1)
        image.getexif()[ORIENTATION] = left_to_apply
        return upright(image)
