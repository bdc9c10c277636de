"""`reset over TIME` plays a run backwards."""

import numpy as np
import pytest
from helpers import hashes, lines, points, stat

import verletcli


@pytest.mark.parametrize("board", ["collide", "ragdoll", "buoyancy", "jelly"])
def test_it_goes_back_through_the_places_it_has_been_and_then_starts_again(board):
    at = points(board, script=lines("wait 1s", "reset over 0.5s"), demo=False, duration=2)
    earlier = [np.flatnonzero((at[:60] == now).all(axis=(1, 2)))[0] for now in at[60:90]]
    assert earlier == sorted(earlier, reverse=True)
    assert (earlier[0], earlier[14], earlier[-1]) == pytest.approx((59, 30, 0), abs=1)
    assert np.array_equal(at[89:119], at[:30])


def test_torn_links_are_mended_on_the_way():
    script = lines("move @hem", "down", "move by 200 200", "wait 0.5s", "up", "reset over 1s")
    torn = stat("cloth", "torn", script=script, duration=1.45)
    assert torn[29] > 0 == torn[-1]
    assert (np.diff(torn[31:]) <= 0).all()


def test_a_rewind_of_no_time_is_a_reset():
    assert hashes("rope", script="wait 1s\nreset over 0s\n", demo=False)[60] == hashes("rope")[0]


def test_it_needs_the_word_over():
    with pytest.raises(verletcli.VerletError, match="reset over"):
        verletcli.Clip("rope", script="reset 1s\n")
