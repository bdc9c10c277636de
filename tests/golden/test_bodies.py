"""A physics failure says which bodies differ, when and by how much."""

import re
from pathlib import Path

import pytest
from helpers import edit

import verletcli

BOARD = """from verletcli.kit import *
class Drift(Board, duration=2):
    def build(self):
        self.scene = scene = self.add(Scene(gravity=0, damping=1))
        self.ball = scene.add(Solid(100, 100, radius=20, name="ball"))
        self.box = scene.add(Solid(300, 100, size=(60, 20)))
        scene.add(Solid(500, 100, radius=10))
        self.sheet = scene.add(grid((100, 250), (200, 350), 3, 3))
        # built
    def step(self):
        super().step()
        if round(self.time * 60) == 65:
            pass
"""
BALL = '        self.ball = scene.add(Solid(100, 100, radius=20, name="ball"))\n'
BOX = "        self.box = scene.add(Solid(300, 100, size=(60, 20)))\n"
SMALL_BALL = "        scene.add(Solid(500, 100, radius=10))\n"


@pytest.fixture
def board():
    Path("drift.py").write_text(BOARD)
    verletcli.add_golden("a", "drift.py", size="160x100")


def said_after(old, new):
    """The lines between the cause and the figures."""
    edit("drift.py", old, new)
    (result,) = verletcli.check_goldens()
    assert result.cause == "physics"
    assert "tolerance" not in result.message
    return [line for line in result.message.splitlines()[1:] if not re.match("was|pixels", line)]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("self.ball.x += 3.2", "`ball` is 3.2 px further right at 1.1 s"),
        (
            "self.ball.vy = -60",
            "`ball` is 1 px further up at 1.117 s, and up to 54 px away at 2 s",
        ),
        ("self.box.angle -= 0.1", "`solid2` is turned 5.7 degrees further anticlockwise at 1.1 s"),
        ("self.ball.radius = 22", "`ball` is 4 px wider and 4 px taller at 1.1 s"),
        ("self.scene.remove(self.ball)", "`ball` is gone at 1.1 s"),
        ("self.scene.add(Solid(9, 9, radius=3, name='dot'))", "`dot` was added, at 1.1 s"),
        ("self.ball.x += 1e-9", "no body is 0.001 px or more from where it was"),
    ],
)
def test_a_change_during_the_run(board, change, said):
    assert said_after("pass", change) == [said]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (BALL, "        scene.add(Solid(9, 9, radius=3))\n" + BALL, "`solid1` was added"),
        (BOX, "", "`solid2` was removed"),
        (
            BOX + SMALL_BALL,
            SMALL_BALL + BOX,
            "the bodies were only reordered: `solid3` now comes before `solid2`",
        ),
        (
            BALL + BOX,
            BOX + BALL,
            "the bodies were only reordered: `solid2` now comes before `ball`",
        ),
        ("(100, 250), (200, 350)", "(96, 250), (196, 350)", "`mesh1` is 4 px further left at 0 s"),
    ],
)
def test_an_edit_to_the_scene_blames_no_other_body(board, old, new, said):
    assert said_after(old, new) == [said]


@pytest.mark.parametrize(
    ("step", "said"), [(71, "is not there yet at 1.1 s"), (59, "is already there at 1 s")]
)
def test_a_body_that_comes_at_another_time(step, said):
    adding = "self.scene.add(Solid(9, 9, radius=3, name='dot'))"
    Path("drift.py").write_text(BOARD.replace("pass", adding))
    verletcli.add_golden("a", "drift.py", size="160x100")
    assert said_after("== 65", f"== {step}") == [f"`dot` {said}"]


def test_the_parts_of_a_body_of_the_boards_own_are_named(monkeypatch):
    from verletcli.boards.domino import Row

    verletcli.add_golden("a", "domino", size="64x40", duration=0.2)
    state = Row.state

    def with_last_piece_moved(row):
        row.pivots[-1] = 600.0
        return state(row)

    monkeypatch.setattr(Row, "state", with_last_piece_moved)
    (result,) = verletcli.check_goldens()
    last = len(next(iter(verletcli.trace("domino"))).points)
    assert re.findall(r"`(\w+)`", result.message) == [f"row{last}"]


@pytest.mark.slow
def test_ten_thousand_bodies_keep_a_small_record_and_are_still_named():
    crowd = """for n in range(10_000):
            last = scene.add(Solid(700 + n % 100 * 9, n // 100 * 9, radius=2))
            last.vx, last.vy = self.random.uniform(0, 1), self.random.uniform(0, 1)
        self.last = last"""
    Path("drift.py").write_text(BOARD.replace("# built", crowd))
    verletcli.add_golden("a", "drift.py", size="160x100")
    assert Path("golden/a/record.json").stat().st_size < 250_000
    assert said_after("pass", "self.ball.x += 3; self.last.x += 5") == [
        "`ball` is 3 px further right at 1.1 s",
        "`solid10003` is 5 px further right at 2 s",
        "with so many bodies, their places are recorded only every 2 s",
    ]


@pytest.mark.parametrize(
    ("camera", "options", "was", "now"),
    [
        ("", {}, (100, 100, 40), (140, 100, 40)),
        ("", {"size": "320x400", "crop": "10,20,300,300"}, (40, 130, 20), (60, 130, 20)),
        ("self.add(Camera((100, 100), zoom=2))", {}, (320, 200, 80), (400, 200, 80)),
    ],
)
def test_the_page_outlines_a_body_where_it_was_and_where_it_is(tab, camera, options, was, now):
    Path("drift.py").write_text(BOARD.replace("# built", camera).replace('"ball"', '"<b>all"'))
    verletcli.add_golden("a", "drift.py", **options)
    edit("drift.py", "pass", "self.ball.x += 40")
    (result,) = verletcli.check_goldens()
    tab.goto(result.report.resolve().as_uri())
    assert tab.locator("output").inner_text() == "1.1 s"
    stage = tab.locator(".wipe")
    assert stage.locator(".bodies b").all_inner_texts() == ["<b>all"]
    whole = stage.bounding_box()
    scale = stage.locator("img").first.evaluate("image => image.naturalWidth") / whole["width"]
    for role, expected in (("expected", was), ("actual", now)):
        box = stage.locator(f".bodies .{role}").bounding_box()
        centre = [box[at] + box[by] / 2 - whole[at] for at, by in (("x", "width"), ("y", "height"))]
        # The line and the space inside it are 5 px on each side.
        found = [scale * length for length in (*centre, box["width"] - 10)]
        assert found == pytest.approx(expected, abs=1)
    tab.locator(".scrubber").fill("0")
    assert stage.locator(".bodies i").count() == 0
