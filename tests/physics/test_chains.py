"""Chains outside relaxation mode: their loads, their stretch, their energy and their waves."""

import math

import numpy as np
import pytest
from scenes import run

from verletcli.kit import Scene, Solid, chain, lengths, total

G = 900


def stretch(line, length):
    return total(lengths(line.points[1:] - line.points[:-1])) / length - 1


def hang_ball(scene, count, radius, *, length=200, weight=None, **fabric):
    line = scene.add(chain((0, 0), (0, length), count, **fabric))
    line.pin(0)
    ball = scene.add(Solid(0, length + radius, radius=radius, mass=weight))
    scene.hinge(ball, line.at(-1))
    return line, ball


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("radius", [20, 30])
@pytest.mark.parametrize("count", [10, 30, 100])
def test_a_default_chain_carries_a_ball_hung_from_it(count, radius):
    scene = Scene()
    line, ball = hang_ball(scene, count, radius)
    lowest = run(scene, 2, lambda: ball.y).max()
    assert 0 <= lowest - radius - 200 <= 3 * line.give * 200


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("radius", [20, 30])
@pytest.mark.parametrize("count", [10, 30, 100])
def test_a_default_chain_carries_a_ball_laid_on_it(count, radius):
    scene = Scene()
    line = scene.add(chain((-150, 0), (150, 0), count, slack=1.1))
    line.pin(0, -1)
    run(scene, 0.1)
    ball = scene.add(Solid(0, line.points[:, 1].max() - radius - 4, radius=radius))
    stretches, depths = run(scene, 3, lambda: (stretch(line, 330), ball.y + radius)).T
    assert stretches.max() <= 3 * line.give
    # No part of the chain can be lower than the tip of the V that its halves make.
    assert depths.max() < math.sqrt((165 * (1 + 3 * line.give)) ** 2 - 150**2)
    assert abs(ball.x) < 30


@pytest.mark.parametrize("dt", [1 / 30, 1 / 60, 1 / 240, 1 / 1000])
@pytest.mark.parametrize("give", [0.002, 0.005, 0.02])
def test_a_hanging_ball_stretches_a_chain_by_its_give(give, dt):
    scene = Scene(damping=0.9)
    line, _ = hang_ball(scene, 21, 20, give=give)
    run(scene, 2, dt=dt)
    assert stretch(line, 200) == pytest.approx(give, rel=0.1)


@pytest.mark.parametrize("mass", [1, 50])
def test_a_loaded_rope_sags_as_far_at_any_step(mass):
    def sag(dt):
        scene = Scene(damping=0.9)
        line = scene.add(chain((-100, 0), (100, 0), 21, mass=mass))
        line.pin(0, -1)
        scene.add(Solid(0, -22, radius=20))
        run(scene, 2.5, dt=dt)
        return line.points[:, 1].max()

    usual = sag(1 / 60)
    assert usual > 1
    assert [sag(1 / 240), sag(1 / 1000)] == pytest.approx([usual, usual], rel=0.05)


@pytest.mark.parametrize("speed", [300, 1500])
@pytest.mark.parametrize(("mass", "give"), [(1, 0.005), (100, 0.005), (1, 0.02)])
def test_a_jerk_stretches_a_chain_by_at_most_three_times_its_give(mass, give, speed):
    scene = Scene(damping=1)
    line, ball = hang_ball(scene, 21, 30, mass=mass, give=give)
    ball.vy = speed
    assert run(scene, 1, lambda: stretch(line, 200)).max() <= 3 * give


@pytest.mark.parametrize("length", [200, 400])
def test_a_chain_that_whips_keeps_its_energy(length):
    scene = Scene(damping=1)
    scene.add(chain((0, 0), (length, 0), 21, damping=1)).pin(0)
    # From level to hanging, the 21 points fall by half of the length on average.
    first, swing = scene.energy(), 21 * G * length / 2
    change = (run(scene, 10, scene.energy) - first) / swing
    assert change.max() <= 0.01
    assert change[-60:].mean() >= -0.05


@pytest.mark.parametrize("weight", [300, 3000])
def test_a_pulse_travels_at_the_root_of_tension_over_density(weight):
    scene, numbers = Scene(damping=0.9), np.arange(101)
    line, _ = hang_ball(scene, 101, 10, length=600, weight=weight, damping=1)
    run(scene, 1.5)
    scene.damping = 1
    spacing = 6 * (1 + stretch(line, 600))
    points = line.points.copy()
    points[:, 0] += 0.5 * np.exp(-(((numbers - 20) / 6) ** 2))
    line.points = points

    def speed(number):
        """In pixels a second. A link bears the ball and the points below, each of mass 1."""
        return math.sqrt(G * (weight + 100.5 - number) * spacing)

    def crest():
        """The half of the pulse that went up comes back upside down, so it does not count."""
        aside = line.points[:, 0]
        return np.average(numbers, weights=np.maximum(aside - aside.max() / 2, 0))

    # In each step it passes about one point.
    dt = spacing / speed(50)
    crests = run(scene, 60 * dt, crest, dt=dt)
    start, end = crests[19], crests[59]
    # It slows at a steady rate, so its mean speed is the mean of its first and its last.
    right = (speed(start) + speed(end)) / 2
    assert (end - start) * spacing / (40 * dt) == pytest.approx(right, rel=0.03)
