from verletcli.kit import Board, Paint, Real, Scene, Solid, Whole, hypot, log, mix, spread


class Beads(Board):
    """A string of beads, inside longer ones; drag any bead."""

    beads = Whole(11, 1, 60, "beads on the shortest string", rebuilds=True, fills="area")
    strings = Whole(3, 1, 6, "strings, one inside another", rebuilds=True)
    damping = Real(0.972, 0.5, 1, "share of its speed that a body keeps each 1/60 s")
    colours = {"bead": Paint(("#3fd0b8", "#14a08c"), "the beads"), "outer": ("#a58cf5", "#7a5de0")}
    demo = """repeat forever
        move @middle
        down
        move by 140 -130 over 1.1s ease in-out
        up
        move by 90 90 over 1.3s ease out
        move @middle over 1.6s ease in-out
    end"""

    def build(self) -> None:
        scene, top, middle = self.add(Scene()), 0.11 * self.height, self.width / 2
        scene.add(Solid(middle, top - 7, size=(0.88 * self.width, 14), fixed=True))
        for string, tint in enumerate(spread(0, 1, self.strings)):
            size, count = (string + 1.5) / (self.strings + 0.5), self.beads * (string + 2) // 2
            paint, drop = mix(self.colour["bead"], self.colour["outer"], tint), 7 * top * size
            half = 1.04 * hypot(0.42 * self.width * size, drop)
            bend, row = (half * half - drop * drop) / (2 * drop), []
            for share in spread(-1, 1, count + 2)[1:-1]:
                # A hanging string lies along a catenary. Its beads grow towards the middle.
                along = half * share * (1.25 - 0.25 * share * share)
                radius = min(half * (1.2 - 0.72 * share * share) / (count + 1), 30)
                x = middle + bend * log((along + hypot(bend, along)) / bend)
                y = top + drop + bend - hypot(bend, along)
                row.append(scene.add(Solid(x, y, radius=radius, density=20 / radius, colour=paint)))
            out = bend * log((half + drop + bend) / bend)
            scene.rope((middle - out, top), row[0])
            for index, bead in enumerate(row, 1):
                scene.rope(bead, row[index] if index < count else (middle + out, top))
        row[count // 2].name = "middle"
