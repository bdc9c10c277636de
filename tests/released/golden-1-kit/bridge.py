"""A rope bridge that carries a ball."""

from verletcli.kit import Board, Circle, Line, Mesh, Polygon, Real, Stroke, chain, shade

RADIUS = 24
PLANKS = 18


class Bridge(Board):
    """A rope bridge; drop the ball on it, or pull a plank."""

    weight = Real(6, 0.5, 30, "the ball's mass, in planks", rebuilds=True)
    colours = {"plank": "#d4a566", "ball": "#f7705f"}
    demo = """
        repeat forever
          wait 1.8s
          move @ball over 0.4s ease out
          down
          move 480 70 over 0.7s ease in-out
          up
        end
    """

    def build(self):
        level = self.height * 0.5
        self.deck = self.add(chain((70, level), (self.width - 70, level), PLANKS + 1, slack=1.02))
        self.deck.pin(0, -1)
        self.ball = self.add(Mesh([(150, 70)], mass=self.weight))

    def step(self):
        self.ball.step(self.dt, gravity=self.gravity, damping=0.998)
        self.deck.step(
            self.dt, gravity=self.gravity, damping=self.damping, passes=12, constrain=self.carry
        )

    def carry(self):
        self.deck.bump(self.ball, RADIUS + 5)
        self.ball.confine(70, 0, self.width - 70, self.height, margin=RADIUS)

    def handles(self):
        return {"ball": self.ball.points[0], "middle": self.deck.points[PLANKS // 2]}

    def stats(self):
        return {"sag": self.deck.points[:, 1].max() - self.deck.points[0, 1]}

    def shapes(self):
        deck, ball, wood = self.deck.points, self.ball.points[0], self.colour["plank"]
        rail, plank = deck - (0, 42), deck[1:] - deck[:-1]
        for (x, y), edge in ((deck[0], 0), (deck[-1], self.width)):
            cliff = [(edge, y), (x, y), (x + (edge - x) * 0.5, self.height), (edge, self.height)]
            yield Polygon(cliff, shade(self.colour["fixture"], -0.45))
        yield Line(deck, rail, 1.5, shade(wood, -0.5))
        yield Stroke(rail, 3, shade(wood, -0.2))
        yield Line(deck[[0, -1]], rail[[0, -1]] - (0, 8), 8, self.colour["fixture"])
        yield Circle(ball, RADIUS, self.colour["ball"])
        yield Circle(ball - 8, 6, shade(self.colour["ball"], 0.6))
        yield Stroke(deck, 3, shade(wood, -0.5))
        yield Line(deck[:-1] + plank * 0.08, deck[1:] - plank * 0.08, 10, wood, round_ends=False)
