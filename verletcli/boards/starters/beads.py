from itertools import pairwise

from verletcli.kit import Board, Colour, Paint, Real, Scene, Solid, Whole, hypot, mix, spread

Place = tuple[float, float]

# The longest string, as shares of the field.
SPAN, DROP = 0.84, 0.76
STEEPNESS = 6  # The slope at the ends of a string that drops as far as it spans.
TAPER = 0.45  # The share by which the end beads are smaller than the middle one.
SNUGNESS = 0.94  # The share of the string that the beads cover.
LARGEST_RADIUS = 30
BEAD_MASS = 1000  # The same for every size, as `hanging_shape` assumes.


def hanging_shape(beads: int, end_slope: float) -> list[Place]:
    """The places of a hook, the beads and another hook, on a string that spans 1 and drops 1.

    Beads of equal weight hang at rest when each changes the string's slope by the same amount.
    """
    x = y = 0.0
    places = [(x, y)]
    # The side runs from 1 at the first link, through 0 at the bottom, to -1 at the last.
    for side in spread(1, -1, beads + 1):
        slope = side * end_slope
        length = 1 - TAPER * side * side
        across = length / hypot(1, slope)
        x += across
        y += across * slope
        places.append((x, y))
    span, drop = x, max(y for _, y in places)
    return [(x / span, y / drop) for x, y in places]


def distance(start: Place, end: Place) -> float:
    return hypot(end[0] - start[0], end[1] - start[1])


class Beads(Board):
    """A string of beads, inside longer ones; drag any bead."""

    # With `fills`, the default grows with the field's area.
    beads = Whole(11, 1, 60, "beads on the shortest string", rebuilds=True, fills="area")
    strings = Whole(3, 1, 6, "strings, one inside another", rebuilds=True)
    damping = Real(0.955, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    # A pair is for the dark theme, and then the light.
    colours = {"bead": Paint(("#3fd0b8", "#14a08c"), "the beads"), "outer": ("#a58cf5", "#7a5de0")}
    demo = """
        repeat forever
          move @middle
          down
          move by 110 -110 over 1.4s ease in-out
          up
          move by 90 90 over 1.2s ease out
          move @middle over 1.4s ease in-out
        end
    """

    def build(self) -> None:
        self.scene = self.add(Scene())
        top = 0.11 * self.height
        self.scene.add(Solid(self.width / 2, top - 7, size=(0.9 * self.width, 14), fixed=True))
        # Each string is longer than the last by half of the shortest.
        growths = [1 + index / 2 for index in range(self.strings)]
        for growth, tint in zip(growths, spread(0, 1, self.strings), strict=True):
            places = self.lay_out(int(self.beads * growth), growth / growths[-1], top)
            beads = self.thread(places, mix(self.colour["bead"], self.colour["outer"], tint))
        # The demo pulls the outermost string, which was threaded last.
        beads[len(beads) // 2].name = "middle"

    def lay_out(self, count: int, size: float, top: float) -> list[Place]:
        """The places along a string whose size is that share of the longest one's."""
        span, drop = size * SPAN * self.width, size * DROP * self.height
        left = (self.width - span) / 2
        shape = hanging_shape(count, STEEPNESS * drop / span)
        return [(left + x * span, top + y * drop) for x, y in shape]

    def thread(self, places: list[Place], colour: Colour) -> list[Solid]:
        """Ties a string to the first and last places, with a bead at each of the others."""
        beads = []
        for index in range(1, len(places) - 1):
            before, here, after = places[index - 1 : index + 2]
            room = min(distance(before, here), distance(here, after))
            radius = min(SNUGNESS * room / 2, LARGEST_RADIUS)
            bead = Solid(*here, radius=radius, mass=BEAD_MASS, colour=colour)
            beads.append(self.scene.add(bead))
        knots: list[Place | Solid] = [places[0], *beads, places[-1]]
        for start, end in pairwise(knots):
            self.scene.rope(start, end)
        return beads
