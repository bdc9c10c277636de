"""Counts each pixel's transitions in the last second, to find those that are flashing."""

from collections import deque
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.images.pixels import Mask

# Three flashes are six transitions.
TOO_MANY = 7

# Containers round times to a millisecond, which must not tip exactly 3 Hz over the limit.
_ROUNDING = Fraction(1, 1000)
_SECOND = 1 - _ROUNDING
# Even flashes above 3 Hz turn within 1/12 s of each other, whatever their phases. Much longer,
# and the trail of something small and quick would add up to an area.
_CONCURRENT = Fraction(1, 10) + _ROUNDING


class _Moment(NamedTuple):
    time: Fraction
    bits: NDArray[np.uint8]


class _Excess(NamedTuple):
    time: Fraction
    bits: NDArray[np.uint8]
    area: int


class Tally:
    def __init__(self, length: int) -> None:
        self.counts = np.zeros(length, dtype=np.uint16)
        self._transitions: deque[_Moment] = deque()
        self._excesses: deque[_Excess] = deque()

    def add(self, time: Fraction, turned: Mask) -> int:
        """Returns an upper bound on the pixels now flashing, or 0 if this frame adds none."""
        if not turned.any():
            return 0
        while self._transitions and time - self._transitions[0].time >= _SECOND:
            self.counts -= self._unpacked(self._transitions.popleft().bits)
        while self._excesses and time - self._excesses[0].time > _CONCURRENT:
            self._excesses.popleft()
        self.counts += turned
        self._transitions.append(_Moment(time, np.packbits(turned)))
        if len(self._transitions) < TOO_MANY:
            return 0
        excess = self.counts >= TOO_MANY
        excess &= turned
        if not (area := int(np.count_nonzero(excess))):
            return 0
        self._excesses.append(_Excess(time, np.packbits(excess), area))
        return sum(moment.area for moment in self._excesses)

    def flashing(self) -> Mask:
        """The pixels that have just made one transition too many, near enough to be concurrent."""
        return self._unpacked(np.bitwise_or.reduce([moment.bits for moment in self._excesses]))

    def earliest(self, pixel: int) -> Fraction:
        """The time of the first transition that still counts for a flashing pixel."""
        byte, bit = pixel // 8, 0x80 >> pixel % 8
        return next(moment.time for moment in self._transitions if moment.bits[byte] & bit)

    def forget(self, pixels: Mask) -> None:
        self.counts *= ~pixels
        kept = np.packbits(~pixels)
        for moment in self._transitions:
            np.bitwise_and(moment.bits, kept, out=moment.bits)

    def _unpacked(self, bits: NDArray[np.uint8]) -> Mask:
        return np.unpackbits(bits, count=len(self.counts)).view(np.bool_)
