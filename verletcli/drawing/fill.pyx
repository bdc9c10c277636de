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
    # The low bits of a key, which hold its edge's number. The rest can count the steps of the
    # largest frame.
    EDGE_BITS = 29
    EDGE_MASK = (1 << EDGE_BITS) - 1

EDGE = np.dtype("f8,f8,f8,f8,i4,i4,i4,i4")


# One row of `_Edges` in fill.py, laid out as EDGE is.
cdef struct Edge:
    double x, y, slope, square
    int32_t top, bottom, figure, winding


cdef struct ActiveEdge:
    # The step at which it crosses this row, and then its number.
    int64_t key
    # Copied from its `Edge`, so that a sweep reads memory in order.
    int32_t figure
    int16_t winding
    # Whether what lies to its right is inside its figure, and the colour there.
    int16_t is_inside
    uint64_t colour


cdef struct Figure:
    uint64_t colour
    # Its winding number at the place that the sweep has reached.
    int32_t count
    # Its fill rule, as a mask of the bits of that number that count.
    int16_t rule
    int16_t transparency


cdef struct FigureStack:
    # The figures that lie on a piece of a row, as a bit for each, from the one drawn last. A bit of
    # `pages` says that a word of those is not 0, and a bit of `books` that a page is not. So the
    # top figure is found with no branch for the processor to guess wrongly. The last figure is the
    # frame, which is always there.
    uint64_t* figures
    uint64_t* pages
    uint64_t* books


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
    cdef Py_ssize_t rows = frame.shape[0] * FINE, width = frame.shape[1], last = len(inks)
    cdef double length = width * STEPS
    cdef int64_t row_keys = <int64_t>(width * STEPS + 1) << EDGE_BITS
    cdef ActiveEdge[::1] active = np.empty(len(edges), "i8,i4,i2,i2,u8")
    # The key of each edge on its top row, with the rows laid end to end.
    starts = np.empty(len(edges) + 1, np.int64)
    cdef int64_t[::1] waiting = starts
    cdef Figure[::1] figures = np.zeros(last + 1, "u8,i4,i2,i2")
    cdef int32_t[::1] popped = np.empty(last + 1, np.int32)
    cdef uint64_t[:, ::1] bits = np.zeros((3, last // 64 + 1), np.uint64)
    cdef FigureStack stack = FigureStack(&bits[0, 0], &bits[1, 0], &bits[2, 0])
    cdef uint64_t[::1] changes = np.zeros(width + 2, np.uint64)
    cdef uint64_t[::1] changed = np.zeros((width + 1) // 64 + 1, np.uint64)
    cdef Py_ssize_t row, at, own, count = 0, started = 0, added

    set_in_stack(&stack, last, 1)
    for own in range(last):
        at = last - 1 - own
        figures[own].colour = widened(inks[at] | 0xFF000000U)
        figures[own].transparency, figures[own].rule = 255 - (inks[at] >> 24), even_odd[at] * 2 - 1
    for at in range(edges.shape[0]):
        row = edges[at].top
        waiting[at] = row * row_keys + (crossing_of(&edges[at], row, length) << EDGE_BITS | at)
    waiting[edges.shape[0]] = rows * row_keys
    starts.sort()

    for row in range(rows):
        count = advance(&active[0], count, &edges[0], row, length)
        added = 0
        while waiting[started + added] < (row + 1) * row_keys:
            waiting[started + added] -= row * row_keys
            added += 1
        merge(&active[0], count, &edges[0], &waiting[started], added)
        count, started = count + added, started + added
        sweep(&active[0], count, &figures[0], stack, &popped[0], &changes[0], &changed[0])
        if row % FINE == FINE - 1:
            blend_row(&frame[row // FINE, 0], width, &changes[0], &changed[0])


cdef Py_ssize_t advance(
    ActiveEdge* active, Py_ssize_t count, const Edge* edges, Py_ssize_t row, double length
) noexcept:
    """Moves the active edges down to a row, and returns how many reach it."""
    cdef Py_ssize_t at, to, edge, kept = 0
    cdef ActiveEdge moved
    for at in range(count):
        moved = active[at]
        edge = moved.key & EDGE_MASK
        moved.key = crossing_of(&edges[edge], row, length) << EDGE_BITS | edge
        active[kept] = moved
        kept += row < edges[edge].bottom
    # Edges seldom change places from one row to the next, so insertion sorts them.
    for at in range(1, kept):
        if active[at - 1].key > active[at].key:
            moved, to = active[at], at
            while to and active[to - 1].key > moved.key:
                active[to], to = active[to - 1], to - 1
            active[to] = moved
    return kept


cdef void sweep(
    ActiveEdge* active,
    Py_ssize_t count,
    Figure* figures,
    FigureStack stack,
    int32_t* popped,
    uint64_t* changes,
    uint64_t* changed,
) noexcept:
    """Adds the changes of colour along a fine row to those of its row of pixels."""
    cdef uint64_t colour = 0, change, later, step, pixel
    cdef Py_ssize_t at, own
    # Three short loops let the processor work on more edges at once than one long loop would.
    for at in range(count):
        own = active[at].figure
        figures[own].count += active[at].winding
        active[at].is_inside = figures[own].count & figures[own].rule != 0
    for at in range(count):
        set_in_stack(&stack, active[at].figure, active[at].is_inside)
        own = top_of(&stack)
        if figures[own].transparency:
            active[at].colour = composite(stack, figures, popped)
        else:
            active[at].colour = figures[own].colour
    for at in range(count):
        step, change = active[at].key >> EDGE_BITS, active[at].colour - colour
        colour, later, pixel = colour + change, change * (step & STEPS - 1), step // STEPS
        changes[pixel] += change * STEPS - later
        changes[pixel + 1] += later
        changed[pixel >> 6] |= 1ULL << (pixel & 63)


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


cdef inline int64_t crossing_of(const Edge* edge, Py_ssize_t row, double length) noexcept:
    """The step at which an edge crosses the middle of a fine row."""
    cdef double along = row + 0.5 - edge.y
    if edge.square > 0:
        along = sqrt(max(edge.square - along * along, 0.0))
    return <int64_t>(min(max(edge.x + edge.slope * along, 0.0), length) + 0.5)


cdef inline void set_bit(uint64_t* words, Py_ssize_t place, uint64_t is_set) noexcept:
    words[place >> 6] = words[place >> 6] & ~(1ULL << (place & 63)) | is_set << (place & 63)


cdef inline void set_in_stack(FigureStack* stack, Py_ssize_t figure, uint64_t is_inside) noexcept:
    set_bit(stack.figures, figure, is_inside)
    set_bit(stack.pages, figure >> 6, stack.figures[figure >> 6] != 0)
    set_bit(stack.books, figure >> 12, stack.pages[figure >> 12] != 0)


cdef inline Py_ssize_t top_of(FigureStack* stack) noexcept:
    cdef Py_ssize_t at = 0
    while not stack.books[at]:
        at += 1
    at = at << 6 | lowest_bit(stack.books[at])
    at = at << 6 | lowest_bit(stack.pages[at])
    return at << 6 | lowest_bit(stack.figures[at])


cdef inline uint64_t over_255(uint64_t sums) noexcept:
    sums += HALVES
    return sums + (sums >> 8 & LOW_BYTES) >> 8 & LOW_BYTES


cdef uint64_t composite(FigureStack stack, const Figure* figures, int32_t* popped) noexcept:
    """The stack's colour: it pops figures down to an opaque one, and blends each as it returns."""
    cdef Py_ssize_t figure = top_of(&stack), depth = 0
    while figures[figure].transparency:
        popped[depth], depth = figure, depth + 1
        set_in_stack(&stack, figure, 0)
        figure = top_of(&stack)
    cdef uint64_t colour = figures[figure].colour, clear
    while depth:
        depth -= 1
        figure = popped[depth]
        clear = figures[figure].transparency
        colour = over_255(colour * clear + figures[figure].colour * (255 - clear))
        set_in_stack(&stack, figure, 1)
    return colour


cdef void merge(
    ActiveEdge* active, Py_ssize_t count, const Edge* edges, const int64_t* keys, Py_ssize_t added
) noexcept:
    """Merges the edges that have these sorted `keys` into the active ones, in place."""
    cdef const Edge* edge
    while added:
        added -= 1
        while count and active[count - 1].key > keys[added]:
            active[count + added], count = active[count - 1], count - 1
        edge = &edges[keys[added] & EDGE_MASK]
        active[count + added] = ActiveEdge(keys[added], edge.figure, edge.winding, 0, 0)


cdef void blend_row(
    uint32_t* pixels, Py_ssize_t width, uint64_t* changes, uint64_t* changed
) noexcept:
    """Adds up the changes along a row of pixels, and clears them.

    A bit of `changed` says that a pixel and the next may have one.
    """
    cdef uint64_t sums = HALVES, colour = 0, bits, carry = 0
    cdef Py_ssize_t word, pixel, start = 0, at
    cdef uint32_t opaque
    for word in range((width + 1) // 64 + 1):
        bits, carry = changed[word] | changed[word] << 1 | carry, changed[word] >> 63
        changed[word] = 0
        while bits:
            pixel = word << 6 | lowest_bit(bits)
            bits &= bits - 1
            if colour >> 48 == 255:
                opaque = narrowed(colour)
                for at in range(start, min(pixel, width)):
                    pixels[at] = opaque
            elif colour:
                for at in range(start, min(pixel, width)):
                    pixels[at] = narrowed(
                        colour + over_255(widened(pixels[at]) * (255 - (colour >> 48)))
                    )
            sums += changes[pixel]
            changes[pixel], start, colour = 0, pixel, sums >> 8 & LOW_BYTES
