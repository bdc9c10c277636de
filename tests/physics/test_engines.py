"""Compiled or interpreted, the physics gives the same bits."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import BOARDS, ROOT, few, hashes, need, process
from scenes import fingerprints

import verletcli
from verletcli.support import compiled


@pytest.fixture(autouse=True)
def _compiled():
    need("compiled kernels; run scripts/compile_kernels.py", verletcli.physics_is_compiled())


def test_the_version_says_which_is_running():
    assert process("--version").stdout == f"verletcli {verletcli.__version__} (compiled physics)\n"
    assert "(interpreted physics)" in process("--version", VERLETCLI_INTERPRET="1").stdout


@pytest.mark.slow
def test_jumbles_of_every_kind():
    command = [sys.executable, ROOT / "tests/utilities/scenes.py", "6", "10"]
    told = subprocess.check_output(
        command, text=True, env=os.environ | {"VERLETCLI_INTERPRET": "1"}
    )
    assert told.split() == fingerprints(range(6), 10)


@pytest.mark.parametrize("board", [*BOARDS, str(ROOT / "verletcli/boards/starters/web.py")])
@pytest.mark.slow
def test_boards(board):
    settings = [f"--set={name}={value}" for name, value in few(board).items()]
    traced = process("trace", board, *settings, "--duration", 1.5, VERLETCLI_INTERPRET="1")
    assert traced.stderr == ""
    assert re.findall(r'"hash": "(\w+)"', traced.stdout) == hashes(
        board, duration=1.5, set=few(board)
    )


def test_a_large_scene_run_interpreted_says_how_to_get_the_fast_one():
    command = ("trace", "droplet", "--set", "particles=3000", "--duration", "1/60", "--csv")
    assert "Install a C compiler" in process(*command, VERLETCLI_INTERPRET="1").stderr
    assert process(*command).stderr == ""


def test_a_module_compiled_from_other_kernels_is_not_used(monkeypatch):
    monkeypatch.setattr(compiled, "fingerprint", lambda package: 0)
    assert [compiled.compiled.__wrapped__(package) for package in compiled.SOURCES] == [None] * 3


@pytest.mark.slow
def test_no_kernel_works_on_python_objects():
    """One would be ten times slower, and nothing else would show it."""
    from Cython.Build import cythonize

    script = runpy.run_path(str(ROOT / "scripts/compile_kernels.py"))
    Path("joined.py").write_text(script["joined_source"](), "utf-8")
    cythonize("joined.py", compiler_directives=script["DIRECTIVES"], quiet=True)
    code = re.sub(r"/\*.*?\*/", "", Path("joined.c").read_text("utf-8"), flags=re.DOTALL)
    functions = dict(
        re.findall(r"(?ms)^static [^\n;]*__pyx_f_6joined_(\w+)\([^\n]*\{\n(.*?)^\}", code)
    )
    assert "_substep" in functions
    boxes = re.compile(r"PyFloat_From|PyLong_From|PyBool_From|PyNumber_|PyTuple_New")
    assert [name for name, body in functions.items() if boxes.search(body)] == []
