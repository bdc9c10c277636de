"""Runs the manual. `sh` and `python` blocks are run in order; one with a title is a file.

A `text output` block holds exactly what the block before it prints, on stdout and stderr together.
`text output exit=1` also gives the exit code, which must otherwise be 0. In an output,
`...` stands for any text.

The last release's examples are in tests/released/manual.md. They are run where today's manual no
longer has them word for word.
"""

import doctest
import inspect
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from helpers import ROOT
from released import RELEASED, handed_out, released_members

import verletcli
from verletcli import kit, limits
from verletcli.api.measure import MeasureOptions
from verletcli.boards import registry
from verletcli.cli.commands import cli
from verletcli.drawing.colours import parse_colour

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = {page.name: page.read_text("utf-8") for page in (ROOT / "docs/reference").glob("*.md")}
KIT_PAGES = ("board.md", "physics.md", "shapes.md", "overlays.md")
LINKED = [*PAGES, ROOT / "CHANGELOG.md", *sorted((ROOT / "docs/reference").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)([^\n]*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# The size of any file but a GIF depends on the version of the library that compresses it.
ENCODED_SIZE = re.compile(r"(?<!\.gif) \([\d.]+ [kM]?B\)$", re.MULTILINE)
# What one example leaves for the next: a file, or the folder of goldens.
FILE = re.compile(r"[\w-]+\.(?:py|pointer|jsonl|gif|png|webp|mp4|webm|csv)\b|golden")
BIN = Path(sys.executable).parent


class Block(NamedTuple):
    language: str
    title: str
    code: str
    output: str | None = None
    exit_code: int = 0


def blocks(text):
    found = []
    for language, words, code in BLOCK.findall(text):
        marks = re.fullmatch(r'(?: title="(.*)"|( output)(?: exit=(\d+))?)?', words)
        assert marks, f"an unknown fence: {language}{words}"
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


MANUAL = {page.name: blocks(page.read_text("utf-8")) for page in PAGES}


def prints(expected, printed):
    expected, printed = (ENCODED_SIZE.sub("", text) for text in (expected, printed))
    return doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS)


def run_examples(examples, request):
    shutil.copytree(ROOT / "examples", "examples")
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    # So that stdout and stderr come in the order that a terminal shows them.
    environment["PYTHONUNBUFFERED"] = "1"
    for language, title, code, output, exit_code in examples:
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
            assert output is None or prints(output, result.stdout), code + result.stdout


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in MANUAL if any(map(is_run, MANUAL[page]))])
def test_every_example_runs(page, request):
    run_examples(MANUAL[page], request)


def covers(new, old):
    """Whether running the block `new` checks all that running `old` would."""
    return new._replace(output=None) == old._replace(output=None) and (
        old.output is None or prints(old.output, new.output or "")
    )


def left_to_run(released, today):
    """The released examples that today's don't cover, with the files and examples they need."""
    lost = [old for old in released if not any(covers(new, old) for new in today)]
    changed_files = {old.title for old in lost}
    chosen, needed = [], set()
    for old in reversed(released):
        files = set(FILE.findall(old.code))
        if is_run(old) and (old in lost or files & (changed_files | needed)):
            needed |= files
            chosen.append(old)
        elif old.title:
            chosen.append(old)
    return chosen[::-1]


@pytest.mark.slow
def test_the_released_examples_still_run(request, tmp_path, monkeypatch):
    _, *parts = re.split(r"(?m)^## (\S+\.md)$", (RELEASED / "manual.md").read_text("utf-8"))
    assert parts
    for page, text in zip(parts[::2], parts[1::2], strict=True):
        (tmp_path / page).mkdir()
        monkeypatch.chdir(tmp_path / page)
        run_examples(left_to_run(blocks(text), MANUAL.get(page, [])), request)


def test_a_released_example_is_run_if_it_or_its_file_has_changed():
    board = Block("python", "a.py", "old")
    render, other = Block("sh", "", "render a.py --out a.gif"), Block("sh", "", "list")
    measure = Block("sh", "", "measure a.gif", "area ...\n")
    released = [board, render, other, measure]

    def run_with(*today):
        return list(filter(is_run, left_to_run(released, today)))

    assert run_with(board, render, other, measure._replace(output="area 5\n")) == []
    assert run_with(board, render, other, measure._replace(output="size 5\n")) == [render, measure]
    assert run_with(board._replace(code="new"), render, other, measure) == [render]
    assert run_with(board, render, measure) == [other]


@pytest.mark.parametrize(
    ("page", "board"),
    [
        ("README.md", "smash.py"),
        ("tutorial.md", "bridge.py"),
        ("teaching.md", "slope.py"),
    ],
)
def test_a_pictured_board_in_the_docs_is_the_example(page, board):
    (code,) = (one.code for one in MANUAL[page] if one.title == board)
    assert code == (ROOT / "examples" / board).read_text("utf-8")


@pytest.mark.parametrize("page", LINKED, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("page", LINKED, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_to_headings_find_them(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", page.read_text("utf-8")):
        text = (page.parent / (target or page.name)).read_text("utf-8")
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        assert anchor in {re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings}


def test_the_index_lists_every_page():
    listed = re.findall(r"\]\((.+?)\)", (ROOT / "docs/index.md").read_text("utf-8"))
    assert {(ROOT / "docs" / page).resolve() for page in listed} == {*LINKED} - {
        ROOT / "docs/index.md"
    }


def entries(*pages):
    """The text under each second-level heading of some pages of the reference."""
    parts = re.split(r"(?m)^## (.*)", "".join(REFERENCE[page] for page in pages))
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def test_the_reference_is_todays():
    # The script is loaded only here, since .ci/installed runs this file without the docs extra.
    pages = runpy.run_path(str(ROOT / "scripts/reference.py"))["pages"]()
    stale = [name for name in {*pages, *REFERENCE} if pages.get(name) != REFERENCE.get(name)]
    assert not stale, "run: python scripts/reference.py"


def test_the_reference_has_every_public_name():
    library, the_kit = entries("library.md"), entries(*KIT_PAGES)
    library["Audit"] = library["Audit class"]
    assert set(verletcli.__all__) - set(library) == {"__version__"}
    assert set(kit.__all__) - set(the_kit) == {"VerletError"}
    for name in MeasureOptions.__annotations__:
        assert f"| `{name}` |" in REFERENCE["library.md"], name


def test_the_reference_has_every_promised_member():
    found = entries("library.md", *KIT_PAGES)
    missing = []
    for owner, instance in handed_out().items():
        names = (cls.__name__.replace("Audit", "Audit class") for cls in type(instance).__mro__)
        text = "".join(found.get(name, "") for name in names)
        missing += [
            f"{owner}.{member}"
            for member, _ in released_members(owner)
            if not re.search(rf"(?m)`{member}`|^{member}\(", text)
        ]
    assert missing == []


def test_the_reference_has_every_command_and_flag():
    found = entries("commands.md")
    within_golden = {f"golden {name}": one for name, one in cli.commands["golden"].commands.items()}
    for name, command in (cli.commands | within_golden).items():
        text = found[name] + found["Source options"]
        for flag in (flag for one in command.params for flag in one.opts if flag.startswith("-")):
            assert re.search(rf"{flag}[ ,`]", text), (name, flag)


def test_the_reference_shows_nothing_private():
    for page in ("library.md", *KIT_PAGES):
        assert re.findall(r"Unpack\[|[`(. ]_[A-Za-z]\w+| at 0x", REFERENCE[page]) == [], page


@pytest.mark.slow
def test_the_site_builds_with_no_broken_link_and_nothing_from_another_host(tmp_path):
    command = [sys.executable, ROOT / "scripts/build_site.py", tmp_path / "site"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    site = {page: page.read_text("utf-8") for page in (tmp_path / "site").rglob("*.html")}
    assert tmp_path / "site/changelog.html" in site
    assert any("Output, with exit code 1" in html for html in site.values())
    for page, html in site.items():
        assert not re.search(r'<(?!a )\w+ [^>]*(?:src|href)="(?:https?:)?//', html), page.name
        # A fence or a table that Markdown did not take for one is left in a paragraph.
        assert not re.search(r"<p>(?:```|<code>text output)|\|---", html), page.name
        for picture in re.findall(r'<img [^>]*src="([^"]+)', html):
            assert (page.parent / picture).exists(), picture


def test_the_colours_in_the_docs_are_accepted_or_refused_as_they_say():
    text = inspect.getmodule(parse_colour).__doc__
    table, refused = re.search(r"(?s)\| form \|(.*?)\n\n.*?are refused(.*?)\n\n", text).groups()
    for row in table.splitlines()[2:]:
        for colour in re.findall("`(.*?)`", row.split("|")[2]):
            assert parse_colour(colour) == parse_colour(colour.upper())
    for colour in re.findall("`(.*?)`", refused):
        with pytest.raises(verletcli.VerletError):
            parse_colour(colour)


@pytest.mark.slow
def test_the_figures_in_the_docs_are_todays():
    text = registry.__doc__
    for board in verletcli.list_boards():
        if article := board["reference"]:
            found = verletcli.measure(board["name"])
            area, intensity = article["area_pct"], article["intensity"]
            assert f"{found.area_pct:.3f} | {area} | {found.intensity:.1f} | {intensity} |" in text


def test_the_limits_in_the_docs_are_todays():
    for name in filter(str.isupper, vars(limits)):
        assert f"{getattr(limits, name):,}" in limits.__doc__, name
