"""Solids in a world. Its parameter and its method have names that a later Board may want."""

from verletcli.kit import Board, Solid, Whole, World, ground, solid_shapes


class Crates(Board):
    """Crates and a ball that fall on a floor."""

    scene = Whole(3, 1, 9, "crates in the scene", rebuilds=True)

    def build(self):
        crates = [Solid(200 + 70 * n, 250, size=(50, 40), angle=n / 5) for n in range(self.scene)]
        ball = Solid(100, 100, radius=24, density=3)
        self.world = self.add(World([ball, *crates], 0, 0, self.width, 340))

    def step(self):
        self.world.step(self.dt, gravity=self.gravity, restitution=0.3, friction=0.5)

    def energy(self):
        return self.world.solids[0].vy

    def stats(self):
        return {"falling": self.energy()}

    def shapes(self):
        yield from ground(self, 340)
        yield from solid_shapes(self.world.solids, self.colour["fixture"])
