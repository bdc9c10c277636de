"""The pictures that show how a case failed."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from verletcli.checks.values import Box, Size, file_name
from verletcli.golden.comparison import Pair
from verletcli.golden.differences import change_between
from verletcli.golden.pictures import Album
from verletcli.images.pixels import Pixels, bounds, packed, png_bytes
from verletcli.meter.heatmap import heatmap
from verletcli.meter.measurement import moment

PICTURE_FILES = "*--sample-[0-9][0-9][0-9]*-*.png"
_MOST_PASSING_SLIDES = 60


class Change(NamedTuple):
    """Where two pictures differ."""

    box: Box
    # How many pixels differ by more than the case allows, and else how many differ at all.
    weight: tuple[int, int]


class Slide(NamedTuple):
    time: float
    label: str
    differs: bool
    # The role whose clip is over by this time, if either is.
    ended: str | None
    # File names by role: "expected", "actual" and "difference". One that does not differ has
    # only the first, and a picture that the baseline lacks has only the second.
    files: dict[str, str]
    change: Change | None


class Exhibit(NamedTuple):
    slides: list[Slide]
    # The slide of the first difference.
    opening: int
    # The slide in which most pixels differ, if any do.
    worst: int | None
    # It holds what differs in all the slides. One slide's own may be too small to outline.
    box: Box | None
    # Of the expected pictures and of the actual ones.
    sizes: dict[str, Size]


def exhibit(
    name: str,
    pairs: Sequence[Pair],
    unlike: Collection[Pair],
    ends: Mapping[str, float],
    unit: str,
    level: int,
    album: Album,
    folder: Path,
) -> Exhibit:
    """Writes the pictures into `folder`: of every frame that differs, and a spread of the rest.

    If the clips differ in length, `ends` has the time of each role's last frame. `level` is the
    difference that the case tolerates in any pixel.
    """
    ended = {pair: role for pair in pairs for role, end in ends.items() if pair.time > end}
    unlike = {*unlike, *ended}
    differing = [number for number, pair in enumerate(pairs) if pair in unlike]
    stored = [number for number, pair in enumerate(pairs) if pair.expected in album]
    comparable = sorted({*differing} & {*stored})
    opening = (comparable or differing or [0])[0]
    spread = stored or range(len(pairs))
    chosen = sorted({*spread[:: -(-len(spread) // _MOST_PASSING_SLIDES)], *differing, opening})
    # So that a failure has all three pictures even if none that is stored differs.
    in_full = next(iter(comparable or stored), None)
    slides = []
    sizes: dict[str, Size] = {}
    # Frames that show the same pictures share their files.
    written: dict[tuple[tuple[str, str], ...], tuple[dict[str, str], Change | None]] = {}
    for number in chosen:
        time, expected, actual = pair = pairs[number]
        hashes = {"expected": expected} if expected in album else {}
        if actual in album and (actual != expected or number == in_full or pair in ended):
            hashes["actual"] = actual
        hashes.pop(ended.get(pair, ""), None)
        if (shown := tuple(hashes.items())) not in written:
            pictures = {role: album[hashed] for role, hashed in shown}
            sizes |= {role: (each.shape[1], each.shape[0]) for role, each in pictures.items()}
            change = None
            if len(pictures) == 2:
                pictures["difference"], change = _difference(
                    pictures["expected"], pictures["actual"], level
                )
            written[shown] = _write(pictures, f"{name}--sample-{number:03d}", folder), change
        label = moment(time, unit)
        slides.append(Slide(time, label, pair in unlike, ended.get(pair), *written[shown]))
    changes = {n: one.change for n, one in enumerate(slides) if one.differs and one.change}
    worst = max(changes, key=lambda n: changes[n].weight, default=None)
    box = _around([change.box for change in changes.values()]) if changes else None
    return Exhibit(slides, chosen.index(opening), worst, box, sizes)


def _around(boxes: Sequence[Box]) -> Box:
    left, top = min(box.x for box in boxes), min(box.y for box in boxes)
    right = max(box.x + box.width for box in boxes)
    bottom = max(box.y + box.height for box in boxes)
    return Box(left, top, right - left, bottom - top)


def _write(pictures: dict[str, Pixels], stem: str, folder: Path) -> dict[str, str]:
    files = {role: f"{stem}-{role}.png" for role in pictures}
    for role, pixels in pictures.items():
        (folder / file_name(files[role])).write_bytes(png_bytes(pixels, effort=1))
    return files


def _difference(expected: Pixels, actual: Pixels, level: int) -> tuple[Pixels, Change | None]:
    """If their sizes differ, they are laid over each other from the top left."""
    height, width = np.maximum(expected.shape[:2], actual.shape[:2])
    expected, actual = (
        np.pad(pixels, ((0, height - len(pixels)), (0, width - pixels.shape[1]), (0, 0)))
        for pixels in (expected, actual)
    )
    change = change_between(expected, actual)
    unlike, beyond = packed(expected) != packed(actual), change > level
    count = int(np.count_nonzero(beyond))
    box = bounds(beyond if count else unlike)
    weight = count, 0 if count else int(np.count_nonzero(unlike))
    # Lifted, so that a difference of one level is as easy to find as a large one.
    lifted = (change.astype(np.uint32) + 128) * unlike
    return heatmap(lifted, expected), Change(box, weight) if box else None
