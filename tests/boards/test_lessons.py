"""The starters that teach something do what the textbook says."""

import math

import numpy as np
import pytest
from helpers import frame, points, simulation, stat

from verletcli.boards.registry import source_file

FIELDS = ["640x400", "400x700", "1200x400"]


def boards(name, seconds, **options):
    """Yields the board after each step."""
    run = simulation(source_file(name), **options)
    for step in range(1, round(seconds * 60) + 1):
        run.run_to(step)
        yield run.board


@pytest.mark.parametrize("field", FIELDS)
@pytest.mark.parametrize(
    ("speed", "angle", "gravity"), [(22, 55, 9.81), (40, 10, 25), (5, 85, 1.62)]
)
def test_the_projectile_has_its_range_and_keeps_its_energy(speed, angle, gravity, field):
    settings = {"speed": speed, "angle": angle, "gravity": gravity}
    stats = [board.stats() for board in boards("projectile", 7, set=settings, field=field)]
    expected = speed**2 * math.sin(math.radians(2 * angle)) / gravity
    assert stats[-1]["distance"] == pytest.approx(expected, rel=0.001)
    assert [each["total"] for each in stats] == pytest.approx([speed**2 / 2] * 420, rel=1e-6)


@pytest.mark.parametrize(
    ("heavy", "light", "gravity"), [(2, 1.9, 9.81), (4, 0.5, 9.81), (3, 1, 1.62)]
)
def test_the_atwood_machine_has_the_textbooks_acceleration(heavy, light, gravity):
    options = {"set": {"heavy": heavy, "light": light, "gravity": gravity}, "duration": 5}
    expected = (heavy - light) * gravity / (heavy + light)
    falling = points(source_file("atwood"), **options)[:, 1, 1]
    assert falling[30] - falling[0] == pytest.approx(expected * 0.5**2 / 2, rel=0.005)
    # The readout keeps its value after the landing.
    measured = stat(source_file("atwood"), "acceleration", **options)
    assert measured[2:] == pytest.approx(expected, rel=0.002)


@pytest.mark.parametrize("heavy", [1, 1.9])
def test_the_atwood_machine_stays_put_unless_the_top_mass_is_the_heavier(heavy):
    path = points(source_file("atwood"), set={"heavy": heavy}, duration=2)
    assert np.abs(path - path[0]).max() < 0.5


@pytest.mark.parametrize("settings", [{}, {"planets": 8, "companion": 0.5}])
@pytest.mark.slow
def test_the_orbits_stay_bound(settings):
    path = points(source_file("orbits"), set=settings, duration=60)
    distances = np.hypot(path[..., 0], path[..., 1])
    assert np.abs(distances / distances[0] - 1).max() < 0.2
    turned = np.unwrap(np.arctan2(path[..., 1], path[..., 0]), axis=0)
    assert (turned[-1] - turned[0] > 3 * math.tau).all()


@pytest.mark.parametrize(
    ("options", "seconds"),
    [
        ({}, 8),
        ({"dt": 1 / 90}, 12),
        ({"set": {"motor": 3, "dominoes": 6, "belt": 150}}, 10),
        ({"set": {"motor": 9, "dominoes": 9, "belt": 600}}, 10),
        ({"set": {"gravity": 800, "damping": 0.995}}, 10),
        ({"set": {"gravity": 1000, "damping": 1}}, 10),
    ],
)
@pytest.mark.slow
def test_every_stage_of_the_machine_fires_in_order(options, seconds):
    began = {}
    for board in boards("machine", seconds, **options):
        for stage in board.stages:
            if stage.has_begun():
                began.setdefault(stage.name, board.time)
    assert list(began) == ["piston", "dominoes", "belt", "pulley", "see-saw", "lid", "tap"]
    assert np.diff(list(began.values())).min() > 0.05
    assert board.stats()["stage"] == 7
    assert len(board.water.points) > 100


@pytest.mark.parametrize(
    ("field", "speed"), [*((field, 18) for field in FIELDS), ("400x700", 30), ("400x700", -30)]
)
@pytest.mark.slow
def test_the_car_stays_in_the_picture(field, speed):
    options = {"field": field, "set": {"speed": speed}, "colour": {"paint": "#ff00ff"}}
    for at in (0, 1, 2, 4, 8):
        pixels = frame(source_file("car"), at, **options).astype(int)
        paint = (pixels[..., 0] - pixels[..., 1] > 100) & (pixels[..., 2] - pixels[..., 1] > 100)
        rows, columns = np.nonzero(paint)
        assert len(rows) > 1500
        assert 0 < rows.min() < rows.max() < paint.shape[0] - 1
        assert 0 < columns.min() < columns.max() < paint.shape[1] - 1


def test_the_car_gets_through_the_crates_on_its_wheels():
    *_, board = boards("car", 8)
    (car,) = (solid for solid in board.scene.solids if solid.name == "car")
    assert car.x > 1500
    assert abs(car.angle) < 1


@pytest.mark.slow
def test_the_waterwheel_is_turning_from_the_start_and_its_water_does_not_pile_up():
    counts = []
    for board in boards("waterwheel", 6):
        (wheel,) = (solid for solid in board.scene.solids if solid.name == "wheel")
        assert wheel.spin > 0.5
        counts.append(len(board.water.points))
    assert max(counts) < 1.2 * counts[0]
