"""Water as a height field: a swell, ripples by the wave equation, and how much of a solid is wet.

The surface is a row of columns with no end. The swell is a formula, so only the columns that may
hold a ripple are kept: those from 0 to the water's width, and those around each recent splash.

stepper.py turns that into lift and drag.
"""

import math
import sys
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from verletcli.maths.geometry import pairs
from verletcli.maths.portable import PI, Floats, Indices, acos, cos, hypot, sin, spread
from verletcli.physics.body import ReadOnlyList, ScenePart, Unhashed, kept
from verletcli.physics.solid import Solid
from verletcli.physics.validation import BodyColour, Check, between, body_colour, number

# These are all in pixels and seconds.
# Height, wavenumber and rate of each swell.
_SWELLS = ((3.6, 0.017, PI / 2), (1.6, 0.039, -PI))
_USUAL_WIDTH, _WIDEST, _COLUMN = 640.0, 100_000.0, 8.0
_RIPPLE_SPEED = 130.0
_RIPPLE_DAMPING = 0.975
_TALLEST_RIPPLE = 22.0
_SPLASH_SPEED = 120.0
SPLASH_LIFE = 0.7
# After this many seconds, the tallest ripple is about a hundredth of a pixel high.
_RIPPLE_LIFE = 10.0

_Along = TypeVar("_Along", float, Floats)


class Splash(NamedTuple):
    """Where a solid fell into `Water`.

    Attributes:
        age: The seconds since then.
        x: How far right it was.
        speed: How fast the solid was falling.
    """

    age: float
    x: float
    speed: float


class Water(ScenePart):
    """Deep water with a density of 1, which lifts and slows whatever is under its surface.

    Unlike a `Fluid` it cannot be poured, and it costs almost nothing. Each argument but `width` is
    an attribute too, which can be set at any time.

    Args:
        level: The y of its surface when it is calm.
        width: How far right of x = 0 its `surface` is listed, which by default is 640 pixels in the
            picture. The water itself has no ends.
        colour: The name of one of the board's colours, or a CSS colour.
        foam: The colour of its surface and its splashes.
        waves: The height of its swell, as a multiple of the usual. 0 is flat.
        strength: Its lift, as a multiple of the weight of the water displaced.
        drag: The share of its speed that a sunken body keeps each 1/60 s.
    """

    _CHECKS: ClassVar[Mapping[str, Check]] = {
        "level": number,
        "colour": body_colour,
        "foam": body_colour,
        "waves": between(0),
        "strength": between(0),
        "drag": between(0, 1),
    }
    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = {
        "width": "give the width when you make it",
        "density": "set its strength",
    }

    def __init__(
        self,
        level: float,
        *,
        width: float | None = None,
        colour: BodyColour = None,
        foam: BodyColour = None,
        waves: float = 1.0,
        strength: float = 1.0,
        drag: float = 0.94,
    ) -> None:
        self.level, self.colour = number(level, "level"), colour
        self.foam = foam
        self.waves, self.strength, self.drag = waves, strength, drag
        self._splashes: list[Splash] = []
        self._width = None if width is None else number(width, "width", 1e-6)
        self._lay_out_columns()

    def _take_scale(self, scale: float) -> None:
        number(self._width or _USUAL_WIDTH / scale, "width", 2 * _COLUMN / scale, _WIDEST / scale)
        if scale != self._scale:
            self._scale = scale
            self._lay_out_columns()

    def _lay_out_columns(self) -> None:
        width = self._width or _USUAL_WIDTH / self._scale
        columns = min(max(width * self._scale, _COLUMN), _WIDEST) / _COLUMN
        self._x = spread(0, width, int(columns + 1e-9) + 1)
        self._pitch, self._time = float(self._x[1]), 0.0
        # The columns that are kept, from the left, and the time until which each is.
        self._columns: Indices = np.arange(len(self._x))
        self._kept_until = np.full(len(self._x), sys.float_info.max)
        self._ripple, self._ripple_speed = np.zeros((2, len(self._x)))
        # The solids that were clear of the water in the last step, by their ids.
        self._dry: dict[int, Solid] = {}
        self._raise_surface()

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._dry = {id(solid): solid for solid in self._dry.values()}

    @property
    def splashes(self) -> list[Splash]:
        """Its recent splashes."""
        return ReadOnlyList(self._splashes)

    def surface(self) -> Floats:
        """The (x, y) of points along its surface, from x = 0 to its width."""
        return pairs(self._x, self._heights_of(np.arange(len(self._x))))

    def height(self, x: float) -> float:
        """The y of its surface at `x`."""
        column = math.floor(at := x / self._pitch)
        for each in (column, column + 1):
            if each not in self._heights:
                self._heights[each] = self._swell(each * self._pitch)
        left, right = self._heights[column], self._heights[column + 1]
        return left + (right - left) * (at - column)

    def submerged(self, solid: Solid) -> float:
        """The share of `solid` that is under water."""
        return self._immersion(solid, 0.0)[0]

    def positions(self) -> Floats:
        """Water adds no points to a trace."""
        return np.empty((0, 2))

    def state(self) -> list[Floats]:
        """Its surface, and the ripples on it."""
        unseen = np.array(self._phase), self._columns.astype(np.float64), self._kept_until
        return [self._y, self._ripple, self._ripple_speed, *(a.view(Unhashed) for a in unseen)]

    def restore(self, state: list[Floats]) -> None:
        """Goes back to a `state` that it once had."""
        self._y, self._ripple, self._ripple_speed, phase, columns, self._kept_until = map(
            np.array, state
        )
        self._time, level, waves = phase.tolist()
        self._phase, self._columns = (self._time, level, waves), columns.astype(np.intp)
        self._splashes = []
        self._list_heights()

    def _raise_surface(self) -> None:
        # A change of level or waves shows from the next step, in every column alike.
        self._phase = self._time, float(self.level), float(self.waves)
        self._y = self._swell(self._places(self._columns)) + self._ripple
        self._list_heights()

    def _list_heights(self) -> None:
        self._heights: dict[int, float] = dict(
            zip(self._columns.tolist(), self._y.tolist(), strict=True)
        )

    def _swell(self, x: _Along) -> _Along:
        """The y of its surface, were there no ripples."""
        ((h0, k0, w0), (h1, k1, w1)), (time, level, waves) = _SWELLS, self._phase
        along = x * self._scale
        swell = sin(along * k0 + time * w0) * h0 + sin(along * k1 + time * w1) * h1
        heights: _Along = level + swell * waves / self._scale
        return heights

    def _spread_ripples(self, dt: float) -> None:
        # Where the kept columns have a gap, the ripples on either side have all but died.
        ripple = np.concatenate((self._ripple[:1], self._ripple, self._ripple[-1:]))
        bend = (ripple[2:] + ripple[:-2] - 2 * self._ripple) / (self._pitch * self._pitch)
        speed, tallest = _RIPPLE_SPEED / self._scale, _TALLEST_RIPPLE / self._scale
        # The second term levels the water again, since a splash changes its volume.
        self._ripple_speed += (bend * (speed * speed) - self._ripple * 9) * dt
        self._ripple_speed *= kept(_RIPPLE_DAMPING, dt)
        self._ripple += self._ripple_speed * dt
        np.clip(self._ripple, -tallest, tallest, out=self._ripple)

    def _splash(self, x: float, width: float, speed: float, walls: Sequence[float] | None) -> None:
        """Dents the surface at `x`, and lifts it on either side. Walls turn its ripples back."""
        reach = 2 * width + _RIPPLE_SPEED * _RIPPLE_LIFE / self._scale
        left, right = x - reach, x + reach
        if walls:
            left, right = max(left, walls[0]), min(right, walls[2])
        reached = np.arange(round(left / self._pitch), round(right / self._pitch) + 1)
        self._keep(np.union1d(self._columns, reached))
        at = self._columns.searchsorted(reached)
        self._kept_until[at] = np.maximum(self._kept_until[at], self._time + _RIPPLE_LIFE)
        distance = (self._places(self._columns) - x) / width
        bell = np.maximum(1 - distance * distance / 4, 0)
        self._ripple_speed += 0.35 * speed * bell * bell * (1 - 1.75 * distance * distance)
        self._splashes.append(Splash(0.0, x, speed))

    def _keep(self, columns: Indices) -> None:
        """Keeps these columns and no others. New ones are calm."""
        _, old, new = np.intersect1d(self._columns, columns, return_indices=True)
        rows = np.zeros((3, len(columns)))
        rows[:, new] = np.array((self._ripple, self._ripple_speed, self._kept_until))[:, old]
        self._columns, (self._ripple, self._ripple_speed, self._kept_until) = columns, rows

    def _move_surface(
        self,
        dt: float,
        solids: Sequence[Solid],
        walls: Sequence[float] | None,
        makes_splashes: bool,
    ) -> None:
        self._splashes = [
            s._replace(age=s.age + dt) for s in self._splashes if s.age + dt < SPLASH_LIFE
        ]
        was_dry = self._dry
        self._dry = {id(s): s for s in solids if s.y + s._geometry.half_height < self.height(s.x)}
        for solid in solids if makes_splashes else ():
            has_entered = id(solid) in was_dry and id(solid) not in self._dry
            if has_entered and solid.vy * self._scale > _SPLASH_SPEED:
                width = solid._geometry.bounding_radius * 1.2
                self._splash(solid.x, width, min(solid.vy, 600 / self._scale), walls)
        if self._kept_until.min() < self._time:
            self._keep(self._columns[self._kept_until >= self._time])
        parts = math.ceil(dt * 2 * _RIPPLE_SPEED / (self._pitch * self._scale))
        for _ in range(parts):
            self._spread_ripples(dt / parts)
        self._time += dt
        self._raise_surface()

    def _heights_near(self, x: Floats) -> Floats:
        """The y of its surface at the column nearest each x."""
        return self._heights_of(np.floor(x / self._pitch + 0.5).astype(np.intp))

    def _heights_of(self, columns: Indices) -> Floats:
        at = np.minimum(self._columns.searchsorted(columns), len(self._columns) - 1)
        heights = self._y[at]
        if (is_calm := self._columns[at] != columns).any():
            heights[is_calm] = self._swell(columns[is_calm] * self._pitch)
        return heights

    def _places(self, columns: Indices) -> Floats:
        """The x of each column. The last of `surface` is exactly at the width."""
        is_listed = (columns >= 0) & (columns < len(self._x))
        return np.where(is_listed, self._x.take(columns, mode="clip"), columns * self._pitch)

    def _surface_between(self, left: float, right: float, most: int) -> Floats:
        """Points along its surface that span a range of x. Past `most`, it skips some."""
        first, last = math.floor(left / self._pitch), math.ceil(right / self._pitch)
        stride = 1 << ((last - first) // most).bit_length()
        columns = np.arange(first // stride, -(-last // stride) + 1) * stride
        return pairs(self._places(columns), self._heights_of(columns))

    def _crest_and_trough(self) -> tuple[float, float]:
        """The y above which its surface never is, and the y below which it never is."""
        _, level, waves = self._phase
        reach = ((_SWELLS[0][0] + _SWELLS[1][0]) * waves + _TALLEST_RIPPLE) / self._scale
        return level - reach, level + reach

    def _immersion(self, solid: Solid, ahead: float) -> tuple[float, float, float]:
        """Returns a solid's wet share, that share's lever arm, and the surface's slope.

        They are as they will be `ahead` seconds from now.
        """
        x, y, radius = solid.x, solid.y + solid.vy * ahead, solid._geometry.bounding_radius
        left, right = self.height(x - radius), self.height(x + radius)
        level, slope = (left + right) / 4 + self.height(x) / 2, (right - left) / (2 * radius)
        depth = (y - level) / hypot(1.0, slope)
        if abs(depth) >= radius:
            return float(depth > 0), 0.0, slope
        if solid._geometry.is_ball:
            return cap_share(depth / radius), 0.0, slope
        angle = solid.angle + solid.spin * ahead
        c, s = cos(angle), sin(angle)
        shape, area, moment = solid._geometry, 0.0, 0.0

        def sunken(ring: Floats) -> tuple[float, float]:
            arms = [(u * c - v * s, u * s + v * c) for u, v in ring.tolist()]
            return _part_below_zero([(dx, y + dy - level - slope * dx) for dx, dy in arms])

        if not shape.figures:
            area, lever = sunken(shape.outline)
            return area / shape.area, lever, slope
        for outline, *holes in (figure.rings for figure in shape.figures):
            for sign, ring in ((1, outline), *((-1, hole[::-1]) for hole in holes)):
                part, lever = sunken(ring)
                area, moment = area + sign * part, moment + sign * part * lever
        return (
            (min(area / shape.area, 1.0), moment / area, slope) if area > 0 else (0.0, 0.0, slope)
        )


def cap_share(depth: float) -> float:
    """The share of a unit circle under a line, when its centre is `depth` below the line."""
    return (acos(-depth) + depth * math.sqrt(1 - depth * depth)) / PI


def _part_below_zero(corners: list[tuple[float, float]]) -> tuple[float, float]:
    """The area of a polygon where y > 0, and the x of that part's centroid."""
    part = []
    for (x0, y0), (x1, y1) in zip(corners, corners[1:] + corners[:1], strict=True):
        if y0 > 0:
            part.append((x0, y0))
        if (y0 > 0) != (y1 > 0):
            part.append((x0 + (x1 - x0) * y0 / (y0 - y1), 0.0))
    area = moment = 0.0
    for (x0, y0), (x1, y1) in zip(part, part[1:] + part[:1], strict=True):
        cross = x0 * y1 - x1 * y0
        area += cross / 2
        moment += (x0 + x1) * cross / 6
    return (area, moment / area) if area > 0 else (0.0, 0.0)
