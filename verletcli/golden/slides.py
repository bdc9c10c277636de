"""The pictures that show how a case failed, as data for the page of failures."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypedDict

import numpy as np

from verletcli.golden.capture import CapturedRun
from verletcli.golden.cases import Case
from verletcli.golden.comparison import Pair, Verdict, length_change, paired
from verletcli.golden.record import PictureStore, Record, change_between
from verletcli.golden.trajectories import BodyChange
from verletcli.images.pixels import Pixels, bounds, packed, png_bytes
from verletcli.meter.heatmap import heatmap
from verletcli.meter.measurement import moment
from verletcli.support.hashing import digest
from verletcli.values import Box, Size, file_name

PICTURE_FILES = "*--sample-[0-9][0-9][0-9]*-*.png"
_MOST_PASSING_SLIDES = 60
# A file's name may have 255 bytes, and the rest of a picture's name takes fewer than 40.
_LONGEST_STEM = 200


class BodyOutline(TypedDict):
    """A body that differs, where it is in the "expected" or the "actual" picture."""

    name: str
    role: str
    corners: list[list[float]]


class Slide(TypedDict):
    """One moment on the page of failures."""

    time: float
    label: str
    differs: bool
    # The role whose clip is over by this time, if either is.
    ended: str | None
    # File names by role: "expected", "actual" and "difference". One that does not differ has
    # only the first, and a picture that the baseline lacks has only the second.
    files: dict[str, str]
    outlines: list[BodyOutline]


class Slideshow(TypedDict):
    """The slides of one failed case."""

    slides: list[Slide]
    # The slide of the first difference.
    opening: int
    # The slide in which most pixels differ, if any do.
    worst: int | None
    # The box round what differs in any slide. One slide's own box may be too small to outline.
    box: Box | None
    # The size of the pictures, by role.
    sizes: dict[str, Size]


class _Difference(NamedTuple):
    box: Box
    # How many pixels differ by more than the case allows, and else how many differ at all.
    weight: tuple[int, int]


def slideshow(
    case: Case,
    old: Record | None,
    run: CapturedRun,
    verdict: Verdict | None,
    store: PictureStore,
    folder: Path,
) -> Slideshow:
    """Writes the pictures into `folder`: of the frames that differ, and a spread of the rest."""
    new, level = run.record, case.tolerance.difference if case.tolerance else 0
    pairs, mismatches, ended = _moments(old, run, verdict)
    stored = old.stored_hashes if old else set()
    differing = [number for number, pair in enumerate(pairs) if pair in mismatches]
    chosen = sorted({*range(0, len(pairs), -(-len(pairs) // _MOST_PASSING_SLIDES)), *differing})
    opening = next(iter(differing), 0)
    slides: list[Slide] = []
    sizes: dict[str, Size] = {}
    differences: dict[int, _Difference] = {}
    # Frames that show the same pictures share their files.
    written: dict[tuple[tuple[str, str], ...], tuple[dict[str, str], _Difference | None]] = {}
    for number in chosen:
        time, expected, actual = pair = pairs[number]
        hashes = {"expected": expected} if expected in stored and expected in store else {}
        # The opening slide has all three pictures, even if nothing in it differs.
        if actual in store and (actual != expected or number == opening or pair in ended):
            hashes["actual"] = actual
        hashes.pop(ended.get(pair, ""), None)
        if (shown := tuple(hashes.items())) not in written:
            pictures = {role: store[hashed] for role, hashed in shown}
            sizes |= {role: (each.shape[1], each.shape[0]) for role, each in pictures.items()}
            found = None
            if len(pictures) == 2:
                pictures["difference"], found = _difference(*pictures.values(), level=level)
            written[shown] = _write(pictures, case.name, number, folder), found
        files, found = written[shown]
        if found and pair in mismatches:
            differences[len(slides)] = found
        slide = Slide(
            time=time,
            label=moment(time, new.unit),
            differs=pair in mismatches,
            ended=ended.get(pair),
            files=files,
            outlines=list(_outlines(verdict.bodies if verdict else (), run, time)),
        )
        slides.append(slide)
    outlined = [n for n, slide in enumerate(slides) if slide["outlines"] and slide["differs"]]
    boxes = [] if outlined else [found.box for found in differences.values()]
    return Slideshow(
        slides=slides,
        opening=outlined[0] if outlined else chosen.index(opening),
        worst=max(differences, key=lambda n: differences[n].weight, default=None),
        box=_around(boxes) if boxes else None,
        sizes=sizes,
    )


def _moments(
    old: Record | None, run: CapturedRun, verdict: Verdict | None
) -> tuple[list[Pair], set[Pair], dict[Pair, str]]:
    """The pairs that can be shown, those that differ, and the role whose clip has ended at each."""
    new = run.record
    pairs = paired(old, new) if old else [Pair(time, "", own) for time, own in new.stored_frames]
    mismatches = set(verdict.mismatches if verdict else ())
    if run.moved and run.failed_gates and not mismatches:
        # What a demand for stillness expects is the first frame.
        mismatches = {Pair(run.moved[0], new.frames[0][1], run.moved[1])}
        pairs = sorted([*(pair for pair in pairs if pair.time != run.moved[0]), *mismatches])
    ended: dict[Pair, str] = {}
    if old and length_change(old, new):
        ends = {"expected": old.frames[-1][0], "actual": new.frames[-1][0]}
        ended = {pair: role for pair in pairs for role, end in ends.items() if pair.time > end}
    mismatches |= ended.keys()
    stored = old.stored_hashes if old else set()
    # Past the end of the new clip, a frame that the baseline only hashed has no picture at all.
    mismatches -= {
        pair for pair, role in ended.items() if role == "actual" and pair.expected not in stored
    }
    # Frames that the baseline knows only by their hashes are shown if no others differ, and so is
    # the first difference.
    is_comparable = any(pair.expected in stored for pair in mismatches)
    shown_anyway = {min(mismatches)} if is_comparable else mismatches
    pairs = [pair for pair in pairs if not old or pair.expected in stored or pair in shown_anyway]
    return pairs, mismatches, ended


def _outlines(
    changes: Sequence[BodyChange], run: CapturedRun, time: float
) -> Iterator[BodyOutline]:
    if time not in run.views:
        return
    step, view = run.views[time]
    for change in (change for change in changes if change.step <= step):
        for role, body in (("expected", change.old), ("actual", change.new)):
            if body and (corners := body.corners(step)) is not None:
                yield BodyOutline(
                    name=change.name, role=role, corners=view.points(corners).round(1).tolist()
                )


def _around(boxes: Sequence[Box]) -> Box:
    """The smallest box that holds all of these boxes."""
    left, top = min(box.x for box in boxes), min(box.y for box in boxes)
    right = max(box.x + box.width for box in boxes)
    bottom = max(box.y + box.height for box in boxes)
    return Box(left, top, right - left, bottom - top)


def _write(pictures: dict[str, Pixels], case: str, number: int, folder: Path) -> dict[str, str]:
    stem = case
    if len(encoded := case.encode()) > _LONGEST_STEM:
        stem = encoded[:_LONGEST_STEM].decode(errors="ignore") + digest(encoded)
    files = {role: f"{stem}--sample-{number:03d}-{role}.png" for role in pictures}
    for role, pixels in pictures.items():
        (folder / file_name(files[role])).write_bytes(png_bytes(pixels, effort=1))
    return files


def _difference(*pictures: Pixels, level: int) -> tuple[Pixels, _Difference | None]:
    """A heat map of where two pictures differ. Unequal sizes are aligned at the top left."""
    height, width = np.maximum(*(pixels.shape[:2] for pixels in pictures))
    expected, actual = (
        np.pad(pixels, ((0, height - len(pixels)), (0, width - pixels.shape[1]), (0, 0)))
        for pixels in pictures
    )
    change = change_between(expected, actual)
    changed, beyond = packed(expected) != packed(actual), change > level
    count = int(np.count_nonzero(beyond))
    box = bounds(beyond if count else changed)
    weight = count, 0 if count else int(np.count_nonzero(changed))
    # Lifted, so that a difference of one level is as easy to find as a large one.
    lifted = (change.astype(np.uint32) + 128) * changed
    return heatmap(lifted, expected), _Difference(box, weight) if box else None
