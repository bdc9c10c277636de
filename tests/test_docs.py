"""Runs the manual. `sh` and `python` blocks are run in order; one with a title is a file."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT

import verletcli
from verletcli.checks import limits

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.*?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
# Another installation's programs can be put under test.
BIN = Path(os.environ.get("VERLETCLI_BIN") or Path(sys.executable).parent)


def blocks(page):
    return BLOCK.findall(page.read_text("utf-8"))


def is_runnable(page):
    return any(language in ("sh", "python") for language, _, _ in blocks(page))


@pytest.mark.parametrize("page", [*filter(is_runnable, PAGES)], ids=lambda page: page.stem)
def test_every_example_runs(page, request):
    shutil.copytree(ROOT / "examples", "examples")
    if page.stem == "README":
        shutil.copytree(ROOT / "golden", "golden")
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    for language, title, code in blocks(page):
        if title:
            Path(title).write_text(code, "utf-8")
        elif language in ("sh", "python"):
            if re.search(r"examples/\w+\.html", code):
                request.getfixturevalue("chromium")
            runner = ["bash", "-ec"] if language == "sh" else [BIN / "python", "-c"]
            result = subprocess.run(
                [*runner, code], env=environment, capture_output=True, text=True
            )
            assert result.returncode == 0, code + result.stdout + result.stderr


def test_the_bridge_in_the_docs_is_the_example():
    (code,) = (code for _, title, code in blocks(ROOT / "docs/tutorial.md") if title == "bridge.py")
    assert code == (ROOT / "examples/bridge.py").read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_the_figures_in_the_docs_are_todays():
    text = (ROOT / "docs/boards.md").read_text("utf-8")
    for board in verletcli.list_boards():
        if article := board["reference"]:
            found = verletcli.measure(board["name"])
            area, intensity = article["area_pct"], article["intensity"]
            assert f"{found.area_pct:.3f} | {area} | {found.intensity:.1f} | {intensity} |" in text


def test_the_limits_in_the_docs_are_todays():
    text = (ROOT / "docs/limits.md").read_text("utf-8")
    for name in filter(str.isupper, vars(limits)):
        assert f"{getattr(limits, name):,}" in text, name
