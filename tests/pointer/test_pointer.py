import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from helpers import hashes, lines, points

import verletcli
from verletcli import VerletError
from verletcli.options.source import check_options
from verletcli.pointer.commands import length, meaning
from verletcli.pointer.player import DRAG_SPEED, Player
from verletcli.pointer.script import parse


def load_script(script):
    loaded = check_options({"script": script}).script
    return parse(loaded.text, loaded.name)


PLAIN = lines(
    "move @tip", "down", "move 520 140 over 0.5s ease in-out", "up", "wait 800ms", "set passes 8"
)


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


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace("\n", "\r").encode(),
        PLAIN.encode("utf-16"),
        f"\ufeff{PLAIN}".encode("utf-16-be"),
        PLAIN.replace(" ", "\t").replace("move", "MOVE").replace("over", "Over").encode(),
        PLAIN.replace("520 140", "520,140")
        .replace("0.5s", "0.5 s")
        .replace("800ms", ".8S")
        .encode(),
        PLAIN.replace("\n", "  # café, isn't it\n\n").encode(),
        PLAIN.replace(" ", "\N{NO-BREAK SPACE}").rstrip().encode(),
    ],
)
def test_a_script_means_the_same_however_it_was_saved(saved):
    Path("é b.pointer").write_bytes(saved)
    assert meaning(load_script(Path("é b.pointer"))) == meaning(load_script(PLAIN))


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("mvoe 1 2", "did you mean 'move'"),
        ("wait 5", "needs its unit"),
        ("wait -1s", "0 or more"),
        ("move 1", "write 'move X Y'"),
        ("move nan 1", "finite"),
        ("move 1e30 1", "must be from"),
        ("move 1 1 over 1s ease bouncy", "unknown easing"),
        ("move @tpi", "did you mean 'tip'"),
        ("set pases 2", "did you mean 'passes'"),
        ("set passes 0", "from 1 to 100"),
        ("down now", "takes nothing"),
        ("end", "no 'repeat'"),
        ("repeat 2", "no 'end'"),
        ("repeat 99999999", "must be from"),
    ],
)
def test_an_error_gives_the_file_the_line_and_its_text(line, problem):
    Path("bad.pointer").write_text(lines("# a comment", "down", line))
    with pytest.raises(VerletError, match=problem) as raised:
        verletcli.trace("rope", script="bad.pointer")
    first, second = str(raised.value).split("\n")
    assert first.startswith("bad.pointer:3: ")
    assert second.strip() == line


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        (lines("repeat forever", "click", "end"), "must take time"),
        (lines("repeat 9999", "repeat 9999", "wait 1s", "end", "end"), "over the limit"),
        (lines("repeat forever", "wait 0.0000001ms", "end"), "commands a step"),
        ("repeat 1\n" * 99, "nested repeats"),
    ],
)
def test_a_script_cannot_run_away(script, problem):
    with pytest.raises(VerletError, match=problem):
        hashes("rope", script=script)


def test_a_stray_nul_is_not_taken_for_utf_16():
    Path("odd.pointer").write_bytes(PLAIN.encode() + b"\0")
    with pytest.raises(VerletError, match="not UTF-8 text"):
        load_script(Path("odd.pointer"))


def test_an_empty_script_gets_a_warning():
    Path("empty.pointer").touch()
    with pytest.warns(verletcli.VerletWarning, match="has no commands"):
        verletcli.trace("rope", script="empty.pointer")


def recording(rate, offset=0):
    times = np.linspace(0, 500, rate // 2 + 1).tolist()
    moves = [
        {"t": t + offset, "type": "pointermove", "x": 320 + t * 0.4, "y": 308 - t * 0.3}
        for t in times
    ]
    return [moves[0] | {"type": "pointerdown"}, *moves[1:], moves[-1] | {"type": "pointerup"}]


def test_a_recording_acts_alike_at_any_rate_in_any_layout():
    Path("60.json").write_text(json.dumps(recording(60), indent=2), "utf-16")
    Path("1000.jsonl").write_text(
        "\r\n\r\n".join(map(json.dumps, recording(1000, 1.7e12))), "utf-8-sig"
    )
    script = lines("move 320 308", "down", "move 520 158 over 0.5s", "up")
    slow, fast, written = (
        points("rope", script=s, duration=1) for s in ("60.json", "1000.jsonl", script)
    )
    assert slow == pytest.approx(written, abs=0.01)
    assert fast == pytest.approx(written, abs=0.01)
    assert written[30, -1] == pytest.approx((520, 158), abs=9)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('[{"t": 0, "type": "pointermove", "x": 1, "y": 1},\n{"t": 1', "cut short"),
        ('{"t": 5, "type": "pointerup"}\n{"t": 1, "type": "pointerup"}', ":2: 't' goes backwards"),
        ('{"t": NaN, "type": "pointerup"}\n', "finite"),
        ('{"t": 0, "type": "pointermove", "x": 1}\n', "'y' must be"),
        ('{"t": 0, "type": "pointerdwn"}\n', "did you mean 'pointerdown'"),
        ("[1]\n", "an event looks like"),
        ("{" * 9999 + "\n", "not valid JSON"),
    ],
)
def test_a_broken_recording(text, problem):
    with pytest.raises(VerletError, match=problem):
        load_script(text)
