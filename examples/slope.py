from verletcli.kit import Board, Forces, Graph, Real, Scene, Solid, cos, hypot, sin

TILT = 0.35  # In radians.


class Slope(Board):
    friction = Real(0.25, 0, 1, "the coefficient of friction", rebuilds=True)

    def build(self):
        scene = self.add(Scene(metre=50))
        scene.add(Solid(2.6, 3.6, size=(40, 0.4), angle=TILT, fixed=True))
        x, y = 2.6 + 0.6 * sin(TILT), 3.6 - 0.6 * cos(TILT)  # Resting on the slope's top.
        self.block = Solid(x, y, size=(1.2, 0.8), angle=TILT, mass=2, friction=self.friction)
        self.block.colour = "slategrey"
        self.add(Forces(scene.add(self.block)))
        self.add(Graph("speed", unit="m/s", limits=(0, 5)))

    def stats(self):
        return {"speed": hypot(self.block.vx, self.block.vy)}
