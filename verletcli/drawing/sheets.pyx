# Reads the triangles' planes at each pixel as sheets.py does, to the bit.

from libc.stdint cimport int64_t


def read_planes(
    float[:, ::1] values,
    const float[:, ::1] planes,
    const int64_t[:, :] owners,
    const float[::1] x,
    const float[:, :] y,
):
    cdef Py_ssize_t row, at, own
    for row in range(values.shape[0]):
        for at in range(values.shape[1]):
            own = owners[row, at]
            values[row, at] = planes[0, own] * x[at] + planes[1, own] * y[row, 0] + planes[2, own]
