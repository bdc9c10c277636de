"""A rope bridge that carries a ball."""

from verletcli.kit import Board, Line, Real, Scene, Solid, Stroke, chain, shade

PLANKS = 18
PLANK_MASS = 300


class Bridge(Board):
    """A rope bridge; drop the ball on it, or pull a plank."""

    weight = Real(6, 0.5, 30, "the ball's mass, in planks", rebuilds=True)
    damping = Real(0.995, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    colours = {"plank": "#d4a566", "ball": "#f7705f"}
    demo = """
        repeat forever
          wait 1.8s
          move @ball over 0.4s ease out
          down
          move 480 70 over 0.7s ease in-out
          wait 0.2s
          up
        end
    """

    def build(self):
        width, height, level = self.width, self.height, self.height * 0.5
        scene = self.add(Scene(walls=(0, -height, width, height)))
        for edge, x in ((-9, 70), (width + 9, width - 70)):
            cliff = [(edge, level), (x, level), ((x + edge) / 2, height + 9), (edge, height + 9)]
            scene.add(Solid(0, 0, corners=cliff, fixed=True, group=1))

        ends = (70, level + 5), (width - 70, level + 5)
        self.deck = scene.add(chain(*ends, PLANKS + 1, slack=1.04, mass=PLANK_MASS, group=1))
        self.deck.thickness, self.deck.colour = 10, "transparent"
        self.deck.pin(0, -1)

        density = self.weight * PLANK_MASS / (3.1416 * 24 * 24)
        scene.add(Solid(150, 70, radius=24, density=density, colour="ball", name="ball"))

    def handles(self):
        return {**super().handles(), "middle": self.deck.points[PLANKS // 2]}

    def stats(self):
        return {"sag": self.deck.points[:, 1].max() - self.deck.points[0, 1]}

    def shapes(self):
        deck, wood = self.deck.points, self.colour["plank"]
        rail, plank = deck - (0, 42), deck[1:] - deck[:-1]
        yield Line(deck, rail, 1.5, shade(wood, -0.5))
        yield Stroke(rail, 3, shade(wood, -0.2))
        yield Line(deck[[0, -1]], rail[[0, -1]] - (0, 8), 8, self.colour["fixture"])
        yield Stroke(deck, 3, shade(wood, -0.5))
        yield Line(deck[:-1] + plank * 0.08, deck[1:] - plank * 0.08, 10, wood, round_ends=False)
        yield from super().shapes()
