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
# Shades a sheet's pixels as sheets.py and surfaces.py do, to the bit, in one pass.

from libc.stdint cimport int16_t, int32_t, int64_t, uint32_t, uint64_t

from verletcli.drawing.wide_colours cimport blended, narrowed, widened

cdef enum:
    ACROSS, DOWN, LIGHT
    FULL = 256


cdef struct Lamp:
    # The steps from no light to the brightest, and the size of one.
    float steps, a_step
    uint32_t sun, shade


cdef inline Py_ssize_t owner(const int32_t[:, ::1] numbers, Py_ssize_t row, Py_ssize_t at) noexcept:
    cdef Py_ssize_t own = numbers[row + 1, at + 1], down, across
    if not own:
        for down in range(3):
            for across in range(3):
                own = max(own, numbers[row + down, at + across])
    return own


cdef inline float value(
    const float[:, :, ::1] planes, int which, Py_ssize_t own, float x, float y
) noexcept:
    return planes[which, 0, own] * x + planes[which, 1, own] * y + planes[which, 2, own]


cdef inline Py_ssize_t within(float place, float last) noexcept:
    return <Py_ssize_t>min(max(place, <float>0), last)


cdef inline int level(Lamp lamp, float light) noexcept:
    # A float this large has no fraction, so adding it rounds as `rint` does.
    cdef float rounder = 12582912
    return <int>((min(max(light, -lamp.steps), lamp.steps) + rounder - rounder) * lamp.a_step)


cdef inline uint64_t lit(Lamp lamp, uint64_t colour, int light) noexcept:
    cdef uint64_t extreme = widened(lamp.sun if light > 0 else lamp.shade)
    if colour >> 48 < 255:
        extreme = blended(0, extreme, (colour >> 48) + (colour >> 55))
    return blended(colour, extreme, abs(light))


cdef inline uint32_t covering(uint32_t colour, int cover) noexcept:
    return colour if cover == FULL else narrowed(blended(0, widened(colour), cover))


def shade_patches(
    uint32_t[:, ::1] layer,
    const float[:, :, ::1] planes,
    const int32_t[:, ::1] numbers,
    const int16_t[:, ::1] cover,
    int left,
    int top,
    Lamp lamp,
    table,
    const int64_t[::1] down,
    const int64_t[::1] across,
    const int64_t[::1] rungs,
    ladders,
):
    cdef const uint32_t[::1] patches = table.ravel(), lights = ladders.ravel()
    cdef bint has_columns = table.shape[1] > 1
    cdef float x, y, rows = down.shape[0], columns = across.shape[0]
    cdef Py_ssize_t row, at, own, patch
    cdef uint32_t colour
    cdef int light
    for row in range(layer.shape[0]):
        for at in range(layer.shape[1]):
            own = owner(numbers, row, at) if cover[row, at] else 0
            if not own:
                continue
            x, y = left + at, top + row
            patch = down[within(value(planes, DOWN, own, x, y) * rows, rows - 1)]
            if has_columns:
                patch += across[within(value(planes, ACROSS, own, x, y) * columns, columns - 1)]
            light = level(lamp, value(planes, LIGHT, own, x, y))
            if lights.shape[0]:
                colour = lights[rungs[patch] + light]
            else:
                colour = narrowed(lit(lamp, widened(patches[patch]), light))
            layer[row, at] = covering(colour, cover[row, at])


cdef inline uint64_t along_row(const uint32_t[:, :] texels, Py_ssize_t row, Py_ssize_t x) noexcept:
    return blended(widened(texels[row, x >> 8]), widened(texels[row, (x >> 8) + 1]), x & 255)


def shade_texture(
    uint32_t[:, ::1] layer,
    const float[:, :, ::1] planes,
    const int32_t[:, ::1] numbers,
    const int16_t[:, ::1] cover,
    int left,
    int top,
    Lamp lamp,
    const uint32_t[:, :] texels,
    float first_x,
    float first_y,
    float width,
    float height,
):
    cdef float last_x = 256 * (texels.shape[1] - 1) - 1, last_y = 256 * (texels.shape[0] - 1) - 1
    cdef float x, y
    cdef Py_ssize_t row, at, own, across, down
    cdef uint64_t colour
    for row in range(layer.shape[0]):
        for at in range(layer.shape[1]):
            own = owner(numbers, row, at) if cover[row, at] else 0
            if not own:
                continue
            x, y = left + at, top + row
            across = within(value(planes, ACROSS, own, x, y) * width + first_x, last_x)
            down = within(value(planes, DOWN, own, x, y) * height + first_y, last_y)
            colour = along_row(texels, down >> 8, across)
            colour = blended(colour, along_row(texels, (down >> 8) + 1, across), down & 255)
            colour = lit(lamp, colour, level(lamp, value(planes, LIGHT, own, x, y)))
            layer[row, at] = covering(narrowed(colour), cover[row, at])
