"""The impulses that stop two solids at one point of contact."""

from verletcli.physics.solids import Solid, Touch

# Slower approaches than this (pixels a second) are resting contacts, which do not bounce.
_IMPACT_SPEED = 45.0
# Solids may overlap this much, so that a resting contact is not lost and found every step.
_ALLOWED_OVERLAP = 0.05
# A gap this small counts as none. Chasing it shut would feed a rocking stack.
_TOUCHING = 0.08
_OVERLAP_REMOVED = 0.6


class Contact:
    """Arms and normals are all in the field's frame, whichever way the solids have turned."""

    __slots__ = (
        *("a", "b", "nx", "ny", "gap", "light_a", "light_b", "easy_a", "easy_b"),
        *("lever_a", "lever_b", "roll_a", "roll_b", "mass", "slide_mass", "approach", "allowed"),
        *("pressed", "rubbed", "start"),
    )

    def __init__(self, a: Solid, b: Solid, touch: Touch, interval: float) -> None:
        self.a, self.b = a, b
        nx, ny, x, y, self.gap, _ = touch
        self.nx, self.ny = nx, ny
        self.light_a, self.easy_a = 1 / a.mass, 1 / a.inertia
        self.light_b, self.easy_b = 1 / b.mass, 1 / b.inertia
        ax, ay, bx, by = x - a.x, y - a.y, x - b.x, y - b.y
        # Each arm crossed with the normal, and with the tangent (-ny, nx).
        self.lever_a = lever_a = ax * ny - ay * nx
        self.lever_b = lever_b = bx * ny - by * nx
        self.roll_a = roll_a = ax * nx + ay * ny
        self.roll_b = roll_b = bx * nx + by * ny
        light = self.light_a + self.light_b
        self.mass = 1 / (light + lever_a * lever_a * self.easy_a + lever_b * lever_b * self.easy_b)
        self.slide_mass = 1 / (
            light + roll_a * roll_a * self.easy_a + roll_b * roll_b * self.easy_b
        )
        self.approach = -self._parting()
        # Solids that are still apart may close the gap, and no more: nothing tunnels.
        self.allowed = self.gap / interval if self.gap > _TOUCHING else 0.0
        self.pressed = self.rubbed = 0.0
        self.start = self._separation()

    @property
    def is_impact(self) -> bool:
        return self.approach > _IMPACT_SPEED and self.pressed > 0

    def resume(self, last: "Contact") -> None:
        """Starts from the last step's impulses, which lets a stack stand on few passes."""
        if not last.is_impact:
            self.pressed, self.rubbed = last.pressed, last.rubbed
            self._apply(last.pressed, last.rubbed)

    def solve(self, friction: float) -> None:
        a, b, nx, ny = self.a, self.b, self.nx, self.ny
        vx, vy = b.vx - a.vx, b.vy - a.vy
        parting = vx * nx + vy * ny + b.spin * self.lever_b - a.spin * self.lever_a
        pressed = self.pressed - (parting + self.allowed) * self.mass
        if pressed <= 0:
            if not self.pressed:
                return
            pressed = 0.0
        press = pressed - self.pressed
        spin_a = a.spin - press * self.lever_a * self.easy_a
        spin_b = b.spin + press * self.lever_b * self.easy_b
        sliding = vy * nx - vx * ny + spin_b * self.roll_b - spin_a * self.roll_a
        rubbed, most = self.rubbed - sliding * self.slide_mass, friction * pressed
        rubbed = most if rubbed > most else -most if rubbed < -most else rubbed
        self._apply(press, rubbed - self.rubbed)
        self.pressed, self.rubbed = pressed, rubbed

    def solve_with(self, other: "Contact") -> None:
        """Presses on both ends of one face at once. Taken in turn, they rock a stack over."""
        coupling = self.light_a + self.light_b
        coupling += self.lever_a * other.lever_a * self.easy_a
        coupling += self.lever_b * other.lever_b * self.easy_b
        own, others = 1 / self.mass, 1 / other.mass
        determinant = own * others - coupling * coupling
        # Ends that nearly coincide are as good as one contact.
        if determinant > 1e-3 * own * others:
            first, second = self._parting() + self.allowed, other._parting() + other.allowed
            press = (coupling * second - others * first) / determinant
            other_press = (coupling * first - own * second) / determinant
            if self.pressed + press > 0 and other.pressed + other_press > 0:
                self._press(press)
                other._press(other_press)

    def rebound(self, restitution: float) -> None:
        """From now on, solving parts the solids rather than stop them."""
        self.allowed = -restitution * self.approach

    def separate(self) -> None:
        """Moves the solids out of each other without giving them speed."""
        overlap = self.start - self._separation() - self.gap - _ALLOWED_OVERLAP
        if overlap > 0:
            a, b = self.a, self.b
            shove = overlap * _OVERLAP_REMOVED * self.mass
            a.x -= self.nx * shove * self.light_a
            a.y -= self.ny * shove * self.light_a
            a.angle -= self.lever_a * shove * self.easy_a
            b.x += self.nx * shove * self.light_b
            b.y += self.ny * shove * self.light_b
            b.angle += self.lever_b * shove * self.easy_b

    def _separation(self) -> float:
        a, b = self.a, self.b
        apart = (b.x - a.x) * self.nx + (b.y - a.y) * self.ny
        return apart + b.angle * self.lever_b - a.angle * self.lever_a

    def _parting(self) -> float:
        a, b = self.a, self.b
        apart = (b.vx - a.vx) * self.nx + (b.vy - a.vy) * self.ny
        return apart + b.spin * self.lever_b - a.spin * self.lever_a

    def _press(self, press: float) -> None:
        self._apply(press, 0.0)
        self.pressed += press

    def _apply(self, press: float, rub: float) -> None:
        a, b = self.a, self.b
        x, y = self.nx * press - self.ny * rub, self.ny * press + self.nx * rub
        a.vx -= x * self.light_a
        a.vy -= y * self.light_a
        a.spin -= (self.lever_a * press + self.roll_a * rub) * self.easy_a
        b.vx += x * self.light_b
        b.vy += y * self.light_b
        b.spin += (self.lever_b * press + self.roll_b * rub) * self.easy_b
