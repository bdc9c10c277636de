import math
from collections.abc import Iterator

import numpy as np

from verletcli.kit import (
    Board,
    Circle,
    File,
    Floats,
    Paint,
    Picture,
    Real,
    Scene,
    Shape,
    Sheet,
    Whole,
    cos,
    curve,
    exp,
    grid,
    lengths,
    mean,
    normalised,
    pairs,
    rail,
    sin,
    spread,
)

# Accelerations at a wind of 1, in pixels a second squared.
CURRENT = 1900.0
FLUTTER_ALONG = 520.0
FLUTTER_ACROSS = 1500.0
# The ripple runs from the pole to the tail: radians a second, and radians along the flag.
RIPPLE_RATE = 6.2832
RIPPLE_PHASE = 9.5
GUST = 3200.0
GUST_FADE = 90.0
# A gust pushes less up and down than along the flag.
GUST_SHAPE = (1, 0.35)
STRIPES = ("coral", "night", "amber", "night", "cloth", "night", "teal", "night", "sky")
# The length of the flag in the usual field, and how many strips that length is drawn in.
USUAL_LENGTH, STRIPS = 370, 60
# The tail of a longer flag would sag out of the field.
LONGEST = 1250
# A flag of up to this many points is flown for a while before the clip starts.
MOST_TO_WARM_UP = 5000


class Flag(Board):
    """A grid on a pole in a phase-shifted wind; the pointer is a gust."""

    wind = Real(0.6, 0, 3, "strength of the wind")
    cols = Whole(18, 2, 400, "points along the flag", rebuilds=True, fills="width")
    rows = Whole(10, 2, 400, "points down the pole", rebuilds=True)
    passes = Whole(3, 1, 100, "times that every link is relaxed in a step")
    image = File("a picture to print on the flag")
    gravity = Real(90, 0, 2000, "downward pull, in pixels a second squared")
    damping = Real(0.93, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    colours = {
        "amber": Paint(("#f7b955", "#e39a1f"), "the second stripe"),
        "coral": Paint(("#f7705f", "#e5533f"), "the top stripe"),
        "teal": Paint(("#3fd0b8", "#14a08c"), "the fourth stripe"),
        "sky": Paint(("#62b3f5", "#2f86d6"), "the bottom stripe"),
        "cloth": Paint(("#f4ecdc", "#fffdf8"), "the middle stripe, or the backing of a picture"),
        "night": Paint(
            "#283068", "the bands between the stripes, or the backing of a pale picture"
        ),
    }
    reach = 0.0

    def build(self) -> None:
        left, top, length, drop = self.layout()
        self.size = length, drop
        corners = (left, top), (left + length, top + drop)
        scene = self.add(Scene(essential=True))
        self.mesh = scene.add(grid(*corners, self.cols, self.rows, across=(0.9, 1), give=0.1))
        self.mesh.passes = self.passes
        self.mesh.pin(np.arange(self.rows) * self.cols)
        self.along = spread(0, 1, self.cols)
        self.phase = self.ripple_phases()
        self.unfurl(scene)
        self.demo = self.demo_script(*corners[1])

    def layout(self) -> tuple[float, float, float, float]:
        """The left, top, length and drop of the flag when it is flat."""
        u = self.unit
        # A field taller than the usual one goes to a deeper flag, with narrower margins.
        spare = self.height - 400 * u
        margin = 135 * u - min(0.2 * spare, 65 * u)
        length = min(self.width - 2 * margin, LONGEST * u)
        drop = 204 * u + 0.62 * spare
        return (self.width - length) / 2 - 5 * u, 70 * u + 0.08 * spare, length, drop

    def ripple_phases(self) -> Floats:
        # A longer flag is pulled tighter, which makes its ripples longer.
        at_tail = RIPPLE_PHASE * math.sqrt(self.size[0] / (USUAL_LENGTH * self.unit))
        down = spread(0, 1, self.rows)[:, None]
        return self.along * at_tail + down * 1.5

    def demo_script(self, x: float, y: float) -> str:
        """Passes under the flag, whose lower corner at the tail is at (`x`, `y`)."""
        length, u = self.size[0], self.unit
        # The pointer rests too far off to be felt, so the breeze alone closes the loop.
        far = self.height + 6 * GUST_FADE
        return f"""
            move {x:.0f} {far:.0f}
            repeat forever
              move {x - 0.2 * length:.0f} {y + 100 * u:.0f} over 0.4s ease out
              move {x - 0.45 * length:.0f} {y + 24 * u:.0f} over 0.7s ease in-out
              move {x + 40 * u:.0f} {y + 80 * u:.0f} over 0.8s ease in-out
              move {x:.0f} {far:.0f} over 0.5s ease in
              wait 1.6s
            end
        """

    def unfurl(self, scene: Scene) -> None:
        """Flies the flag into mid-wave, as it will be four seconds later, so that a clip loops."""
        wave = sin(self.phase) * self.along * 16 * self.unit
        self.mesh.points += pairs(-0.05 * self.size[0] * self.along, wave)
        self.mesh.velocities = (0, 0)
        if self.cols * self.rows <= MOST_TO_WARM_UP:
            seconds = min(1.6 * self.size[0] / (USUAL_LENGTH * self.unit), 6)
            for steps_left in range(round(seconds / self.dt), 0, -1):
                self.mesh.push = self.breeze(-steps_left * self.dt)
                scene.step(self.dt)

    def step(self) -> None:
        self.mesh.passes = self.passes
        self.mesh.push = self.breeze(self.time) + self.gust()
        super().step()

    def breeze(self, time: float) -> Floats:
        strength = (0.35 + 0.65 * self.along) * self.wind
        phase = time * RIPPLE_RATE - self.phase
        along = sin(phase * 0.5) * FLUTTER_ALONG + CURRENT
        return pairs(along * strength, sin(phase) * (FLUTTER_ACROSS * self.unit) * strength)

    def gust(self) -> Floats | float:
        if self.pointer.present:
            source, strength = (self.pointer.x, self.pointer.y), GUST
        elif self.reduced_motion:
            return 0.0
        else:
            source, strength = self.wandering(), GUST * self.wind
        away = self.mesh.points - source
        felt = exp(lengths(away) / -GUST_FADE) * strength
        return normalised(away) * GUST_SHAPE * felt[..., None]

    def wandering(self) -> tuple[float, float]:
        """With no pointer, a gentler gust wanders along under the flag."""
        (x, y), (length, drop) = self.mesh.points[-1, 0], self.size
        turn = self.time * RIPPLE_RATE / 4
        return x + length * (0.5 - 0.4 * cos(turn)), y + drop * (0.4 + 0.1 * sin(turn))

    def handles(self) -> dict[str, Floats]:
        points, row = self.mesh.points, self.rows // 2
        return {
            "pole": points[row, 0],
            "centre": points[row, self.cols // 2],
            "tail": points[row, -1],
        }

    def stats(self) -> dict[str, float]:
        return {"tail_speed": mean(lengths(self.mesh.velocities[:, -1]))}

    def shapes(self) -> Iterator[Shape]:
        (length, drop), u = self.size, self.unit
        # Drawn from a smooth sheet through the points, however many there are.
        sheet = curve(self.mesh.points, len(STRIPES) + 1)
        strips = int(STRIPS * length / (USUAL_LENGTH * u))
        sheet = curve(sheet.swapaxes(0, 1), strips + 1).swapaxes(0, 1)
        light = self.light(sheet)
        if self.image:
            colours = (self.colour[name] for name in ("cloth", "night", "sky"))
            # Imported here, since it loads the code that reads pictures.
            from verletcli.kit import backing_for

            backing = backing_for(self.image, *colours)
            yield Picture(self.image, sheet, length / drop, backing, light)
        else:
            yield Sheet(sheet, [[self.colour[name]] for name in STRIPES], light)
        yield from self.pole(sheet[[1, -2], 0])

    def light(self, sheet: Floats) -> Floats:
        """Shades the flag. It has no depth, so its slope stands in for the side of a fold."""
        slope = normalised(np.gradient(sheet, axis=1))[..., 1]
        # It levels off gently, since a hard limit would show as a line.
        light: Floats = -0.7 * slope / np.sqrt(1 + 2 * slope * slope) - 0.1
        return light

    def pole(self, eyelets: Floats) -> Iterator[Shape]:
        u = self.unit
        x, y = self.mesh.points[0, 0] - (3.3 * u, 16 * u)
        yield from rail(self, (x, y), (x, self.height + 10 * u))
        yield Circle(eyelets - (2 * u, 0), 3 * u, self.colour["cloth"])
