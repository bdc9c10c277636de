import math
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from verletcli.kit import (
    Board,
    File,
    Floats,
    Glyphs,
    Paint,
    Polygon,
    Real,
    Scene,
    Shape,
    Solid,
    Text,
    VerletError,
    glyph_outline,
    ground,
    hypot,
    mix,
    pairs,
    shades,
    text_size,
    typed_lines,
    unit_circle,
    wrapped,
)

MOST_CHARACTERS = 100
# The most of the field's width and height that the title takes.
WIDEST, TALLEST = 0.86, 0.72
# From one line to the next, and how thick the letters look, in sizes of the type.
LEADING, THICKNESS = 1.15, 0.055
# The widest that a space may be, in sizes of the type. A monospaced one leaves a hole in a title.
SPACE = 0.36
# Seconds: between the first letter's drop and the last one's, from landing to standing still,
# from the last disturbance to the toss, and of the toss.
RIPPLE, SETTLING, LULL, TOSS = 0.3, 0.55, 0.75, 0.5
BOUNCE = 0.36
# The spring that rocks a letter into place, in radians a second, and its damping ratio.
ROCKING, ROCKING_DAMPING = 22.0, 0.45
# A pointer scatters letters at this many pixels a second. Past this share of the field in a step,
# it has jumped.
BRISK, JUMP = 300.0, 0.3
# How hard a swipe throws a letter up, and its most spin. Any wilder, and the strokes of tumbling
# letters cross each pixel often enough to count as flashing.
SCATTER_LIFT, SCATTER_SPIN = (0.55, 0.95), 7.0
# A loose letter can be knocked again after this many seconds.
RECOVERY = 0.4
# Letters that are not loose share this group, so that none can block another's way home.
IN_ORDER = 1


class State(Enum):
    FALLING = auto()
    LANDING = auto()
    SEATED = auto()
    LOOSE = auto()
    TOSSED = auto()


class Placed(NamedTuple):
    """A character as it is set, from the middle of the first line."""

    character: str
    centre: Floats
    corners: Floats  # From its centre.


class Letter:
    """A solid with a place in the title. A pose is an x, a y and an angle."""

    def __init__(self, character: str, centre: Floats, corners: Floats, scene: Scene) -> None:
        self.character, self.scene = character, scene
        solid = Solid(*centre, corners=corners, restitution=0.3, friction=0.5, group=IN_ORDER)
        self.solid = scene.add(solid)
        self.home = self.pose
        # The glyph's centre is not its centre of mass.
        self.glyph = solid.at(*centre)
        # The pose and the velocity with which it starts to fall.
        self.entry = self.home, np.zeros(3)
        self.state, self.age = State.FALLING, 0.0

    @property
    def pose(self) -> Floats:
        return np.array((self.solid.x, self.solid.y, self.solid.angle))

    @property
    def velocity(self) -> Floats:
        return np.array((self.solid.vx, self.solid.vy, self.solid.spin))

    def put(self, pose: Floats, velocity: Floats) -> None:
        solid = self.solid
        solid.x, solid.y, solid.angle = pose.tolist()
        solid.vx, solid.vy, solid.spin = velocity.tolist()

    def become(self, state: State) -> None:
        was_seated = self.state is State.SEATED
        self.state, self.age = state, 0.0
        self.solid.group = 0 if state is State.LOOSE else IN_ORDER
        if state is State.FALLING:
            self.put(*self.entry)
        elif state is State.SEATED:
            self.put(self.home, np.zeros(3))
            self.pin = self.scene.weld(self.solid, self.home[:2])
        elif state is State.TOSSED:
            # It turns upright the short way, however often it has rolled over.
            self.solid.angle -= 2 * math.pi * round(self.solid.angle / (2 * math.pi))
        if was_seated:
            self.scene.remove(self.pin)

    def guide(self, dt: float) -> None:
        """After each step, helps it on its way home."""
        self.age += dt
        if self.state is State.FALLING and self.has_come_down():
            self.become(State.LANDING)
        if self.state is State.LANDING:
            self.land(dt)
        elif self.state is State.TOSSED:
            self.rise(dt)

    def has_come_down(self) -> bool:
        # A letter that leans can meet the floor before it is down to its place.
        has_struck = any(self.solid in (hit.a, hit.b) for hit in self.scene.hits)
        return has_struck or bool(self.solid.y >= self.home[1] and self.solid.vy >= 0)

    def land(self, dt: float) -> None:
        """Bounces on its line, while a spring rocks it upright and into place."""
        pose, velocity = self.pose, self.velocity
        pull = ROCKING * (ROCKING * (self.home - pose) - 2 * ROCKING_DAMPING * velocity)
        velocity += pull * (dt, 0, dt)
        if pose[1] > self.home[1]:
            pose[1], velocity[1] = self.home[1], -BOUNCE * abs(velocity[1])
        self.put(pose, velocity)
        is_down = self.home[1] - pose[1] < 1 and abs(velocity[1]) < self.scene.gravity / 20
        if self.age > (SETTLING if is_down else 3 * SETTLING):
            self.become(State.SEATED)

    def rise(self, dt: float) -> None:
        """Flies up to where it first came in, arriving just as it did, so that a clip loops."""
        left = TOSS - self.age
        if left < dt / 2:
            self.become(State.FALLING)
            return
        pose, velocity = self.entry
        # The speed of an even change from now until then, as under gravity.
        needed = 2 * (pose - self.pose) / (left + dt) - velocity * (left - dt) / (left + dt)
        self.put(self.pose, needed)


class Title(Board):
    """Solid letters drop into a title; a swipe scatters them, and they spring back."""

    text = Text("Drop me a line", "the title; \\n breaks a line", rebuilds=True)
    font = File("a TTF or OTF file; by default, Space Mono Bold")
    gravity = Real(2200, 500, 4000, "downward pull for each 400 pixels of the field's height")
    damping = Real(0.998, 0.9, 1, "share of its speed that a body keeps each 1/60 s")

    colours = {
        "text": Paint(("#ffc95e", "#f08c1a"), "the letters on the left"),
        "accent": Paint(("#f75f96", "#dc2f73"), "the letters on the right; those between blend"),
    }

    def build(self) -> None:
        self.scene = self.add(Scene(gravity=self.scaled_gravity()))
        self.letters = self.typeset()
        self.scene.walls = (0, -self.height, self.width - THICKNESS * self.type_size, self.floor)
        for order, letter in enumerate(sorted(self.letters, key=lambda each: each.home[0])):
            letter.entry = self.entrance(letter, order)
            letter.become(State.SEATED if self.reduced_motion else State.FALLING)
        self.calm_for = 0.0
        self.last_place: tuple[float, float] | None = None
        self.demo = self.demo_script()

    def scaled_gravity(self) -> float:
        """So that a fall takes as long in any field."""
        return self.gravity * self.height / 400

    def demo_script(self) -> str:
        """Waits for the title to settle, and then swipes through it."""
        level = self.floor - 0.5 * self.type_size
        return f"""
            repeat forever
              wait 2.3s
              move 0 {level:.0f}
              move {self.width + 20} {level - 0.2 * self.type_size:.0f} over 0.45s
              wait 0.05s
              leave
              wait 1.2s
            end
        """

    def typeset(self) -> list[Letter]:
        """Makes a solid of each letter, in its place: centred, and standing on the floor."""
        lines, size = self.fitted_lines()
        placed = list(self.placed(lines, size))
        if not placed:
            raise VerletError("the title's text is blank; give it some characters to drop")
        ink = np.concatenate([each.centre + each.corners for each in placed])
        top, bottom = float(ink[:, 1].min()), float(ink[:, 1].max())
        self.type_size = size
        # A little below the middle, which leaves room to fall.
        self.top = 0.58 * (self.height - (bottom - top))
        self.floor = self.top + bottom - top + 0.5
        # Most letters of the last line end on it, and the rest have tails or hang above it.
        last_line = placed[-1].centre[1]
        feet = sorted(each.corners[:, 1].max() for each in placed if each.centre[1] == last_line)
        self.baseline = float(self.top - top + last_line + feet[(len(feet) - 1) // 2])
        shift = np.array(((self.width - THICKNESS * size) / 2, self.top - top))
        return [Letter(c, centre + shift, corners, self.scene) for c, centre, corners in placed]

    def placed(self, lines: list[str], size: float) -> Iterator[Placed]:
        """Each character that has any ink."""
        for row, line in enumerate(lines):
            for column, character in enumerate(line):
                corners = glyph_outline(character, size, self.font)
                if len(corners):
                    centre = self.middle_of(line, column) * size, row * LEADING * size
                    yield Placed(character, np.array(centre), corners)

    def fitted_lines(self) -> tuple[list[str], float]:
        """The lines and the largest type that fits. Text with no breaks is wrapped to suit."""
        lines = typed_lines(self.text) or [""]
        if (count := len("\n".join(lines))) > MOST_CHARACTERS:
            raise VerletError(
                f"the title's text has {count:,} characters, over the limit of {MOST_CHARACTERS}; "
                "shorten it, or weave it into the curtain"
            )

        def size_of(lines: list[str]) -> float:
            widest = max(0.5, *map(self.width_of, lines))
            return min(WIDEST * self.width / widest, TALLEST * self.height / (len(lines) * LEADING))

        if len(lines) == 1:
            whole = text_size(lines[0], 1, self.font)[0]
            ways = (wrapped(lines, whole * share / 60, 1, self.font) for share in range(1, 62))
            lines = max(ways, key=size_of)
        return lines, size_of(lines)

    def width_of(self, line: str) -> float:
        """In sizes of the type."""
        excess = max(text_size(" ", 1, self.font)[0] - SPACE, 0)
        return text_size(line, 1, self.font)[0] - excess * line.count(" ")

    def middle_of(self, line: str, column: int) -> float:
        """From the middle of a line to that of one of its characters, in sizes of the type."""
        return (self.width_of(line[:column]) - self.width_of(line[column + 1 :])) / 2

    def entrance(self, letter: Letter, order: int) -> tuple[Floats, Floats]:
        """A pose and a velocity in mid-air, from which it will fall on its place nearly upright."""
        gravity, uniform = self.scene.gravity, self.random.uniform
        drop = self.top * uniform(0.78, 0.95)
        fall = math.sqrt(2 * drop / gravity)
        # Later letters are still on their way up.
        climb = min(RIPPLE, 0.85 * fall) * order / len(self.letters)
        lean = uniform(0.2, 0.5) * (1 if order % 2 else -1)
        offset = np.array((0, gravity * climb * climb / 2 - drop, lean))
        velocity = np.array((0, -gravity * climb, -1.25 * lean / (climb + fall)))
        return letter.home + offset, velocity

    def step(self) -> None:
        self.scene.gravity = self.scaled_gravity()
        self.calm_for += self.dt
        if self.pointer.pressed:
            self.pluck()
        elif self.pointer.present and self.last_place and not self.reduced_motion:
            self.swipe(*self.last_place)
        self.last_place = (self.pointer.x, self.pointer.y) if self.pointer.present else None
        super().step()
        if not self.reduced_motion:
            for letter in self.letters:
                letter.guide(self.dt)
                if letter.state is State.LOOSE and self.calm_for > LULL - self.dt / 2:
                    letter.become(State.TOSSED)

    def pluck(self) -> None:
        """Frees the letter that is pressed, and any that it is dragged over."""
        self.calm_for = 0.0
        gaps = [letter.solid.distance_to(self.pointer.x, self.pointer.y) for letter in self.letters]
        for letter, gap in zip(self.letters, gaps, strict=True):
            if gap <= max(min(gaps), 0) and gap < self.reach:
                letter.become(State.LOOSE)

    def swipe(self, from_x: float, from_y: float) -> None:
        """A brisk pointer knocks loose the letters that it passes, and those stacked over them."""
        x, y, size = self.pointer.x, self.pointer.y, self.type_size
        distance = hypot(x - from_x, y - from_y)
        if not BRISK * self.unit * self.dt < distance < JUMP * max(self.width, self.height):
            return
        self.calm_for = 0.0
        left, right = min(x, from_x) - 0.3 * size, max(x, from_x) + 0.3 * size
        for letter in self.letters:
            solid = letter.solid
            is_hit = left < solid.x < right and solid.y - 0.5 * size < y < self.floor + 0.3 * size
            if is_hit and (letter.state is not State.LOOSE or letter.age > RECOVERY):
                self.scatter(letter)

    def scatter(self, letter: Letter) -> None:
        letter.become(State.LOOSE)
        solid, uniform = letter.solid, self.random.uniform
        # The speed that would carry a letter a quarter of the way up the field.
        speed = math.sqrt(self.scene.gravity * self.height / 2)
        # Outward, or they would come down in one heap.
        outward = 0.9 * (2 * solid.x / self.width - 1)
        solid.vx = speed * (outward + uniform(-0.3, 0.3))
        solid.vy = -speed * uniform(*SCATTER_LIFT)
        solid.spin = uniform(-SCATTER_SPIN, SCATTER_SPIN)

    def handles(self) -> dict[str, Floats]:
        chosen = {"first": 0, "middle": len(self.letters) // 2, "last": -1}
        return {name: self.letters[number].pose[:2] for name, number in chosen.items()}

    def stats(self) -> dict[str, float]:
        seated = [letter for letter in self.letters if letter.state is State.SEATED]
        return {"letters": len(self.letters), "seated": len(seated)}

    def shapes(self) -> Iterator[Shape]:
        yield from self.stage()
        yield from self.block_letters()

    def stage(self) -> Iterator[Shape]:
        """Ground that starts behind the letters, so that tails hang in front of it, and shadows."""
        size, earth = self.type_size, self.colour["ground"]
        yield from ground(self, self.baseline - 0.17 * size)
        outlines = [letter.solid.outline() for letter in self.letters]
        left, _ = np.array([outline.min(axis=0) for outline in outlines]).T
        right, foot = np.array([outline.max(axis=0) for outline in outlines]).T
        lift = np.maximum(self.baseline - foot, 0)
        reach = 0.75 * (right - left) / (1 + 1.5 * lift / size)
        # All lie on the baseline, since a pool at the foot of a tail looks detached.
        level = np.full(len(foot), self.baseline)
        centres = pairs((left + right) / 2, level)[:, None] + THICKNESS * size
        pools = centres + unit_circle(24) * pairs(reach, np.minimum(reach / 5, size / 14))[:, None]
        yield Polygon(pools, mix(earth, "black", 0.4 if earth[1] < 128 else 0.1))

    def block_letters(self) -> Iterator[Shape]:
        """Darker copies, each a step down and to the right, give the letters their sides."""
        text = "".join(letter.character for letter in self.letters)
        centres = np.array([letter.glyph.place() for letter in self.letters])
        angles = [letter.solid.angle for letter in self.letters]
        across = np.array([letter.home[0] for letter in self.letters])
        shares = (across - across.min()) / max(np.ptp(across), 1)
        faces = [mix(self.colour["text"], self.colour["accent"], share) for share in shares]
        # Tinted, since a yellow that is only darkened turns muddy.
        sides = shades([mix(face, self.colour["accent"], 0.5) for face in faces], -0.45)
        size = self.type_size
        # Whole steps let every copy use the same stamp from the atlas.
        stride = math.ceil(THICKNESS * size / 12)
        for depth in range(max(round(THICKNESS * size / stride), 1), 0, -1):
            yield Glyphs(text, centres + depth * stride, size, sides, self.font, angles)
        yield Glyphs(text, centres, size, faces, self.font, angles)
