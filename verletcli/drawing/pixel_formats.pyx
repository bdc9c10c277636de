# The compiled twin of pixel_formats.py, which it matches to the bit.

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from verletcli.drawing.pixel_maths cimport widened


cdef struct Weights:
    int32_t red, green, blue


def drop_alpha(const uint32_t[::1] pixels, uint8_t[::1] rgb):
    cdef Py_ssize_t at, last = pixels.shape[0] - 1
    # Each pixel's alpha is overwritten by the next one's red.
    for at in range(last):
        memcpy(&rgb[3 * at], &pixels[at], 4)
    memcpy(&rgb[3 * last], &pixels[last], 3)


cdef inline int32_t weighted(uint64_t wide, Weights weights) noexcept:
    cdef int32_t red = wide & 0xFFFF, green = wide >> 16 & 0xFFFF, blue = wide >> 32 & 0xFFFF
    return red * weights.red + green * weights.green + blue * weights.blue


cdef inline uint8_t luma_of(uint64_t wide, Weights weights) noexcept:
    return (weighted(wide, weights) + (1 << 15) >> 16) + 16


cdef inline uint8_t chroma_of(uint64_t sums, Weights weights) noexcept:
    return (weighted(sums, weights) + (1 << 17) >> 18) + 128


def write_yuv420(
    const uint64_t[:, ::1] pairs,
    uint8_t[:, ::1] luma,
    uint8_t[:, ::1] cb,
    uint8_t[:, ::1] cr,
    const int32_t[:, ::1] weights,
):
    """Each item of `pairs` holds two pixels that lie side by side."""
    cdef Weights for_luma = Weights(weights[0, 0], weights[0, 1], weights[0, 2])
    cdef Weights for_blue = Weights(weights[1, 0], weights[1, 1], weights[1, 2])
    cdef Weights for_red = Weights(weights[2, 0], weights[2, 1], weights[2, 2])
    cdef Py_ssize_t row, at, start, across = pairs.shape[1]
    cdef uint64_t upper, lower, a, b, c, d
    for row in range(pairs.shape[0] // 2):
        at = 0
        while at < across:
            upper, lower = pairs[2 * row, at], pairs[2 * row + 1, at]
            a, b = widened(<uint32_t>upper), widened(upper >> 32)
            c, d = widened(<uint32_t>lower), widened(lower >> 32)
            # Most of a drawing is flat, so a run of equal blocks is worked out once.
            start, at = at, at + 1
            while at < across and pairs[2 * row, at] == upper and pairs[2 * row + 1, at] == lower:
                at += 1
            repeat_pair(luma, 2 * row, start, at, luma_of(a, for_luma), luma_of(b, for_luma))
            repeat_pair(luma, 2 * row + 1, start, at, luma_of(c, for_luma), luma_of(d, for_luma))
            repeat(cb, row, start, at, chroma_of(a + b + c + d, for_blue))
            repeat(cr, row, start, at, chroma_of(a + b + c + d, for_red))


cdef inline void repeat_pair(
    uint8_t[:, ::1] plane, Py_ssize_t row, Py_ssize_t start, Py_ssize_t stop, uint8_t a, uint8_t b
) noexcept:
    cdef Py_ssize_t at
    for at in range(start, stop):
        plane[row, 2 * at], plane[row, 2 * at + 1] = a, b


cdef inline void repeat(
    uint8_t[:, ::1] plane, Py_ssize_t row, Py_ssize_t start, Py_ssize_t stop, uint8_t level
) noexcept:
    cdef Py_ssize_t at
    # Most runs in a photograph are of one block, for which a loop would call memset.
    plane[row, start] = level
    for at in range(start + 1, stop):
        plane[row, at] = level
