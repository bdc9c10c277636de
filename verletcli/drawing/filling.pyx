# Fills figures as filling.py does, to the bit. It sweeps down the fine rows, and along each one.

import numpy as np

from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint32_t, uint64_t

from verletcli.drawing.wide_colours cimport HALVES, LOW_BYTES, narrowed, widened

cdef enum:
    FINE = 4
    STEPS = 64


cdef inline uint64_t over_255(uint64_t sums) noexcept:
    sums += HALVES
    return sums + (sums >> 8 & LOW_BYTES) >> 8 & LOW_BYTES


cdef inline void sort(int64_t[::1] keys, Py_ssize_t count, Py_ssize_t added) noexcept:
    """Edges seldom change places from row to row, so only new ones call for wide gaps."""
    cdef Py_ssize_t gap = 1, at, to
    cdef int64_t key
    while added > 8 and 9 * gap < count:
        gap = 3 * gap + 1
    while gap:
        for at in range(gap, count):
            key, to = keys[at], at
            while to >= gap and keys[to - gap] > key:
                keys[to] = keys[to - gap]
                to -= gap
            keys[to] = key
        gap //= 3


cdef inline uint64_t colour_of(
    int64_t[::1] pile, Py_ssize_t depth, const int64_t[::1] inks
) noexcept:
    cdef uint64_t colour = 0, ink, opacity
    cdef Py_ssize_t level = depth - 1
    while level > 0 and inks[pile[level]] >> 24 < 255:
        level -= 1
    for level in range(max(level, 0), depth):
        ink, opacity = widened(inks[pile[level]] | 0xFF000000U), inks[pile[level]] >> 24
        colour = ink if opacity == 255 else over_255(colour * (255 - opacity) + ink * opacity)
    return colour


cdef inline void lay_over(
    uint32_t[:, ::1] frame, Py_ssize_t row, uint64_t[::1] changes, Py_ssize_t left, Py_ssize_t right
) noexcept:
    """Adds up the changes along a row of pixels, and clears them."""
    cdef uint64_t sums = HALVES, colour
    cdef Py_ssize_t pixel = left, start, at
    while pixel < right:
        sums += changes[pixel]
        changes[pixel], start = 0, pixel
        pixel += 1
        while pixel < right and not changes[pixel]:
            pixel += 1
        colour = sums >> 8 & LOW_BYTES
        if colour >> 48 == 255:
            for at in range(start, min(pixel, frame.shape[1])):
                frame[row, at] = narrowed(colour)
        elif colour:
            for at in range(start, min(pixel, frame.shape[1])):
                frame[row, at] = narrowed(
                    colour + over_255(widened(frame[row, at]) * (255 - (colour >> 48)))
                )


def fill(
    uint32_t[:, ::1] frame,
    const int64_t[::1] inks,
    const int64_t[::1] alternates,
    const double[::1] x,
    const double[::1] y,
    const double[::1] slope,
    const double[::1] square,
    const int64_t[::1] top,
    const int64_t[::1] bottom,
    const int64_t[::1] figure,
    const int64_t[::1] winding,
):
    cdef Py_ssize_t rows = frame.shape[0] * FINE, width = frame.shape[1]
    # For each fine row, a chain of the edges that start on it.
    cdef int64_t[::1] starting = np.full(rows, -1, np.int64), chain = np.empty(len(x), np.int64)
    # Of each edge on this row: where it crosses, and in the low half which it is.
    cdef int64_t[::1] keys = np.empty(len(x), np.int64)
    # The figures that lie on this piece, lowest first; and how many times each encloses it.
    cdef int64_t[::1] pile = np.empty(len(inks), np.int64), counts = np.zeros(len(inks), np.int64)
    cdef uint64_t[::1] changes = np.zeros(width + 2, np.uint64)
    cdef Py_ssize_t row, at, level, count = 0, kept, added, depth = 0, left = width, right = 0
    cdef int64_t edge, step, own, rule, before
    cdef uint64_t colour = 0, change, later
    cdef double along, crossing, length = width * STEPS

    for edge in range(x.shape[0]):
        chain[edge], starting[top[edge]] = starting[top[edge]], edge
    for row in range(rows):
        edge, added, kept = starting[row], 0, 0
        while edge >= 0:
            keys[count + added], added, edge = edge, added + 1, chain[edge]
        for at in range(count + added):
            edge = keys[at] & 0xFFFFFFFFU
            if row < bottom[edge]:
                along = row + 0.5 - y[edge]
                if square[edge] > 0:
                    along = sqrt(max(square[edge] - along * along, 0.0))
                crossing = min(max(x[edge] + slope[edge] * along, 0.0), length)
                keys[kept], kept = <int64_t>(crossing + 0.5) << 32 | edge, kept + 1
        count = kept
        sort(keys, count, added)

        for at in range(count):
            edge, step = keys[at] & 0xFFFFFFFFU, keys[at] >> 32
            own = figure[edge]
            rule, before = alternates[own] * 2 - 1, counts[own]
            counts[own] += winding[edge]
            if not before & rule:
                level, depth = depth, depth + 1
                while level and pile[level - 1] > own:
                    pile[level], level = pile[level - 1], level - 1
                pile[level] = own
            elif not counts[own] & rule:
                level = depth = depth - 1
                before = pile[level]
                while before != own:
                    level -= 1
                    pile[level], before = before, pile[level]
            else:
                continue
            change = colour_of(pile, depth, inks) - colour
            colour, later = colour + change, change * (step & STEPS - 1)
            changes[step // STEPS] += change * STEPS - later
            changes[step // STEPS + 1] += later

        if count:
            left = min(left, (keys[0] >> 32) // STEPS)
            right = max(right, (keys[count - 1] >> 32) // STEPS + 2)
        if row % FINE == FINE - 1:
            lay_over(frame, row // FINE, changes, left, right)
            left, right = width, 0
