# The place of the lowest set bit of a word that is not 0.

from libc.stdint cimport uint64_t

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
