"""Closed streams, pipes, odd event loops and the end of the interpreter."""

import asyncio
import errno
import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import click
import numpy as np
import pytest
from helpers import frame

import verletcli
from verletcli.kit import Scene
from verletcli.support.terminal import progress

posix_only = pytest.mark.skipif(os.name != "posix", reason="this needs a POSIX shell")


def shell(line, **environment):
    command = f'verletcli() {{ "{sys.executable}" -m verletcli "$@"; }}; {line}'
    return subprocess.run(
        ["bash", "-c", command], capture_output=True, text=True, env=os.environ | environment
    )


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)


@posix_only
@pytest.mark.parametrize(
    ("closed", "spawn"), [(">&-", ""), ("2>&-", "1"), ("<&- >&- 2>&-", ""), ("<&- >&- 2>&-", "1")]
)
@pytest.mark.slow
def test_closed_streams(closed, spawn):
    line = f"verletcli measure rope jelly --frames 2 --csv --jobs 2 --heatmap a.png {closed}"
    result = shell(line, VERLETCLI_SPAWN=spawn)
    assert (result.returncode, result.stderr, Path("a.png").exists()) == (0, "", True)


@pytest.mark.parametrize("loss", ["sys.stdout = sys.stderr = None", "sys.stdout.close()"])
@pytest.mark.slow
def test_workers_need_no_stdout(loss):
    code = f"import sys, verletcli; {loss}; verletcli.render('rope', duration=0.2, jobs=2)"
    assert (python(code).returncode, Path("rope.gif").exists()) == (0, True)


def test_a_closed_pipe_on_windows(cli, monkeypatch):
    def refuse(*text):
        raise OSError(errno.EINVAL, "Invalid argument")

    verletcli.list_boards()
    monkeypatch.setattr(click, "echo", refuse)
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(sys.stdout, "fileno", lambda: os.open(os.devnull, os.O_WRONLY))
    assert cli("list", code=141).err == ""


@posix_only
@pytest.mark.parametrize(
    ("command", "spawn"), [("measure rope rope", "1"), ("sweep rope --vary seed=1,2", "")]
)
@pytest.mark.slow
def test_a_script_from_a_pipe_serves_every_source(command, spawn):
    Path("pull").write_text("move @tip\ndown\nmove 500 100 over 0.2s\n")
    line = f"verletcli {command} --frames 3 --no-demo --json --jobs 2 --script"
    piped = shell(f"cat pull | {line} /dev/stdin", VERLETCLI_SPAWN=spawn)
    assert (piped.stdout, piped.stderr) == (shell(f"{line} pull").stdout, "")
    assert piped.stdout.count('"moving_gaps": 2') == 2


@posix_only
@pytest.mark.slow
def test_a_case_keeps_a_script_from_a_pipe(cli):
    assert shell("verletcli golden add a rope --frames 2 --script <(printf reset)").returncode == 0
    assert 'script = "reset\\n"' in Path("golden/cases.toml").read_text()
    cli("golden check")


@pytest.mark.parametrize("source", ["a.html", "a.mp4", "rope"])
def test_a_half_read_clip_lets_the_interpreter_end(source, chromium):
    Path("a.html").write_text("hello")
    verletcli.render("rope", "a.mp4", duration=1, size="64x40")
    result = python(f"import verletcli; a = iter(verletcli.Clip('{source}', jobs=2)); next(a)")
    assert (result.returncode, result.stderr) == (0, "")


def test_a_page_runs_where_the_default_event_loop_cannot_start_programs(chromium, monkeypatch):
    monkeypatch.setattr(asyncio, "new_event_loop", asyncio.BaseEventLoop)
    Path("a.html").write_text("<body bgcolor=red>")

    async def notebook_cell():
        return frame("a.html", size="16x10")

    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        assert runner.run(notebook_cell())[5, 5].tolist() == [255, 0, 0]


def test_progress_is_one_line_for_long_work_and_starts_no_thread(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    threads = threading.active_count()
    with progress("clips/outer/", 4) as report, progress("inner", 4) as inner:
        report(1)
        assert capsys.readouterr().err == ""
        time.sleep(0.75)
        inner(3)
        report(2)
        # With another thread running, workers could not be forked.
        assert threading.active_count() == threads
    assert re.fullmatch(r"\router: 50%, \d+:\d\d left\r +\r", capsys.readouterr().err)


ARRAY = np.full((40, 60, 3), 77, dtype=np.uint8)


@pytest.mark.parametrize("array", [ARRAY, [ARRAY, ARRAY[0, 0]], ARRAY.tolist()], ids=type)
@pytest.mark.parametrize(
    "option",
    ["source", "set", "script", "size", "crop", "theme", "background", "seed", "dt", "demo", "fps",
     "jobs", "ignore", "max_area", "heatmap", "report"],
)  # fmt: skip
def test_no_error_prints_an_array(option, array):
    call = verletcli.render if option == "source" else verletcli.measure
    with pytest.raises(verletcli.VerletError) as caught:
        call(**{"source": "rope", option: array})
    assert "77" not in str(caught.value)
    assert "\n" not in str(caught.value)


def test_a_scene_shows_progress_while_it_runs_ahead(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    Scene().run_ahead(2, dt=1, before_step=lambda: time.sleep(0.75))
    assert "looking ahead: 50%" in capsys.readouterr().err
