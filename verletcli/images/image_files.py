"""Reads one picture file, bitmap or SVG, as a viewer shows it."""

import mmap
import re
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from PIL import Image

from verletcli.errors import VerletError, notice
from verletcli.images.decoding import GZIP_SIGNATURE, ORIENTATION, decoding, open_image, upright
from verletcli.images.pixels import Pixels, fitting
from verletcli.images.typefaces import GivenFonts
from verletcli.values import Size

if TYPE_CHECKING:
    from verletcli.images.svg import Svg

_SIDEWAYS = (5, 6, 7, 8)
# Where one picture ends and another starts, in the streams that cameras and FFmpeg write.
_JOINS = {"JPEG": b"\xff\xd9\xff\xd8\xff", "PNG": b"IEND\xaeB`\x82\x89PNG"}
# With its zero bytes taken out, UTF-16 looks like this too.
_SVG_START = re.compile(
    rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*<(\?xml|!--|!DOCTYPE\s+svg|(\w+:)?svg)", re.IGNORECASE
)


class ImageHeader(NamedTuple):
    size: Size
    # What else the file holds. "views" are a camera's extras, such as a preview or a depth map.
    others: Literal["frames", "views"] | None


def read_still(path: Path) -> Pixels:
    """A file's first picture, with a warning if it holds more."""
    pixels = first_picture(path)
    if read_header(path).others:
        warn_of_other_pictures(path)
    return pixels


def first_picture(path: Path, within: Size | None = None) -> Pixels:
    """A file's first picture. An SVG is drawn as large as fits `within`, if that is given."""
    if svg := svg_at(path):
        return svg.draw(fitting((svg.width, svg.height), within) if within else svg.size)
    with open_image(path, path) as image:
        # Pillow decodes a PNG whose last bytes are missing; this notices.
        image.verify()
    with open_image(path, path) as image:
        return upright(image)


def still_size(path: Path) -> Size:
    if svg := svg_at(path):
        return svg.size
    with open_image(path, path) as image:
        return _upright_size(image)


def read_header(path: Path) -> ImageHeader:
    """A picture's upright size, and whether its file holds others."""
    if svg := svg_at(path):
        return ImageHeader(svg.size, None)
    with open_image(path, path) as image:
        is_joined = _is_joined(image, path)
        size = _upright_size(image)
        if is_joined or image.format == "MPO":
            return ImageHeader(size, "views" if "mp" in image.info else "frames")
        return ImageHeader(size, "frames" if getattr(image, "is_animated", False) else None)


def is_svg(path: Path) -> bool:
    """Whether a file is an SVG. It goes by content, or for a gzipped file by name."""
    with decoding(path), path.open("rb") as file:
        start = file.read(4096)
    if start.startswith(GZIP_SIGNATURE):
        return bool({".svg", ".svgz"} & {ending.lower() for ending in path.suffixes[-2:]})
    start = start.replace(b"\0", b"")
    return bool(_SVG_START.match(start)) and (b"svg" in start or path.suffix.lower() == ".svg")


def svg_at(path: Path, fonts: GivenFonts = ()) -> "Svg | None":
    """The file as an `Svg`, to be drawn at the size that it is shown, or None for a bitmap."""
    if not is_svg(path):
        return None
    from verletcli.images.svg import open_svg

    return open_svg(path, fonts)


def looks_like_picture(path: Path) -> bool:
    try:
        with open_image(path, path):
            return True
    except VerletError:
        return False


def warn_of_other_pictures(name: Path | str) -> None:
    notice(f"{name} holds several pictures; only the first is used")


def _upright_size(image: Image.Image) -> Size:
    # Pillow has already turned a TIFF's size.
    sideways = image.format != "TIFF" and image.getexif().get(ORIENTATION) in _SIDEWAYS
    return (image.height, image.width) if sideways else image.size


def _is_joined(image: Image.Image, path: Path) -> bool:
    """Whether another picture of the same format follows this one in the file."""
    if image.format not in (*_JOINS, "PPM"):
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if image.format in _JOINS:
            return data.find(_JOINS[image.format]) >= 0
        # A Netpbm picture has no end mark, so this looks for its header again.
        start = image.tile[0].offset  # type: ignore[attr-defined]
        return data.find(data[:start], start) >= 0
