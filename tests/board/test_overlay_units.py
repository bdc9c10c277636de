"""Overlays in a scene that is in metres."""

import math

import numpy as np
import pytest
from helpers import simulation

from verletcli.drawing.shapes import Arrow, Label, kind_of
from verletcli.kit import (
    Board,
    Forces,
    Graph,
    GraphPaper,
    Ruler,
    Scene,
    Solid,
    Strobe,
    Trail,
    Velocity,
)


def throw(extras, metre=50, gravity=9.81, mass=2, velocity=(3, -4), in_pixels=False):
    """A ball that starts at (100, 300) in the field. `extras` gets it, and a metre in its units."""
    unit = metre if in_pixels else 1

    class Throw(Board):
        def build(self):
            scene = self.add(Scene(metre=None if in_pixels else metre, gravity=gravity * unit))
            x, y, radius = np.multiply((100, 300, 10), unit / metre)
            ball = self.ball = scene.add(Solid(x, y, radius=radius, mass=mass, name="ball"))
            ball.vx, ball.vy = np.multiply(velocity, unit)
            for extra in extras(ball, unit):
                self.add(extra)

    return Throw


def drawn(board, steps=0, **options):
    played = simulation(board, **options)
    played.run_to(steps)
    return played.display_list()


def texts(board, steps=0, **options):
    return [s.text for s in drawn(board, steps, **options).overlays if isinstance(s, Label)]


def arrow_lengths(board, steps=0):
    arrows = [s for s in drawn(board, steps).overlays if isinstance(s, Arrow)]
    return [math.dist(s.start, s.end) for s in arrows if np.ndim(s.end) == 1]


@pytest.mark.parametrize("told", [None, 7])
def test_overlays_draw_a_scene_in_metres_as_they_draw_it_in_pixels(told):
    def extras(ball, unit):
        metre = {"metre": unit} if unit > 1 else {"metre": told} if told else {}
        return [
            Trail(ball),
            Strobe(ball),
            Velocity(ball, **metre),
            Forces(ball, **metre),
            Ruler((unit, 7 * unit), (5.2 * unit, 7 * unit), **metre),
            GraphPaper(origin=(2 * unit, 6 * unit), **metre),
        ]

    ours, theirs = (drawn(throw(extras, in_pixels=flag), 30) for flag in (False, True))
    # The trail, three ghosts with their outlines, and the paper.
    behind = 1 + 3 * 2 + 2
    for one, other in zip(
        [*ours.shapes[:behind], *ours.overlays],
        [*theirs.shapes[:behind], *theirs.overlays],
        strict=True,
    ):
        assert getattr(one, "text", None) == getattr(other, "text", None)
        for name in set(kind_of(one).geometry) & {"start", "end", "at", "corners", "points"}:
            assert np.ravel(getattr(one, name)) == pytest.approx(np.ravel(getattr(other, name)))


@pytest.mark.parametrize(
    ("metre", "gravity", "mass", "speed", "labels"),
    [
        (50, 9.81, 2, 5, ["5.0 m/s", "weight 19.6 N"]),
        (1, 9.81, 1200, 250, ["250 m/s", "weight 11.8 kN"]),
        (18, 1.62, 0.5, 7, ["7.0 m/s", "weight 0.81 N"]),
        (4000, 9.81, 0.002, 0.04, ["0.04 m/s", "weight 0.0196 N"]),
        (0.001, 8.7, 4e5, 7660, ["7.66 km/s", "weight 3.48 MN"]),
    ],
)
def test_arrows_have_true_labels_and_a_good_length_at_any_scale(
    metre, gravity, mass, speed, labels
):
    board = throw(lambda b, _: [Velocity(b), Forces(b)], metre, gravity, mass, (speed, 0))
    assert texts(board) == labels
    assert arrow_lengths(board) == pytest.approx([75, 60])


@pytest.mark.parametrize(("metre", "gravity"), [(18, 1.62), (50, 9.81), (400, 9.81)])
def test_a_velocity_arrow_grows_in_step_with_a_fall_from_rest(metre, gravity):
    board = throw(lambda b, _: [Velocity(b)], metre, gravity, velocity=(0, 0))
    steps = int(30 * math.sqrt(2 * 95 / metre / gravity))
    (half,), (whole,) = arrow_lengths(board, steps), arrow_lengths(board, 2 * steps)
    assert whole == pytest.approx(2 * half)
    assert 65 < whole < 90


def test_velocity_arrows_shrink_where_they_would_be_cut():
    board = throw(lambda b, _: [Velocity(b)], gravity=-9.81, velocity=(1, 0))
    assert arrow_lengths(board, 60) == pytest.approx([150])


def test_an_energy_graph_is_in_joules_with_no_unit_given():
    assert "(J)" in texts(throw(lambda b, _: [Graph("energy")]))
    assert "(J)" in texts(throw(lambda b, _: []), show="energy")


def test_a_scene_in_pixels_shows_no_false_joules():
    with pytest.warns(UserWarning, match=r"Scene\(metre=50\)"):
        labels = texts(throw(lambda b, _: [Graph("energy", unit="J")], in_pixels=True), 5)
    assert "energy" in labels
    assert "(J)" not in labels
    assert "(J)" not in texts(throw(lambda b, _: [], in_pixels=True), show="energy")


def test_joules_that_a_board_works_out_are_left_alone():
    class Converted(throw(lambda b, _: [Graph(unit="J")], in_pixels=True)):
        def stats(self):
            return {"energy": super().stats()["energy"] / 50**2}

    assert "(J)" in texts(Converted, 5)
