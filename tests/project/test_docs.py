"""Runs the manual. `sh` and `python` blocks are run in order; one with a title is a file.

A `text output` block holds exactly what the block before it prints, on stdout and stderr together.
`text output exit=1` also gives the exit code, which must otherwise be 0.
"""

import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from helpers import ROOT

import verletcli
from verletcli import limits
from verletcli.api.measure import MeasureOptions
from verletcli.drawing.colours import parse_colour

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)([^\n]*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# The size of any file but a GIF depends on the version of the library that compresses it.
ENCODED_SIZE = re.compile(r"(?<!\.gif) \([\d.]+ [kM]?B\)$", re.MULTILINE)
# Another installation's programs can be put under test.
BIN = Path(os.environ.get("VERLETCLI_BIN") or Path(sys.executable).parent)


class Block(NamedTuple):
    language: str
    title: str
    code: str
    output: str | None = None
    exit_code: int = 0


def blocks(page):
    found = []
    for language, words, code in BLOCK.findall(page.read_text("utf-8")):
        marks = re.fullmatch(r'(?: title="(.*)"|( output)(?: exit=(\d+))?)?', words)
        assert marks, f"{page.name} has an unknown fence: {language}{words}"
        title, is_output, exit_code = marks.groups()
        if is_output:
            assert is_run(found[-1]), f"nothing prints this:\n{code}"
            assert found[-1].output is None, f"this is a second output:\n{code}"
            found[-1] = found[-1]._replace(output=code, exit_code=int(exit_code or 0))
        else:
            found.append(Block(language, title, code))
    return found


def is_run(block):
    return block.language in ("sh", "python") and not block.title


def is_runnable(page):
    return any(map(is_run, blocks(page)))


@pytest.mark.slow
@pytest.mark.parametrize("page", [*filter(is_runnable, PAGES)], ids=lambda page: page.stem)
def test_every_example_runs(page, request):
    shutil.copytree(ROOT / "examples", "examples")
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    # So that stdout and stderr come in the order that a terminal shows them.
    environment["PYTHONUNBUFFERED"] = "1"
    for language, title, code, output, exit_code in blocks(page):
        if title:
            Path(title).write_text(code, "utf-8")
        elif language in ("sh", "python"):
            if re.search(r"examples/\w+\.html", code):
                request.getfixturevalue("chromium")
            runner = ["bash", "-ec"] if language == "sh" else [BIN / "python", "-c"]
            result = subprocess.run(
                [*runner, code],
                env=environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            assert result.returncode == exit_code, code + result.stdout
            if output is not None:
                assert ENCODED_SIZE.sub("", result.stdout) == ENCODED_SIZE.sub("", output), code


@pytest.mark.parametrize(
    ("page", "board"),
    [
        ("README.md", "smash.py"),
        ("docs/tutorial.md", "bridge.py"),
        ("docs/teaching.md", "slope.py"),
    ],
)
def test_a_pictured_board_in_the_docs_is_the_example(page, board):
    (code,) = (one.code for one in blocks(ROOT / page) if one.title == board)
    assert code == (ROOT / "examples" / board).read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_to_headings_find_them(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", page.read_text("utf-8")):
        text = (page.parent / (target or page.name)).read_text("utf-8")
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert anchor in {re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings}


def bare_signature(value):
    signature = inspect.signature(value)
    arguments = [one.replace(annotation=one.empty) for one in signature.parameters.values()]
    return str(inspect.Signature(arguments)).replace("'", '"')


def test_the_library_in_the_docs_is_todays():
    text = (ROOT / "docs/python.md").read_text("utf-8")
    for name in {*verletcli.__all__, *MeasureOptions.__annotations__} - {"__version__"}:
        value = getattr(verletcli, name, None)
        is_called = inspect.isfunction(value) or value is verletcli.Clip
        assert f"`{name}{bare_signature(value) if is_called else ''}`" in text


def test_the_colours_in_the_docs_are_accepted_or_refused_as_they_say():
    text = (ROOT / "docs/commands.md").read_text("utf-8")
    table, refused = re.search(r"(?s)\| form \|(.*?)\n\n.*?are refused(.*?)\n\n", text).groups()
    for row in table.splitlines()[2:]:
        for colour in re.findall("`(.*?)`", row.split("|")[2]):
            assert parse_colour(colour) == parse_colour(colour.upper())
    for colour in re.findall("`(.*?)`", refused):
        with pytest.raises(verletcli.VerletError):
            parse_colour(colour)


@pytest.mark.slow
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
