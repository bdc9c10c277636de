"""Particles drawn as a liquid."""

import math

import numpy as np
import pytest
from canvas import WHITE, area, placings

from verletcli.kit import (
    Liquid,
)


@pytest.mark.parametrize("radius", [9, 14, 30, 60])
def test_a_lone_drop_is_round_and_keeps_its_size_as_it_moves(radius):
    areas = [area(Liquid([at + 3 * way], radius, WHITE, WHITE, WHITE)) for at, way in placings()]
    assert areas == pytest.approx([np.mean(areas)] * 16, rel=0.06)
    assert 0.25 < math.sqrt(np.mean(areas) / math.pi) / radius < 0.45
