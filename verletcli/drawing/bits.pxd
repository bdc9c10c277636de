# The places of the highest and lowest set bits of a word that is not 0.

from libc.stdint cimport uint64_t

cdef extern from *:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static __inline int highest_bit(unsigned __int64 word) {
        unsigned long place;
        if (_BitScanReverse(&place, (unsigned long)(word >> 32))) return place + 32;
        _BitScanReverse(&place, (unsigned long)word);
        return place;
    }
    #define lowest_bit(word) highest_bit((word) & (0 - (word)))
    #else
    #define highest_bit(word) (63 ^ __builtin_clzll(word))
    #define lowest_bit(word) __builtin_ctzll(word)
    #endif
    """
    int highest_bit(uint64_t word) noexcept
    int lowest_bit(uint64_t word) noexcept
