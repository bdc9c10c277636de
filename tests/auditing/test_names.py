"""The names that an audit gives to elements, and their use in --ignore and in scripts."""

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
    return verletcli.audit(page, only="reduced-motion", duration=1, **options).checks[
        "reduced-motion"
    ]


def test_each_name_allows_its_own_element_and_no_other():
    page = html(MOVERS)
    assert sorted(finding.element for finding in reduced(page).findings) == sorted(NAMES)
    for ignored, others in ((NAMES[::2], NAMES[1::2]), (NAMES[1::2], NAMES[::2])):
        check = reduced(page, ignore=[f"@{name}" for name in ignored])
        assert sorted(finding.element for finding in check.findings) == sorted(others)


def test_the_names_hide_their_elements_from_a_measurement():
    page, ignored = html(MOVERS), [f"@{name}" for name in NAMES]
    assert verletcli.measure(page, ignore=ignored, frames=4).area_pct == 0
    assert verletcli.measure(page, ignore=ignored[:-1], frames=4).area_pct > 0


@pytest.mark.parametrize("handle", ['"#host >>> b > i"', "#frame >>> #in  # a comment"])
def test_a_script_can_press_inside_a_shadow_tree_or_a_frame(handle):
    page = html(MOVERS.replace(":active", "i:active"))
    pixels = frame(page, 0.2, script=lines(f"move @{handle}", "down"), pointer=False)
    # One square is red, less any corner that its turning neighbour covers.
    assert 350 < (pixels == (255, 0, 0)).all(axis=2).sum() <= 20 * 20


def test_a_selector_need_match_on_only_one_page(cli):
    html(STYLE + "<i></i>", "a.html")
    html("still", "b.html")
    line = "audit a.html b.html --only reduced-motion --duration 0.2 --ignore @i"
    assert cli(line).out.endswith("2 pass, 0 review, 0 fail\n")
    said = cli(f"{line} --ignore @nav", code=2).err
    assert "'@nav' matches nothing in a.html, or in any of the other pages" in said
