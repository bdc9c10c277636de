"""The kit's types serve the editor of someone who writes a board."""

import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT

from verletcli import kit

FILE = re.compile(r'^```python title="(.*?)"\n(.*?)^```', re.MULTILINE | re.DOTALL)
# Each ignore must be needed, so it shows that mypy refuses that line.
JOINTS = """
from typing import assert_type

from verletcli import kit

scene = kit.Scene()
a, b = scene.add(kit.Solid(0, 0, radius=1)), scene.add(kit.Solid(9, 0, radius=1))
assert_type(scene.rod(a, b), kit.Rod)
assert_type(scene.rope(a, b), kit.Rope)
assert_type(scene.spring(a, b, stiffness=1), kit.Spring)
assert_type(scene.hinge(a, b), kit.Hinge)
assert_type(scene.slider(a, b), kit.Slider)
assert_type(scene.wheel(a, b), kit.Wheel)
assert_type(scene.weld(a, b), kit.Weld)
assert_type(scene.pulley(a, b, over=((0, -9), (9, -9))), kit.Pulley)
assert_type(scene.gear(a, b), kit.Gear)
assert_type(scene.hinge(a, b).limits, tuple[float, float] | None)
assert_type(scene.hits, list[kit.Hit])
assert_type(kit.Trail(a).seconds, float)
scene.hinge(a, b).motor = None
scene.slider(a, b).ratio  # type: ignore[attr-defined]
scene.wheel(a, b).seek  # type: ignore[attr-defined]
scene.rod(a, b).motor  # type: ignore[attr-defined]
scene.hits = []  # type: ignore[misc]
a.colour = 5  # type: ignore[assignment]
"""


@pytest.mark.slow
def test_the_manuals_boards_and_the_examples_pass_mypy(request):
    files = [shutil.copy(example, ".") for example in (ROOT / "examples").glob("*.py")]
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for number, (title, code) in enumerate(FILE.findall(page.read_text("utf-8"))):
            files.append(f"{page.stem}_{number}_{title}".replace("-", "_"))
            Path(files[-1]).write_text(code, "utf-8")
    assert len(files) > 10
    Path("joints.py").write_text(JOINTS)
    flags = ["--check-untyped-defs", "--warn-unused-ignores", "--follow-imports=silent"]
    if cache := getattr(request.config, "cache", None):
        flags.append(f"--cache-dir={cache.mkdir('mypy')}")
    result = subprocess.run(
        [sys.executable, "-m", "mypy", *flags, "joints.py", *files],
        env=os.environ | {"MYPYPATH": str(Path(kit.__file__).parents[1])},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr


def public_functions():
    for name in kit.__all__:
        value = getattr(kit, name)
        if inspect.isfunction(value):
            yield name, value
        elif inspect.isclass(value):
            for member, found in inspect.getmembers(value):
                function = found.fset if isinstance(found, property) else found
                is_public = member == "__init__" or not member.startswith("_")
                if is_public and inspect.isfunction(function):
                    yield f"{name}.{member}", function


def test_no_public_argument_is_typed_object_or_any():
    vague = [
        f"{name}({argument.name})"
        for name, function in public_functions()
        for argument in inspect.signature(function).parameters.values()
        if inspect.formatannotation(argument.annotation).strip("'") in ("object", "Any")
    ]
    assert vague == []
