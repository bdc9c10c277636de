# The compiled twin of the loops over pixels in liquid.py, which it matches to the bit.
#
# `double_fields` is `_double_fields`, and `colour_liquid` is `_coloured`.

import numpy as np

from libc.stdint cimport uint32_t, uint64_t

from verletcli.drawing.pixel_maths cimport blended, narrowed, widened


def double_fields(const float[:, :, :] fields, float[:, :, ::1] doubled):
    cdef float[:, ::1] wide = np.empty((fields.shape[1], doubled.shape[2]), np.float32)
    cdef float quarter, share = 0.25
    cdef Py_ssize_t field, row, at
    for field in range(fields.shape[0]):
        for row in range(fields.shape[1]):
            for at in range(fields.shape[2] - 1):
                quarter = (fields[field, row, at + 1] - fields[field, row, at]) * share
                wide[row, 2 * at] = fields[field, row, at] + quarter
                wide[row, 2 * at + 1] = fields[field, row, at + 1] - quarter
        for row in range(fields.shape[1] - 1):
            for at in range(wide.shape[1]):
                quarter = (wide[row + 1, at] - wide[row, at]) * share
                doubled[field, 2 * row, at] = wide[row, at] + quarter
                doubled[field, 2 * row + 1, at] = wide[row + 1, at] - quarter


cdef inline uint64_t between(uint64_t first, uint64_t second, double share) noexcept:
    return blended(first, second, <int>(min(max(share, 0.0), 1.0) * 256))


def colour_liquid(
    uint32_t[:, ::1] layer,
    const float[:, :] depth,
    const float[:, :] towards,
    const float[:, :] aside,
    const uint32_t[:, ::1] body,
    const uint32_t[:, ::1] rim,
    double rim_depth,
):
    cdef Py_ssize_t row, at, tilt, side, last = body.shape[0] - 1
    cdef double under
    cdef uint64_t colour
    for row in range(layer.shape[0]):
        for at in range(layer.shape[1]):
            under = depth[row, at]
            if under > -0.5:
                tilt = min(max(<Py_ssize_t>towards[row, at], 0), last)
                side = min(max(<Py_ssize_t>aside[row, at], 0), last)
                layer[row, at] = body[tilt, side]
                if under < <float>rim_depth:
                    colour = widened(body[tilt, side])
                    colour = between(colour, widened(rim[tilt, side]), rim_depth - under)
                    layer[row, at] = narrowed(between(0, colour, under + 0.5))
