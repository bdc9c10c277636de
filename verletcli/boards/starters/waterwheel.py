from verletcli.kit import Board, Fluid, Real, Scene, Solid, block, pairs, unit_circle

# One paddle with a lip, as seen on the right of the hub, for a wheel of radius 1.
PADDLE = [(0.3, -0.03), (0.84, -0.03), (0.97, -0.24), (1.02, -0.21), (0.87, 0.03), (0.3, 0.03)]


class Waterwheel(Board):
    """Liquid pours from a chute, and turns a hinged wheel."""

    damping = Real(0.99, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    colours = {"wood": ("#d4a566", "#b57f36")}

    def build(self) -> None:
        scene = self.add(Scene(walls=(0, -400, self.width, self.height)))
        radius = min(0.31 * self.height, 0.36 * self.width)
        x, y = 0.52 * self.width, 0.62 * self.height
        end, lip = x - 0.3 * radius, y - radius - 30
        self.spout = (end - radius, lip - 0.25 * radius - 20)
        chute = [(-9, lip - end / 4), (end, lip), (end, lip + 12), (-9, lip + 12 - end / 4)]
        scene.add(Solid(0, 0, corners=chute, fixed=True))
        legs = [(-8, 0), (8, 0), (40, self.height - y + 9), (-40, self.height - y + 9)]
        scene.add(Solid(x, y, corners=legs, fixed=True, group=1))
        outline = [(u * c - v * s, u * s + v * c) for c, s in unit_circle(10) for u, v in PADDLE]
        corners = [(radius * u, radius * v) for u, v in outline]
        wheel = Solid(x, y, corners=corners, density=0.3, colour="wood", name="wheel", group=1)
        scene.hinge(scene.add(wheel), (x, y))
        water = block((max(end - 2.3 * radius, 4), -0.25 * radius), (end, 0), radius / 24)
        water += pairs(0, lip - 0.25 * (end - water[:, 0]))
        self.water = scene.add(Fluid(water, spacing=radius / 24))

    def step(self) -> None:
        # What reaches the floor goes back to the chute, a little at a time.
        points, (x, y), spacing = self.water.points.copy(), self.spout, self.water.spacing
        for place, drop in enumerate((points[:, 1] > self.height - spacing).nonzero()[0][:4]):
            points[drop] = (x + spacing * (2 * place + self.random.uniform()), y)
            self.water.velocities[drop] = (90, 60)
        self.water.points = points
        super().step()
