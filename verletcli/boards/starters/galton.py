from verletcli.kit import Board, Camera, Real, Scene, Solid, Whole, mix

# The machine has one size, and the camera fits it to the field. Its floor is at y = 0.
LEAST_WIDTH, HEIGHT, FLOOR_DEPTH = 340, 400, 14
PITCH = 30  # From one peg to the next, and from one bin to the next.
BIN_DEPTH = 190
PEG_ROWS, ROW_GAP, PEG_RADIUS = 5, 32, 3
BALL_RADIUS = 4.8
STREAM_GAP = 14 * PITCH  # A wide field has several streams of balls, this far apart.
LANES = 2  # Balls side by side in each stream.
NUDGE = 1.5  # The most that a ball starts out of line, so that each takes its own way down.
QUEUE_GAP = 2 * (BALL_RADIUS + NUDGE)
TINTS = 8  # A few flat colours make clear layers, and a small GIF.


def centred(middle: float, count: int, gap: float) -> list[float]:
    """The x of each thing in an evenly spaced row."""
    return [middle + (index - (count - 1) / 2) * gap for index in range(count)]


class Galton(Board):
    """Balls fall through rows of pegs, and heap up in a bell curve."""

    # With `fills`, the default grows with the field's width.
    balls = Whole(200, 1, 900, "how many balls fall", rebuilds=True, fills="width")
    # Heavy damping makes a ball forget its last bounce, so each peg is a fresh toss of a coin.
    damping = Real(0.8, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    gravity = Real(8000, 0, 9000, "downward pull, in pixels a second squared")
    # A pair is for the dark theme, and then the light.
    colours = {"ball": ("#f7b955", "#e39a1f"), "late": ("#f2649b", "#e0447f")}
    demo = """
        repeat forever
          wait 3.3s
          reset over 0.7s
        end
    """

    def build(self) -> None:
        self.scene = self.add(Scene())
        self.middle = self.width / 2
        zoom = min(self.width / LEAST_WIDTH, self.height / HEIGHT)
        # Its lower bound keeps the floor at the foot of the picture.
        self.add(Camera((self.middle, 0), zoom=zoom, bounds=(None, None, None, FLOOR_DEPTH)))
        seen_width = self.width / zoom
        # An odd number of bins puts one in the middle.
        bins = 2 * int(seen_width / PITCH / 2) + 1
        self.add_bins(bins)
        self.add_pegs(bins)
        self.queue_balls(streams=max(int(seen_width / STREAM_GAP), 1))

    def add_bins(self, bins: int) -> None:
        slab = ((bins + 2) * PITCH, 2 * FLOOR_DEPTH)
        self.scene.add(Solid(self.middle, FLOOR_DEPTH, size=slab, fixed=True))
        for x in centred(self.middle, bins + 1, PITCH):
            # A round top gives a ball nowhere to perch.
            self.scene.add(Solid(x, -BIN_DEPTH / 2, size=(2, BIN_DEPTH), capsule=True, fixed=True))

    def add_pegs(self, bins: int) -> None:
        for row in range(1, PEG_ROWS + 1):
            y = -BIN_DEPTH - row * ROW_GAP
            # Every other row has one more peg, which puts its pegs over the gaps below.
            for x in centred(self.middle, bins if row % 2 else bins + 1, PITCH):
                self.scene.add(Solid(x, y, radius=PEG_RADIUS, fixed=True))

    def queue_balls(self, streams: int) -> None:
        """Stacks the balls in lanes above the pegs."""
        lanes = []
        for stream in centred(self.middle, streams, STREAM_GAP):
            lanes += centred(stream, LANES, QUEUE_GAP)
        front = -BIN_DEPTH - (PEG_ROWS + 1) * ROW_GAP
        for index in range(self.balls):
            place, lane = divmod(index, len(lanes))
            x = lanes[lane] + self.random.uniform(-NUDGE, NUDGE)
            y = front - place * QUEUE_GAP
            layer = index * TINTS // self.balls
            paint = mix(self.colour["ball"], self.colour["late"], layer / (TINTS - 1))
            self.scene.add(Solid(x, y, radius=BALL_RADIUS, friction=0, colour=paint))
