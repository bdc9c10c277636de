"""The names that an audit gives to elements, and their use in --ignore and in scripts."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import frame, lines
from pages import html

import verletcli

pytestmark = pytest.mark.usefixtures("chromium")
STYLE = """<style>@keyframes spin { to { rotate: 1turn } } @keyframes far { to { left: 200px } }
    i { display: block; width: 20px; height: 20px; background: navy; animation: spin 2s linear }
    i.still { animation: none } :active { animation: none !important; background: red !important }
    </style>"""
MOVERS = f"""{STYLE}<i id="radix-:r4:" class="css-1x9fz2 wheel"></i><i id="ember412"></i>
    <nav id="top"><p><i class="still"></i><i></i></p></nav>
    <p id="host"></p><iframe id="frame" height="60" srcdoc='{STYLE}<i id="in"></i>'></iframe>
    <style>#dot {{ position: relative; width: 20px; height: 20px }} #dot::after {{ content: "";
      position: absolute; left: 0; padding: 9px; background: navy; animation: far 2s }}</style>
    <div id="dot"></div>
    <script>host.attachShadow({{mode: "closed"}}).innerHTML = `{STYLE}<i></i><b><i></i></b>`
    </script>"""
NAMES = [
    "i.wheel",
    "#ember412",
    "#top p > i:nth-child(2)",
    "#dot::after",
    "#host >>> :host > i",
    "#host >>> b > i",
    "#frame >>> #in",
]


def reduced(page, **options):
    found = verletcli.audit(page, only="reduced-motion", duration=1, size="320x400", **options)
    return found.checks["reduced-motion"]


def test_each_name_allows_its_own_element_and_no_other():
    page = html(MOVERS)
    assert sorted(finding.element for finding in reduced(page).findings) == sorted(NAMES)
    for ignored, others in ((NAMES[::2], NAMES[1::2]), (NAMES[1::2], NAMES[::2])):
        check = reduced(page, ignore=[f"@{name}" for name in ignored])
        assert sorted(finding.element for finding in check.findings) == sorted(others)


def test_the_names_hide_their_elements_from_a_measurement():
    page, ignored = html(MOVERS), [f"@{name}" for name in NAMES]
    assert verletcli.measure(page, ignore=ignored, frames=4, where=False).area_pct == 0
    assert verletcli.measure(page, ignore=ignored[:-1], frames=4, where=False).area_pct > 0


@pytest.mark.parametrize("handle", ['"#host >>> b > i"', "#frame >>> #in  # a comment"])
def test_a_script_can_press_inside_a_shadow_tree_or_a_frame(handle):
    page = html(MOVERS.replace(":active", "i:active"))
    pixels = frame(page, 0.2, script=lines(f"move @{handle}", "down"), pointer=False)
    # One square is red, less any corner that its turning neighbour covers.
    assert 350 < (pixels == (255, 0, 0)).all(axis=2).sum() <= 20 * 20


def test_a_selector_need_match_on_only_one_page(cli):
    html(STYLE + "<i></i>", "a.html")
    html("still", "b.html")
    line = "audit a.html b.html --only reduced-motion --duration 0.2 --size 160x100 --ignore @i"
    assert cli(line).out.endswith("2 pass, 0 review, 0 fail\n")
    outcome = cli(f"{line} --ignore @nav --junit out.xml --report out.html", code=2)
    assert outcome.err == "verletcli: --ignore '@nav' matches nothing in any of the pages\n"
    assert outcome.out.endswith("checks of 2 sources: 2 pass, 0 review, 0 fail\n")
    cases = ElementTree.parse("out.xml").iter("testcase")
    erred = [(case.get("classname"), case.find("error") is not None) for case in cases]
    assert erred == [("a.html", False), ("b.html", False), ("--ignore", True)]
    report = Path("out.html").read_text("utf-8")
    assert (report.count("matches nothing"), report.count("<h2>")) == (1, 3)


def test_selectors_that_match_nowhere_leave_the_measurements_too(cli):
    html("still", "a.html")
    html("still", "b.html")
    line = "measure a.html b.html --frames 2 --size 160x100 --ignore @nav --ignore @b --json"
    outcome = cli(f"{line} --junit out.xml --report out.html", code=2)
    assert [found["source"] for found in outcome.json] == ["a.html", "b.html"]
    assert outcome.err == "verletcli: --ignore '@b', '@nav' match nothing in any of the pages\n"
    assert ElementTree.parse("out.xml").getroot().get("errors") == "1"
    assert Path("out.html").read_text("utf-8").count("match nothing") == 1
