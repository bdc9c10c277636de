"""What meshes and fluids share: points that move by Verlet integration."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from verletcli import limits
from verletcli.maths.portable import Floats
from verletcli.physics.body import ScenePart
from verletcli.physics.validation import SURFACE, Check, numbers, optional


class _Velocities(np.ndarray[Any, np.dtype[np.float64]]):
    """An array of velocities, which writes any change back to the positions that it came from."""

    pass_back: Callable[[], None] | None

    def __array_finalize__(self, parent: Any) -> None:
        is_view = parent is not None and np.may_share_memory(self, parent)
        self.pass_back = getattr(parent, "pass_back", None) if is_view else None

    def __array_wrap__(self, result: Any, *details: Any) -> Any:
        """What is worked out from them is a plain array or number."""
        return result if result is self else np.asarray(result)[()]

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key, value)
        if self.pass_back:
            self.pass_back()


class Motion:
    """Verlet's state, as a row of x and a row of y: where points are, and where they just were."""

    def __init__(self, now: Floats) -> None:
        self.now, self.before = now, now.copy()
        # The seconds between the two.
        self.interval = 1 / 60
        self.count: int = now.shape[1]

    def rows(self, vectors: ArrayLike, name: str) -> Floats:
        """Checks one (x, y), or one for each point, and returns a row of x and a row of y."""
        array = numbers(vectors, name)
        if array.size not in (2, self.now.size):
            raise ValueError(
                f"{name} must be one (x, y) or {self.count}, not a shape of {array.shape}"
            )
        return array.reshape(-1, 2).T


class Points(ScenePart):
    """The base class of `Mesh` and `Fluid`."""

    push: ArrayLike | None
    """In a scene, an acceleration for all its points or for each, until it is set again."""
    _MAY_BE_EMPTY: ClassVar[bool] = False
    _CHECKS: ClassVar[Mapping[str, Check]] = {**SURFACE, "push": optional(numbers)}

    def __init__(self, points: ArrayLike) -> None:
        given = np.asarray(points, dtype=np.float64)
        if self._MAY_BE_EMPTY and not given.size:
            given = given.reshape(0, 2)
        elif given.shape[-1:] != (2,) or not given.size:
            raise ValueError(f"a {type(self).__name__.lower()} needs one or more (x, y) points")
        limits.refuse_over(given.size // 2, limits.ELEMENTS, "points", "use fewer")
        self._shape = given.shape
        self._motion = Motion(given.reshape(-1, 2).T.copy())
        self.push = None

    def _before_write(self, name: str, value: Any) -> None:
        if name == "push" and value is not None:
            self._motion.rows(value, name)

    @property
    def points(self) -> Floats:
        """Where its points are, in the shape that they were given in.

        Changing them in place also changes their velocities, as in any Verlet scheme. Assigning a
        new array moves them and keeps their velocities.
        """
        return self._motion.now.T.reshape(self._shape)

    @points.setter
    def points(self, places: ArrayLike) -> None:
        rows = self._motion.rows(places, "points")
        # `points += offset` assigns the same array back.
        if not np.array_equal(rows, self._motion.now, equal_nan=True):
            self._motion.before += rows - self._motion.now
            self._motion.now[:] = rows

    @property
    def velocities(self) -> Floats:
        """Its points' velocities, in the scene's units. Set all of them, or any by its index."""
        motion = self._motion
        rows = (motion.now - motion.before) / motion.interval
        told = rows.copy()

        def pass_back() -> None:
            changed = rows != told
            motion.before[changed] = (motion.now - rows * motion.interval)[changed]
            told[:] = rows

        velocities = rows.T.reshape(self._shape).view(_Velocities)
        velocities.pass_back = pass_back
        return velocities

    @velocities.setter
    def velocities(self, velocity: ArrayLike) -> None:
        motion = self._motion
        motion.before[:] = motion.now - motion.rows(velocity, "velocities") * motion.interval

    def positions(self) -> Floats:
        """Its points as one (point, 2) array, in the order that they are numbered."""
        return self._motion.now.T

    def state(self) -> list[Floats]:
        """Where its points are, and where they were."""
        return [self._motion.now, self._motion.before]

    def restore(self, state: list[Floats]) -> None:
        """Goes back to a `state` that it once had."""
        self._motion.now[:], self._motion.before[:] = state[:2]
