from collections.abc import Iterator
from math import sqrt, tau

from verletcli.kit import (
    Board,
    Camera,
    Circle,
    Real,
    Scene,
    Shape,
    Solid,
    Trail,
    Whole,
    cos,
    fade,
    sin,
)

ATTRACTION = 6_000_000  # Newton's G, in pixels, seconds and the mass of the two suns together.
SUN_GAP = 48
SUN_RADIUS = 21  # Of a sun that had all the mass.
PLANET_MASS = 0.00002
FIRST_ORBIT = 130  # Much nearer than this, the suns would fling a planet out.
ORBIT_GAP = 24
PLANET_RADII = (6, 8, 6.5, 10, 7.5)
PLANET_COLOURS = ("rose", "teal", "coral", "sky", "violet")
GOLDEN_ANGLE = 0.382 * tau  # Its multiples spread evenly round a circle.
STAR_COUNT = 140
GLOW_SIZES = (1.25, 1.5, 1.8, 2.2, 2.7)


class Orbits(Board):
    """Two suns circle each other and planets circle both, as each pulls on all the rest."""

    planets = Whole(5, 0, 8, "planets round the suns", rebuilds=True)
    companion = Real(0.35, 0.05, 0.5, "the smaller sun's share of their mass", rebuilds=True)
    launch = Real(1, 0.7, 1.5, "a planet's speed, as a multiple of a circle's", rebuilds=True)
    gravity = Real(0, 0, 900, "downward pull, in pixels a second squared")
    # A pair is for the dark theme, and then the light.
    colours = {
        "sun": ("#ffd166", "#f0a91f"),
        "companion": ("#ff9a5c", "#ee7433"),
        "rose": ("#f2649b", "#e0447f"),
        "teal": ("#3fd0b8", "#14a08c"),
        "coral": ("#f7705f", "#e5533f"),
        "sky": ("#62b3f5", "#2f86d6"),
        "violet": ("#a48bf5", "#7a5de0"),
    }

    def build(self) -> None:
        self.scene = self.add(Scene(attraction=ATTRACTION))
        self.suns = [
            self.add_sun("sun", mass=1 - self.companion, bearing=0),
            self.add_sun("companion", mass=self.companion, bearing=tau / 2),
        ]
        self.add(Trail(*self.suns, seconds=0.5, width=4))
        for index in range(self.planets):
            self.add(Trail(self.add_planet(index), seconds=3.5, width=4))

        system_width = 2 * (FIRST_ORBIT + self.planets * ORBIT_GAP)
        zoom = min(self.width, self.height) / system_width
        self.add(Camera(follow=(0, 0), zoom=zoom))
        self.scatter_stars(self.width / zoom / 2, self.height / zoom / 2)

    def add_sun(self, name: str, mass: float, bearing: float) -> Solid:
        """The suns circle their centre of mass, so the lighter one is farther out and faster."""
        other_mass = 1 - mass
        speed = other_mass * sqrt(ATTRACTION / SUN_GAP)
        sun = Solid(0, 0, radius=SUN_RADIUS * sqrt(mass), mass=mass, colour=name, name=name)
        return self.put_in_orbit(sun, other_mass * SUN_GAP, bearing, speed)

    def add_planet(self, index: int) -> Solid:
        distance = FIRST_ORBIT + index * ORBIT_GAP
        speed = self.launch * sqrt(ATTRACTION / distance)
        radius = PLANET_RADII[index % len(PLANET_RADII)]
        colour = PLANET_COLOURS[index % len(PLANET_COLOURS)]
        planet = Solid(0, 0, radius=radius, mass=PLANET_MASS, colour=colour)
        return self.put_in_orbit(planet, distance, index * GOLDEN_ANGLE, speed)

    def put_in_orbit(self, body: Solid, distance: float, bearing: float, speed: float) -> Solid:
        """Sets it moving clockwise about (0, 0), at right angles to the line from there."""
        body.x, body.y = distance * cos(bearing), distance * sin(bearing)
        body.vx, body.vy = -speed * sin(bearing), speed * cos(bearing)
        return self.scene.add(body)

    def scatter_stars(self, across: float, down: float) -> None:
        uniform = self.random.uniform
        self.stars = [(uniform(-across, across), uniform(-down, down)) for _ in range(STAR_COUNT)]
        self.star_radii = [uniform(0.5, 1.4) for _ in self.stars]

    def shapes(self) -> Iterator[Shape]:
        yield Circle(self.stars, self.star_radii, fade(self.colour["ink"], 0.4))
        for sun in self.suns:
            yield from self.glow(sun)
        yield from super().shapes()

    def glow(self, sun: Solid) -> Iterator[Shape]:
        """Faint discs, which add up to a brighter middle."""
        for size in GLOW_SIZES:
            yield Circle((sun.x, sun.y), size * sun.radius, fade(self.colour["sun"], 0.06))
