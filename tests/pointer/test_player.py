"""Playing a script: moves, easing, drags, throws, repeats and the demo."""

from fractions import Fraction

import pytest
from helpers import hashes, lines

import verletcli
from verletcli.pointer.commands import length
from verletcli.pointer.player import DRAG_SPEED, Player
from verletcli.pointer.script import parse


def load_script(text):
    return parse(text, "script")


def play(script, steps, demo=None):
    """For each step: the position (None when outside), whether it is pressed, and the actions."""
    player = Player(load_script(script), Fraction(1, 10), (640, 400), lambda name: (7, 8))
    if demo:
        player.start_demo(load_script(demo))
    pointer, seen = player.pointer, []
    for _ in range(steps):
        actions = []
        player.advance(actions.append)
        at = (round(pointer.x, 6), round(pointer.y, 6)) if pointer.present else None
        seen.append((at, pointer.pressed, [action.kind for action in actions]))
    return seen, pointer


def positions(script, steps):
    return [at for at, _, _ in play(script, steps)[0]]


def test_it_starts_outside_and_can_leave():
    script = lines("wait 0.2s", "move @x", "wait 0.1s", "move by 1 -2", "wait 0.1s", "leave")
    assert positions(script, 4) == [None, (7, 8), (8, 6), None]


@pytest.mark.parametrize(
    ("ease", "quarter"), [("linear", 25), ("in", 6.25), ("out", 43.75), ("in-out", 15.625)]
)
def test_easing(ease, quarter):
    path = positions(lines("move 0 0", f"move 100 0 over 0.4s ease {ease}"), 5)
    assert (path[0], path[3], path[4]) == ((quarter, 0), (100, 0), (100, 0))


def test_a_glide_from_outside_enters_at_the_nearest_edge():
    assert positions("move 100 200 over 0.2s\n", 2) == [(50, 200), (100, 200)]


def test_button_changes_arrive_in_order_each_at_its_own_place():
    seen, _ = play(lines("move 1 1", "click", "move 2 2", "click", "click"), 2)
    assert seen == [((1, 1), False, ["down", "up"]), ((2, 2), False, ["down", "up"] * 2)]


def test_a_fast_drag_is_spread_over_steps_and_the_release_waits_for_it():
    seen, pointer = play(lines("move 0 0", "down", "move 600 0", "up"), 4)
    assert [(at[0], pressed) for at, pressed, _ in seen] == [
        (0, True),
        (240, True),
        (480, True),
        (600, False),
    ]
    assert 0 < pointer.throw[0] <= DRAG_SPEED


@pytest.mark.parametrize(("pause", "speed"), [("0s", 500), ("0.2s", 0)])
def test_a_release_throws_with_the_recent_velocity(pause, speed):
    script = lines("move 0 0", "down", "move 175 0 over 0.35s", f"wait {pause}", "up")
    assert play(script, 7)[1].throw == pytest.approx((speed, 0))


def test_repeats_nest():
    script = lines("move 0 0", "repeat 2", "repeat 3", "move by 1 0", "end", "wait 0.15s", "end")
    assert positions(script, 3) == [(3, 0), (6, 0), (6, 0)]
    assert length(load_script(script)) == Fraction(3, 10)


def test_the_demo_lets_go_at_the_scripts_first_pointer_event():
    demo = lines("move 5 5", "down", "repeat forever", "move by 1 0 over 0.1s", "end")
    seen, _ = play(lines("set a 1", "wait 0.3s", "move 50 50"), 5, demo)
    assert [pressed for _, pressed, _ in seen] == [True, True, False, False, False]
    assert seen[2][2] == ["up"]
    assert seen[3][0] == seen[4][0] == (50, 50)


def test_set_and_reset_act_in_mid_run():
    plain = hashes("rope", demo=False, duration=1)
    changed = hashes("rope", demo=False, duration=1, script=lines("wait 0.5s", "set passes 8"))
    assert changed[:30] == plain[:30]
    assert changed[30] != plain[30]
    again = hashes("rope", demo=False, duration=1, script=lines("wait 0.5s", "reset"))
    assert again[30:] == plain[1:32]
    *_, last = verletcli.trace("rope", script="wait 1s\nset points 5")
    assert len(last.points) == 5


def test_a_long_script_extends_the_run():
    script = lines("wait 4.5s", "move 1 1")
    assert len(verletcli.Clip("rope", script=script)) == 165
    assert verletcli.measure("rope", script=script, size="32x20").end == 4.5
