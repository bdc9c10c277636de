import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.shell_completion import ShellComplete
from helpers import BOARDS, SMALL, decoded, frame, picture

from verletcli.cli.commands import cli as commands


def test_list(cli):
    assert [line.split()[0] for line in cli("list").out.splitlines()] == BOARDS
    assert [board["name"] for board in cli("list --json").json] == BOARDS


def test_info(cli):
    (about,) = cli("info rope --json").json
    assert (about["parameters"]["passes"]["default"], about["parameters"]["passes"]["range"]) == (
        3,
        [1, 100],
    )
    assert about["handles"]["tip"] == [320, 308]
    assert all(all(cli(f"info {board} --json").json[0]["paints"].values()) for board in BOARDS)
    assert re.search(r"binding +#f7705f +the whipping", cli("info rope").out)
    text = cli("info curtain").out
    assert all(part in text for part in ("text_file", "@hem", "sprites", "repeat forever"))


def test_the_printed_demo_is_a_script_that_does_the_same(cli):
    Path("demo.pointer").write_text(cli("info ragdoll --json").json[0]["demo"])
    assert (
        cli("trace ragdoll --duration 3").out
        == cli("trace ragdoll --duration 3 --script demo.pointer").out
    )


def test_trace(cli):
    steps = cli("trace rope --start 0.5 --duration 0.1").json
    assert [step["step"] for step in steps] == list(range(30, 37))
    assert steps[0].keys() == {"step", "t", "hash", "points", "stats"}
    assert (steps[0]["t"], steps[0]["points"][0]) == (0.5, [320, 38])
    rows = list(csv.DictReader(cli("trace buoyancy --csv --duration 0.1").out.splitlines()))
    assert (len(rows), rows[0]["density_0"]) == (7, "0.25")


def test_a_long_step_is_clamped_with_a_notice(cli):
    clamped = cli("trace rope --dt 0.5 --duration 0.2")
    assert clamped.out == cli("trace rope --dt 33ms --duration 0.2").out
    assert "clamped to 0.033" in clamped.err


def test_the_seed_changes_what_is_random(cli):
    first, again, other = (cli(f"trace droplet --duration 0 --seed {n}").out for n in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("command", "problem"),
    [
        ("render roep", "did you mean 'rope'"),
        ("render missing.gif", "no such file"),
        ("render rope --set pases=8", "did you mean 'passes'"),
        ("render rope --set passes", "NAME=VALUE"),
        ("render rope --set passes=0", "from 1 to 100"),
        ("render rope --set passes=2.5", "whole number"),
        ("render rope --set gravity=nan", "finite"),
        ("render rope --set gravity=1e999", "finite"),
        ("render rope --dt 0", "above 0"),
        ("render rope --dt 1/0", "finite"),
        ("render rope --duration inf", "finite"),
        ("render rope --duration 1e9", "over the limit"),
        ("render rope --start 1e9", "steps is over the limit"),
        ("render rope --fps -3", "--fps must be"),
        ("render rope --size 99999x99999", "over the limit"),
        ("render rope --size big", "WIDTHxHEIGHT"),
        ("render rope --field 10x10", "200 to 4000"),
        ("render rope --crop 600,0,100,10", "reaches outside"),
        ("render rope --theme drak", "did you mean 'dark'"),
        ("render rope --background blurple", "CSS colour"),
        ("render rope --colour rop=red", "did you mean 'rope'"),
        ("render rope --script missing.pointer", "cannot read missing.pointer"),
        ("render rope --selector p", "does not apply to rope"),
        ("render rope --at 1", "needs a .png"),
        ("render rope --quality 50", "needs a WebP"),
        ("render rope --jobs 0", "--jobs must be"),
        ("render rope --out no/where.gif", "there is no folder no"),
        ("render rope --out old.gif/", "it is a file"),
        ("render rope --out a.avi", "cannot tell the format"),
        ("render rope --out a.mp4 --background transparent", "cannot be transparent"),
        ("render rope --sheet a.jpg", "must end in .png"),
        ("render rope --wobble", "No such option"),
        ("render cloth --set cols=99999", "from 2 to 500"),
        ("measure flag --set image=old.gif", "not a picture"),
        ("measure curtain --set font=old.gif", "as a font"),
        ("render curtain --set 'text= '", "blank"),
        ("render curtain --set text=a --set text_file=old.gif", "not both"),
        ("measure", "Name a SOURCE"),
        ("measure rope --frames 5 --duration 1", "give only one"),
        ("measure rope --frames 1", "--frames must be"),
        ("measure rope --every-frame", "does not apply"),
        ("measure rope --fps 30", "does not apply"),
        ("measure rope --min-area nan", "finite"),
        ("measure rope --min-area 3 --max-area 2", "no figure can pass"),
        ("sweep rope --vary seed=1,2,3,4 --size 7680x4320 --out a.gif", "side by side"),
        ("measure rope --ignore 900,0,5,5", "wholly outside"),
        ("measure rope --json --csv", "not both"),
        ("measure rope --report no/where.html", "there is no folder"),
        ("measure old.gif --set a=1", "does not apply to old.gif"),
        ("trace old.gif", "unknown board"),
        ("sweep rope --vary passes=3,0", "from 1 to 100"),
        ("sweep rope --vary passes=3 --set passes=2", "both set and varied"),
        ("sweep rope --vary passes=3 --plot strech a.png", "did you mean 'stretch'"),
        ("golden check", "no golden cases"),
    ],
)
def test_bad_input_gets_a_clear_error_and_loses_nothing(cli, command, problem):
    Path("old.gif").write_text("old")
    outcome = cli(
        command,
        *(
            ["--out", "old.gif"]
            if command.startswith("render") and "old.gif/" not in command
            else []
        ),
        code=2,
    )
    assert problem in outcome.err
    assert (outcome.out, len(outcome.err.splitlines())) == ("", 1)
    assert {file.name: file.read_text() for file in Path().iterdir()} == {"old.gif": "old"}


@pytest.mark.parametrize(
    ("words", "shown", "unwanted"),
    [
        (["--help"], "render", {"numpy", "PIL", "verletcli.options"}),
        (["render", "--help"], "--seamless", {"numpy", "PIL"}),
    ],
)
def test_help_imports_nothing_heavy(words, shown, unwanted):
    code = f"import sys, verletcli.cli as c; c.run({words}); print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert shown in printed
    assert not unwanted & set(printed)


@pytest.mark.skipif(os.name != "posix", reason="this needs a POSIX shell")
def test_a_reader_that_stops_early_ends_it_as_it_does_any_unix_tool():
    line = f"set -o pipefail; '{sys.executable}' -m verletcli trace cloth | head -c 9"
    result = subprocess.run(["bash", "-c", line], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (141, '{"step": ', "")


@pytest.mark.parametrize(
    ("words", "typed", "offered"),
    [
        ("render", "c", ["cloth", "collide", "curtain"]),
        ("render rope --set", "p", ["passes=", "points="]),
        ("measure flag --set", "w", ["wind="]),
        ("sweep jelly --vary", "d", ["damping=", "dt="]),
        ("render jelly --colour", "gl", ["gloss="]),
    ],
)
def test_completion(words, typed, offered):
    items = ShellComplete(commands, {}, "verletcli", "").get_completions(words.split(), typed)
    assert [item.value for item in items] == offered


def test_a_sweep_agrees_with_measure_and_trace(cli):
    rows = cli("sweep rope --vary passes=3,8 --json", *SMALL).json
    (alone,) = cli("measure rope --set passes=8 --json", *SMALL).json
    stretch = [
        step["stats"]["stretch"] for step in cli("trace rope --set passes=8 --duration 2.3").json
    ]
    assert [row["value"] for row in rows] == [3, 8]
    assert rows[1].items() >= alone.items()
    expected = {"mean": np.mean(stretch), "peak": max(stretch), "last": stretch[-1]}
    assert rows[1]["stats"]["stretch"] == pytest.approx(expected)


def test_a_sweep_of_the_step_as_csv_and_of_lists_as_text(cli):
    table = cli(
        "sweep rope --vary dt=0.03,1/60,1/120 --no-demo --csv --duration 5 --size 32x20"
    ).out
    stretch = [float(row["stretch_last"]) for row in csv.DictReader(table.splitlines())]
    assert stretch[1] / stretch[2] == pytest.approx(4, rel=0.05)
    assert "0.25,0.5,2.2" in cli("sweep buoyancy --vary seed=1,2 --frames 2", *SMALL).out


def test_a_sweep_shows_its_runs_side_by_side_and_charts_them(cli):
    cli(
        "sweep flag --vary wind=0.6,1.4 --duration 0.5 --out both.apng --plot tail_speed c.png",
        *SMALL,
    )
    last = decoded("both.apng")[0][-1]
    for left, wind in ((6, 0.6), (172, 1.4)):
        alone = frame("flag", "14/30", set={"wind": wind}, size="160x100")
        assert np.array_equal(last[24:124, left : left + 160], alone)
    assert not np.array_equal(last[:24, 6:166], last[:24, 172:332])
    plot = picture("c.png")[80:]
    gentle, strong = (
        np.nonzero((plot == c).all(axis=2))[0] for c in ((247, 185, 85), (98, 179, 245))
    )
    assert strong.mean() < gentle.mean()
