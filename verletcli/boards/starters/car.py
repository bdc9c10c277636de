from collections.abc import Iterator

from verletcli.kit import (
    Board,
    Camera,
    Circle,
    Line,
    Polygon,
    Real,
    Scene,
    Shape,
    Solid,
    ground,
    placed,
    shade,
    unit_circle,
)

# The car starts at x = 0. The road is at y = 0, so what stands on it has a y below 0.
ROAD_START, ROAD_END = -1500, 4500
SKY = -2000
GROUND_DEPTH = 44
GRAVITY_SHARE = 0.6  # Weak gravity makes for a long jump.
VIEW = 330  # How much of the world the shorter side of the picture shows.

RAMP_AT = 130
RAMP = [(0, 0), (50, -5), (100, -17), (150, -36), (190, -56), (190, 0)]
HUMPS_AT = (1000, 1300, 1900, 2200, 2500)
HUMP = [(-80, 0), (-40, -14), (-14, -20), (14, -20), (40, -14), (80, 0)]
WALL_AT = 400
WALL_ROWS, WALL_COLUMNS = 6, 2
CRATE = 26
WOODS = ("#d9a662", "#c48f45")
TREE_GAP = 230
TREE_SIZES = (1.0, 1.5, 0.8, 1.25)

# These are measured from the middle of the car.
BODY = [(-58, 6), (-58, -14), (-40, -18), (-26, -42), (14, -42), (32, -18), (58, -11), (60, 6)]
BACK_WINDOW = [(-33, -20), (-23, -37), (-8, -37), (-8, -20)]
FRONT_WINDOW = [(-3, -20), (-3, -37), (11, -37), (24, -20)]
HEADLAMP = (53, -6)
AXLES = (-40, 42)

RIDE_HEIGHT = 42
WHEEL_RADIUS = 21
SPRING_TRAVEL = 10
TORQUE = 1.5e7  # The most that each wheel's motor can give.


class Car(Board):
    """A car on springs jumps off a ramp, and through a wall of crates."""

    speed = Real(18, -30, 30, "how fast the wheels turn, in radians a second", rebuilds=True)
    damping = Real(0.998, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    # A pair is for the dark theme, and then the light.
    colours = {
        "paint": ("#f7705f", "#e5533f"),
        "tyre": ("#66719a", "#3a4158"),
        "glass": "#c6e6fb",
        "tree": ("#17252d", "#e2e9d3"),
    }

    def build(self) -> None:
        walls = (ROAD_START, SKY, ROAD_END, 0)
        self.scene = self.add(Scene(gravity=GRAVITY_SHARE * self.gravity, walls=walls))
        self.scene.add(Solid(RAMP_AT, 0, corners=RAMP, fixed=True))
        for x in HUMPS_AT:
            self.scene.add(Solid(x, 0, corners=HUMP, fixed=True))
        self.stack_crates()
        car = self.add_car()

        zoom = min(self.width, self.height) / VIEW
        bounds = (ROAD_START, None, ROAD_END, GROUND_DEPTH)
        self.add(Camera(follow=car, zoom=zoom, lag=0.05, bounds=bounds))

    def stack_crates(self) -> None:
        """They are light and slippery, so that they scatter and do not stop the car."""
        for row in range(WALL_ROWS):
            for column in range(WALL_COLUMNS):
                x, y = WALL_AT + column * CRATE, -(row + 0.5) * CRATE
                crate = Solid(x, y, size=(CRATE, CRATE), density=0.02, friction=0.1)
                crate.colour = WOODS[(row + column) % len(WOODS)]
                self.scene.add(crate)

    def add_car(self) -> Solid:
        """It is already rolling at full speed."""
        car = self.scene.add(Solid(0, -RIDE_HEIGHT, corners=BODY, colour="paint", name="car"))
        car.vx = self.speed * WHEEL_RADIUS
        # A polygon's own x and y are its centre of mass, so keep its middle as a spot.
        # `at` fixes that place in the field to the car, so that it moves with it from now on.
        self.middle = car.at(0, -RIDE_HEIGHT)
        self.wheels: list[Solid] = []
        travel = (-SPRING_TRAVEL, SPRING_TRAVEL)
        for x in AXLES:
            wheel = Solid(x, -WHEEL_RADIUS, radius=WHEEL_RADIUS, friction=1.5, colour="tyre")
            wheel.vx, wheel.spin = car.vx, self.speed
            self.scene.add(wheel)
            axle = self.scene.wheel(wheel, car, limits=travel, motor=self.speed, strength=TORQUE)
            axle.colour = "transparent"
            self.wheels.append(wheel)
        return car

    def shapes(self) -> Iterator[Shape]:
        for index, x in enumerate(range(ROAD_START, ROAD_END, TREE_GAP)):
            yield from placed(self.tree(), (x, 0), scale=TREE_SIZES[index % len(TREE_SIZES)])
        yield from ground(self, 0)
        yield from super().shapes()
        yield from placed(self.trim(), self.middle)
        for wheel in self.wheels:
            yield from placed(self.wheel_face(), wheel)

    def tree(self) -> Iterator[Shape]:
        yield Line((0, 0), (0, -60), 8, self.colour["tree"])
        yield Circle([(-22, -72), (22, -76), (0, -104)], 30, self.colour["tree"])

    def trim(self) -> Iterator[Shape]:
        yield Polygon(BACK_WINDOW, self.colour["glass"])
        yield Polygon(FRONT_WINDOW, self.colour["glass"])
        yield Circle(HEADLAMP, 3.5, shade(self.colour["glass"], 0.6))

    def wheel_face(self) -> Iterator[Shape]:
        yield Circle((0, 0), WHEEL_RADIUS, self.colour["tyre"])
        yield Circle((0, 0), 12, self.colour["glass"])
        yield Circle(unit_circle(5) * 7, 2.2, self.colour["tyre"])
