# The compiled twin of fill.py, which it matches to the bit.
#
# `find_cover` is `coverage`. `edges_of` and `fill` are `paint_outlines`, as a scanline fill that
# sweeps down the fine rows with a sorted list of active edges.

import numpy as np

from libc.math cimport sqrt
from libc.stdint cimport int16_t, int32_t, int64_t, uint32_t, uint64_t

from verletcli.drawing.pixel_maths cimport (
    HALVES, LOW_BYTES, ceiling, first_centre_past, narrowed, widened
)

# `lowest_bit` gives the place of the lowest set bit of a word that is not 0.
cdef extern from *:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static __inline int lowest_bit(unsigned __int64 word) {
        unsigned long place;
        if (_BitScanForward(&place, (unsigned long)word)) return place;
        _BitScanForward(&place, (unsigned long)(word >> 32));
        return place + 32;
    }
    #else
    #define lowest_bit(word) __builtin_ctzll(word)
    #endif
    """
    int lowest_bit(uint64_t word) noexcept

# FINE is as in view.py. STEPS and SMALL are as in fill.py.
cdef enum:
    FINE = 4
    STEPS = 64
    SMALL = 16

EDGE = np.dtype("f8,f8,f8,f8,i4,i4,i4,i4")


# One row of `_Edges` in fill.py, laid out as EDGE is.
cdef struct Edge:
    double x, y, slope, square
    int32_t top, bottom, figure, winding


cdef struct FigureStack:
    # The figures that lie on a piece of a row, as a bit for each, from the one drawn last. A bit of
    # `pages` says that a word of those is not 0. So the top figure is found with hardly a branch
    # for the processor to guess wrongly. The last figure is the frame, which is always there.
    uint64_t* figures
    uint64_t* pages
    # No word of `pages` before this one has a bit set.
    Py_ssize_t first_page


def find_cover(
    int16_t[:, ::1] cover, const double[:, :] start, const double[:, :] end, int left, int top
):
    """Writes how much of each pixel is inside the outline whose edges run from start to end."""
    cdef Py_ssize_t height = cover.shape[0], width = cover.shape[1], edge, row, first, last, at
    cdef int32_t[:, ::1] changes = np.zeros((height, width + 2), np.int32)
    cdef int32_t step, sign, inside = 0
    cdef double dx, dy, crossing
    for edge in range(start.shape[0]):
        first = first_centre_past(start[edge, 1] * FINE, top * FINE, (top + height) * FINE)
        last = first_centre_past(end[edge, 1] * FINE, top * FINE, (top + height) * FINE)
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


def edges_of(
    Py_ssize_t rows,
    Py_ssize_t last,
    const double[:, :] discs,
    const int64_t[:] disc_figures,
    const double[:, :] corners,
    const int64_t[:] sides,
    const int64_t[:] outline_figures,
):
    """The edges that cross a fine row. Their figures are numbered back from the `last` drawn."""
    found = np.empty(len(corners) + 2 * len(discs), EDGE)
    cdef Edge[::1] edges = found
    cdef Py_ssize_t outline, at, after, first = 0, count = 0
    for outline in range(sides.shape[0]):
        for at in range(first, first + sides[outline]):
            after = at + 1 if at + 1 < first + sides[outline] else first
            edges[count] = straight_edge(
                corners[at, 0], corners[at, 1], corners[after, 0], corners[after, 1], rows
            )
            edges[count].figure = last - outline_figures[outline]
            count += edges[count].top < edges[count].bottom
        first += sides[outline]
    for at in range(discs.shape[0]):
        edges[count] = right_of_disc(discs[at, 0], discs[at, 1], discs[at, 2], rows)
        edges[count].figure = last - disc_figures[at]
        edges[count + 1] = edges[count]
        edges[count + 1].slope, edges[count + 1].winding = -edges[count].slope, 1
        count += 2 * (edges[count].top < edges[count].bottom)
    return found[:count]


def fill(
    uint32_t[:, ::1] frame, const int64_t[::1] inks, const int64_t[::1] even_odd, Edge[::1] edges
):
    """Blends the figures that the edges enclose into the frame."""
    cdef Py_ssize_t rows = frame.shape[0] * FINE, width = frame.shape[1], figures = len(inks) + 1
    # For each fine row, a linked list of the edges that start on it.
    cdef int32_t[::1] starting = np.full(rows, -1, np.int32), chain = np.empty(len(edges), np.int32)
    # A key for each active edge: its crossing in the high half, and its number in the low half.
    cdef int64_t[::1] keys = np.empty(len(edges), np.int64), new = np.empty(len(edges), np.int64)
    # Each figure's winding number here, and its fill rule as a mask of the bits that count.
    cdef int32_t[::1] counts = np.zeros(figures, np.int32), rules = np.empty(figures, np.int32)
    cdef int32_t[::1] transparency = np.zeros(figures, np.int32)
    cdef int32_t[::1] popped = np.empty(figures, np.int32)
    cdef uint64_t[::1] colours = np.zeros(figures, np.uint64)
    cdef uint64_t[:, ::1] bits = np.zeros((2, figures // 64 + 1), np.uint64)
    cdef FigureStack stack = FigureStack(&bits[0, 0], &bits[1, 0], 0)
    cdef uint64_t[::1] changes = np.zeros(width + 2, np.uint64)
    cdef uint64_t[::1] changed = np.zeros((width + 1) // 64 + 1, np.uint64)
    cdef Py_ssize_t row, at, to, edge, own, step, pixel, count = 0, kept, added
    cdef int64_t key
    cdef uint64_t colour = 0, change, later
    cdef double length = width * STEPS

    set_in_stack(&stack, figures - 1, 1)
    for own in range(figures - 1):
        at = figures - 2 - own
        colours[own] = widened(inks[at] | 0xFF000000U)
        transparency[own], rules[own] = 255 - (inks[at] >> 24), even_odd[at] * 2 - 1
    for edge in range(edges.shape[0]):
        chain[edge], starting[edges[edge].top] = starting[edges[edge].top], edge

    for row in range(rows):
        # Edges seldom change places from one row to the next, so insertion sorts them.
        kept = 0
        for at in range(count):
            edge = keys[at] & 0xFFFFFFFFU
            if row < edges[edge].bottom:
                key, to = <int64_t>crossing_of(&edges[edge], row, length) << 32 | edge, kept
                while to and keys[to - 1] > key:
                    keys[to], to = keys[to - 1], to - 1
                keys[to], kept = key, kept + 1
        edge, added = starting[row], 0
        while edge >= 0:
            new[added] = <int64_t>crossing_of(&edges[edge], row, length) << 32 | edge
            edge, added = chain[edge], added + 1
        sort(new, added)
        merge(keys, kept, new, added)
        count = kept + added

        for at in range(count):
            edge, step = keys[at] & 0xFFFFFFFFU, keys[at] >> 32
            own = edges[edge].figure
            counts[own] += edges[edge].winding
            set_in_stack(&stack, own, counts[own] & rules[own] != 0)
            own = top_of(&stack)
            if transparency[own]:
                change = composite(stack, &colours[0], &transparency[0], &popped[0]) - colour
            else:
                change = colours[own] - colour
            colour, later, pixel = colour + change, change * (step & STEPS - 1), step // STEPS
            changes[pixel] += change * STEPS - later
            changes[pixel + 1] += later
            changed[pixel >> 6] |= 1ULL << (pixel & 63)
            changed[pixel + 1 >> 6] |= 1ULL << (pixel + 1 & 63)

        if row % FINE == FINE - 1:
            blend_row(frame, row // FINE, changes, changed)


cdef inline Edge straight_edge(
    double x, double y, double low_x, double low_y, Py_ssize_t height
) noexcept:
    cdef Edge edge
    edge.winding = 1 if low_y < y else -1
    if low_y < y:
        x, y, low_x, low_y = low_x, low_y, x, y
    edge.x, edge.y, edge.square = x * (STEPS // FINE), y, 0
    edge.slope = (low_x - x) * (STEPS // FINE) / max(low_y - y, 1e-9)
    edge.top, edge.bottom = first_centre_past(y, 0, height), first_centre_past(low_y, 0, height)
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
    edge.top = first_centre_past(edge.y - reach, 0, height)
    edge.bottom = first_centre_past(edge.y + reach, 0, height)
    return edge


cdef inline Py_ssize_t crossing_of(const Edge* edge, Py_ssize_t row, double length) noexcept:
    """The step at which an edge crosses the middle of a fine row."""
    cdef double along = row + 0.5 - edge.y
    if edge.square > 0:
        along = sqrt(max(edge.square - along * along, 0.0))
    return <Py_ssize_t>(min(max(edge.x + edge.slope * along, 0.0), length) + 0.5)


cdef inline void set_bit(uint64_t* words, Py_ssize_t place, uint64_t is_set) noexcept:
    words[place >> 6] = words[place >> 6] & ~(1ULL << (place & 63)) | is_set << (place & 63)


cdef inline void set_in_stack(FigureStack* stack, Py_ssize_t figure, uint64_t is_inside) noexcept:
    set_bit(stack.figures, figure, is_inside)
    set_bit(stack.pages, figure >> 6, stack.figures[figure >> 6] != 0)
    stack.first_page = min(stack.first_page, figure >> 12)


cdef inline Py_ssize_t top_of(FigureStack* stack) noexcept:
    while not stack.pages[stack.first_page]:
        stack.first_page += 1
    cdef Py_ssize_t word = stack.first_page << 6 | lowest_bit(stack.pages[stack.first_page])
    return word << 6 | lowest_bit(stack.figures[word])


cdef inline uint64_t over_255(uint64_t sums) noexcept:
    sums += HALVES
    return sums + (sums >> 8 & LOW_BYTES) >> 8 & LOW_BYTES


cdef uint64_t composite(
    FigureStack stack, const uint64_t* colours, const int32_t* transparency, int32_t* popped
) noexcept:
    """The stack's colour: it pops figures down to an opaque one, and blends each as it returns."""
    cdef Py_ssize_t figure = top_of(&stack), depth = 0
    while transparency[figure]:
        popped[depth], depth = figure, depth + 1
        set_in_stack(&stack, figure, 0)
        figure = top_of(&stack)
    cdef uint64_t colour = colours[figure], clear
    while depth:
        depth -= 1
        figure = popped[depth]
        clear = transparency[figure]
        colour = over_255(colour * clear + colours[figure] * (255 - clear))
        set_in_stack(&stack, figure, 1)
    return colour


cdef inline void sort(int64_t[::1] keys, Py_ssize_t count) noexcept:
    """Sorts the first `count` keys in place, by Shellsort."""
    cdef Py_ssize_t gap = 1, at, to
    cdef int64_t key
    while 9 * gap < count:
        gap = 3 * gap + 1
    while gap:
        for at in range(gap, count):
            key, to = keys[at], at
            while to >= gap and keys[to - gap] > key:
                keys[to] = keys[to - gap]
                to -= gap
            keys[to] = key
        gap //= 3


cdef inline void merge(
    int64_t[::1] keys, Py_ssize_t count, int64_t[::1] new, Py_ssize_t added
) noexcept:
    """Merges the sorted `new` keys into the sorted `keys`, in place."""
    while added:
        added -= 1
        while count and keys[count - 1] > new[added]:
            keys[count + added], count = keys[count - 1], count - 1
        keys[count + added] = new[added]


cdef void blend_row(
    uint32_t[:, ::1] frame, Py_ssize_t row, uint64_t[::1] changes, uint64_t[::1] changed
) noexcept:
    """Adds up the changes along a row of pixels, and clears them. Each has a bit in `changed`."""
    cdef uint64_t sums = HALVES, colour = 0, bits
    cdef Py_ssize_t word, pixel, start = 0, at, width = frame.shape[1]
    cdef uint32_t opaque
    for word in range(changed.shape[0]):
        bits, changed[word] = changed[word], 0
        while bits:
            pixel = word << 6 | lowest_bit(bits)
            bits &= bits - 1
            if colour >> 48 == 255:
                opaque = narrowed(colour)
                for at in range(start, min(pixel, width)):
                    frame[row, at] = opaque
            elif colour:
                for at in range(start, min(pixel, width)):
                    frame[row, at] = narrowed(
                        colour + over_255(widened(frame[row, at]) * (255 - (colour >> 48)))
                    )
            sums += changes[pixel]
            changes[pixel], start, colour = 0, pixel, sums >> 8 & LOW_BYTES
