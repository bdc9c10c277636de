import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import SMALL, decoded, frame, lines, picture, process, save_animation, square_frames

import verletcli
from verletcli import VerletError
from verletcli.support.workers import ordered_map

TINY = {"size": "160x100"}
COMMAND = [sys.executable, "-m", "verletcli"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="this reads /proc")


def test_by_default_it_writes_four_seconds_to_name_gif(cli):
    assert cli("render verlet-rope-chain").out.startswith("wrote rope.gif")
    frames, delays = decoded("rope.gif")
    assert (frames[0].shape, sum(delays)) == ((400, 640, 3), 4000)


def test_frames_only_sample_the_run():
    fast = list(verletcli.Clip("ragdoll", fps=60, duration=1, **TINY))
    assert np.array_equal(list(verletcli.Clip("ragdoll", fps=12, duration=1, **TINY)), fast[::5])
    assert np.array_equal(frame("ragdoll", "0.7", **TINY), fast[42])
    # 1/7 s is 8.57 steps.
    assert np.array_equal(frame("ragdoll", "1/7", **TINY), fast[8])


def test_a_still_a_clip_and_a_sheet_from_one_run(cli):
    cli("render jelly --duration 1 -o a.apng -o still.png --at 1.5 --sheet sheet.png", *SMALL)
    frames = decoded("a.apng")[0]
    assert np.array_equal(picture("still.png"), frame("jelly", 1.5, **TINY))
    sheet = picture("sheet.png")
    assert np.array_equal(sheet[24:124, 6:166], frames[0])
    assert np.array_equal(sheet[-106:-6, -166:-6], frames[-1])


def test_crop():
    assert np.array_equal(frame("jelly", crop="200,100,241,99"), frame("jelly")[100:199, 200:441])


def test_speed_gives_slow_motion():
    slow = list(verletcli.Clip("rope", speed=0.5, duration=0.5, **TINY))
    assert np.array_equal(slow, list(verletcli.Clip("rope", fps=60, duration=0.5, **TINY)))
    with pytest.warns(verletcli.VerletWarning, match="--dt 1/120"):
        verletcli.render("rope", speed=0.25, duration=0.1, **TINY)


def test_a_file_is_a_source_and_is_never_overwritten(cli):
    save_animation("square.gif", square_frames(), duration=200)
    cli("render square.gif --out wide.apng --size 300x50 --background red")
    frames, delays = decoded("wide.apng")
    assert sum(delays) == pytest.approx(800)
    assert np.array_equal(frames[-1][:, 100:200], square_frames()[-1])
    assert frames[0][0, 0].tolist() == [255, 0, 0]
    assert "it is the source" in cli("render square.gif", code=2).err


def jump(said):
    return float(re.search(r"is ([\d.]+)% of pixels", said)[1])


def changed(first, second):
    return 100 * (np.abs(first - second.astype(int)).max(axis=2) > 16).mean()


def test_seamless_cuts_where_the_clip_repeats(cli):
    # Back and forth in 12 frames, so each place but the ends is passed twice.
    swing = square_frames(7)[[0, 1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1] * 3][:29]
    save_animation("swing.gif", swing, duration=100)
    said = cli("render swing.gif --seamless --fps 10 --out loop.apng").out
    assert "cut from" in said
    assert np.array_equal(decoded("loop.apng")[0], swing[1:25])
    assert jump(said) == 4


@pytest.mark.slow
def test_seamless_crossfades_when_it_never_repeats(cli):
    said = cli("render buoyancy --seamless --duration 2 --out loop.apng", *SMALL).out
    frames, delays = decoded("loop.apng")
    plain = list(verletcli.Clip("buoyancy", duration=2, **TINY))
    assert "crossfade" in said
    assert sum(delays) == pytest.approx(2000)
    assert jump(said) == pytest.approx(changed(frames[-1], frames[0]), abs=0.001)
    assert jump(said) < changed(plain[-1], plain[0]) / 2


@pytest.mark.slow
def test_seamless_does_not_cut_the_motion_out(cli):
    cli("render domino --seamless --out loop.gif", *SMALL)
    assert verletcli.measure("loop.gif").area_pct > 10


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    ["render flag --duration 0.5 -o a.gif -o a.mp4", "render curtain --duration 0.3 -o a.apng",
     "measure rope jelly droplet --frames 3 --json --heatmap a.png",
     "sweep rope --vary passes=1,3,8 --frames 3 --plot stretch a.png -o a.gif --fps 2"],
)  # fmt: skip
def test_output_is_the_same_for_any_jobs_forked_or_spawned(command):
    results = []
    for jobs, spawn in ((1, ""), (3, ""), (2, "1")):
        result = process(*command.split(), *SMALL, "--jobs", jobs, VERLETCLI_SPAWN=spawn)
        assert (result.returncode, result.stderr) == (0, "")
        results.append([result.stdout, *(file.read_bytes() for file in sorted(Path().iterdir()))])
    assert results[0] == results[1] == results[2]


def test_a_workers_error_or_death_is_reported():
    with pytest.raises(ValueError, match="invalid literal"):
        list(ordered_map(int, ["1", "2", "x"], 3, jobs=2))
    with pytest.raises(VerletError, match="worker process died"):
        list(ordered_map(os._exit, [1, 1], 2, jobs=2))


@linux_only
def test_a_forked_worker_leaves_its_parents_garbage_alone():
    code = lines(
        "import gc; from verletcli.support.workers import ordered_map; gc.disable()",
        "class Garbage:",
        "    def __del__(self): print('collected', flush=True)",
        "cycle = Garbage(); cycle.itself = cycle; del cycle",
        "list(ordered_map(gc.collect, [2, 2], 2, jobs=2)); print('done', flush=True)",
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split()[0] == "done"


def wait_until(condition):
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.05)
    pytest.fail("it never happened")


@pytest.mark.slow
@linux_only
@pytest.mark.parametrize("spawn", ["", "1"])
@pytest.mark.parametrize("sign", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interrupt_leaves_no_workers_and_the_old_file(spawn, sign):
    Path("rope.gif").write_text("old")
    with subprocess.Popen(
        [*COMMAND, "render", "rope", "--duration=900", "--jobs=2", "-orope.gif", "-oframes/"],
        stderr=subprocess.PIPE, text=True, start_new_session=True,
        env=os.environ | {"VERLETCLI_SPAWN": spawn},
        # A test run under nohup would pass on its ignoring of SIGHUP.
        preexec_fn=lambda: signal.signal(getattr(signal, sign), signal.SIG_DFL),
    ) as running:  # fmt: skip
        wait_until(lambda: list(Path().glob(".verletcli-*/frame-000004.png")))
        workers = Path(f"/proc/{running.pid}/task/{running.pid}/children").read_text().split()
        os.killpg(running.pid, getattr(signal, sign))
        assert running.stderr.read().strip() == "verletcli: interrupted"
    assert running.returncode == 130
    assert len(workers) == 2
    assert not any(Path("/proc", worker).exists() for worker in workers)
    assert {file.name: file.read_text() for file in Path().iterdir()} == {"rope.gif": "old"}


@pytest.mark.slow
@linux_only
def test_long_work_shows_progress_on_a_terminal():
    terminal, its_end = os.openpty()
    with subprocess.Popen(
        [*COMMAND, "render", "rope", "--duration=900"], stderr=its_end
    ) as running:
        os.close(its_end)
        shown = os.read(terminal, 100).decode()
        running.terminate()
    os.close(terminal)
    assert re.match(r"\rrope: \d+%, \d+:\d\d left", shown)


@pytest.mark.slow
@linux_only
def test_memory_does_not_grow_with_length():
    def peak(seconds):
        code = (
            f"import verletcli; verletcli.render('rope', duration={seconds}, jobs=1);"
            "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        )
        return int(subprocess.check_output([sys.executable, "-c", code]))

    assert peak(120) <= 1.3 * peak(4)
