"""The camera, groups of shapes, and the overlays for lessons."""

import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from helpers import frame, hashes, lines, simulation
from scenes import run

import verletcli
from verletcli.drawing.shapes import Arrow, Label
from verletcli.kit import (
    Board,
    Camera,
    Circle,
    Forces,
    Graph,
    GraphPaper,
    Line,
    Polygon,
    Ruler,
    Scene,
    Solid,
    Strobe,
    Trail,
    Velocity,
    pinned,
    placed,
)  # fmt: skip
from verletcli.physics.free_body import forces_on


def board_with(extras=lambda board: [], art=lambda board: [], speed=300, **scene):
    """A red ball that flies to the right, past a row of posts."""

    class Flight(Board):
        def build(self):
            self.scene = self.add(Scene(**{"gravity": 0, "damping": 1} | scene))
            self.posts = [
                self.scene.add(Solid(x, 300, size=(20, 60), fixed=True))
                for x in range(0, 9000, 300)
            ]
            self.ball = self.scene.add(Solid(100, 200, radius=15, colour="red", name="ball"))
            self.ball.vx = speed
            self.added = [self.add(extra) for extra in extras(self)]

        def shapes(self):
            yield from super().shapes()
            yield from art(self)

    return Flight


def where(pixels, channel):
    """The (x, y) of each pixel that is strongly of that colour."""
    rgb = np.asarray(pixels)[..., :3].astype(int)
    return np.argwhere(2 * rgb[..., channel] - rgb.sum(axis=2) > 120)[:, ::-1] + 0.5


def ball_in_field(board, steps, **options):
    played = simulation(board, **options)
    return np.array([(played.run_to(step), played.handles()["ball"])[1] for step in range(steps)])


@pytest.mark.parametrize("zoom", [0.5, 2])
def test_a_camera_with_no_lag_keeps_its_subject_in_the_middle(zoom):
    red = where(frame(board_with(lambda b: [Camera(b.ball, zoom=zoom, lag=0)]), at=2), 0)
    assert (red.min(axis=0) + red.max(axis=0)) / 2 == pytest.approx((320, 200), abs=1)
    assert np.ptp(red, axis=0) == pytest.approx([30 * zoom] * 2, abs=2.5)


def test_a_camera_trails_smoothly_by_its_lag():
    x = ball_in_field(board_with(lambda b: [Camera(b.ball, lag=0.3)]), 180)[:, 0]
    assert x[-1] - 320 == pytest.approx(300 * 0.3, rel=0.07)
    assert np.abs(np.diff(x, 2)).max() < 0.6


def test_a_very_fast_subject_stays_in_the_picture():
    x = ball_in_field(board_with(lambda b: [Camera(b.ball)], speed=5000), 90)[:, 0]
    assert 320 <= x.min() <= x.max() < 600


def test_a_camera_fits_a_set_and_keeps_within_its_bounds():
    played = simulation(
        board_with(
            lambda b: [Camera([b.ball, b.posts[0]], bounds=(None, None, None, 400))], speed=900
        )
    )
    for step in range(240):
        played.run_to(step)
        assert 0 < played.transform.point(0, 300)[0] < played.handles()["ball"][0] < 640
        assert played.transform.inverse().point(0, 400)[1] <= 400 + 1e-9
    assert played.transform.scale < 0.2


def test_two_places_frame_a_box():
    view = simulation(board_with(lambda b: [Camera([(0, -600), (1000, 400)])])).transform
    assert (*view.point(0, -600), *view.point(1000, 400)) == pytest.approx((160, 40, 480, 360))


def test_under_reduced_motion_a_camera_only_cuts():
    board = board_with(lambda b: [Camera(b.ball)], essential=True)
    x = ball_in_field(board, 240, reduced_motion=True)[:, 0]
    moves = np.diff(x)
    assert ((np.abs(moves - 5) < 1e-6) | (moves < -200)).all()
    assert 0 < x.min() < x.max() < 640


def test_a_script_drags_through_the_camera_which_waits():
    board = board_with(lambda b: [Camera(b.ball, zoom=2)], speed=0)
    played = simulation(board, script=lines("move @ball", "down", "move by 100 0 over 0.3s"))
    played.run_to(60)
    assert played.board.ball.x == pytest.approx(150, abs=0.5)
    assert played.handles()["ball"] == pytest.approx((420, 200), abs=1)


def test_what_is_out_of_view_is_not_drawn():
    counts = [
        len(simulation(board_with(extras)).display_list().shapes)
        for extras in (lambda b: [], lambda b: [Camera(b.ball)])
    ]
    assert counts[1] < counts[0] / 4


def test_pinned_shapes_stay_put_and_placed_ones_ride():
    def art(board):
        yield from pinned(Circle((30, 30), 10, (0, 0, 255, 255)))
        yield from placed([Circle((40, 0), 5, (0, 255, 0, 255))], board.ball, scale=2)

    def extras(board):
        board.ball.spin = math.pi / 2
        return [Camera(board.ball, lag=0)]

    pixels = frame(board_with(extras, art), at=1)
    assert where(pixels, 2).mean(axis=0) == pytest.approx((30, 30), abs=0.3)
    assert where(pixels, 1).mean(axis=0) == pytest.approx((320, 280), abs=0.3)
    assert len(where(pixels, 1)) == pytest.approx(math.pi * 100, rel=0.1)


def test_groups_nest_and_turn_text():
    shapes = [
        Line((0, 0), (10, 0), 2, "red"),
        Polygon([(0, 0), (1, 0), (0, 1)], "red"),
        Label("ab", (0, 0), 10, "red"),
    ]
    line, polygon, text = placed(placed(shapes, (10, 0), scale=3), (5, 5), angle=math.pi / 2)
    assert (*line.start, *line.end, line.width) == pytest.approx((5, 15, 5, 45, 6))
    assert polygon.corners[2] == pytest.approx((2, 15))
    assert [cluster.text for cluster in text.text] == ["a", "b"]
    assert (text.size, text.angles) == (30, math.pi / 2)
    assert text.centres[:, 0] == pytest.approx([5, 5])


def everything(board):
    ball = board.ball
    return [
        Camera(ball),
        Trail(ball),
        Strobe(ball),
        Velocity(ball),
        Forces(ball),
        Graph(),
        GraphPaper(),
        Ruler((0, 0), (900, 0)),
    ]


def test_overlays_change_no_state_even_in_a_rewind():
    options = {"script": lines("wait 0.5s", "reset over 0.5s"), "duration": 1.5}
    assert hashes(board_with(everything), **options) == hashes(board_with(), **options)


def test_overlays_give_the_same_pixels_for_any_jobs_and_start():
    board = board_with(everything, gravity=50)
    whole = list(verletcli.Clip(board, duration=1, jobs=1))
    late = list(verletcli.Clip(board, start=0.5, duration=0.5, jobs=2))
    assert np.array_equal(whole[len(whole) // 2 :], late)


def test_a_rewind_takes_the_camera_and_the_overlays_back():
    board, script = board_with(everything), lines("wait 1s", "reset over 1s")
    played = simulation(board, script=script)
    played.run_to(90)
    step = round((played.board.ball.x - 100) / 5)
    assert 20 < step < 40
    back, forth = (frame(board, at=Fraction(n, 60), script=script) for n in (90, step))
    assert np.array_equal(back, forth)


def test_a_trail_and_a_strobe_mark_where_the_ball_was():
    board = board_with(
        lambda b: [Trail(b.ball, seconds=0.5), Strobe(b.ball.at(100, 200), every=0.25)]
    )
    played = simulation(board)
    played.run_to(60)
    trail, dots = played.display_list().shapes[:2]
    assert (trail.start[0, 0], trail.end[-1, 0]) == pytest.approx((250, 400))
    assert dots.centre[:, 0] == pytest.approx([100, 175, 250, 325, 400])


def texts_and_arrows(board, steps, **options):
    played = simulation(board, **options)
    played.run_to(steps)
    overlays = played.display_list().overlays
    arrows = [
        np.subtract(s.end, s.start)
        for s in overlays
        if isinstance(s, Arrow) and np.ndim(s.end) == 1
    ]
    return [shape.text for shape in overlays if isinstance(shape, Label)], arrows


def test_arrows_are_to_scale_and_labelled_in_units():
    def extras(board):
        board.ball.mass = 2
        return [Velocity(board.ball, metre=50), Forces(board.ball, metre=50)]

    texts, arrows = texts_and_arrows(board_with(extras, gravity=490), 0)
    assert texts == ["6.0 m/s", "weight 19.6 N"]
    assert np.ravel(arrows) == pytest.approx([0, 75, 60, 0])


def test_the_forces_on_a_solid_add_up_to_its_mass_times_its_acceleration():
    scene, angle = Scene(damping=0.99), 0.3
    scene.add(Solid(0, 0, size=(9000, 20), angle=angle, fixed=True))
    box = scene.add(
        Solid(20 * math.sin(angle), -20 * math.cos(angle), size=(40, 20), angle=angle, mass=3)
    )
    weight, box.push = scene.add(Solid(600, -200, radius=9, mass=2)), (50, 0)
    scene.pulley(weight, box, over=((600, -900), (2000, 600)))
    before = run(scene, 0.5, lambda: (box.vx, box.vy))[-2]
    forces = dict(forces_on(scene, box))
    assert set(forces) == {"weight", "push", "drag", "normal", "friction", "tension"}
    assert math.hypot(*forces["friction"]) == pytest.approx(
        0.4 * math.hypot(*forces["normal"]), rel=0.01
    )
    assert np.sum(list(forces.values()), axis=0) == pytest.approx(
        3 * 60 * ((box.vx, box.vy) - before), abs=15
    )


def test_a_graph_fits_no_axis_to_rounding_errors():
    def labels(value):
        class Still(board_with(lambda board: [Graph("rise")])):
            def stats(self):
                return {"rise": value}

        return texts_and_arrows(Still, 3)[0]

    assert labels(-3e-13) == labels(0) != labels(3e-6)


def test_a_graph_has_axes_and_units_and_scrolls():
    board = board_with(lambda b: [Graph("energy", unit="erg", seconds=2)])
    texts, _ = texts_and_arrows(board, 300)
    assert texts == [
        "energy",
        "(erg)",
        "0",
        "10M",
        "20M",
        "30M",
        "40M",
        "3 s",
        "3.5 s",
        "4 s",
        "4.5 s",
        "5 s",
    ]


def test_a_ruler_and_paper_count_metres():
    ruler, _ = texts_and_arrows(board_with(lambda b: [Ruler((20, 50), (220, 50), metre=50)]), 0)
    assert ruler == ["0 m", "1 m", "2 m", "3 m", "4 m"]
    paper, _ = texts_and_arrows(board_with(lambda b: [GraphPaper(metre=200, origin=(100, 300))]), 0)
    assert {"0 m", "0.5 m", "2.5 m"} <= set(paper)


def test_show_puts_overlays_on_any_scene(cli):
    texts, _ = texts_and_arrows("collide", 20, show="velocity, Forces,trail,energy")
    assert {"velocity", "weight", "kinetic", "potential", "total"} <= set(texts)
    assert cli("render", "rope", "--show", "trail", "--at", "1", "--out", "a.png").code == 0
    with pytest.raises(verletcli.VerletError, match="did you mean 'forces'"):
        frame("collide", show="force")


@pytest.mark.parametrize(
    ("extras", "message"),
    [
        (lambda b: [Trail], "such as Trail"),
        (lambda b: [Trail()], "needs a solid"),
        (lambda b: [Camera("ball")], "a camera needs"),
        (lambda b: [Camera(b.ball, zoom=0)], "zoom must be"),
        (lambda b: [Camera(bounds=(9, 9, 0, 0))], "room in it"),
        (lambda b: [Graph("enrgy")], "did you mean 'energy'"),
        (lambda b: [Graph(b.ball)], "names of stats"),
        (lambda b: [Ruler((0, 0), (0, 0))], "must be apart"),
        (lambda b: [Forces(b.ball.at(0, 0))], "needs solids"),
    ],
)
def test_a_mistake_gets_a_clear_error(extras, message):
    with pytest.raises((verletcli.VerletError, TypeError, ValueError), match=message):
        frame(board_with(extras))


@pytest.mark.slow
@pytest.mark.parametrize(("essential", "status"), [(False, "pass"), (True, "review")])
def test_a_camera_and_overlays_do_not_fail_the_audit_of_reduced_motion(essential, status):
    board = board_with(everything, essential=essential)
    audit = verletcli.audit(board, only="reduced-motion", duration=2)
    assert audit.checks["reduced-motion"].status == status


def test_each_body_that_presses_has_its_own_arrow():
    scene = Scene(gravity=10, damping=1, walls=(-99, -99, 99, 0))
    lower = scene.add(Solid(0, -10, size=(40, 20), mass=3))
    scene.add(Solid(0, -30, size=(40, 20), mass=2))
    run(scene, 2)
    normals = sorted(force[1] for name, force in forces_on(scene, lower) if name == "normal")
    assert normals == pytest.approx([-50, 20], rel=0.005)


def test_the_hand_balances_what_it_holds():
    scene = Scene()
    ball = scene.add(Solid(0, 0, radius=10, mass=2))
    scene.hold(0, 0)
    run(scene, 1)
    assert dict(forces_on(scene, ball))["hand"] == pytest.approx((0, -1800), abs=2)


def test_forces_go_back_with_a_rewind():
    def extras(board):
        board.scene.rod(board.ball, (100, 50))
        return [Forces(board.ball)]

    script = lines("wait 1s", "reset over 1s")
    texts, _ = texts_and_arrows(board_with(extras, gravity=900), 90, script=script)
    assert texts == ["weight", "rod"]


def test_show_may_be_repeated(cli):
    cli("render collide --show trail --show energy --at 0.5 --out twice.png")
    cli("render collide --show trail,energy --at 0.5 --out once.png")
    assert Path("twice.png").read_bytes() == Path("once.png").read_bytes()
