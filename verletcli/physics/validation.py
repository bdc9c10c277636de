"""Checks the numbers that boards hand to the physics. The compiled kernels check nothing."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from verletcli.errors import quoted
from verletcli.maths.portable import Floats
from verletcli.physics.kernels.tables import UNSET

# Sizes, masses and speeds within this cannot overflow, however they are multiplied together.
LARGEST = 1e15

# The name of one of the board's colours, CSS text or (r, g, b, a). With None, the scene chooses.
BodyColour = str | Sequence[int] | None
# Takes a value and the name to call it by, and raises ValueError if the value is wrong.
Check = Callable[[Any, str], object]


def number(value: Any, name: str, low: float = -LARGEST, high: float = LARGEST) -> float:
    try:
        if not isinstance(value, str) and low <= (checked := float(value)) <= high:
            return checked
    except (TypeError, ValueError, OverflowError):
        pass
    bounds = "" if low == -LARGEST else f" of at least {low:g}"
    bounds = bounds if high in (LARGEST, math.inf) else f" from {low:g} to {high:g}"
    raise ValueError(f"{name} must be a finite number{bounds}, not {quoted(value)}")


def numbers(values: ArrayLike, name: str, low: float = -LARGEST) -> Floats:
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be numbers, not {quoted(values)}") from None
    if array.size and not (low <= array.min() and array.max() <= LARGEST):
        raise ValueError(
            f"{name} must be finite" + ("" if low == -LARGEST else f", and at least {low:g}")
        )
    return array


def place(value: ArrayLike, name: str) -> tuple[float, float]:
    if _shape(value) != (2,):
        raise ValueError(f"{name} must be an (x, y) pair, not {quoted(value)}")
    x, y = numbers(value, name).tolist()
    return x, y


def friction_of(value: object) -> float:
    return UNSET if value is None else number(value, "friction", 0)


def restitution_of(value: object) -> float:
    return UNSET if value is None else number(value, "restitution", 0, 1)


def group_of(value: object) -> int:
    return count(value, "group", -(2**31), 2**31 - 1)


def count(value: object, name: str, low: int, high: int) -> int:
    if not (checked := number(value, name, low, high)).is_integer():
        raise ValueError(f"{name} must be a whole number, not {checked}")
    return int(checked)


def switch(value: object, name: str) -> bool:
    if not isinstance(value, int | np.bool_):
        raise ValueError(f"{name} must be True or False, not {quoted(value)}")
    return bool(value)


def text(value: object, name: str) -> None:
    if not isinstance(value, str):
        raise ValueError(f"{name} must be text, not {quoted(value)}")


def body_colour(value: Any, name: str) -> None:
    """Checks only its form, since the names that it may have belong to the board."""
    if not (value is None or isinstance(value, str) or _shape(value) == (4,)):
        raise ValueError(f"{name} must be a name, CSS text or (r, g, b, a), not {quoted(value)}")


def between(low: float, high: float = LARGEST) -> Check:
    return lambda value, name: number(value, name, low, high)


def optional(check: Check) -> Check:
    return lambda value, name: value is None or check(value, name)


def _shape(value: Any) -> tuple[int, ...] | None:
    """Returns the shape that a value has as an array, or None if it is ragged."""
    try:
        return tuple(np.shape(value))
    except ValueError:
        return None


# The attributes that solids, meshes and fluids share.
SURFACE: dict[str, Check] = {
    "friction": lambda value, _: friction_of(value),
    "restitution": lambda value, _: restitution_of(value),
    "group": lambda value, _: group_of(value),
    "colour": body_colour,
}
