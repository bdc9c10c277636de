import random

import pytest
from fuzz import TARGETS, attempt, damage, samples


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
def test_damaged_input_gives_only_clear_errors(target):
    clean, pick = samples(target), random.Random(target)
    assert all(attempt(target, data) for data in clean)
    assert not all([attempt(target, damage(pick.choice(clean), pick)) for _ in range(120)])  # noqa: C419
