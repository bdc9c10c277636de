"""Checks the numbers that boards hand to the physics. The compiled kernels check nothing."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from verletcli.errors import notice, quoted
from verletcli.maths.portable import Floats
from verletcli.physics.kernels.tables import UNSET

# Sizes, masses and speeds within this cannot overflow, however they are multiplied together.
LARGEST = 1e15


def number(value: Any, name: str, low: float = -LARGEST, high: float = LARGEST) -> float:
    try:
        if not isinstance(value, str) and low <= (checked := float(value)) <= high:
            return checked
    except TypeError:
        pass
    bounds = "" if low == -LARGEST else f" of at least {low:g}"
    bounds = bounds if high in (LARGEST, math.inf) else f" from {low:g} to {high:g}"
    raise ValueError(f"{name} must be a finite number{bounds}, not {quoted(value)}")


def numbers(values: ArrayLike, name: str, low: float = -LARGEST) -> Floats:
    array = np.asarray(values, dtype=np.float64)
    if array.size and not (low <= array.min() and array.max() <= LARGEST):
        raise ValueError(
            f"{name} must be finite" + ("" if low == -LARGEST else f", and at least {low:g}")
        )
    return array


def place(value: ArrayLike, name: str) -> tuple[float, float]:
    if np.shape(value) != (2,):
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


def fits(name: str, value: Any, check: Callable[[Any], object]) -> bool:
    """Whether a write to a setting is meant as one. Released boards may keep anything there.

    So only NaN or infinity is an error. Any other misfit gets a warning, and has no effect.
    """
    try:
        check(value)
    except (TypeError, ValueError) as fault:
        parts = value if isinstance(value, tuple | list | np.ndarray) else [value]
        if any(isinstance(part, float) and not math.isfinite(part) for part in parts):
            raise
        notice(f"setting `{name}` has no effect: {fault}")
        return False
    return True


def switch(value: object, name: str) -> bool:
    if not isinstance(value, int | np.bool_):
        raise ValueError(f"{name} must be True or False, not {quoted(value)}")
    return bool(value)
