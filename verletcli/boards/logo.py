import math

import numpy as np

from verletcli.kit import (
    Board,
    Choice,
    Cutout,
    File,
    Files,
    Floats,
    Lander,
    Mesh,
    Real,
    Scene,
    Speaker,
    Whole,
    hypot,
    mean,
    pairs,
    sin,
    total,
)

# The most of the field's width and height that the logo takes, and how far down its middle is.
WIDEST, TALLEST, MIDDLE = 0.78, 0.62, 0.53
# Seconds into the loop: it is disturbed, it is whole again, and the loop ends.
START, WHOLE, LOOP = 0.15, 2.75, 4.0
# After the pointer lets go, the pieces lie for this many seconds.
LULL = 0.6
# Pieces that share this group pass through each other, so that none blocks another's way home.
IN_ORDER = 1


def eased(share: float) -> float:
    share = min(max(share, 0), 1)
    return share * share * (3 - 2 * share)


class Piece(Lander):
    """A solid with a place in the logo."""

    def set_loose(self, is_loose: bool) -> None:
        self.solid.group = 0 if is_loose else IN_ORDER
        self.unwind()

    def draw_home(self, share: float) -> None:
        pose = self.home if share == 1 else self.pose + (self.home - self.pose) * share
        self.put(pose, self.velocity * (1 - share))


class SoftPiece:
    """A soft body with a place in the logo."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        self.home = mesh.points.copy()

    def set_loose(self, is_loose: bool) -> None:
        """There is only one, so it has nothing to collide with."""

    def draw_home(self, share: float) -> None:
        mesh = self.mesh
        mesh.points = self.home if share == 1 else mesh.points + (self.home - mesh.points) * share
        mesh.velocities = mesh.velocities * (1 - share)


class Style:
    """What happens to the logo between being disturbed and being drawn home."""

    # The second of the loop from which the pieces are drawn home.
    gathers_at: float
    # The share of gravity that they feel.
    weight = 1.0
    pieces: "list[Piece] | list[SoftPiece]"

    def __init__(self, board: "Logo") -> None:
        self.board, self.scene = board, board.scene
        # The walls, which leave room to fly above the field.
        self.box = (0, -board.height, board.width, float(board.height))

    def act(self, time: float) -> None:
        """Disturbs the pieces before each step, at that second of the loop."""

    def loosen(self) -> None:
        self.scene.walls = self.box
        for piece in self.pieces:
            piece.set_loose(True)

    def pull(self) -> float:
        """Returns the gravity with which a fall takes as long in any field."""
        return self.weight * self.board.gravity * self.board.height / 400

    def leap(self, share: float) -> float:
        """The speed that carries a thing up by that share of the field's height."""
        return math.sqrt(2 * self.pull() * self.board.height * share)


class Drop(Style):
    """The parts tumble out of the bottom, come in again at the top, and bounce into place."""

    gathers_at = 2.4
    pieces: list[Piece]
    # Seconds: when the first part comes in again, and how much later the last one does.
    RETURN, RIPPLE = 0.75, 0.7
    BOUNCE = 0.3
    # The spring that rocks a part into place, in radians a second, and its damping ratio.
    ROCKING, ROCKING_DAMPING = 18.0, 0.4

    def __init__(self, board: "Logo") -> None:
        super().__init__(board)
        solids = board.cutout.solids(restitution=0.3, friction=0.3)
        self.pieces = [Piece(self.scene.add(solid)) for solid in solids]
        # Low parts land first, so that none falls through another, and a line fills from the left.
        self.pieces.sort(key=lambda piece: piece.home[0] / board.width - 4 * self.foot(piece))
        uniform = board.random.uniform
        self.throws = [(uniform(-0.3, 0.3), uniform(0.5, 1), uniform(-1, 1)) for _ in solids]
        self.has_returned = [False] * len(solids)
        # The parts that lie wholly under each one, as a stem does under its dot.
        outlines = [piece.solid.outline() for piece in self.pieces]
        boxes = [(*outline.min(axis=0), *outline.max(axis=0)) for outline in outlines]
        self.under = [
            [
                n
                for n, box in enumerate(boxes)
                if box[1] >= foot and box[0] < right and left < box[2]
            ]
            for left, _, right, foot in boxes
        ]

    def foot(self, piece: Piece) -> float:
        return float(piece.solid.outline()[:, 1].max()) / self.board.height

    def act(self, time: float) -> None:
        board = self.board
        if board.has_just_passed(START):
            self.let_fall()
        for order, piece in enumerate(self.pieces):
            is_due = time > self.RETURN + self.RIPPLE * order / len(self.pieces)
            if self.has_returned[order]:
                self.land(piece)
            elif is_due and piece.solid.outline()[:, 1].min() > board.height:
                self.has_returned[order] = True
                self.bring_in(piece, lean=0.3 if order % 2 else -0.3)
            for lower in self.under[order]:
                if self.has_returned[order] and self.has_returned[lower]:
                    self.keep_above(piece, self.pieces[lower])

    def let_fall(self) -> None:
        width, height = self.board.width, self.board.height
        self.loosen()
        room = 2 * max(self.board.cutout.size)
        self.scene.walls = (-room, -height - room, width + room, height + room)
        self.has_returned = [False] * len(self.pieces)
        for piece, (aside, up, spin) in zip(self.pieces, self.throws, strict=True):
            outward, speed = (
                (piece.home[0] - width / 2) / self.board.cutout.size[0],
                self.leap(0.07),
            )
            turning = min(speed / piece.solid.bounding_radius, 6) * spin * 0.6
            piece.put(piece.pose, np.array((speed * (outward + aside), -speed * up, turning)))

    def bring_in(self, piece: Piece, lean: float) -> None:
        """Puts a part just above the field. A long one leans less, as its ends move farther."""
        reach = piece.solid.bounding_radius
        piece.set_loose(False)
        lean *= min(0.2 * self.board.height / reach, 1)
        piece.put(np.array((piece.home[0], 0, lean)), np.array((0, self.leap(0.1), 0)))
        piece.solid.y -= float(piece.solid.outline()[:, 1].max())

    def land(self, piece: Piece) -> None:
        """Bounces at its own level, and from the first bounce a spring rocks it upright."""
        solid, dt = piece.solid, self.board.dt
        if solid.y + solid.vy * dt > piece.home[1] and solid.vy > 0:
            piece.bounce(self.BOUNCE, self.board.speaker, resting_speed=self.pull() * dt)
        if solid.vy < 0 or solid.spin:
            piece.rock(self.ROCKING, self.ROCKING_DAMPING, dt)

    def keep_above(self, piece: Piece, lower: Piece) -> None:
        """Bounces a part off one that is still in the air under it."""
        solid, other, dt = piece.solid, lower.solid, self.board.dt
        closing = solid.vy - other.vy
        reach = solid.bounding_radius + other.bounding_radius + closing * dt
        if not 0 < other.y - solid.y < reach:
            return
        gap = float(other.outline()[:, 1].min() - solid.outline()[:, 1].max())
        if gap < max(closing, 0) * dt and solid.y + gap < piece.home[1]:
            solid.y += min(gap, 0)
            solid.vy = min(solid.vy, other.vy - self.BOUNCE * closing)


class Shatter(Style):
    """It bursts into shards, which fall to the floor and then fly back together."""

    gathers_at = 1.9
    # In slow motion, so that the shards can be followed.
    weight = 0.4
    # How many of the shards are heard as it bursts.
    CRACKS = 6
    pieces: list[Piece]

    def __init__(self, board: "Logo") -> None:
        super().__init__(board)
        seed, uniform = board.random.below(1_000_000), board.random.uniform
        solids = board.cutout.shards(board.shards, seed=seed, restitution=0.25, friction=0.6)
        self.pieces = [Piece(self.scene.add(solid)) for solid in solids]
        self.throws = [(uniform(0.75, 1.2), uniform(-4, 4)) for _ in solids]

    def act(self, time: float) -> None:
        board = self.board
        if board.has_just_passed(START):
            self.loosen()
            width, height = board.cutout.size
            # Each flies in proportion to its distance from the middle, so that the cracks open.
            rate = self.leap(0.3) / hypot(width, height) * 1.3
            for piece, (strength, spin) in zip(self.pieces, self.throws, strict=True):
                vx, vy = (piece.home[:2] - board.centre) * rate * strength
                piece.put(piece.pose, np.array((1.3 * vx, 0.7 * vy - self.leap(0.09), spin)))
            for piece in self.pieces[:: math.ceil(len(self.pieces) / self.CRACKS)]:
                board.speaker.knock(piece.solid, self.leap(0.3))


class Wobble(Style):
    """It crouches, jumps, lands on one corner and wobbles to a stop."""

    gathers_at = 2.3
    pieces: list[SoftPiece]
    # The second at which it springs, and how many times its weight presses it down before that.
    JUMP, CROUCH = 0.45, 2.0
    LOWEST = 0.3
    # In radians a second: the springs that keep it upright, and that make it squash evenly.
    BALANCE, EVENING = 11.0, 36.0

    def __init__(self, board: "Logo") -> None:
        super().__init__(board)
        # A low logo has less room to squash into, so it is firmer. It has more room to jump.
        share = board.cutout.size[1] / (TALLEST * board.height)
        self.stature = max(share, self.LOWEST)
        # One that is lower still would be flattened, so its whole jump is scaled down.
        self.weight = share / self.stature
        self.height_of_jump = 0.26 - 0.13 * self.stature
        firmness = (
            3 * self.height_of_jump / max(self.stature, 0.45) * max(board.gravity / 2200, 0.5)
        )
        (mesh,) = board.cutout.jellies(
            joined=True, firmness=firmness, friction=0.3, thickness=0, damping=1
        )
        self.pieces = [SoftPiece(self.scene.add(mesh))]
        self.box = (0, -board.height, board.width, float(mesh.points[:, 1].max()))

    def act(self, time: float) -> None:
        board, (blob,) = self.board, self.pieces
        if board.has_just_passed(START):
            self.loosen()
        if time < self.JUMP:
            self.scene.gravity *= self.CROUCH * eased((time - START) / (self.JUMP - START))
        if board.has_just_passed(self.JUMP):
            across, down = ((blob.home - board.centre) / board.cutout.size).T
            speed = self.leap(self.height_of_jump * self.weight)
            # Its left side and its top leave first, which sets it rocking.
            lift = 1 - 0.5 * across - 0.5 * down * self.stature
            # A long, low one ripples instead.
            lift += 0.45 * (1 - self.stature) * sin(9 * across)
            blob.mesh.velocities = pairs(-0.9 * down * self.stature, -lift) * speed
        self.steady(blob)

    def steady(self, blob: SoftPiece) -> None:
        """Keeps it upright, since a round logo would roll away, and spreads out its squashing.

        Left to its springs, its foot would be crushed flat while its top kept its shape.
        """
        mesh, dt = blob.mesh, self.board.dt
        x, y = (axis - mean(axis) for axis in blob.home.T)
        # A little ahead of where it is, which damps these springs.
        moved = mesh.points - blob.home + mesh.velocities * (0.6 / self.BALANCE)
        turning = pairs(-y, x)
        tilt = total(moved * turning) / total(turning * turning)
        stray = turning * tilt + (mean(moved[:, 0]), 0)
        uneven = pairs(*(unevenness(axis, x, y) for axis in (mesh.points - blob.home).T))
        evening = min(self.EVENING * min(1.8 * self.stature, 1), 0.8 / dt)
        mesh.velocities -= (stray * self.BALANCE * self.BALANCE + uneven * evening * evening) * dt


def unevenness(values: Floats, x: Floats, y: Floats) -> Floats:
    """Returns the values less the plane that fits them best. `x` and `y` have means of 0."""
    left = values - mean(values)
    for slope in (x, y - x * (total(x * y) / total(x * x))):
        left = left - slope * (total(left * slope) / total(slope * slope))
    return left


STYLES: dict[str, type[Style]] = {"drop": Drop, "jelly": Wobble, "shatter": Shatter}


class Logo(Board):
    """Your logo drops into place, wobbles like a jelly, or shatters and mends."""

    image = File("an SVG or another picture; by default, a mark of our own")
    font = Files("font files for an SVG's live text; by default, ours of the same kind")
    style = Choice("drop", tuple(STYLES), "what happens to it", rebuilds=True)
    shards = Whole(48, 2, 300, "the pieces that it breaks into, when it shatters", rebuilds=True)
    gravity = Real(2200, 500, 4000, "downward pull for each 400 pixels of the field's height")
    damping = Real(0.998, 0.9, 1, "share of its speed that a body keeps each 1/60 s")
    # The walls are not drawn, so that the logo stands alone.
    colours = {"fixture": "transparent"}

    def build(self) -> None:
        # A fixed rate, since the scene would take very many substeps for the sake of a hairline.
        self.scene = self.add(Scene(gravity=0, substep_rate=480))
        self.speaker = self.add(Speaker())
        self.centre = np.array((self.width / 2, MIDDLE * self.height))
        room = WIDEST * self.width, TALLEST * self.height
        self.cutout = Cutout(self.image, self.centre, room, font=self.font)
        self.film = STYLES[self.style](self)
        self.scene.walls = self.film.box
        self.clock, self.is_handled = 0.0, False
        for piece in self.film.pieces:
            piece.set_loose(False)

    def has_just_passed(self, time: float) -> bool:
        return self.clock - self.dt < time + 1e-6 <= self.clock

    def step(self) -> None:
        film = self.film
        if self.reduced_motion:
            super().step()
            return
        self.clock += self.dt
        if self.clock > LOOP - 1e-6:
            self.clock, self.is_handled = max(self.clock - LOOP, 0), False
        x, y = self.pointer.x, self.pointer.y
        if self.pointer.pressed and self.scene.distance_to(x, y) < self.reach:
            # The film waits for the hand, and then goes straight to its ending.
            self.clock, self.is_handled = film.gathers_at - LULL, True
            film.loosen()
        is_loose = START < self.clock < film.gathers_at
        self.scene.gravity = film.pull() if is_loose else 0
        if is_loose and not self.is_handled:
            film.act(self.clock)
        super().step()
        if film.gathers_at <= self.clock < WHOLE + self.dt:
            self.gather()

    def gather(self) -> None:
        """Takes back the share of what is left of the way home that is due in this step."""
        start = self.film.gathers_at
        before, now = (
            eased((t - start) / (WHOLE - start)) for t in (self.clock - self.dt, self.clock)
        )
        for piece in self.film.pieces:
            piece.set_loose(False)
            piece.draw_home(1 if now == 1 else (now - before) / (1 - before))

    def handles(self) -> dict[str, Floats]:
        points = self.scene.positions()
        across = points[:, 0].argsort(kind="stable")
        chosen = {"left": 0, "middle": len(points) // 2, "right": -1}
        return {name: points[across[number]] for name, number in chosen.items()}

    def stats(self) -> dict[str, float]:
        is_whole = self.reduced_motion or not START < self.clock < WHOLE
        return {"pieces": len(self.film.pieces), "whole": is_whole}
