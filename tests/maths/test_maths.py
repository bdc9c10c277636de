import math

import numpy as np
import pytest

from verletcli.maths import geometry, portable
from verletcli.maths.random_numbers import Generator

RANDOM = np.random.default_rng(1)


@pytest.mark.parametrize("name", ["sin", "cos"])
def test_sin_and_cos_are_accurate_and_alike_for_floats_and_arrays(name):
    x = np.concatenate((RANDOM.uniform(-7, 7, 500), RANDOM.uniform(-3000, 3000, 500)))
    ours = getattr(portable, name)
    assert ours(x) == pytest.approx(getattr(np, name)(x), abs=1e-12)
    assert ours(x).tolist() == [ours(value) for value in x.tolist()]


def test_exp_and_log():
    x = RANDOM.uniform(-50, 50, 500)
    assert portable.exp(x) == pytest.approx(np.exp(x), rel=1e-12, abs=0)
    assert portable.exp(x).tolist() == [portable.exp(value) for value in x.tolist()]
    assert [portable.log(value) for value in np.exp(x)] == pytest.approx(x, abs=1e-12)
    assert (portable.exp(0.0), portable.log(1.0)) == (1, 0)
    assert 0 < portable.exp(-1e300) < 1e-300


def test_atan2_and_acos():
    for y, x in [
        *RANDOM.uniform(-9, 9, (500, 2)).tolist(),
        (0, 1),
        (1, 0),
        (0, -1),
        (-1, 0),
        (0, 0),
    ]:
        assert portable.atan2(y, x) == pytest.approx(math.atan2(y, x), abs=1e-12)
    for x in [*RANDOM.uniform(-1, 1, 500).tolist(), -1, 0, 1]:
        assert portable.acos(x) == pytest.approx(math.acos(x), abs=1e-12)


def test_total_does_not_depend_on_order():
    assert portable.total([1e16, 1, -1e16]) == portable.total([1, 1e16, -1e16]) == 1


def test_the_generator_is_splitmix64():
    generator = Generator(0)
    assert [generator.bits(), generator.bits()] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]
    assert {generator.below(3) for _ in range(100)} == {0, 1, 2}
    assert np.mean([generator.uniform(2, 4) for _ in range(5000)]) == pytest.approx(3, abs=0.05)


def test_a_curve_passes_through_its_points():
    knots = RANDOM.uniform(0, 100, (5, 2))
    assert geometry.curve(knots, 13)[::3] == pytest.approx(knots)
    assert geometry.curve(knots, 15, closed=True)[::3] == pytest.approx(knots)


def test_signed_area_is_positive_clockwise_on_the_screen():
    square = np.array([(0.0, 0), (2, 0), (2, 3), (0, 3)])
    assert (geometry.signed_area(square), geometry.signed_area(square[::-1])) == (6, -6)


def test_headings_agree_with_atan2():
    angles = np.linspace(-3.14, 3.14, 999)
    assert geometry.headings(
        7 * np.column_stack((np.cos(angles), np.sin(angles)))
    ) == pytest.approx(angles, abs=1e-6)
    assert geometry.headings(np.zeros((1, 2))) == [0]
