import math
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise
from pathlib import Path

import numpy as np

from verletcli.kit import (
    Board,
    Files,
    Floats,
    Font,
    Lander,
    Letter,
    Paint,
    Polygon,
    Real,
    Scene,
    Shape,
    Speaker,
    Text,
    VerletError,
    ground,
    hypot,
    keyhole,
    letters,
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


class Phase(Enum):
    FALLING = auto()
    LANDING = auto()
    SEATED = auto()
    LOOSE = auto()
    TOSSED = auto()


class Block(Lander):
    """A letter as a solid, with a place in the title."""

    def __init__(self, letter: Letter, scene: Scene, speaker: Speaker) -> None:
        self.scene, self.speaker = scene, speaker
        super().__init__(scene.add(letter.solid(restitution=0.3, friction=0.5, group=IN_ORDER)))
        offset = np.array((letter.x, letter.y)) - self.home[:2]
        rings = [ring + offset for ring in letter.outlines()]
        # From its centre of mass, each edge of its face, as where it starts and where it ends.
        self.edges = np.concatenate([np.stack((r, np.roll(r, -1, 0)), axis=1) for r in rings])
        self.face = keyhole(rings)
        # The pose and the velocity with which it starts to fall.
        self.entry = self.home, np.zeros(3)
        self.phase, self.age = Phase.FALLING, 0.0

    def become(self, phase: Phase) -> None:
        was_seated = self.phase is Phase.SEATED
        self.phase, self.age = phase, 0.0
        self.solid.group = 0 if phase is Phase.LOOSE else IN_ORDER
        if phase is Phase.FALLING:
            self.put(*self.entry)
        elif phase is Phase.SEATED:
            self.put(self.home, np.zeros(3))
            self.pin = self.scene.weld(self.solid, self.home[:2])
        elif phase is Phase.TOSSED:
            self.unwind()
        if was_seated:
            self.scene.remove(self.pin)

    def guide(self, dt: float) -> None:
        """After each step, helps it on its way home."""
        self.age += dt
        if self.phase is Phase.FALLING and self.has_come_down():
            self.become(Phase.LANDING)
        if self.phase is Phase.LANDING:
            self.land(dt)
        elif self.phase is Phase.TOSSED:
            self.rise(dt)

    def has_come_down(self) -> bool:
        # A letter that leans can meet the floor before it is down to its place.
        has_struck = any(self.solid in (hit.a, hit.b) for hit in self.scene.hits)
        return has_struck or bool(self.solid.y >= self.home[1] and self.solid.vy >= 0)

    def land(self, dt: float) -> None:
        """Bounces on its line, while a spring rocks it upright and into place."""
        solid, gravity = self.solid, self.scene.gravity
        self.rock(ROCKING, ROCKING_DAMPING, dt, sideways=True)
        if solid.y > self.home[1]:
            self.bounce(BOUNCE, self.speaker, resting_speed=gravity * dt)
        is_down = self.home[1] - solid.y < 1 and abs(solid.vy) < gravity / 20
        if self.age > (SETTLING if is_down else 3 * SETTLING):
            self.become(Phase.SEATED)

    def rise(self, dt: float) -> None:
        """Flies up to where it first came in, arriving just as it did, so that a clip loops."""
        left = TOSS - self.age
        if left < dt / 2:
            self.become(Phase.FALLING)
            return
        pose, velocity = self.entry
        # The speed of an even change from now until then, as under gravity.
        needed = 2 * (pose - self.pose) / (left + dt) - velocity * (left - dt) / (left + dt)
        self.put(self.pose, needed)


def head_of(letter: Letter) -> float:
    return letter.y + float(np.concatenate(letter.outlines())[:, 1].min())


def foot_of(letter: Letter) -> float:
    return letter.y + float(np.concatenate(letter.outlines())[:, 1].max())


class Title(Board):
    """Solid letters drop into a title; a swipe scatters them, and they spring back."""

    text = Text("Drop me a line", "the title; \\n breaks a line", rebuilds=True)
    font = Files("font files, tried in order; by default, Space Mono Bold")
    axes = Text("", "a variable font's settings, such as wght=800,wdth=75", rebuilds=True)
    gravity = Real(2200, 500, 4000, "downward pull for each 400 pixels of the field's height")
    damping = Real(0.998, 0.9, 1, "share of its speed that a body keeps each 1/60 s")

    colours = {
        "text": Paint(("#ffc95e", "#f08c1a"), "the letters on the left"),
        "accent": Paint(("#f75f96", "#dc2f73"), "the letters on the right; those between blend"),
    }

    def build(self) -> None:
        self.scene = self.add(Scene(gravity=self.scaled_gravity()))
        self.typeface = self.chosen_font()
        speaker = self.add(Speaker())
        self.blocks = [Block(letter, self.scene, speaker) for letter in self.typeset()]
        self.scene.walls = (0, -self.height, self.width - THICKNESS * self.type_size, self.floor)
        for order, block in enumerate(sorted(self.blocks, key=lambda each: each.home[0])):
            block.entry = self.entrance(block, order)
            block.become(Phase.SEATED if self.reduced_motion else Phase.FALLING)
        self.paint()
        self.calm_for = 0.0
        self.last_place: tuple[float, float] | None = None
        self.demo = self.demo_script()

    def paint(self) -> None:
        across = np.array([block.home[0] for block in self.blocks])
        shares = (across - across.min()) / max(np.ptp(across), 1)
        text, accent = self.colour["text"], self.colour["accent"]
        self.face_colours = [mix(text, accent, share) for share in shares]
        # Tinted, since a yellow that is only darkened turns muddy.
        self.side_colours = shades([mix(face, accent, 0.5) for face in self.face_colours], -0.45)

    def scaled_gravity(self) -> float:
        """Returns the gravity with which a fall takes as long in any field."""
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

    def chosen_font(self) -> tuple[Path, ...] | Font | None:
        if not self.axes:
            return self.font
        if not self.font:
            raise VerletError("axes are the settings of a variable font, so set font too")
        try:
            settings = (each.split("=") for each in self.axes.replace(",", " ").split())
            return Font(self.font, **{tag: float(value) for tag, value in settings})
        except ValueError:
            raise VerletError(f"axes must look like wght=800,wdth=75, not {self.axes!r}") from None

    def typeset(self) -> list[Letter]:
        """Each letter in its place: centred, and standing on the floor."""
        lines, size = self.fitted_lines()
        rows = [self.row(line, n * LEADING * size, size) for n, line in enumerate(lines)]
        if not (rows := list(filter(None, rows))):
            raise VerletError("the title's text is blank; give it some characters to drop")
        everything = [letter for row in rows for letter in row]
        top, bottom = min(map(head_of, everything)), max(map(foot_of, everything))
        self.type_size = size
        # A little below the middle, which leaves room to fall.
        self.top = 0.58 * (self.height - (bottom - top))
        self.floor = self.top + bottom - top + 0.5
        for letter in everything:
            letter.x += (self.width - THICKNESS * size) / 2
            letter.y += self.top - top
        # Most letters of the last line end on it, and the rest have tails or hang above it.
        feet = sorted(map(foot_of, rows[-1]))
        self.baseline = feet[(len(feet) - 1) // 2]
        return everything

    def row(self, line: str, y: float, size: float) -> list[Letter]:
        """A line's letters, centred on an x of 0, with its spaces narrowed."""
        row = letters(line, (0, y), size, "centre", self.typeface)
        gaps = [b.x - a.x - (a.width + b.width) / 2 for a, b in pairwise(row)]
        closed = np.cumsum([0, *(max(gap - SPACE * size, 0) for gap in gaps)])
        for letter, shift in zip(row, (closed[-1] / 2 - closed).tolist(), strict=False):
            letter.x += shift
        return row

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
            whole = text_size(lines[0], 1, self.typeface)[0]
            ways = (wrapped(lines, whole * share / 60, 1, self.typeface) for share in range(1, 62))
            lines = max(ways, key=size_of)
        return lines, size_of(lines)

    def width_of(self, line: str) -> float:
        """Returns a line's width, in sizes of the type."""
        row = self.row(line, 0, 1)
        return row[-1].x - row[0].x + (row[0].width + row[-1].width) / 2 if row else 0.0

    def entrance(self, block: Block, order: int) -> tuple[Floats, Floats]:
        """A pose and a velocity in mid-air, from which it will fall on its place nearly upright."""
        gravity, uniform = self.scene.gravity, self.random.uniform
        drop = self.top * uniform(0.78, 0.95)
        fall = math.sqrt(2 * drop / gravity)
        # Later letters are still on their way up.
        climb = min(RIPPLE, 0.85 * fall) * order / len(self.blocks)
        lean = uniform(0.2, 0.5) * (1 if order % 2 else -1)
        offset = np.array((0, gravity * climb * climb / 2 - drop, lean))
        velocity = np.array((0, -gravity * climb, -1.25 * lean / (climb + fall)))
        return block.home + offset, velocity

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
            for block in self.blocks:
                block.guide(self.dt)
                if block.phase is Phase.LOOSE and self.calm_for > LULL - self.dt / 2:
                    block.become(Phase.TOSSED)

    def pluck(self) -> None:
        """Frees the letter that is pressed, and any that it is dragged over."""
        self.calm_for = 0.0
        gaps = [block.solid.distance_to(self.pointer.x, self.pointer.y) for block in self.blocks]
        for block, gap in zip(self.blocks, gaps, strict=True):
            if gap <= max(min(gaps), 0) and gap < self.reach:
                block.become(Phase.LOOSE)

    def swipe(self, from_x: float, from_y: float) -> None:
        """A brisk pointer knocks loose the letters that it passes, and those stacked over them."""
        x, y, size = self.pointer.x, self.pointer.y, self.type_size
        distance = hypot(x - from_x, y - from_y)
        if not BRISK * self.unit * self.dt < distance < JUMP * max(self.width, self.height):
            return
        self.calm_for = 0.0
        left, right = min(x, from_x) - 0.3 * size, max(x, from_x) + 0.3 * size
        for block in self.blocks:
            solid = block.solid
            is_hit = left < solid.x < right and solid.y - 0.5 * size < y < self.floor + 0.3 * size
            if is_hit and (block.phase is not Phase.LOOSE or block.age > RECOVERY):
                self.scatter(block)

    def scatter(self, block: Block) -> None:
        block.become(Phase.LOOSE)
        solid, uniform = block.solid, self.random.uniform
        # The speed that would carry a letter a quarter of the way up the field.
        speed = math.sqrt(self.scene.gravity * self.height / 2)
        # Outward, or they would come down in one heap.
        outward = 0.9 * (2 * solid.x / self.width - 1)
        solid.vx = speed * (outward + uniform(-0.3, 0.3))
        solid.vy = -speed * uniform(*SCATTER_LIFT)
        solid.spin = uniform(-SCATTER_SPIN, SCATTER_SPIN)

    def handles(self) -> dict[str, Floats]:
        chosen = {"first": 0, "middle": len(self.blocks) // 2, "last": -1}
        return {name: self.blocks[number].pose[:2] for name, number in chosen.items()}

    def stats(self) -> dict[str, float]:
        seated = [block for block in self.blocks if block.phase is Phase.SEATED]
        return {"letters": len(self.blocks), "seated": len(seated)}

    def shapes(self) -> Iterator[Shape]:
        edges = [block.in_field(block.edges) for block in self.blocks]
        yield from self.stage(edges)
        yield from self.block_letters(edges)

    def stage(self, edges: list[Floats]) -> Iterator[Shape]:
        """Ground that starts behind the letters, so that tails hang in front of it, and shadows."""
        size, earth = self.type_size, self.colour["ground"]
        yield from ground(self, self.baseline - 0.17 * size)
        left = np.array([own[:, 0, 0].min() for own in edges])
        right, foot = np.array([(own[:, 0, 0].max(), own[:, 0, 1].max()) for own in edges]).T
        lift = np.maximum(self.baseline - foot, 0)
        reach = 0.75 * (right - left) / (1 + 1.5 * lift / size)
        # All lie on the baseline, since a pool at the foot of a tail looks detached.
        level = np.full(len(foot), self.baseline)
        centres = pairs((left + right) / 2, level)[:, None] + THICKNESS * size
        pools = centres + unit_circle(24) * pairs(reach, np.minimum(reach / 5, size / 14))[:, None]
        yield Polygon(pools, mix(earth, "black", 0.4 if earth[1] < 128 else 0.1))

    def block_letters(self, edges: list[Floats]) -> Iterator[Shape]:
        """Each edge that faces down and to the right is swept that way, to make a side."""
        for own, colour in zip(edges, self.side_colours, strict=True):
            along = own[:, 1] - own[:, 0]
            facing = own[along[:, 1] > along[:, 0]]
            behind = facing[:, ::-1] + THICKNESS * self.type_size
            yield Polygon(np.concatenate((facing, behind), axis=1), colour)
        for block, colour in zip(self.blocks, self.face_colours, strict=True):
            yield Polygon(block.in_field(block.face), colour)
