from verletcli.kit import Board, Forces, Graph, Real, Scene, Solid, cos, hypot, sin

METRE, TILT = 50, 0.35  # Pixels in a metre, and the slope in radians.


class Slope(Board):
    friction = Real(0.25, 0, 1, "the coefficient of friction", rebuilds=True)

    def build(self):
        scene = self.add(Scene(gravity=9.8 * METRE))
        scene.add(Solid(130, 180, size=(2000, 20), angle=TILT, fixed=True))
        x, y = 130 + 30 * sin(TILT), 180 - 30 * cos(TILT)  # Resting on the slope's top.
        self.block = Solid(x, y, size=(60, 40), angle=TILT, mass=2, friction=self.friction)
        self.block.colour = "slategrey"
        self.add(Forces(scene.add(self.block), metre=METRE))
        self.add(Graph("speed", unit="m/s", limits=(0, 5)))

    def stats(self):
        return {"speed": hypot(self.block.vx, self.block.vy) / METRE}
