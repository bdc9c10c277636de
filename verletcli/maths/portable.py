"""Portable sin, cos, exp and other functions, built from + - * / and sqrt alone.

IEEE 754 fixes those five to the bit. A platform's own functions differ in the last place from one
CPU to the next, and a chaotic scene grows that into another picture.
"""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
"""A NumPy array of doubles."""
Singles = NDArray[np.float32]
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
    """Returns the sine of an angle, with the same bits on every machine.

    Args:
        x: The angle in radians, as a float or an array.
    """
    half_turns = (x / PI + _ROUNDER) - _ROUNDER
    rest = (x - half_turns * _PI_HIGH) - half_turns * _PI_LOW
    odd = abs(half_turns - 2 * ((half_turns / 2 + _ROUNDER) - _ROUNDER))
    return _polynomial(_SIN, rest * rest) * rest * (1 - 2 * odd)


def cos(x: Value) -> Value:
    """Returns the cosine of an angle, with the same bits on every machine.

    Args:
        x: The angle in radians, as a float or an array.
    """
    return sin(x + PI / 2)


def exp(x: Value) -> Value:
    """Returns e raised to a power, with the same bits on every machine.

    Args:
        x: The power, as a float or an array. It is clamped to between -700 and 700, so the result
            never overflows.
    """
    if isinstance(x, np.ndarray):
        doublings, factor = _split_exp(np.minimum(np.maximum(x, -700.0), 700.0))
        powers: Floats = np.ldexp(factor, doublings.astype(np.int32))
        return powers
    else:
        doublings, factor = _split_exp(min(max(x, -700.0), 700.0))
        return math.ldexp(factor, int(doublings))


def log(x: float) -> float:
    """Returns the natural logarithm of a number, with the same bits on every machine.

    Args:
        x: A positive float. Arrays are not accepted.

    Raises:
        ValueError: The number is zero or negative.
    """
    if x <= 0:
        raise ValueError(f"log needs a positive number, not {x}")
    mantissa, doublings = math.frexp(x)
    if mantissa < math.sqrt(0.5):
        mantissa, doublings = mantissa * 2, doublings - 1
    ratio = (mantissa - 1) / (mantissa + 1)
    rest = 2 * ratio * _polynomial(_ODD_RECIPROCALS, ratio * ratio)
    return doublings * _LN2_HIGH + (rest + doublings * _LN2_LOW)


def atan2(y: float, x: float) -> float:
    """Returns the angle of the vector (x, y), with the same bits on every machine.

    Args:
        y: The vector's y component, as a float.
        x: The vector's x component, as a float.

    Returns:
        The angle from the positive x axis in radians, from -pi to pi. It is 0 for (0, 0).
    """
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
    """Returns the angle that has a given cosine, with the same bits on every machine.

    Args:
        x: The cosine, as a float. It is clamped to between -1 and 1, because rounding often leaves
            a cosine just outside that range.

    Returns:
        The angle in radians, from 0 to pi.
    """
    x = clamp(x, -1.0, 1.0)
    return atan2(math.sqrt((1 - x) * (1 + x)), x)


def hypot(x: Value, y: Value) -> Value:
    """Returns the length of the vector (x, y), with the same bits on every machine.

    Args:
        x: The vector's x component, as a float or an array.
        y: The vector's y component, as a float or an array.
    """
    square = x * x + y * y
    if isinstance(square, np.ndarray):
        return np.sqrt(square)
    else:
        return math.sqrt(square)


def total(values: ArrayLike) -> float:
    """Returns the correctly rounded sum of some numbers, which their order cannot change.

    Args:
        values: The numbers to add, as a list or an array of any shape.
    """
    return math.fsum(np.ravel(values).tolist())


def mean(values: ArrayLike) -> float:
    """Returns the average of some numbers, which their order cannot change.

    Args:
        values: The numbers, as a list or an array of any shape. There must be at least one.
    """
    return total(values) / np.size(values)


def clamp(x: float, low: float, high: float) -> float:
    """Returns the nearest number to `x` that lies within a range.

    Args:
        x: The number to limit, as a float. For an array, use `numpy.clip`.
        low: The lowest number to return.
        high: The highest number to return.
    """
    return low if x < low else high if x > high else x


def spread(first: float, last: float, count: int) -> Floats:
    """Returns an array of evenly spaced numbers, with the same bits on every machine.

    Args:
        first: The first number.
        last: The last number, which is included unless `count` is 1.
        count: How many numbers to return.
    """
    return first + (last - first) * (np.arange(count, dtype=np.float64) / max(count - 1, 1))


def _split_exp(x: Any) -> tuple[Any, Any]:
    """The n and f for which exp(x) = f * 2**n, for a float or an array."""
    doublings = (x / _LN2_HIGH + _ROUNDER) - _ROUNDER
    return doublings, _polynomial(_EXP, (x - doublings * _LN2_HIGH) - doublings * _LN2_LOW)


def _polynomial(coefficients: Sequence[float], x: Value) -> Value:
    """Evaluates a polynomial by Horner's rule."""
    value = x * 0.0
    for coefficient in coefficients:
        value = value * x + coefficient
    return value
