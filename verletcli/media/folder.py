"""Reads one picture, or a folder or glob of them, as frames, and writes a folder of PNGs."""

import re
from collections.abc import Generator, Iterable
from functools import partial
from pathlib import Path

from verletcli.errors import VerletError
from verletcli.images.image_files import (
    first_picture,
    is_svg,
    looks_like_picture,
    read_header,
    still_size,
    warn_of_other_pictures,
)
from verletcli.images.pixels import Pixels, to_image
from verletcli.media.codec import Encoding, LazyFrame, StoredClip, Writer, check_decodable, untimed
from verletcli.values import Size

_ENDINGS = {"png", "apng", "jpg", "jpeg", "gif", "webp", "bmp", "tif", "tiff", "ppm", "pgm", "avif"}


class FolderWriter(Writer):
    def __init__(self, path: Path, encoding: Encoding) -> None:
        super().__init__(path, encoding)
        self._count = 0

    def add(self, pixels: Pixels) -> None:
        to_image(pixels).save(self.path / f"frame-{self._count:06d}.png", compress_level=3)
        self._count += 1

    def finish(self) -> None:
        """Each frame is complete as soon as it is added."""

    def close(self) -> None:
        """No file stays open."""


def pictures_among(files: Iterable[Path]) -> list[Path]:
    """The bitmaps among `files`, in natural order. A broken one stays, so that it is reported."""
    pictures = (
        file
        for file in files
        if _is_visible_file(file)
        and (file.suffix[1:].lower() in _ENDINGS or looks_like_picture(file))
    )
    return sorted(pictures, key=_natural_order)


def frames_among(files: Iterable[Path]) -> list[Path]:
    """The bitmaps among `files`, or else the SVGs, since a chart may be saved among frames."""
    files = list(files)
    drawings = (file for file in files if file.suffix.lower() in (".svg", ".svgz"))
    return pictures_among(files) or sorted(filter(_is_visible_file, drawings), key=_natural_order)


def _is_visible_file(file: Path) -> bool:
    return not file.name.startswith(".") and file.is_file()


def read_stills(name: Path, files: list[Path], shown_at: Size | None = None) -> StoredClip:
    """Reads pictures of one size as a clip. `name` is their folder or glob, for messages."""
    if not files:
        problem = "has no pictures in it" if name.is_dir() else "matches no pictures or pages"
        raise VerletError(f"{name} {problem}")
    size = still_size(files[0])
    check_decodable(name, shown_at if shown_at and is_svg(files[0]) else size, len(files))
    with_views = []
    for file in files:
        other, others = read_header(file)
        if others == "frames":
            raise VerletError(
                f"{file} holds several frames, so it cannot be read as one; "
                "save them as separate pictures, or name an animation on its own"
            )
        if other != size:
            raise VerletError(
                f"{file} is {other[0]}x{other[1]} but {files[0].name} is {size[0]}x{size[1]}; "
                "frames must all be one size"
            )
        if others == "views":
            with_views.append(file)
    if with_views:
        more = len(with_views) - 1
        warn_of_other_pictures(f"{with_views[0]}, like {more} more," if more else with_views[0])

    def decode() -> Generator[LazyFrame, None, None]:
        return (partial(first_picture, file, shown_at) for file in files)

    return untimed(size, len(files), decode)


def _natural_order(file: Path) -> tuple[list[int | str], str]:
    parts = re.split("([0-9]+)", str(file.with_suffix("")).casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], str(file)
