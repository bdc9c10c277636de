# The arithmetic that the .pyx files share: rounding to pixel centres, and blending wide colours.
#
# A wide colour has 16 bits for each channel, so that all four are scaled and added at once.

from libc.stdint cimport uint32_t, uint64_t

# A .pxd file cannot give a variable a value, so each constant's name in C is its value.
cdef extern from *:
    const uint64_t LOW_BYTES "0x00FF00FF00FF00FFULL"
    const uint64_t HALVES "0x0080008000800080ULL"


cdef inline uint64_t widened(uint64_t colour) noexcept:
    colour = (colour | colour << 16) & 0x0000FFFF0000FFFFULL
    return (colour | colour << 8) & LOW_BYTES


cdef inline uint32_t narrowed(uint64_t colour) noexcept:
    colour = (colour | colour >> 8) & 0x0000FFFF0000FFFFULL
    return <uint32_t>(colour | colour >> 16)


cdef inline uint64_t blended(uint64_t first, uint64_t second, uint64_t share) noexcept:
    """Interpolates between two wide colours, by a share out of 256."""
    return first * (256 - share) + second * share + HALVES >> 8 & LOW_BYTES


cdef inline Py_ssize_t ceiling(double value) noexcept:
    """Rounds up. libm's ceil is a call on x86-64, and this is a few instructions."""
    return <Py_ssize_t>value + (<Py_ssize_t>value < value)


cdef inline Py_ssize_t first_centre_past(double place, double least, double most) noexcept:
    """The first row or column whose centre is not before `place`, clamped to a range."""
    return ceiling(min(max(place, least), most) - 0.5)
