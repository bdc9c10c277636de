"""A command imports no code for pictures, formats or sound that it does not use."""

import subprocess
import sys

import pytest

UNUSED = ("svg", "cutout", "sprites", "imageio", "sound", "speaker")


@pytest.mark.slow
def test_the_help_and_a_plain_render_import_none_of_it():
    lines = [["--help"], ["render", "rope", "--duration", "0.1", "--jobs", "1"]]
    code = f"import sys, verletcli.cli as c; list(map(c.run, {lines})); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1]
    assert "verletcli.kit" in modules.split()
    assert [name for name in modules.split() if any(word in name for word in UNUSED)] == []
