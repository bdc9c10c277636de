"""sin, cos, exp and their kin, built from + - * / and sqrt alone.

IEEE 754 fixes those five to the bit. A platform's own versions differ in the last place from
one CPU to the next, and a chaotic scene grows that into another picture.
"""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Value = TypeVar("Value", float, Floats)

PI = math.pi
TAU = 2 * PI

# Each constant in two parts, the first short enough to multiply by a whole number exactly.
_PI_HIGH, _PI_LOW = 3.1415926534682512, 1.2154201013012384e-10
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
# Adding and subtracting this rounds to a whole number, for floats and arrays alike.
_ROUNDER = 6755399441055744.0

# Taylor coefficients, highest power first.
_SIN = [(-1 if n % 2 else 1) / math.factorial(2 * n + 1) for n in reversed(range(9))]
_EXP = [1 / math.factorial(n) for n in reversed(range(13))]
_ODD_RECIPROCALS = [1 / (2 * n + 1) for n in reversed(range(10))]


def sin(x: Value) -> Value:
    half_turns = (x / PI + _ROUNDER) - _ROUNDER
    rest = (x - half_turns * _PI_HIGH) - half_turns * _PI_LOW
    odd = abs(half_turns - 2 * ((half_turns / 2 + _ROUNDER) - _ROUNDER))
    return _polynomial(_SIN, rest * rest) * rest * (1 - 2 * odd)


def cos(x: Value) -> Value:
    return sin(x + PI / 2)


def exp(x: Value) -> Value:
    """Saturates at exp(-700) and exp(700)."""
    if isinstance(x, np.ndarray):
        doublings, factor = _split_exp(np.minimum(np.maximum(x, -700.0), 700.0))
        powers: Floats = np.ldexp(factor, doublings.astype(np.int32))
        return powers
    else:
        doublings, factor = _split_exp(min(max(x, -700.0), 700.0))
        return math.ldexp(factor, int(doublings))


def log(x: float) -> float:
    if x <= 0:
        raise ValueError(f"log needs a positive number, not {x}")
    mantissa, doublings = math.frexp(x)
    if mantissa < math.sqrt(0.5):
        mantissa, doublings = mantissa * 2, doublings - 1
    ratio = (mantissa - 1) / (mantissa + 1)
    rest = 2 * ratio * _polynomial(_ODD_RECIPROCALS, ratio * ratio)
    return doublings * _LN2_HIGH + (rest + doublings * _LN2_LOW)


def atan2(y: float, x: float) -> float:
    if x == 0 and y == 0:
        return 0.0
    steep = abs(y) > abs(x)
    slope = abs(x / y) if steep else abs(y / x)
    # Halving the angle twice makes the series converge quickly.
    for _ in range(2):
        slope /= 1 + math.sqrt(1 + slope * slope)
    angle = 4 * slope * _polynomial(_ODD_RECIPROCALS, -slope * slope)
    if steep:
        angle = PI / 2 - angle
    if x < 0:
        angle = PI - angle
    return -angle if y < 0 else angle


def acos(x: float) -> float:
    """Takes values just outside -1..1, which rounding produces, as the ends."""
    x = clamp(x, -1.0, 1.0)
    return atan2(math.sqrt((1 - x) * (1 + x)), x)


def hypot(x: Value, y: Value) -> Value:
    square = x * x + y * y
    if isinstance(square, np.ndarray):
        return np.sqrt(square)
    else:
        return math.sqrt(square)


def total(values: ArrayLike) -> float:
    """The correctly rounded sum, which no order of adding can change."""
    return math.fsum(np.ravel(values).tolist())


def mean(values: ArrayLike) -> float:
    return total(values) / np.size(values)


def clamp(x: float, low: float, high: float) -> float:
    return low if x < low else high if x > high else x


def spread(first: float, last: float, count: int) -> Floats:
    """`count` evenly spaced values, both ends included."""
    return first + (last - first) * (np.arange(count, dtype=np.float64) / max(count - 1, 1))


def _split_exp(x: Any) -> tuple[Any, Any]:
    doublings = (x / _LN2_HIGH + _ROUNDER) - _ROUNDER
    return doublings, _polynomial(_EXP, (x - doublings * _LN2_HIGH) - doublings * _LN2_LOW)


def _polynomial(coefficients: Sequence[float], x: Value) -> Value:
    value = x * 0.0
    for coefficient in coefficients:
        value = value * x + coefficient
    return value
