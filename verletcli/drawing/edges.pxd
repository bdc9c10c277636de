# Restates figures as edges, as edges.py does, to the bit.

from libc.math cimport sqrt
from libc.stdint cimport int32_t

cdef enum:
    FINE = 4
    STEPS = 64
    SMALL = 16


cdef struct Edge:
    double x, y, slope, square
    int32_t top, bottom, figure, winding


cdef inline Py_ssize_t ceiling(double value) noexcept:
    """libm's is a call on x86-64, and this is a few instructions."""
    return <Py_ssize_t>value + (<Py_ssize_t>value < value)


cdef inline Py_ssize_t first_past(double place, double least, double most) noexcept:
    return ceiling(min(max(place, least), most) - 0.5)


cdef inline Edge straight_edge(
    double x, double y, double low_x, double low_y, Py_ssize_t height
) noexcept:
    cdef Edge edge
    edge.winding = 1 if low_y < y else -1
    if low_y < y:
        x, y, low_x, low_y = low_x, low_y, x, y
    edge.x, edge.y, edge.square = x * (STEPS // FINE), y, 0
    edge.slope = (low_x - x) * (STEPS // FINE) / max(low_y - y, 1e-9)
    edge.top, edge.bottom = first_past(y, 0, height), first_past(low_y, 0, height)
    return edge


cdef inline Edge right_of_disc(double x, double y, double radius, Py_ssize_t height) noexcept:
    cdef Edge edge
    cdef double reach = max(radius, 1.0), quarter = 0
    cdef int row
    edge.x, edge.y = x * (STEPS // FINE), -ceiling(-(y + 0.5))
    edge.square, edge.slope, edge.winding = reach * reach, STEPS // FINE, -1
    if radius < SMALL:
        for row in range(SMALL):
            quarter += sqrt(max(edge.square - (row + 0.5) * (row + 0.5), 0.0))
        edge.slope *= 3.141592653589793 / 4 * (max(radius, 0.0) * max(radius, 0.0)) / quarter
    edge.top = first_past(edge.y - reach, 0, height)
    edge.bottom = first_past(edge.y + reach, 0, height)
    return edge


cdef inline Py_ssize_t step_on(const Edge* edge, Py_ssize_t row, double length) noexcept:
    """Where it crosses the middle of a fine row."""
    cdef double along = row + 0.5 - edge.y
    if edge.square > 0:
        along = sqrt(max(edge.square - along * along, 0.0))
    return <Py_ssize_t>(min(max(edge.x + edge.slope * along, 0.0), length) + 0.5)
