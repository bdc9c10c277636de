# The compiled twin of the loops over pixels in palette.py, which it matches to the bit.
#
# `look_up_frame` is `_look_up_frame`, and `complete_runs` is the last step of `frame_delta`.

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef inline bint eight_are_zero(const uint8_t *first) noexcept:
    cdef uint64_t eight
    memcpy(&eight, first, 8)
    return eight == 0


def look_up_frame(
    const uint32_t[::1] frame,
    const uint8_t[::1] drawn,
    uint8_t[::1] shown,
    Py_ssize_t width,
    const uint8_t[::1] entry_of,
    const uint8_t[::1] is_classified,
    int64_t[::1] unseen,
    int64_t[::1] corners,
):
    cdef Py_ssize_t last = frame.shape[0] - 1, at = 0, unseen_count = 0, corner_count = 0
    cdef uint32_t pixel
    cdef uint8_t entry
    while at <= last:
        if not drawn[at]:
            at += 8 if at + 7 <= last and eight_are_zero(&drawn[at]) else 1
            continue
        pixel = frame[at]
        shown[at] = entry = entry_of[pixel & 0xFFFFFF]
        if entry == 0:
            unseen[unseen_count] = at
            unseen_count += 1
        if (
            (frame[min(at + 1, last)] == pixel)
            & (frame[min(at + width, last)] == pixel)
            & (frame[min(at + width + 1, last)] == pixel)
        ) and not is_classified[pixel & 0xFFFFFF]:
            corners[corner_count] = at
            corner_count += 1
        at += 1
    return unseen_count, corner_count


def complete_runs(uint8_t[::1] sparse, const uint8_t[::1] entries):
    """Spreads each drawn pixel over its run of one entry: forwards, and then backwards."""
    cdef Py_ssize_t count = entries.shape[0], at
    cdef uint8_t drawn = sparse[0]
    for at in range(1, count):
        drawn = sparse[at] | (drawn & -<int>(entries[at] == entries[at - 1]))
        sparse[at] = drawn
    for at in range(count - 2, -1, -1):
        drawn = sparse[at] | (drawn & -<int>(entries[at] == entries[at + 1]))
        sparse[at] = drawn
