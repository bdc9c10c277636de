"""Solids in a box: the kit's first way to collide them, which is now a scene with walls."""

from collections.abc import Callable, Iterable

from verletcli.maths.portable import Floats
from verletcli.physics.body import Body
from verletcli.physics.scene import Scene
from verletcli.physics.solid import Solid


class World(Body):
    """Solids that fall and collide inside a box. A `Scene` does all of this, and more.

    Args:
        solids: The solids. They stay in the list `solids`, which the board may change.
        left: The box's left side.
        top: Its top.
        right: Its right side.
        bottom: Its floor.
    """

    def __init__(
        self, solids: Iterable[Solid], left: float, top: float, right: float, bottom: float
    ) -> None:
        self.solids = list(solids)
        self._scene = Scene(walls=(left, top, right, bottom))

    def step(
        self,
        dt: float,
        *,
        gravity: float = 0.0,
        damping: float = 1.0,
        restitution: float = 0.5,
        friction: float = 0.4,
        impact_spin: float = 1.0,
        push: Callable[[float], None] | None = None,
    ) -> None:
        """Moves the solids on.

        Args:
            dt: The seconds to move them on by.
            gravity: The downward pull, in pixels a second squared.
            damping: The share of its speed that a solid keeps each 1/60 s.
            restitution: The share of its speed that a hit gives back.
            friction: The grip between surfaces.
            impact_spin: Scales the spin that an off-centre hit gives. 1 is true to life.
            push: A function that is called with `dt` first, to change the solids' velocities.
        """
        if push:
            push(dt)
        scene = self._current()
        scene.gravity, scene.damping, scene.impact_spin = gravity, min(damping, 1), impact_spin
        for solid in self.solids:
            solid.restitution, solid.friction = min(restitution, 1), friction
        if dt:
            scene.step(dt)

    def kinetic_energy(self) -> float:
        """The solids' energy of motion."""
        return self._current().energy(kinetic_only=True)

    def positions(self) -> Floats:
        """The centre of each solid."""
        return self._current().positions()

    def state(self) -> list[Floats]:
        """Where each solid is, and how it moves."""
        return self._current().state()

    def restore(self, state: list[Floats]) -> None:
        """Goes back to a `state` that it once had."""
        self._current().restore(state)

    def distance_to(self, x: float, y: float) -> float:
        """From the place (`x`, `y`) to the nearest solid."""
        return self._current().distance_to(x, y)

    def hold(self, x: float, y: float) -> None:
        """Takes hold of the solid nearest (`x`, `y`)."""
        self._current().hold(x, y)

    def drag(self, x: float, y: float) -> None:
        """Says that the hand will be at (`x`, `y`) by the end of the next step."""
        self._scene.drag(x, y)

    def let_go(self, vx: float, vy: float) -> None:
        """Throws what is held, at (`vx`, `vy`) pixels a second."""
        self._scene.let_go(vx, vy)

    def _current(self) -> Scene:
        """The scene, with what is in `solids` now."""
        scene = self._scene
        if scene.solids != self.solids:
            pairs = enumerate(zip(scene.solids, self.solids, strict=False))
            same = next(
                (n for n, (a, b) in pairs if a is not b), min(len(scene.solids), len(self.solids))
            )
            for solid in scene.solids[same:]:
                scene.remove(solid)
            for solid in self.solids[same:]:
                # A board may hand a solid from one world to another.
                if host := solid._host:
                    host.remove(solid)
                scene.add(solid)
        return scene
