import re
from collections.abc import Iterator
from math import pi
from typing import NamedTuple

import numpy as np

from verletcli.kit import (
    Board,
    Camera,
    Circle,
    Colour,
    Label,
    Line,
    Real,
    Scene,
    Shape,
    Solid,
    Speaker,
    Stroke,
    Text,
    Trail,
    VerletError,
    Whole,
    cos,
    fade,
    hypot,
    mix,
    normalised,
    pairs,
    placed,
    sin,
    spread,
    unit_circle,
)

# Beethoven's "Ode to Joy", a phrase to a line.
TUNE = """
    E5 E5 F5 G5 G5 F5 E5 D5 C5 C5 D5 E5 E5 D5 D5
    E5 E5 F5 G5 G5 F5 E5 D5 C5 C5 D5 E5 D5 C5 C5
    D5 D5 E5 C5 D5 F5 E5 C5 D5 F5 E5 D5 C5 D5 G4
    E5 E5 F5 G5 G5 F5 E5 D5 C5 C5 D5 E5 D5 C5 C5
"""
FANFARE = ("C4", "G4", "C5", "E5", "G5", "C6")  # For the last ring.
STRUM = 0.06  # Seconds from one note of the fanfare to the next.

TURN = 2 * pi

# It is laid out about (0, 0) on a poster of 9:16. A wider field shows only the rings.
POSTER_WIDTH, POSTER_HEIGHT = 450, 800
TITLE_LEVEL, COUNT_LEVEL, STAVE_LEVEL = -308, -264, 298
INNER_RADIUS, OUTER_RADIUS, THICKNESS = 80, 206, 7
GAP = 0.8  # Each ring's opening, in radians.
TWIST = 0.42  # Radians from one opening to the next, so that they start as a spiral.
SPIN, EXTRA_SPIN = 1.1, 0.12  # In radians a second. Each ring is faster than the one inside it.
BALL_RADIUS, LAUNCH = 11, (-260, 160)
PACE = 4.2  # The ball's speed after a hit, in radii of its ring a second.
STEER = 0.15  # How far each hit turns the ball towards the middle.
INTERVAL = 2.5  # Seconds from the ball's escape to the next round.

RIPPLE_SECONDS, RIPPLE_RADIUS = 0.45, 42
SPARKS, SPARK_SECONDS, SPARK_SPEEDS, SPARK_FALL = 80, 1.1, (-40, 70), 90
PHRASE, NOTE_GAP, LINE_GAP = 15, 24, 12  # The stave shows one phrase at a time.
LETTERS = "CDEFGAB"


class Ring(NamedTuple):
    solid: Solid
    colour: Colour


class Flourish(NamedTuple):
    """A ring was hit, or burst. The ball was at this place, at this time."""

    ring: Ring
    place: tuple[float, float]
    time: float


def degree(note: str) -> int:
    """How many lines and spaces it is above C0."""
    return LETTERS.index(note[0]) + len(LETTERS) * int(note[-1])


class Escape(Board, duration=27):
    """A ball bounces its way out of turning rings, and each hit plays the next note of a tune.

    verletcli render escape.py --field 1080x1920 --sound --out escape.mp4
    """

    rings = Whole(7, 2, 8, "rings to get out of", rebuilds=True)
    tune = Text(" ".join(TUNE.split()), "the notes to play, such as C4 F#4 Bb4", rebuilds=True)
    title = Text("Can it get out?", "the words over the rings, in a tall field")
    gravity = Real(700, 0, 3000, "downward pull, in pixels a second squared")
    # A pair is for the dark theme, and then the light.
    colours = {
        "ball": ("#fff6e0", "#2b3150"),
        "inner": ("#ffcb5c", "#f0a11a"),
        "middle": ("#f7609c", "#e63e82"),
        "outer": ("#6f8dff", "#4a5fe0"),
    }

    def build(self) -> None:
        self.scene = self.add(Scene())
        # The tune takes the place of the knocks that hits would make.
        self.speaker = self.add(Speaker(knocks=0))
        self.notes = self.read_tune()
        self.notes_played = 0
        self.ripples: list[Flourish] = []
        self.bursts: list[Flourish] = []
        self.spark_speeds = np.array([self.random.uniform(*SPARK_SPEEDS) for _ in range(SPARKS)])

        ball = Solid(0, 0, radius=BALL_RADIUS, restitution=1, colour="ball", name="ball")
        self.ball = self.scene.add(ball)
        self.add(Trail(ball, seconds=0.22, width=1.4 * BALL_RADIUS))
        self.add(Camera((0, 0), zoom=min(self.width, self.height) / POSTER_WIDTH))
        self.begin_round()

    def read_tune(self) -> list[str]:
        notes = self.tune.split()
        for note in notes or [""]:
            if not re.fullmatch("[A-G][#b]?[0-8]", note):
                raise VerletError(f"a tune is notes such as C4 F#4 Bb4, and {note!r} is not one")
        return notes

    def begin_round(self) -> None:
        self.ball.x = self.ball.y = 0
        self.ball.vx, self.ball.vy = LAUNCH
        bearing = self.random.uniform(0, TURN)
        # The innermost comes first.
        self.standing = [self.add_ring(index, bearing) for index in range(self.rings)]

    def add_ring(self, index: int, bearing: float) -> Ring:
        share = index / (self.rings - 1)
        radius = INNER_RADIUS + share * (OUTER_RADIUS - INNER_RADIUS)
        arc = (GAP / 2, TURN - GAP / 2)
        ring = Solid(0, 0, radius=radius, thickness=THICKNESS, arc=arc, fixed=True, friction=0)
        ring.angle = bearing + index * TWIST
        ring.spin = SPIN + index * EXTRA_SPIN
        ring.colour = colour = self.rainbow(share)
        return Ring(self.scene.add(ring), colour)

    def rainbow(self, share: float) -> Colour:
        if share < 0.5:
            return mix(self.colour["inner"], self.colour["middle"], 2 * share)
        return mix(self.colour["middle"], self.colour["outer"], 2 * share - 1)

    def step(self) -> None:
        super().step()
        for hit in self.scene.hits:
            self.speaker.note(self.notes[self.notes_played % len(self.notes)], hit)
            self.notes_played += 1
            self.ripples.append(Flourish(self.standing[0], (hit.x, hit.y), self.time))
            self.keep_time()
        distance = hypot(self.ball.x, self.ball.y)
        if self.standing and distance > self.cage_radius() - THICKNESS:
            self.burst_ring()
        elif not self.standing and self.time > self.last_burst + INTERVAL:
            self.begin_round()
        self.ripples = self.younger_than(RIPPLE_SECONDS, self.ripples)
        self.bursts = self.younger_than(SPARK_SECONDS, self.bursts)

    def cage_radius(self) -> float:
        return self.standing[0].solid.radius

    def keep_time(self) -> None:
        """Left alone, the ball would skim round the ring and gabble the tune."""
        ball = self.ball
        heading, outward = normalised(np.array([(ball.vx, ball.vy), (ball.x, ball.y)]))
        ball.vx, ball.vy = normalised(heading - STEER * outward) * PACE * self.cage_radius()

    def burst_ring(self) -> None:
        ring = self.standing.pop(0)
        self.scene.remove(ring.solid)
        self.last_burst = self.time
        self.bursts.append(Flourish(ring, (self.ball.x, self.ball.y), self.time))
        if not self.standing:
            for index, note in enumerate(FANFARE):
                self.speaker.note(note, self.ball, volume=0.6, delay=index * STRUM)

    def younger_than(self, seconds: float, flourishes: list[Flourish]) -> list[Flourish]:
        return [each for each in flourishes if self.time + self.dt - each.time < seconds]

    def shapes(self) -> Iterator[Shape]:
        if self.height / self.width > 0.9 * POSTER_HEIGHT / POSTER_WIDTH:
            yield from self.headline()
            yield from placed(self.stave(), (0, STAVE_LEVEL))
        if not self.standing:
            yield self.verdict()
        if not self.reduced_motion:
            yield from map(self.sparks, self.bursts)
            yield from map(self.ripple, self.ripples)
        yield from super().shapes()

    def headline(self) -> Iterator[Shape]:
        yield Label(self.title, (0, TITLE_LEVEL), 36, self.colour["ball"], "centre")
        if left := len(self.standing):
            count = "1 ring to go" if left == 1 else f"{left} rings to go"
            yield Label(count, (0, COUNT_LEVEL), 18, fade(self.colour["ink"], 0.7), "centre")

    def verdict(self) -> Shape:
        """It fades in as the last ring's sparks die."""
        opacity = min((self.time - self.last_burst) / SPARK_SECONDS, 1)
        return Label("Free!", (0, 0), 96, fade(self.colour["inner"], opacity), "centre")

    def stave(self) -> Iterator[Shape]:
        """The phrase that is being played, about (0, 0). Each note lights up as it sounds."""
        half_width = (PHRASE + 1) * NOTE_GAP / 2
        levels = spread(-2 * LINE_GAP, 2 * LINE_GAP, 5)
        faint = mix(self.colour["background"], self.colour["ink"], 0.25)
        yield Line(pairs(-half_width, levels), pairs(half_width, levels), 1, faint)
        latest = max(self.notes_played - 1, 0)
        first = latest - latest % PHRASE
        for index in range(PHRASE):
            note = self.notes[(first + index) % len(self.notes)]
            x = (index + 1) * NOTE_GAP - half_width
            y = (degree("B4") - degree(note)) * LINE_GAP / 2
            is_played = first + index < self.notes_played
            paint = self.rainbow(index / (PHRASE - 1)) if is_played else faint
            yield from placed(self.crotchet(paint), (x, y))

    def crotchet(self, paint: Colour) -> Iterator[Shape]:
        head = LINE_GAP / 2
        yield Circle((0, 0), head, paint)
        yield Line((1 - head, 0), (1 - head, 3 * LINE_GAP), 2, paint)

    def ripple(self, hit: Flourish) -> Shape:
        """A circle that spreads from a hit, and thins away."""
        life_left = 1 - (self.time - hit.time) / RIPPLE_SECONDS
        radius = RIPPLE_RADIUS * (1 - life_left * life_left)
        return Stroke(unit_circle(40) * radius + hit.place, 4 * life_left, hit.ring.colour, True)

    def sparks(self, burst: Flourish) -> Shape:
        """A ring's dust, which scatters, falls and shrinks to nothing."""
        age, ring = self.time - burst.time, burst.ring.solid
        bearings = ring.angle + ring.spin * age + spread(GAP / 2, TURN - GAP / 2, SPARKS)
        distances = ring.radius + age * self.spark_speeds
        places = pairs(
            distances * cos(bearings), distances * sin(bearings) + SPARK_FALL * age * age
        )
        return Circle(places, THICKNESS / 2 * (1 - age / SPARK_SECONDS), burst.ring.colour)
