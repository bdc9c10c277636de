"""Rigid circles and boxes, and where two of them touch."""

import math

from verletcli.maths.portable import PI, clamp, cos, hypot, sin

# The normal (from the first solid to the second), the place, the gap (negative in an overlap)
# and a number that names the same contact from one step to the next.
Touch = tuple[float, float, float, float, float, int]


class Solid:
    """A circle of `radius`, or a box of `size`. Velocities are a second's worth."""

    __slots__ = (
        *("x", "y", "angle", "vx", "vy", "spin", "_cos", "_sin", "_turned"),
        *(
            "half_width",
            "half_height",
            "round",
            "bounding_radius",
            "area",
            "density",
            "mass",
            "inertia",
        ),
    )

    def __init__(
        self,
        x: float,
        y: float,
        *,
        radius: float | None = None,
        size: tuple[float, float] | None = None,
        angle: float = 0.0,
        density: float = 1.0,
    ) -> None:
        if radius is not None and size is None:
            self.half_width = self.half_height = self.bounding_radius = float(radius)
            self.area = PI * radius * radius
        elif size is not None and radius is None:
            self.half_width, self.half_height = size[0] / 2, size[1] / 2
            self.bounding_radius = hypot(self.half_width, self.half_height)
            self.area = float(size[0] * size[1])
        else:
            raise ValueError("a solid needs either a radius or a size")
        if min(self.half_width, self.half_height, density) <= 0:
            raise ValueError("a solid needs a size and a density above 0")
        self.round = size is None
        self.density = density
        self.mass = self.area * density
        self.inertia = (
            self.mass * self.bounding_radius * self.bounding_radius / (2 if self.round else 3)
        )
        self.x, self.y, self.angle = float(x), float(y), float(angle)
        self.vx = self.vy = self.spin = 0.0
        self._cos, self._sin, self._turned = 1.0, 0.0, 0.0

    def axis(self) -> tuple[float, float]:
        """The cosine and sine of its angle."""
        if self._turned != self.angle:
            self._cos, self._sin, self._turned = cos(self.angle), sin(self.angle), self.angle
        return self._cos, self._sin

    def corners(self) -> list[tuple[float, float]]:
        """A box's, clockwise on the screen."""
        c, s = self.axis()
        ux, uy = c * self.half_width, s * self.half_width
        vx, vy = -s * self.half_height, c * self.half_height
        x, y = self.x, self.y
        return [
            (x - ux - vx, y - uy - vy),
            (x + ux - vx, y + uy - vy),
            (x + ux + vx, y + uy + vy),
            (x - ux + vx, y - uy + vy),
        ]

    def extent(self, nx: float, ny: float) -> float:
        """How far it reaches from its centre along a unit vector."""
        if self.round:
            return self.bounding_radius
        c, s = self.axis()
        return abs(nx * c + ny * s) * self.half_width + abs(ny * c - nx * s) * self.half_height

    def nearest_surface(self, x: float, y: float) -> tuple[float, float, float]:
        """The outward normal nearest a point, and the point's distance (negative inside)."""
        dx, dy = x - self.x, y - self.y
        if self.round:
            distance = math.sqrt(dx * dx + dy * dy)
            nx, ny = (dx / distance, dy / distance) if distance else (0.0, -1.0)
            return nx, ny, distance - self.bounding_radius
        c, s = self.axis()
        u, v = dx * c + dy * s, dy * c - dx * s
        du = u - clamp(u, -self.half_width, self.half_width)
        dv = v - clamp(v, -self.half_height, self.half_height)
        if distance := math.sqrt(du * du + dv * dv):
            du, dv = du / distance, dv / distance
        elif abs(u) - self.half_width > abs(v) - self.half_height:
            du, distance = (1.0 if u > 0 else -1.0), abs(u) - self.half_width
        else:
            dv, distance = (1.0 if v > 0 else -1.0), abs(v) - self.half_height
        return du * c - dv * s, du * s + dv * c, distance


def touches(a: Solid, b: Solid, margin: float) -> list[Touch]:
    """Where two solids overlap, or are within `margin` of it."""
    if b.round:
        return _with_circle(a, b, margin, 1.0)
    if a.round:
        return _with_circle(b, a, margin, -1.0)
    return _between_boxes(a, b, margin)


def wall_touches(solid: Solid, nx: float, ny: float, level: float, margin: float) -> list[Touch]:
    """Against the wall that faces (nx, ny) and lies `level` along that direction."""
    if solid.round:
        points = [(solid.x - nx * solid.bounding_radius, solid.y - ny * solid.bounding_radius)]
    else:
        points = solid.corners()
    return [
        (nx, ny, x, y, gap, corner)
        for corner, (x, y) in enumerate(points)
        if (gap := x * nx + y * ny - level) < margin
    ]


def _with_circle(other: Solid, circle: Solid, margin: float, sign: float) -> list[Touch]:
    nx, ny, distance = other.nearest_surface(circle.x, circle.y)
    gap = distance - circle.bounding_radius
    x, y = circle.x - nx * circle.bounding_radius, circle.y - ny * circle.bounding_radius
    return [(nx * sign, ny * sign, x, y, gap, 0)] if gap < margin else []


def _between_boxes(a: Solid, b: Solid, margin: float) -> list[Touch]:
    """Finds the face that separates them best, and cuts the other's nearest edge to it."""
    best = -math.inf
    for number, (owner, other) in enumerate(((a, b), (b, a))):
        c, s = owner.axis()
        dx, dy = other.x - owner.x, other.y - owner.y
        sides = (owner.half_width, owner.half_height)
        for ux, uy, depth, half in ((c, s, *sides), (-s, c, *sides[::-1])):
            along = dx * ux + dy * uy
            gap = abs(along) - depth - other.extent(ux, uy)
            if gap > margin:
                return []
            # The bias keeps the choice from flickering between two faces that lie flush.
            if gap > best + 0.02:
                best = gap
                nx, ny = (ux, uy) if along > 0 else (-ux, -uy)
                face = (number, owner, other, nx, ny, depth, half)
    number, owner, other, nx, ny, depth, half = face
    # The other's corners, as distances along the face and out from it.
    local = [
        ((y - owner.y) * nx - (x - owner.x) * ny, (x - owner.x) * nx + (y - owner.y) * ny)
        for x, y in other.corners()
    ]
    middles = [local[corner][1] + local[corner - 1][1] for corner in range(4)]
    edge = middles.index(min(middles))
    (t0, n0), (t1, n1) = sorted((local[edge], local[edge - 1]))
    sign = -1.0 if number else 1.0
    found = []
    if t0 < half and t1 > -half:
        for end, t in enumerate((max(t0, -half), min(t1, half))):
            out = n0 + (n1 - n0) * (t - t0) / (t1 - t0)
            if out - depth < margin:
                x, y = owner.x + nx * out - ny * t, owner.y + ny * out + nx * t
                found.append((nx * sign, ny * sign, x, y, out - depth, number * 2 + end))
    return found
