import math
from collections.abc import Iterator
from itertools import cycle, islice, product

import numpy as np
from numpy.typing import ArrayLike

from verletcli.kit import (
    Board,
    Circle,
    Floats,
    Line,
    Mesh,
    Paint,
    Polygon,
    Real,
    Scene,
    Shape,
    Solid,
    Stroke,
    Whole,
    curve,
    ground,
    kept,
    lengths,
    mean,
    shade,
    shadows,
    solid_shapes,
    unit_circle,
)

# Each joint: where it stands, from between the feet, and how thick the body is there.
JOINTS = {
    "head": (0, -176, 24), "neck": (0, -148, 13), "hip": (0, -90, 13),
    "left-elbow": (-30, -122, 6), "left-hand": (-44, -88, 6.5),
    "right-elbow": (34, -166, 6), "right-hand": (50, -199, 6.5),
    "left-knee": (-14, -49, 8), "left-foot": (-18, -7, 7),
    "right-knee": (16, -49, 8), "right-foot": (22, -7, 7),
}  # fmt: skip
NUMBER = {name: number for number, name in enumerate(JOINTS)}
SIDES = ("left", "right")
BONES = [("head", "neck"), ("neck", "hip")] + [
    pair
    for side in SIDES
    for pair in (
        ("neck", f"{side}-elbow"), (f"{side}-elbow", f"{side}-hand"),
        ("hip", f"{side}-knee"), (f"{side}-knee", f"{side}-foot"),
    )
]  # fmt: skip
BONE_BAND = (0.97, 1.0)
# The least distance between joints that share no bone: how far the body can fold.
SPACERS = [("head", "hip", 84), ("left-knee", "right-knee", 15), ("left-foot", "right-foot", 14)]
SPACERS += [
    spacer
    for side in SIDES
    for spacer in (
        ("neck", f"{side}-hand", 38), ("hip", f"{side}-foot", 52),
        ("neck", f"{side}-knee", 72), ("head", f"{side}-elbow", 27),
    )
]  # fmt: skip

FAR_SIDE = -0.16
LIMB_STARTS, LIMB_ENDS = np.array([[NUMBER[name] for name in bone] for bone in BONES[2:]]).T
# The share of each limb's bone left undrawn at the shoulder, and inside the shoe.
INSETS = np.array((0.3, 0, 0, 0) * 2)[:, None]
OUTSETS = np.array((0, 0, 0, 0.15) * 2)[:, None]
# Outlines, with y down the body from the neck, the foot or the middle of the head.
CHEST = curve(
    np.array([(0, 0), (17, 1), (21, 14), (17, 34), (12, 43), (-12, 43), (-17, 34), (-21, 14),
              (-17, 1)], dtype=np.float64), 24, closed=True,
)  # fmt: skip
PELVIS = np.array([(-13, 47), (13, 47), (16, 58), (8, 69), (-8, 69), (-16, 58)], dtype=np.float64)
# Two opposite quarters of a disc make a crash-test marker.
QUARTER = np.concatenate(([(0, 0)], unit_circle(20)[:6]))
MARKER = np.array((QUARTER, -QUARTER))
SHOE = curve(
    np.array([(-7, -12), (5, -11), (8, -5), (16, -2), (17, 5), (4, 6), (-8, 5), (-8, -4)],
             dtype=np.float64), 24, closed=True,
)  # fmt: skip
SMILE = unit_circle(20)[1:10] * (9, 7) + (0, 6)
# The head's speeds at which the face starts to gasp and is fully startled, at a size of 1.
CALM, STARTLED = 90.0, 260.0
# Joints stop a slow sway this many times as quickly as the air does, once the head is this low.
STIFFNESS, LYING = 12, 140.0
# Bones that give would let a figure that is wedged among crates creep.
GIVE, RESTING_GIVE = 0.006, 0.00005
# The figure has a size of 1 in a field whose shorter side is this long.
ROOM = 330
GROUND = 42.0
# The floor starts this far behind the figure, so that it stands on its shadow.
HORIZON = 9.0
# The side of a crate, and from one tower of them to the next, at a size of 1.
CRATE, TOWER_PITCH = 38.0, 190.0
CRATES_IN_A_TOWER, CRATE_DENSITY = 6, 0.0004


class Ragdoll(Board):
    """A jointed figure whose links keep within a band; drag any joint."""

    passes = Whole(8, 1, 100, "times that every link is relaxed in a step")
    gravity = Real(1000, 0, 4000, "downward pull, in pixels a second squared")
    damping = Real(0.992, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    colours = {
        "shirt": Paint(("#f7705f", "#e5533f"), "the chest"),
        "trousers": Paint(("#5b93d6", "#35619e"), "the pelvis and the joints"),
        "skin": Paint(("#f7c548", "#eeb02a"), "the head and the limbs"),
        "hair": Paint("#232838", "the eyes, the mouth and the marker"),
        "shoes": Paint(("#f4ecdc", "#232838"), "the shoes"),
    }

    def build(self) -> None:
        self.size = min(self.width, self.height) / ROOM
        self.floor = self.height - GROUND * self.unit
        self.scene = self.add(Scene(walls=(0, 0, self.width, self.floor)))
        self.stand_figure(self.width / 2 - 70 * self.unit)
        self.crates = [self.scene.add(crate) for crate in self.towers()]
        self.demo = self.demo_script()

    def stand_figure(self, x: float) -> None:
        joints = np.array(list(JOINTS.values())) * self.size
        places, girths = joints[:, :2] + (x, self.floor), joints[:, 2]
        figure = Mesh(places, thickness=2 * girths, friction=0.8, give=GIVE, damping=1)
        self.mesh = self.scene.add(figure)
        self.mesh.passes = self.passes
        self.bones = self.mesh.link(*numbers(BONES), band=BONE_BAND)
        least = [distance * self.size for *_, distance in SPACERS]
        self.mesh.link(*numbers(SPACERS), length=least, band=(1, math.inf))

    def demo_script(self) -> str:
        """Swings the figure by a foot, right and then left, lets it fly, and rewinds."""
        u = self.size
        swing = 0.6 * self.width if self.crates else min(0.33 * self.width, 190 * u)
        high = max((0.16 if self.crates else 0.1) * self.height, self.floor - 460 * u)
        return f"""
            move @right-foot
            repeat forever
              down
              move by {120 * u:.0f} {-50 * u:.0f} over 0.45s ease in-out
              move {self.width / 2 + 0.45 * swing:.0f} {high:.0f} over 0.75s ease in-out
              move {self.width / 2 - 0.3 * swing:.0f} {high:.0f} over 0.7s ease in-out
              up
              move by {25 * u:.0f} {20 * u:.0f} over 0.9s ease out
              reset over 1s
              move @right-foot over 0.2s ease out
            end
        """

    def towers(self) -> Iterator[Solid]:
        """Light crates to crash through, where the field is wide enough to have room for them."""
        side, pitch = CRATE * self.size, TOWER_PITCH * self.size
        each_side = int(self.width / 2 / pitch - 0.3)
        for place, way, row in product(range(each_side), (-1, 1), range(CRATES_IN_A_TOWER)):
            x = self.width / 2 + way * (place + 0.95) * pitch
            y = self.floor - (row + 0.5) * side
            yield Solid(x, y, size=(side, side), density=CRATE_DENSITY)

    def step(self) -> None:
        self.mesh.passes = self.passes
        is_settling = self.is_settling()
        self.scene.damping = kept(self.damping, STIFFNESS / 60) if is_settling else None
        self.mesh.give = RESTING_GIVE if is_settling else GIVE
        super().step()

    def is_settling(self) -> bool:
        """Whether the figure lies on something, and all that is left is a slow sway."""
        speeds = [(crate.vx, crate.vy) for crate in self.crates]
        fastest = lengths(np.array([*self.mesh.velocities, *speeds])).max()
        is_down = self.floor - self.joint("head")[1] < LYING * self.size
        return bool(is_down and fastest < CALM * self.size and not self.mesh.held)

    def handles(self) -> dict[str, Floats]:
        return dict(zip(JOINTS, self.mesh.points, strict=True))

    def stats(self) -> dict[str, float]:
        """The mean share by which bones are longer than their band allows."""
        ratio = self.bones.lengths(self.mesh.points.T) / self.bones.rest
        return {"stretch": mean(np.maximum(ratio - 1, 0))}

    def shapes(self) -> Iterator[Shape]:
        x, y = self.mesh.points.T
        middle, lift = (x.min() + x.max()) / 2, self.floor - y.max()
        horizon = self.floor - HORIZON * self.unit
        yield from ground(self, horizon)
        yield shadows(self, horizon, middle, np.ptp(x) + 30 * self.size, lift)
        if self.crates:
            paints = cycle(self.colour[name] for name in ("trousers", "shirt"))
            yield from solid_shapes(self.crates, list(islice(paints, len(self.crates))))
        yield from self.limbs()
        yield self.shoes()
        yield from self.trunk()
        yield from self.head()

    def joint(self, name: str) -> Floats:
        place: Floats = self.mesh.points[NUMBER[name]]
        return place

    def along(self, origin: Floats, down: Floats, outline: ArrayLike) -> Floats:
        """An outline that is drawn upright about (0, 0), turned so that its y runs along `down`."""
        # Plain floats, since a NumPy call costs more than the sums for one direction.
        x, y = down.tolist()
        scale = self.size / max(math.sqrt(x * x + y * y), 1e-9)
        x, y, points = x * scale, y * scale, np.asarray(outline, dtype=np.float64)
        placed: Floats = origin + points[..., :1] * (y, -x) + points[..., 1:] * (x, y)
        return placed

    def limbs(self) -> Iterator[Shape]:
        """Draws all four limbs at once, since each shape has a cost of its own."""
        points, size, near = self.mesh.points, self.size, self.colour["skin"]
        far = shade(near, FAR_SIDE)
        starts, ends = points[LIMB_STARTS], points[LIMB_ENDS]
        starts, ends = starts + (ends - starts) * INSETS, ends + (starts - ends) * OUTSETS
        yield Line(starts, ends, 14 * size, [far] * 4 + [near] * 4)
        yield Circle(ends[::2], 4.2 * size, self.colour["trousers"])

    def shoes(self) -> Shape:
        shoes = []
        for side, outline in zip(SIDES, (SHOE * (-1, 1), SHOE), strict=True):
            foot = self.joint(f"{side}-foot")
            shoes.append(self.along(foot, foot - self.joint(f"{side}-knee"), outline))
        return Polygon(np.array(shoes), self.colour["shoes"])

    def trunk(self) -> Iterator[Shape]:
        neck, size = self.joint("neck"), self.size
        down = self.joint("hip") - neck
        yield Line(neck, neck + down, 14 * size, shade(self.colour["trousers"], -0.35))
        yield Polygon(self.along(neck, down, PELVIS), self.colour["trousers"])
        yield Polygon(self.along(neck, down, CHEST), self.colour["shirt"])
        yield Circle(self.along(neck, down, (0, 21)), 11 * size, self.colour["skin"])
        yield Polygon(self.along(neck, down, MARKER * 11 + (0, 21)), self.colour["hair"])

    def head(self) -> Iterator[Shape]:
        head, size, fright = self.joint("head"), self.size, self.fright()
        down, skin, dark = self.joint("neck") - head, self.colour["skin"], self.colour["hair"]
        spots = self.along(head, down, [(-8.5, -2), (8.5, -2), (0, 13)])
        yield Circle(head, 24 * size, skin)
        if fright:
            yield Circle(spots[:2], (4.5 + 2.5 * fright) * size, shade(skin, 1))
            yield Circle(spots, (3 + 0.6 * fright) * size, dark)
        else:
            yield Circle(spots[:2], 3 * size, dark)
            yield Stroke(self.along(head, down, SMILE), 1.8 * size, dark)

    def fright(self) -> float:
        """Returns how startled the face is, from 0 to 1, by how fast the head is moving."""
        vx, vy = self.mesh.velocities[NUMBER["head"]].tolist()
        speed = math.sqrt(vx * vx + vy * vy) / self.size
        return min(max((speed - CALM) / (STARTLED - CALM), 0.0), 1.0)


def numbers(links: list[tuple[str, str]] | list[tuple[str, str, int]]) -> list[list[int]]:
    return [[NUMBER[link[0]] for link in links], [NUMBER[link[1]] for link in links]]
