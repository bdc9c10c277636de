from collections.abc import Iterator

from verletcli.kit import (
    Board,
    Circle,
    Mesh,
    Real,
    Scene,
    Shape,
    Stroke,
    Whole,
    mean,
    placed,
    spread,
    unit_circle,
)

Place = tuple[float, float]

SPIRAL_START, SPIRAL_END = 0.05, 0.92  # As shares of the web's radius.
MOST_OVAL = 1.5  # How many times as long as it is broad the web may be.
OVERSHOOT = 1.05  # The spokes run past the edge, so that their pins are not seen.
TAUT = (0, 0.9)  # A thread pulls when it is over 0.9 of its first length, and never pushes.
SPOKE_STIFFNESS, SPIRAL_STIFFNESS = 0.4, 0.1
TEAR = 14  # A thread snaps at this many times its length.
DEW_EVERY = 3  # One knot in this many holds a drop.
# The knee and the foot of each leg on the spider's right, measured from its waist.
LEGS = [((12, -22), (9, -38)), ((21, -12), (31, -25)), ((22, 4), (33, 17)), ((17, 18), (16, 38))]


class Web(Board):
    """A spider's web. Pluck it, or pull until it tears."""

    spokes = Whole(14, 5, 40, "threads from the middle", rebuilds=True)
    rings = Whole(9, 2, 30, "threads round it", rebuilds=True)
    gravity = Real(100, 0, 5000, "downward pull, in pixels a second squared")
    damping = Real(0.99, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    # A pair is for the dark theme, and then the light.
    colours = {"spider": "#f0604d", "dew": ("#7cc4ff", "#2f86d6"), "silk": ("#8f9bbd", "#7d859e")}
    demo = """
        repeat forever
          move @right
          down
          move by 130 90 over 0.5s ease out
          up
          move @left over 1.5s ease in-out
          down
          move by -140 -80 over 0.5s ease out
          up
          move @right over 1.5s ease in-out
        end
    """

    def build(self) -> None:
        # The points are numbered along the spiral from the middle, and then round the anchors.
        # So the next point out along a spoke is always one turn, or `spokes` numbers, later.
        self.knots = self.rings * self.spokes
        radii = self.radii()
        places = self.spiral(radii) + self.anchors(radii)
        # The solver makes only 2 passes, and a thread may give by its whole length, so the silk is
        # stretchy and follows the pointer anywhere.
        self.web = Mesh(places, thickness=1.4, colour="silk", tear=TEAR, passes=2, give=1)
        for knot in range(self.knots):
            self.web.link(knot, knot + self.spokes, band=TAUT, stiffness=SPOKE_STIFFNESS)
        for knot in range(self.knots - 1):
            self.web.link(knot, knot + 1, band=TAUT, stiffness=SPIRAL_STIFFNESS)
        self.web.pin(*range(self.knots, len(places)))
        self.add(Scene()).add(self.web)

    def radii(self) -> list[Place]:
        """The way along each spoke, from the middle to an oval that fits the field."""
        half_width = min(self.width, MOST_OVAL * self.height) / 2
        half_height = min(self.height, MOST_OVAL * self.width) / 2
        return [(x * half_width, y * half_height) for x, y in unit_circle(self.spokes)]

    def spiral(self, radii: list[Place]) -> list[Place]:
        """The knots, where the spiral crosses a spoke."""
        x, y = self.width / 2, self.height / 2
        places = []
        for knot, share in enumerate(spread(SPIRAL_START, SPIRAL_END, self.knots)):
            across, down = radii[knot % self.spokes]
            places.append((x + across * share, y + down * share))
        return places

    def anchors(self, radii: list[Place]) -> list[Place]:
        """The end of each spoke, just beyond the edge of the field."""
        x, y = self.width / 2, self.height / 2
        places = []
        for across, down in radii:
            # A spoke meets a side, or the top or the bottom, whichever comes first.
            share = OVERSHOOT / max(abs(across) / x, abs(down) / y)
            places.append((x + across * share, y + down * share))
        return places

    def handles(self) -> dict[str, Place]:
        """A knot on each side of the spider, a quarter of the way out."""
        right = self.rings // 4 * self.spokes
        left = right + self.spokes // 2
        return {"right": self.web.at(right).place(), "left": self.web.at(left).place()}

    def shapes(self) -> Iterator[Shape]:
        yield from super().shapes()
        # The first turns of the spiral lie under the spider, and stay dry.
        drops = self.web.points[3 * self.spokes : self.knots : DEW_EVERY]
        yield Circle(drops, 3, self.colour["dew"])
        first_turn = self.web.points[: self.spokes]
        hub = mean(first_turn[:, 0]), mean(first_turn[:, 1])
        yield from placed(self.spider(), hub)

    def spider(self) -> Iterator[Shape]:
        """The spider, with its waist at (0, 0)."""
        paint = self.colour["spider"]
        for side in (-1, 1):
            for (knee_x, knee_y), (foot_x, foot_y) in LEGS:
                yield Stroke([(0, 0), (side * knee_x, knee_y), (side * foot_x, foot_y)], 3, paint)
        yield Circle((0, 9), 13, paint)  # The abdomen.
        yield Circle((0, -9), 8, paint)  # The head.
