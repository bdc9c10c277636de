"""The default clips as films that play on a loop."""

import numpy as np
import pytest
from helpers import frame, points, simulation

FIELDS = [(640, 400), (600, 600), (540, 960), (1600, 400)]


@pytest.mark.slow
@pytest.mark.parametrize("field", FIELDS)
@pytest.mark.parametrize(("board", "most"), [("cloth", 1.5), ("flag", 4), ("droplet", 5)])
def test_the_clip_ends_as_it_began(board, field, most):
    first, last = (frame(board, at, field=field, pointer=False).astype(int) for at in (0, 4))
    assert np.abs(first - last).mean() < most


@pytest.mark.parametrize("field", FIELDS)
def test_the_cloth_rips_early_and_the_rest_hangs_straight(field):
    run = simulation("cloth", field=field)
    run.run_to(0)
    start = run.points().copy()
    run.run_to(30)
    assert run.board.mesh.torn > 3
    run.run_to(198)
    moved = np.hypot(*(run.points() - start).T)
    has_fallen = moved > 60
    assert 0.08 < has_fallen.mean() < 0.3
    assert np.percentile(moved[~has_fallen], 95) < 20


def test_a_fine_cloth_is_drawn_through_few_knots():
    run = simulation("cloth", set={"cols": 300, "rows": 300})
    assert run.board.fabric().grid.shape == (45, 75, 2)


def test_the_droplet_starts_round():
    out = np.hypot(*(points("droplet", duration=0)[0] - (320, 200)).T)
    assert np.ptp(np.sort(out)[-30:]) < 1e-6
    rows, columns = np.nonzero(frame("droplet", pointer=False, background="black")[..., 2] > 80)
    furthest = np.hypot(columns - 319.5, rows - 199.5).max()
    assert len(rows) == pytest.approx(np.pi * furthest**2, rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("field", FIELDS)
@pytest.mark.parametrize("board", ["collide", "ragdoll", "jelly"])
def test_the_action_crosses_most_of_the_field(board, field):
    at = points(board, field=field, duration=3).reshape(-1, 2)
    assert (np.ptp(at, axis=0) > 0.45 * np.array(field)).all()


def test_the_first_throw_sends_half_of_the_pyramid_flying():
    at = points("collide", duration=0.7)
    assert (at[0, 2:, 1] - at[-1, 2:, 1] > 40).mean() > 0.45


def test_the_first_throw_hits_the_pyramid_within_half_a_second():
    at = points("collide", duration=0.5)[:, 2:]
    assert (np.hypot(*(at[-1] - at[0]).T) > 5).all()
