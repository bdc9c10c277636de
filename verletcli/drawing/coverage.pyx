# Finds how much of each pixel is inside an outline as coverage.py does, to the bit.

import numpy as np

from libc.stdint cimport int16_t, int32_t

from verletcli.drawing.edges cimport FINE, STEPS, first_past


def find_cover(
    int16_t[:, ::1] cover, const double[:, :] start, const double[:, :] end, int left, int top
):
    cdef Py_ssize_t height = cover.shape[0], width = cover.shape[1], edge, row, first, last, at
    cdef int32_t[:, ::1] changes = np.zeros((height, width + 2), np.int32)
    cdef int32_t step, sign, inside = 0
    cdef double dx, dy, crossing
    for edge in range(start.shape[0]):
        first = first_past(start[edge, 1] * FINE, top * FINE, (top + height) * FINE)
        last = first_past(end[edge, 1] * FINE, top * FINE, (top + height) * FINE)
        dx, dy = end[edge, 0] - start[edge, 0], end[edge, 1] - start[edge, 1]
        sign = 1 if dy < 0 else -1
        for row in range(min(first, last), max(first, last)):
            crossing = start[edge, 0] + ((row + 0.5) / FINE - start[edge, 1]) * dx / dy
            crossing = min(max(crossing, <double>left), <double>(left + width))
            step = <int32_t>(crossing * STEPS + 0.5) - left * STEPS
            at = (row - top * FINE) // FINE
            changes[at, step // STEPS] += sign * (STEPS - step % STEPS)
            changes[at, step // STEPS + 1] += sign * (step % STEPS)
    for row in range(height):
        for at in range(width):
            inside += changes[row, at]
            cover[row, at] = min(max(inside, -inside), FINE * STEPS)
        inside += changes[row, width] + changes[row, width + 1]
