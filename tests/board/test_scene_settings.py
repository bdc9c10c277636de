"""`gravity` and `damping` work on a board that does not declare them, or are not offered."""

import pytest

import verletcli
from verletcli.kit import Board, Circle, Scene, Solid, VerletError


def dropping(make_scene):
    class Drop(Board):
        def build(self):
            self.scene = self.add(make_scene(self))
            self.ball = self.scene.add(Solid(1, 0, radius=0.2, name="ball"))
            self.at_build = self.scene.gravity

        def stats(self):
            return {"fall": self.ball.y, "speed": self.ball.vy, "at_build": self.at_build}

    return Drop


def after_a_second(board, **options):
    return list(verletcli.trace(board, duration=1, **options))[-1].stats


SCENES = {
    "pixels": (lambda board: Scene(), 900),
    "its own": (lambda board: Scene(gravity=490), 490),
    "metres": (lambda board: Scene(metre=50), 9.81),
    "the Moon": (lambda board: Scene(metre=50, gravity=1.62), 1.62),
    "handed on": (lambda board: Scene(metre=50, gravity=board.gravity), 9.81),
}


@pytest.mark.parametrize(("make_scene", "default"), SCENES.values(), ids=SCENES)
def test_gravity_starts_at_the_scenes_and_can_be_set(make_scene, default):
    board = dropping(make_scene)
    offered = verletcli.info(board)["parameters"]["gravity"]
    assert offered["default"] == default
    assert offered["range"] == [0, 4000 if default > 100 else 50]
    assert after_a_second(board)["fall"] == pytest.approx(default / 2)
    on_mars = after_a_second(board, set={"gravity": 3.7})
    assert (on_mars["fall"], on_mars["at_build"]) == pytest.approx((3.7 / 2, 3.7))


def test_a_script_sets_gravity_in_mid_run_and_it_outlasts_a_reset(tmp_path):
    board, script = dropping(SCENES["the Moon"][0]), tmp_path / "a.pointer"
    script.write_text("wait 0.5s\nset gravity 0\n")
    assert after_a_second(board, script=script)["speed"] == pytest.approx(0.81, abs=0.03)
    script.write_text("set gravity 0\nwait 0.5s\nreset\n")
    assert after_a_second(board, script=script)["fall"] == 0


def test_a_board_that_reads_gravity_keeps_its_own_use_of_it():
    board = dropping(lambda board: Scene(gravity=board.gravity / 2))
    assert after_a_second(board)["fall"] == pytest.approx(225)
    assert after_a_second(board, set={"gravity": 100})["fall"] == pytest.approx(25)


def test_damping_replaces_a_scenes_own_too():
    board = dropping(lambda board: Scene(damping=0.9))
    assert verletcli.info(board)["parameters"]["damping"]["default"] == 0.9
    assert after_a_second(board, set={"damping": 1})["fall"] == pytest.approx(450)


class Sideways(Board):
    def build(self):
        self.add(Scene(gravity=(100, 0))).add(Solid(0, 0, radius=5))


class Dot(Board):
    def build(self):
        self.y = 0

    def step(self):
        self.y += self.damping

    def shapes(self):
        yield Circle((9, self.y), 5, "red")


@pytest.mark.parametrize("board", [Sideways, Dot])
def test_gravity_is_not_offered_where_it_would_do_nothing(board):
    assert list(verletcli.info(board)["parameters"]) == ["damping"]
    with pytest.raises(VerletError, match="setting gravity would do nothing"):
        verletcli.info(board, set={"gravity": 5})


def test_the_pointer_drags_a_body_in_metres_by_its_handle(tmp_path):
    board = dropping(lambda board: Scene(metre=50, gravity=0))
    assert verletcli.info(board)["handles"] == {"ball": [50, 0]}
    script = tmp_path / "a.pointer"
    script.write_text("move @ball\ndown\nmove 50 100 over 0.5s\nwait 1s\n")
    assert after_a_second(board, script=script)["fall"] == pytest.approx(2, abs=0.01)
