"""Every finding has a picture, taken when it happened."""

import base64
from html import unescape
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from pages import html
from PIL import Image

import verletcli

SHOWN = """[...document.querySelectorAll("li")].map((item) => {
    const [image, mark] = [item.querySelector("img"), item.querySelector("i")?.style];
    return [item.innerText, image.src, mark && [mark.left, mark.top, mark.width, mark.height]]})"""


def outlined(tab):
    """For each finding, its words and the pixels inside its outline."""
    tab.goto(Path("report.html").resolve().as_uri())
    for text, address, mark in tab.evaluate(SHOWN):
        image = Image.open(BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB")
        shares = [float(side.rstrip("%")) / 100 for side in mark or ("0", "0", "100", "100")]
        left, top, width, height = np.rint(np.array(shares) * np.tile(image.size, 2)).astype(int)
        yield text, np.array(image)[top : top + height, left : left + width]


def test_each_of_many_brief_motions_is_pictured_while_it_shows(tab):
    toasts = "".join(
        f'<p style="left: {60 * n}px; animation-delay: {0.1 + 0.13 * n}s"></p>' for n in range(9)
    )
    page = html(f"""<style>p {{ position: fixed; top: 99px; padding: 20px; background: red;
        opacity: 0; animation: rise 80ms }} @keyframes rise {{ from {{ opacity: 1;
        translate: 0 9px }} to {{ opacity: 1 }} }}</style>{toasts}<img src="gone.png">""")
    with pytest.warns(verletcli.VerletWarning, match="not found"):
        verletcli.audit(
            page, only="reduced-motion", duration=2, size="640x200", report="report.html"
        )
    *motions, (doubt, whole) = outlined(tab)
    assert [(pixels == (255, 0, 0)).all(axis=2).sum() > 1400 for _, pixels in motions] == [True] * 9
    assert "gone.png" in doubt
    assert whole.shape == (200, 640, 3)


@pytest.mark.parametrize("phase", [0, 1])
def test_a_flash_is_pictured_while_it_is_lit(tab, phase):
    dark = np.zeros((300, 400), np.uint8)
    lit = np.pad(np.full((200, 300), 255, np.uint8), 50)
    frames = [dark, lit] * 8
    verletcli.audit(frames[phase:], fps=10, only="flashes", report="report.html")
    ((_, pixels),) = outlined(tab)
    assert pixels.min() == 255


def test_a_page_that_could_not_run_is_in_the_json_and_has_a_card(cli, tab):
    html("still", "a&amp;.html")
    html('<p title="<b>">still', "b.html")
    Path("go.pointer").write_text("move @[title='<b>']\n")
    line = "audit a&amp;.html b.html --only reduced-motion --duration 0.2 --script go.pointer"
    broken, whole = cli(f"{line} --size 160x100 --json --report report.html", code=2).json
    said = "go.pointer:1: '[title='<b>']' matches nothing in a&amp;.html"
    error = f"{said}\n    move @[title='<b>']"
    assert broken == {"source": "a&amp;.html", "checks": {}, "ok": False, "error": error}
    assert (whole["source"], whole["ok"], len(whole)) == ("b.html", True, 3)
    tab.goto(Path("report.html").resolve().as_uri())
    card = tab.locator(".error")
    assert card.locator("h2").inner_text() == "a&amp;.html could not run"
    assert card.locator("p").inner_text() == said
    assert card.locator("pre").inner_text() == "move @[title='<b>']"


def test_there_is_a_report_even_if_none_of_the_sources_could_run(cli):
    cli("audit a.gif b.gif --report report.html", code=2)
    assert Path("report.html").read_text("utf-8").count("there is no such file") == 2


@pytest.mark.parametrize(("window", "width"), [(400, 320), (1280, 1040)])
def test_a_picture_fills_its_card_and_its_outline_hides_nothing(cli, tab, window, width):
    html("""<style>p { margin: 200px; width: 40px; height: 12px; background: blue;
        animation: a 1s infinite } @keyframes a { to { translate: 4px } }</style><p>""")
    line = "audit page.html gone.html --only reduced-motion --duration 0.3 --size 1280x720"
    cli(f"{line} --report report.html", code=2)
    tab.set_viewport_size({"width": window, "height": 900})
    tab.goto(Path("report.html").resolve().as_uri())
    tally = tab.locator("h1 + .tally").inner_text()
    assert tally == "Checks of 1 source: 1 fail 1 source could not run"
    assert tab.evaluate("document.documentElement.scrollWidth") == window
    image, box = tab.locator("img").bounding_box(), tab.locator(".outline").bounding_box()
    assert image["width"] == width

    def shot(**area):
        return np.array(Image.open(BytesIO(tab.screenshot(clip=area))).convert("RGB"))

    assert shot(x=image["x"] - 1, y=image["y"] + 5, width=1, height=1).max() < 200
    whole, inside = shot(**image), shot(**box)
    tab.add_style_tag(content=".outline { display: none }")
    assert np.array_equal(inside, shot(**box))
    assert not np.array_equal(whole, shot(**image))


@pytest.mark.parametrize("command", ["audit --only endless", "measure --min-area 0 --max-area 99"])
def test_a_report_has_the_warnings_of_options_and_workers_and_junit_has_times(cli, command):
    Path("empty.pointer").write_text("# nothing\n")
    options = "--dt 0.05 --script empty.pointer --duration 0.2 --size 64x40 --jobs 2"
    said = cli(f"{command} rope cloth {options} --report report.html --junit out.xml").err
    report = unescape(Path("report.html").read_text("utf-8"))
    assert "is clamped to" in said
    assert report.count("--dt 0.05 is clamped to") == 1
    for name in ("rope", "cloth"):
        assert f"{name}: the script 'empty.pointer' has no commands" in report
    assert all(
        float(case.get("time")) > 0 for case in ElementTree.parse("out.xml").iter("testcase")
    )


def test_the_report_of_a_measurement_says_when_motion_starts():
    dark = np.zeros((8, 8), np.uint8)
    verletcli.measure([dark] * 4 + [~dark, dark], fps=10, report="report.html")
    assert "Motion starts between 0.3 s and 0.4 s." in Path("report.html").read_text("utf-8")
