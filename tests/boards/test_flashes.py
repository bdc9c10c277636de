"""Boards must not flash with their default settings."""

import pytest
from helpers import BOARDS

import verletcli
from verletcli.boards.registry import STARTERS, source_file

SOURCES = {name: name for name in BOARDS} | {name: source_file(name) for name in STARTERS}
# Their quick, bright bodies cover too much of the window once the clip fills a screen.
IN_BOTH_THEMES = {"collide", "curtain", "ragdoll", "title"}
IN_BOTH_THEMES |= {"galton", "machine", "spring", "waterwheel", "wrecker"}
IN_LIGHT_ONLY = {"beads", "hammock", "pendulum", "web"}
FOR_REVIEW = {"dark": IN_BOTH_THEMES, "light": IN_BOTH_THEMES | IN_LIGHT_ONLY}


@pytest.mark.slow
@pytest.mark.parametrize("theme", ["dark", "light"])
@pytest.mark.parametrize("name", SOURCES)
def test_the_default_clip_does_not_fail_the_flash_check(name, theme):
    """The audit's own 10 s take in the four-second clip, and the seam where its demo repeats."""
    check = verletcli.audit(SOURCES[name], only="flashes", theme=theme).checks["flashes"]
    assert check.status == ("review" if name in FOR_REVIEW[theme] else "pass"), check.findings


@pytest.mark.slow
def test_the_title_does_not_pass_by_one_lucky_scatter():
    """Each swipe is random, and with this seed a wilder one flashes."""
    assert verletcli.audit("title", only="flashes", theme="light", seed=1).ok
