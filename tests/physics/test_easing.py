"""A mesh is eased into shape only while its points are as its maker laid them out."""

import numpy as np
import pytest

from verletcli.kit import Mesh, Scene, chain


def started(mesh):
    """Returns the points that its first step will start from."""
    mesh.pin(0, -1)
    scene = Scene()
    scene.add(mesh)
    scene.substeps(1 / 60)
    return mesh.points.copy()


def line(slack=1.1):
    return chain((0, 0), (400, 0), 41, slack=slack)


def pulse(points):
    return points - np.outer(30 * np.exp(-(((points[:, 0] - 150) / 30) ** 2)), (0, 1))


def test_a_straight_slack_chain_starts_near_its_catenary():
    # With a span of 400 and a length of 440, sinh(u) / u = 1.1 and the sag is 200 (cosh u - 1) / u.
    # Easing leaves the links a little long, which deepens it.
    u = 0.7634
    assert started(line())[:, 1].max() == pytest.approx(200 * (np.cosh(u) - 1) / u, rel=0.1)


@pytest.mark.parametrize("slack", [0.9, 1, 1.1])
@pytest.mark.parametrize("is_in_place", [False, True])
def test_a_pulse_that_is_drawn_on_a_chain_stays(slack, is_in_place):
    mesh = line(slack)
    drawn = pulse(mesh.points)
    if is_in_place:
        mesh.points[:] = drawn
    else:
        mesh.points = drawn
    assert np.array_equal(started(mesh), drawn)


def test_a_chain_that_the_board_has_stretched_stays_so():
    mesh = line(1)
    mesh.points = drawn = mesh.points * 1.2
    assert np.array_equal(started(mesh), drawn)


@pytest.mark.parametrize("length", [9, 11])
def test_points_that_the_board_gave_stay_whatever_the_lengths_of_their_links(length):
    drawn = pulse(line().points)
    mesh = Mesh(drawn)
    mesh.link(np.arange(40), np.arange(1, 41), length=length)
    assert np.array_equal(started(mesh), drawn)


@pytest.mark.parametrize(("cosine", "sine"), [(1, 0), (0.8, 0.6), (-1, 0)])
def test_a_chain_that_was_moved_as_a_whole_is_eased_as_if_it_was_made_there(cosine, sine):
    mesh = line()
    mesh.points = mesh.points @ [[cosine, sine], [-sine, cosine]] + (123.4, 56.7)
    made_there = chain(mesh.points[0], mesh.points[-1], 41, slack=1.1)
    np.testing.assert_allclose(started(mesh), started(made_there), atol=0.01)


def test_easing_keeps_the_velocities_that_the_board_gave():
    mesh = line()
    mesh.velocities = given = pulse(mesh.points) - mesh.points
    assert np.array_equal(started(mesh), started(line()))
    np.testing.assert_allclose(mesh.velocities, given, atol=1e-9)
