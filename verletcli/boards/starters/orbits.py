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
    placed,
    sin,
)

# In metres, kilograms and seconds. The suns are immensely dense, so that a year takes seconds.
G = 6.674e-11
SUNS_MASS, PLANET_MASS = 9e10, 1.8e6
SUN_GAP = 0.48
SUN_RADIUS = 0.21  # Of a sun that had all the mass.
FIRST_ORBIT = 1.3  # Much nearer than this, the suns would fling a planet out.
ORBIT_GAP = 0.24
PLANET_RADII = (0.06, 0.08, 0.065, 0.1, 0.075)
PLANET_COLOURS = ("rose", "teal", "coral", "sky", "violet")
GOLDEN_ANGLE = 0.382 * tau  # Its multiples spread evenly round a circle.
STAR_COUNT = 400
GLOW_RADII = (26, 32, 38, 46, 57)  # A board's own shapes are in pixels.


class Orbits(Board):
    """Two suns circle each other and planets circle both, as each pulls on all the rest."""

    planets = Whole(5, 0, 8, "planets round the suns", rebuilds=True)
    companion = Real(0.35, 0.05, 0.5, "the smaller sun's share of their mass", rebuilds=True)
    launch = Real(1, 0.7, 1.5, "a planet's speed, as a multiple of a circle's", rebuilds=True)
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
        self.scene = self.add(Scene(metre=100, gravity=0, attraction=G))
        self.suns = [
            self.add_sun("sun", share=1 - self.companion, bearing=0),
            self.add_sun("companion", share=self.companion, bearing=tau / 2),
        ]
        self.add(Trail(*self.suns, seconds=0.5, width=4))
        for index in range(self.planets):
            self.add(Trail(self.add_planet(index), seconds=3.5, width=4))

        # The camera adds a margin, which has room for the last orbit.
        reach = FIRST_ORBIT + (self.planets - 2) * ORBIT_GAP
        self.add(Camera(follow=[(-reach, -reach), (reach, reach)], zoom=1.5 * self.unit))
        self.scatter_stars(self.width / self.unit, self.height / self.unit)

    def add_sun(self, name: str, share: float, bearing: float) -> Solid:
        """The suns circle their centre of mass, so the lighter one is farther out and faster."""
        speed = (1 - share) * sqrt(G * SUNS_MASS / SUN_GAP)
        radius, mass = SUN_RADIUS * sqrt(share), SUNS_MASS * share
        sun = Solid(0, 0, radius=radius, mass=mass, colour=name, name=name)
        return self.put_in_orbit(sun, (1 - share) * SUN_GAP, bearing, speed)

    def add_planet(self, index: int) -> Solid:
        distance = FIRST_ORBIT + index * ORBIT_GAP
        speed = self.launch * sqrt(G * SUNS_MASS / distance)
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
        # Faint discs add up to a brighter middle.
        glow = [Circle((0, 0), radius, fade(self.colour["sun"], 0.06)) for radius in GLOW_RADII]
        for sun in self.suns:
            yield from placed(glow, sun, scale=sun.radius / SUN_RADIUS)
        yield from super().shapes()
