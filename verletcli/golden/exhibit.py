"""The pictures that show how a case failed."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from verletcli.checks.values import Size, file_name
from verletcli.golden.comparison import Pair
from verletcli.golden.pictures import Album
from verletcli.images.pixels import Pixels, difference, packed, png_bytes, premultiplied
from verletcli.meter.heatmap import heatmap
from verletcli.meter.measurement import moment

PICTURE_FILES = "*--sample-[0-9][0-9][0-9]*-*.png"
_MOST_SLIDES = 60


class Slide(NamedTuple):
    time: float
    label: str
    differs: bool
    # File names by role: "expected", "actual" and "difference". One that does not differ has
    # only the first, and a picture that the baseline lacks has only the second.
    files: dict[str, str]


class Exhibit(NamedTuple):
    slides: list[Slide]
    # The slide of the first difference.
    opening: int
    # Of the expected pictures and of the actual ones.
    sizes: dict[str, Size]


def exhibit(
    name: str,
    pairs: Sequence[Pair],
    unlike: Collection[Pair],
    unit: str,
    album: Album,
    folder: Path,
) -> Exhibit:
    """Writes the pictures into `folder`: of a long clip, the first difference and a spread."""
    unlike = set(unlike)
    differing = [number for number, pair in enumerate(pairs) if pair in unlike]
    stored = [number for number, pair in enumerate(pairs) if pair.expected in album]
    comparable = sorted({*differing} & {*stored})
    opening = (comparable or differing or [0])[0]
    spread = stored or range(len(pairs))
    chosen = {*spread[:: -(-len(spread) // _MOST_SLIDES)], *differing[:1], opening}
    # So that a failure has all three pictures even if none that is stored differs.
    in_full = next(iter(comparable or stored), None)
    slides = []
    sizes: dict[str, Size] = {}
    for number in sorted(chosen):
        time, expected, actual = pair = pairs[number]
        pictures = {"expected": album[expected]} if expected in album else {}
        if actual != expected or number == in_full:
            pictures["actual"] = album[actual]
        sizes |= {role: (pixels.shape[1], pixels.shape[0]) for role, pixels in pictures.items()}
        if len(pictures) == 2:
            pictures["difference"] = _difference(*pictures.values())
        files = {role: f"{name}--sample-{number:03d}-{role}.png" for role in pictures}
        for role, pixels in pictures.items():
            (folder / file_name(files[role])).write_bytes(png_bytes(pixels, effort=1))
        slides.append(Slide(time, moment(time, unit), pair in unlike, files))
    return Exhibit(slides, sorted(chosen).index(opening), sizes)


def _difference(expected: Pixels, actual: Pixels) -> Pixels:
    """If their sizes differ, they are laid over each other from the top left."""
    height, width = np.maximum(expected.shape[:2], actual.shape[:2])
    expected, actual = (
        np.pad(pixels, ((0, height - len(pixels)), (0, width - pixels.shape[1]), (0, 0)))
        for pixels in (expected, actual)
    )
    change = difference(premultiplied(expected), premultiplied(actual), alpha=True)
    # Lifted, so that a difference of one level is as easy to find as a large one.
    lifted = (change.astype(np.uint32) + 128) * (packed(expected) != packed(actual))
    return heatmap(lifted, expected)
