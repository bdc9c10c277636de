from verletcli.kit import Board, Circle


class Fall(Board):
    """It has no scene, so no later change to the physics can move it."""

    def build(self):
        self.x, self.y = 60.0, 40.0
        self.vx = 60

    def step(self):
        self.x, self.y = self.x + self.vx * self.dt, self.y + 80 * self.dt
        if self.pointer.pressed:
            self.x = self.pointer.x

    def positions(self):
        return [(self.x, self.y), (self.vx, 0)]

    def shapes(self):
        yield Circle((self.x, self.y), 30, "#ff8000")
