"""Parsing scripts and recordings, and the errors in them."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import hashes, lines, points

import verletcli
from verletcli import VerletError
from verletcli.options.source import check_options
from verletcli.pointer.commands import meaning
from verletcli.pointer.script import parse


def load_script(script):
    loaded = check_options({"script": script}).script
    return parse(loaded.text, loaded.name)


PLAIN = lines(
    "move @tip", "down", "move 520 140 over 0.5s ease in-out", "up", "wait 800ms", "set passes 8"
)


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
