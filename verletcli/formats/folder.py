"""Stills: one picture, or a folder or glob of them as frames."""

import re
from collections.abc import Generator, Iterable
from fractions import Fraction
from functools import partial
from pathlib import Path

from verletcli.errors import VerletError
from verletcli.formats.reading import LazyFrame, Stored, check_decodable
from verletcli.formats.writing import Encoding, Writer
from verletcli.pixels import Pixels, to_image
from verletcli.stills import looks_like_picture, read_still, still_size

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
    """In the order that people number them. A broken file named as a picture stays, to fail."""
    pictures = (
        file
        for file in files
        if not file.name.startswith(".")
        and file.is_file()
        and (file.suffix[1:].lower() in _ENDINGS or looks_like_picture(file))
    )
    return sorted(pictures, key=_natural_order)


def read_stills(name: object, files: list[Path]) -> Stored:
    if not files:
        raise VerletError(f"{name} has no pictures in it")
    size = still_size(files[0])
    check_decodable(name, size, len(files))
    for file in files[1:]:
        if (other := still_size(file)) != size:
            raise VerletError(
                f"{file} is {other[0]}x{other[1]} but {files[0].name} is {size[0]}x{size[1]}; "
                "frames must all be one size"
            )

    def decode() -> Generator[LazyFrame, None, None]:
        return (partial(read_still, file) for file in files)

    return Stored(size, list(map(Fraction, range(len(files)))), Fraction(len(files)), False, decode)


def _natural_order(file: Path) -> tuple[list[int | str], str]:
    parts = re.split("([0-9]+)", str(file.with_suffix("")).casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], str(file)
