# Numbers pixels by their triangles as owners.py does, to the bit.

from libc.stdint cimport int32_t

from verletcli.drawing.edges cimport first_past


def number_triangles(
    int32_t[:, ::1] numbers, const double[:, :] x, const double[:, :] y, int left, int top
):
    cdef Py_ssize_t right = left + numbers.shape[1], bottom = top + numbers.shape[0]
    cdef Py_ssize_t at, row, column, middle, one, other
    cdef double whole, upper, lower, bent
    for at in range(x.shape[1]):
        whole = (x[2, at] - x[0, at]) / max(y[2, at] - y[0, at], 1e-9)
        upper = (x[1, at] - x[0, at]) / max(y[1, at] - y[0, at], 1e-9)
        lower = (x[2, at] - x[1, at]) / max(y[2, at] - y[1, at], 1e-9)
        middle = first_past(y[1, at], top, bottom)
        for row in range(first_past(y[0, at], top, bottom), first_past(y[2, at], top, bottom)):
            bent = upper if row < middle else lower
            one = first_past(x[0, at] + (row + 0.5 - y[0, at]) * whole, left, right)
            other = first_past(x[1, at] + (row + 0.5 - y[1, at]) * bent, left, right)
            for column in range(min(one, other), max(one, other)):
                numbers[row - top, column - left] = at + 1
