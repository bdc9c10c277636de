# The compiled twin of the loops over pixels in textures.py, which it matches to the bit.
#
# `draw_triangle_ids` is `_scan_triangles`, and `shade` is `_shaded` in a single pass.

cimport cython
from libc.stdint cimport int16_t, int32_t, int64_t, uint32_t, uint64_t

from verletcli.drawing.pixel_maths cimport blended, first_centre_past, narrowed, widened

cdef enum:
    ACROSS, DOWN, LIGHT
    FULL = 256


cdef struct Lamp:
    # The steps from no light to the brightest, and the size of one.
    float steps, step_size
    uint32_t sun, shade


@cython.final
cdef class PatchSampler:
    """Takes the fields of a `_PatchSurface`."""

    cdef const uint32_t[::1] table, prelit
    cdef const int64_t[::1] down, across, prelit_rows
    cdef float rows, columns
    cdef bint has_columns

    def __init__(self, table, down, across, prelit_rows, prelit):
        self.table, self.prelit, self.prelit_rows = table.ravel(), prelit.ravel(), prelit_rows
        self.down, self.across = down, across
        self.rows, self.columns, self.has_columns = len(down), len(across), table.shape[1] > 1

    cdef inline uint32_t colour(self, float u, float v, Lamp lamp, int light) noexcept:
        cdef Py_ssize_t patch = self.down[within(v * self.rows, self.rows - 1)]
        if self.has_columns:
            patch += self.across[within(u * self.columns, self.columns - 1)]
        if self.prelit.shape[0]:
            return self.prelit[self.prelit_rows[patch] + light]
        return narrowed(lit(lamp, widened(self.table[patch]), light))


@cython.final
cdef class TextureSampler:
    """Takes the fields of a `TextureSurface`."""

    cdef const uint32_t[:, :] texels
    cdef float left, top, width, height, last_x, last_y

    def __init__(self, texels, left, top, width, height):
        self.texels, self.left, self.top, self.width, self.height = texels, left, top, width, height
        self.last_y, self.last_x = [256 * (side - 1) - 1 for side in texels.shape]

    cdef inline uint32_t colour(self, float u, float v, Lamp lamp, int light) noexcept:
        cdef Py_ssize_t x = within(u * self.width + self.left, self.last_x)
        cdef Py_ssize_t y = within(v * self.height + self.top, self.last_y)
        cdef uint64_t above = along_row(self.texels, y >> 8, x)
        cdef uint64_t below = along_row(self.texels, (y >> 8) + 1, x)
        return narrowed(lit(lamp, blended(above, below, y & 255), light))


ctypedef fused Sampler:
    PatchSampler
    TextureSampler


def draw_triangle_ids(
    int32_t[:, ::1] ids, const double[:, :] x, const double[:, :] y, int left, int top
):
    """Gives each pixel the id of the last triangle on its centre. Corners are sorted by y."""
    cdef Py_ssize_t right = left + ids.shape[1], bottom = top + ids.shape[0]
    cdef Py_ssize_t at, row, column, first, middle, last, one, other
    cdef double whole, upper, lower, bent
    for at in range(x.shape[1]):
        whole = (x[2, at] - x[0, at]) / max(y[2, at] - y[0, at], 1e-9)
        upper = (x[1, at] - x[0, at]) / max(y[1, at] - y[0, at], 1e-9)
        lower = (x[2, at] - x[1, at]) / max(y[2, at] - y[1, at], 1e-9)
        first = first_centre_past(y[0, at], top, bottom)
        middle = first_centre_past(y[1, at], top, bottom)
        last = first_centre_past(y[2, at], top, bottom)
        for row in range(first, last):
            bent = upper if row < middle else lower
            one = first_centre_past(x[0, at] + (row + 0.5 - y[0, at]) * whole, left, right)
            other = first_centre_past(x[1, at] + (row + 0.5 - y[1, at]) * bent, left, right)
            for column in range(min(one, other), max(one, other)):
                ids[row - top, column - left] = at + 1


def shade(
    Sampler sampler,
    uint32_t[:, ::1] layer,
    const float[:, :, ::1] planes,
    const int32_t[:, ::1] ids,
    const int16_t[:, ::1] cover,
    int left,
    int top,
    Lamp lamp,
):
    """Writes the lit colour of each covered pixel, faded by its coverage."""
    cdef Py_ssize_t row, at, triangle
    cdef float x, y, u, v
    cdef int light
    for row in range(layer.shape[0]):
        for at in range(layer.shape[1]):
            triangle = triangle_at(ids, row, at) if cover[row, at] else 0
            if not triangle:
                continue
            x, y = left + at, top + row
            u, v = value(planes, ACROSS, triangle, x, y), value(planes, DOWN, triangle, x, y)
            light = level(lamp, value(planes, LIGHT, triangle, x, y))
            layer[row, at] = covering(sampler.colour(u, v, lamp, light), cover[row, at])


cdef inline Py_ssize_t triangle_at(
    const int32_t[:, ::1] ids, Py_ssize_t row, Py_ssize_t at
) noexcept:
    """A pixel whose centre is in no triangle takes the highest id among its neighbours."""
    cdef Py_ssize_t triangle = ids[row + 1, at + 1], down, across
    if not triangle:
        for down in range(3):
            for across in range(3):
                triangle = max(triangle, ids[row + down, at + across])
    return triangle


cdef inline float value(
    const float[:, :, ::1] planes, int which, Py_ssize_t triangle, float x, float y
) noexcept:
    cdef float a = planes[which, 0, triangle], b = planes[which, 1, triangle]
    return a * x + b * y + planes[which, 2, triangle]


cdef inline Py_ssize_t within(float place, float last) noexcept:
    return <Py_ssize_t>min(max(place, <float>0), last)


cdef inline int level(Lamp lamp, float light) noexcept:
    # A float this large has no fraction, so adding it rounds as `rint` does.
    cdef float rounder = 12582912
    return <int>((min(max(light, -lamp.steps), lamp.steps) + rounder - rounder) * lamp.step_size)


cdef inline uint64_t lit(Lamp lamp, uint64_t colour, int light) noexcept:
    cdef uint64_t extreme = widened(lamp.sun if light > 0 else lamp.shade)
    if colour >> 48 < 255:
        extreme = blended(0, extreme, (colour >> 48) + (colour >> 55))
    return blended(colour, extreme, abs(light))


cdef inline uint32_t covering(uint32_t colour, int cover) noexcept:
    return colour if cover == FULL else narrowed(blended(0, widened(colour), cover))


cdef inline uint64_t along_row(const uint32_t[:, :] texels, Py_ssize_t row, Py_ssize_t x) noexcept:
    return blended(widened(texels[row, x >> 8]), widened(texels[row, (x >> 8) + 1]), x & 255)
