"""Boards that only build, and boards copied to start from."""

import ast

import numpy as np
import pytest
from helpers import BOARDS, ROOT, SMALL, frame, hashes, lines, points, simulation

import verletcli
from verletcli.boards.registry import STARTERS, source_file
from verletcli.kit import Board, Fluid, Scene, Solid, block, chain, grid, ring


class Wrecker(Board):
    def build(self):
        scene = self.add(Scene())
        scene.add(Solid(320, 390, size=(640, 20), fixed=True))
        for row in range(8):
            scene.add(Solid(420, 365 - 30 * row, size=(30, 30)))
        links = scene.add(chain((320, 40), (90, 40), 16))
        links.pin(0)
        ball = scene.add(Solid(64, 40, radius=26, density=8, name="ball"))
        scene.hinge(links.at(-1), ball, at=(90, 40))


def test_a_board_that_only_builds_moves_and_reports_its_energy():
    steps = list(verletcli.trace(Wrecker, set={"damping": 1}, duration=3))
    energy = np.array([step.stats["energy"] for step in steps])
    assert energy[:40] == pytest.approx(energy[0], rel=0.005)
    assert energy[-1] < 0.95 * energy[0]
    assert steps[-1].points[8, 1] > 300
    assert max(np.hypot(*(step.points[-1] - (320, 40))) for step in steps) < 256 * 1.02


def test_a_scene_follows_the_boards_parameters_as_they_change():
    ball = points(Wrecker, set={"gravity": 0}, script=lines("wait 1s", "set gravity 900"))[:, -1]
    assert ball[59] == pytest.approx((64, 40))
    assert ball[90, 1] > 100


@pytest.mark.parametrize("reduced_motion", [False, True])
def test_what_is_tied_can_be_dragged_but_not_torn_loose(reduced_motion):
    script = lines(
        "move @ball", "down", "move 250 150 over 0.5s", "wait 0.5s", "move 0 390", "wait 1s"
    )
    ball = points(Wrecker, script=script, reduced_motion=reduced_motion, duration=2)[:, -1]
    assert ball[59] == pytest.approx((250, 150), abs=3)
    assert np.hypot(*(ball - (320, 40)).T).max() < 256 * 1.1


def test_under_reduced_motion_only_a_drag_moves_a_scene():
    script = lines("wait 0.5s", "move @ball", "down", "move by 60 40 over 0.3s", "up")
    states = hashes(Wrecker, script=script, reduced_motion=True, duration=2)
    assert len(set(states[:30])) == len(set(states[52:])) == 1
    assert states[0] != states[-1]


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_every_kind_of_body_is_drawn_in_the_colour_that_it_is_given(theme):
    class Painted(Board):
        colours = {"own": ("#00c800", "#006400")}

        def build(self):
            scene = self.add(Scene())
            scene.add(Solid(50, 50, radius=30, colour="own"))
            scene.add(Solid(150, 50, size=(50, 50), colour="blue"))
            scene.add(
                Solid(250, 50, corners=[(-40, 20), (0, -40), (40, 20)], colour=(9, 9, 99, 255))
            )
            scene.add(Solid(350, 50, size=(50, 50), fixed=True, colour="red"))
            scene.add(ring((450, 50), 30, 12, pressure=1, colour="#c80000"))
            scene.add(chain((520, 50), (580, 50), 3, thickness=12, colour="#0000c8"))
            scene.add(Fluid(block((20, 200), (160, 340)), colour="#00c8c8"))
            scene.add(grid((300, 200), (400, 300), 3, 3))

    pixels = frame(Painted, theme=theme).astype(int)
    own = [0, 200 if theme == "dark" else 100, 0]
    assert pixels[50, 50::100].tolist() == [
        own,
        [0, 0, 255],
        [9, 9, 99],
        [255, 0, 0],
        [200, 0, 0],
        [0, 0, 200],
    ]
    red, green, blue = pixels[270, 90]
    assert min(green, blue) > red + 60
    assert np.abs(pixels[225, 325] - pixels[390, 630]).max() > 40


@pytest.mark.slow
@pytest.mark.parametrize("name", STARTERS)
def test_a_starter_moves_and_can_be_copied(cli, name):
    cli(f"new mine --from {name}")
    cli("measure mine.py --min-moving 18", *SMALL)
    cli("measure mine.py --max-area 0 --reduced-motion --frames 3", *SMALL)
    assert name in verletcli.golden_cases(dir=ROOT / "golden")


def test_the_beads_start_almost_at_rest():
    path = points(source_file("beads"), demo=False, duration=2)
    assert np.abs(path - path[0]).max() < 5


@pytest.mark.parametrize("name", [*BOARDS, *STARTERS])
def test_a_board_uses_only_the_kit_so_a_copy_does_the_same(name):
    for node in ast.walk(ast.parse(source_file(name).read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and "verletcli" in node.module:
            assert node.module == "verletcli.kit"
        assert not (
            isinstance(node, ast.Attribute)
            and node.attr.startswith("_")
            # Despite their names, these are public: of every named tuple, and of every class.
            and node.attr not in ("_replace", "__init__")
            and ast.unparse(node.value) != "self"
        )
    if name in BOARDS:
        copied = verletcli.new_board("mine", starter=name)
        assert hashes(copied, duration=0.5) == hashes(name, duration=0.5)
        assert frame(copied, size="64x40").shape == (40, 64, 3)


@pytest.mark.parametrize(
    ("slip", "problem"),
    [
        (lambda board, scene: board.add(chain((0, 0), (9, 0), 3)), "add a Mesh to a Scene"),
        (lambda board, scene: scene.add(Solid(9, 9, radius=5, colour="wod")), "own are .*wood"),
    ],
)
def test_a_slip_in_a_scene_is_named(slip, problem):
    class Slipped(Board):
        colours = {"wood": "tan"}

        def build(self):
            slip(self, self.add(Scene()))

    with pytest.raises(verletcli.VerletError, match=problem):
        frame(Slipped)


def test_an_unknown_starter_is_named(cli):
    assert "did you mean 'cradle'" in cli("new mine --from cradel", code=2).err


def after(name, seconds):
    run = simulation(source_file(name), demo=False)
    run.run_to(round(seconds * 60))
    return run


@pytest.mark.slow
def test_the_liquid_turns_the_wheel():
    (wheel,) = (s for s in after("waterwheel", 6).board._bodies[0].solids if s.name == "wheel")
    assert abs(wheel.angle) > 3


def test_the_galton_boards_balls_heap_up_in_the_middle():
    x = np.array([s.x for s in after("galton", 8).board._bodies[0].solids if not s.fixed])
    counts = np.histogram(x, np.linspace(120, 520, 6))[0]
    assert counts[0] < counts[1] < counts[2] > counts[3] > counts[4]
