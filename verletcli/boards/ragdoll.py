import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from verletcli.kit import (
    Board,
    Circle,
    Line,
    Mesh,
    Paint,
    Polygon,
    Real,
    Scene,
    Shape,
    Stroke,
    Whole,
    curve,
    ground,
    mean,
    normalised,
    normals,
    shade,
    shadows,
    unit_circle,
)

Floats = NDArray[np.float64]


# Each joint: where it stands, from between the feet, and how thick the body is there.
JOINTS = {
    "head": (0, -178, 18), "neck": (0, -148, 13), "hip": (0, -90, 13),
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


class Ragdoll(Board):
    """A jointed figure whose links keep within a band; drag any joint."""

    passes = Whole(8, 1, 100, "times that every link is relaxed in a step")
    gravity = Real(1000, 0, 4000, "downward pull, in pixels a second squared")
    damping = Real(0.992, 0.5, 1, "share of its speed that a body keeps each 1/60 s")

    colours = {
        "shirt": Paint(("#f7705f", "#e5533f"), "the shirt"),
        "trousers": Paint(("#5b93d6", "#35619e"), "the trousers"),
        "skin": Paint(("#f0c9a0", "#dfa877"), "the face, neck and arms"),
        "hair": Paint(("#7a4a35", "#4a2f27"), "the hair, eyes and mouth"),
        "shoes": Paint(("#f4ecdc", "#232838"), "the shoes"),
    }

    def build(self) -> None:
        u, x = self.unit, self.width / 2
        self.floor = self.height - 62 * u
        joints = np.array(list(JOINTS.values())) * u
        self.girth = joints[:, 2]
        scene = self.add(Scene(walls=(0, 0, self.width, self.floor)))
        places = joints[:, :2] + (x - 70 * u, self.floor)
        self.mesh = scene.add(Mesh(places, thickness=2 * self.girth, friction=0.8, give=0.006))
        self.mesh.passes = self.passes
        self.bones = self.mesh.link(*numbers(BONES), band=BONE_BAND)
        least = [spacer[2] * u for spacer in SPACERS]
        self.mesh.link(*numbers(SPACERS), length=least, band=(1, math.inf))
        self.demo = f"""
            move @right-hand
            repeat forever
              down
              move {x - 40 * u:.0f} {self.floor - 270 * u:.0f} over 0.7s ease in-out
              move by {-40 * u:.0f} {8 * u:.0f} over 0.6s ease in-out
              move by {20 * u:.0f} {10 * u:.0f} over 0.7s ease in-out
              move by {80 * u:.0f} {-24 * u:.0f} over 0.4s ease in
              up
              move by {20 * u:.0f} {30 * u:.0f} over 0.6s ease out
              wait 1.2s
              move @left-foot over 0.6s ease in-out
              down
              move {x:.0f} {self.floor - 280 * u:.0f} over 1s ease in-out
              move by {-120 * u:.0f} 0 over 0.5s ease in
              up
              wait 1.6s
              move @right-hand over 0.6s ease in-out
            end
        """

    def step(self) -> None:
        self.mesh.passes = self.passes
        super().step()

    def handles(self) -> dict[str, Floats]:
        return dict(zip(JOINTS, self.mesh.points, strict=True))

    def stats(self) -> dict[str, float]:
        """The mean share by which bones are longer than their band allows."""
        ratio = self.bones.lengths(self.mesh.points.T) / self.bones.rest
        return {"stretch": mean(np.maximum(ratio - 1, 0))}

    def shapes(self) -> Iterator[Shape]:
        points, u = self.mesh.points, self.unit
        yield from ground(self, self.floor)
        x, y = points.T
        middle, lift = (x.min() + x.max()) / 2, self.floor - y.max()
        yield shadows(self, self.floor, middle, np.ptp(x) + 30 * u, lift)
        yield from self.arm("left", -0.18)
        yield from self.leg("left", -0.18)
        yield from self.leg("right", 0)
        yield from self.torso()
        yield from self.arm("right", 0)
        yield from self.head()

    def torso(self) -> Iterator[Shape]:
        (head, neck, hip), u, colour = self.mesh.points[:3], self.unit, self.colour
        down = normalised(hip - neck) * u
        side = normals(down) * u
        yield Line(head, neck, 10 * u, shade(colour["skin"], -0.18))
        yield Line(hip - side * 5, hip + side * 5, 19 * u, colour["trousers"])
        chest, waist = neck + down * 4, hip - down * 11
        torso = np.array(
            (chest - side * 10, chest + side * 10, waist + side * 8.5, waist - side * 8.5)
        )
        yield Polygon(torso, colour["shirt"])
        yield Stroke(torso, 12 * u, colour["shirt"], closed=True)
        stripes = neck + down * np.array([[17], [27], [37]])
        yield Line(stripes - side * 13, stripes + side * 13, 3.6 * u, shade(colour["shirt"], 0.6))

    def head(self) -> Iterator[Shape]:
        (head, neck), u, colour = self.mesh.points[:2], self.unit, self.colour
        up = normalised(head - neck)
        radius = self.girth[0]
        circle = unit_circle(56)
        hair = np.concatenate((circle[26:] * 1.06, [(0.75, -0.25), (0.3, -0.52), (-0.6, -0.3)]))
        face = np.array([(-0.32, 0.08), (0.38, 0.08), (-0.2, 0.48), (0.03, 0.58), (0.26, 0.48)])
        hair, face = (
            head - (part[:, :1] * normals(up) + part[:, 1:] * up) * radius for part in (hair, face)
        )
        yield Circle(head, radius, colour["skin"])
        yield Polygon(hair, colour["hair"])
        yield Circle(face[:2], 2 * u, shade(colour["hair"], -0.6))
        yield Stroke(curve(face[2:], 7), 1.5 * u, shade(colour["hair"], -0.3))

    def arm(self, side: str, light: float) -> Iterator[Shape]:
        neck, elbow, hand = self.mesh.points[[1, NUMBER[f"{side}-elbow"], NUMBER[f"{side}-hand"]]]
        skin, shirt = (shade(self.colour[name], light) for name in ("skin", "shirt"))
        shoulder, cuff = neck + (elbow - neck) * 0.25, neck + (elbow - neck) * 0.72
        yield Line(
            (shoulder, elbow, hand), (elbow, hand, hand), np.array((11, 10, 13)) * self.unit, skin
        )
        yield Line(shoulder, cuff, 14.5 * self.unit, shirt)

    def leg(self, side: str, light: float) -> Iterator[Shape]:
        hip, knee, foot = self.mesh.points[[2, NUMBER[f"{side}-knee"], NUMBER[f"{side}-foot"]]]
        trousers, shoe = (shade(self.colour[name], light) for name in ("trousers", "shoes"))
        toe = foot + normals(foot - knee) * (self.unit * (10 if side == "right" else -10))
        toe[1] = min(toe[1], self.floor - 6 * self.unit)
        ankle = foot + (knee - foot) * 0.12
        yield Line((hip, knee), (knee, ankle), np.array((18, 14.5)) * self.unit, trousers)
        yield Line(foot, toe, 12.5 * self.unit, shoe)


def numbers(links: list[tuple[str, str]] | list[tuple[str, str, int]]) -> list[list[int]]:
    return [[NUMBER[link[0]] for link in links], [NUMBER[link[1]] for link in links]]
