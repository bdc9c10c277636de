"""Seeded random numbers. NumPy and `random` do not promise to keep their streams."""

_MASK = (1 << 64) - 1


class Generator:
    """Random numbers that are the same on every machine for the same seed.

    A board has one as `self.random`, seeded by `--seed`. The algorithm is SplitMix64.

    Args:
        seed: The whole number that chooses the sequence. Only its lowest 64 bits are used.
    """

    def __init__(self, seed: int) -> None:
        self._state = seed & _MASK

    def bits(self) -> int:
        """Returns the next 64 random bits, as a whole number."""
        self._state = z = (self._state + 0x9E3779B97F4A7C15) & _MASK
        z = ((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
        z = ((z ^ (z >> 27)) * 0x94D049BB133111EB) & _MASK
        return z ^ (z >> 31)

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        """Returns a random float, evenly distributed over a range.

        Args:
            low: The lower end of the range.
            high: The upper end of the range.
        """
        return low + (high - low) * ((self.bits() >> 11) / (1 << 53))

    def below(self, count: int) -> int:
        """Returns a random whole number from 0 to `count - 1`.

        Args:
            count: How many numbers there are to choose from.
        """
        return (self.bits() * count) >> 64
