"""The GIF writer's passes over every pixel. A place is an index into the flattened frame.

gif_pixels.pyx does the same to the bit, several times more quickly, where it could be compiled.
"""

import numpy as np
from numpy.typing import NDArray

from verletcli.formats.palette import Entries, Integers
from verletcli.images.pixels import Mask
from verletcli.running.compiled import compiled

Packed = NDArray[np.uint32]

_RGB_BITS = np.uint32(0xFFFFFF)
_SPARSE_LEAD = 1.3


def colours_at(frame: Packed, places: Integers) -> Integers:
    return (frame.take(places, mode="clip") & _RGB_BITS).astype(np.int64)


def look_up_frame(
    frame: Packed, drawn: Mask, entry_of: Entries, is_judged: Mask, shown: Entries
) -> tuple[Integers, Integers]:
    """Puts the entry of each `drawn` pixel in `shown`, and returns the places of two kinds of them.

    The first have no entry. The second are the top left of a 2x2 patch of a colour not yet judged.
    """
    width = frame.shape[1]
    if kernels := compiled("formats"):
        unseen, corners = np.empty((2, np.count_nonzero(drawn)), dtype=np.int64)
        pixels = frame.reshape(-1), drawn.reshape(-1).view(np.uint8), shown.reshape(-1)
        tables = entry_of, is_judged.view(np.uint8)
        unseen_count, corner_count = kernels.look_up_frame(*pixels, width, *tables, unseen, corners)
        return unseen[:unseen_count], corners[:corner_count]
    places = np.flatnonzero(drawn)
    colours = colours_at(frame, places)
    shown.reshape(-1)[places] = entries = entry_of.take(colours, mode="clip")
    corners = places.compress(~is_judged.take(colours, mode="clip"))
    for offset in (1, width, width + 1):
        is_same = frame.take(corners + offset, mode="clip") == frame.take(corners, mode="clip")
        corners = corners.compress(is_same)
    return places.compress(entries == 0), corners


def plainest(shown: Entries, before: Entries) -> Entries:
    """Unchanged pixels may be drawn again or left transparent. Fewer edges compress better."""
    entries = shown.ravel()
    sparse: Entries = entries * (entries != before.ravel())
    edges = entries[1:] != entries[:-1]
    if np.count_nonzero(sparse[1:] != sparse[:-1]) * _SPARSE_LEAD < np.count_nonzero(edges):
        return sparse.reshape(shown.shape)
    # Where most of the detail moves, a run of one colour is drawn whole or not at all.
    if kernels := compiled("formats"):
        kernels.complete_runs(sparse, entries)
        return sparse.reshape(shown.shape)
    starts = np.concatenate(([0], np.flatnonzero(edges) + 1))
    drawn = np.maximum.reduceat(sparse, starts)
    return drawn.repeat(np.diff(starts, append=len(entries))).reshape(shown.shape)
