"""Each finding's picture holds its element, its box covers it, and its times are the file's."""

import base64
import re
from html import unescape
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from helpers import save_animation
from pages import html
from PIL import Image

import verletcli
from verletcli.kit import Board, Polygon

BLACK, WHITE, RED, CLEAR = (0, 0, 0, 255), (255,) * 4, (255, 0, 0, 255), (0,) * 4
PANEL = np.s_[20:180, 30:190]


def pictured(source, **options):
    """Each finding, with the pixels inside its outline in the report and the picture's time."""
    audit = verletcli.audit(source, report="report.html", **options)
    findings = [found for check in audit.checks.values() for found in check.findings]
    items = unescape(Path("report.html").read_text("utf-8")).split("<li>")[1:]
    shown = []
    for found, item in zip(findings, items, strict=True):
        image = Image.open(BytesIO(base64.b64decode(re.search(r'base64,([^"]*)', item)[1])))
        shares = np.array(re.findall(r"(?:left|top|width|height): ([\d.]+)%", item), float) / 100
        left, top, width, height = np.rint(shares * np.tile(image.size, 2)).astype(int)
        inside = np.array(image.convert("RGBA"))[top : top + height, left : left + width]
        shown.append((found, inside, float(re.search(r"pictured at ([\d.]+)", item)[1])))
    return shown


def count(pixels, colour):
    return int((pixels == colour).all(axis=2).sum())


def blink(ink, paper, where=PANEL, size=(200, 220)):
    off = np.full((*size, 4), paper, np.uint8)
    on = off.copy()
    on[where] = ink
    return [off, on]


@pytest.mark.parametrize("phase", [1, -1])
@pytest.mark.parametrize(
    ("ink", "paper"),
    [(WHITE, BLACK), (BLACK, WHITE), (RED, BLACK), (WHITE, CLEAR), (BLACK, CLEAR)],
)
def test_a_file_is_pictured_with_its_panel_in_it(ink, paper, phase):
    verletcli.render(blink(ink, paper)[::phase], "clip.gif", fps=10, background="transparent")
    shown = pictured("clip.gif")
    assert [found.status for found, _, _ in shown][-2:] == ["fail", "review"]
    for found, inside, time in shown:
        assert (found.box, count(inside, ink)) == ((30, 20, 160, 160), 160 * 160)
        assert 0 <= found.start <= found.end <= 0.2
        assert 0 <= time < 0.2


def test_a_plain_panel_is_pictured_and_not_the_busy_background_that_it_hides():
    frames = blink(WHITE, BLACK)
    frames[0][..., :3] = np.random.default_rng(0).integers(0, 99, (200, 220, 1))
    frames[1] = frames[0].copy()
    frames[1][PANEL] = WHITE
    shown = pictured(frames * 30, fps=10)
    assert [count(inside, WHITE) for _, inside, _ in shown] == [160 * 160] * 2


def test_a_box_covers_a_flash_that_is_larger_than_the_window():
    frames = blink(WHITE, BLACK, np.s_[10:390, 20:620], (400, 640)) * 5
    ((found, _, _),) = pictured(frames, fps=10, only="flashes")
    assert found.box == (20, 10, 600, 380)


def test_a_loop_lists_each_flash_and_motion_once_at_its_time_in_the_file():
    off, on = blink(WHITE, BLACK)
    save_animation("clip.gif", [off, on] * 5 + [off], loop=0, duration=[100] * 10 + [2000])
    spans = [(found.start, found.end) for found, _, _ in pictured("clip.gif")]
    assert spans == [(0.1, 1.0), (0.1, 1.0)]


class Walker(Board):
    """A square that blinks as it crosses the field."""

    def build(self):
        pass

    def step(self):
        pass

    def shapes(self):
        left = 16 * int(self.time * 4)
        if round(self.time * 60) // 6 % 2:
            yield Polygon([(left, 0), (left + 96, 0), (left + 96, 96), (left, 96)], "red")


def test_a_board_is_pictured_with_its_shape_and_boxed_along_its_whole_path():
    shown = pictured(Walker, duration=3, size="160x100", background="black", jobs=1)
    assert len(shown) >= 3
    assert all(count(inside, RED) >= 24 * 12 for _, inside, _ in shown)
    boxes = {found.message: found.box for found, _, _ in shown}
    assert boxes["changes"] == boxes["is redrawn"] == (0, 0, 68, 24)


BLINKS = {
    "visibility": "50% { visibility: hidden }",
    "opacity": "50% { opacity: 0 }",
    "late": "0% { visibility: hidden } 50% { visibility: visible }",
    "colour": "0% { background: white } 50% { background: red }",
}
BADGE = "<style>b { display: block; width: 20px; height: 20px; margin: 9px; background: red }"


@pytest.mark.usefixtures("chromium")
@pytest.mark.parametrize("above", [0, 260])
def test_every_way_of_blinking_is_pictured_while_it_shows(above):
    frames = "".join(f"@keyframes {name} {{ {rule} }}" for name, rule in BLINKS.items())
    badge = '<b id="{0}" style="animation: {0} 0.4s steps(1) infinite"></b>'
    badges = "".join(map(badge.format, BLINKS))
    page = html(f"""{BADGE} {frames}</style><p style="height: {above}px"></p>{badges}
        <div style="height: 40px"><b id="display"></b></div><script>setInterval(() =>
        (display.style.display = display.style.display ? "" : "none"), 200)</script>""")
    shown = pictured(page, only="endless", duration=1.5, size="200x240")
    reds = {found.element: count(inside, RED) for found, inside, _ in shown}
    assert reds == {f"#{name}": 400 for name in (*BLINKS, "display")}


@pytest.mark.usefixtures("chromium")
def test_what_moves_on_a_page_is_inside_its_box_wherever_it_goes():
    page = html(f"""{BADGE} @keyframes go {{ to {{ translate: 150px }} }}
        @keyframes nudge {{ to {{ translate: 9px }} }} p {{ position: relative; width: 9px }}
        #owner::after {{ content: ""; position: absolute; left: 99px; padding: 10px;
          background: red; animation: nudge 1.5s steps(3) infinite }}</style>
        <b id="far" style="animation: go 3s steps(5) forwards"></b><p id="owner">.</p>
        <b id="fixed" style="position: fixed; top: 99px;
          animation: nudge 1.5s steps(3) infinite"></b>
        <b id="passed" style="animation: nudge 9s steps(90)"></b><p style="height: 300px">""")
    shown = pictured(page, only="reduced-motion", duration=3.1, dt=0.033, size="200x240")
    boxes = {found.element: found.box for found, _, _ in shown}
    assert (boxes["#far"], boxes["#fixed"]) == ((9, 9, 170, 20), (9, 108, 26, 20))
    assert boxes["#passed"][3] == 20
    assert [count(inside, RED) >= 380 for _, inside, _ in shown] == [True] * 4


@pytest.mark.usefixtures("chromium")
def test_a_flash_a_canvas_and_new_text_are_pictured_on_a_page():
    page = html(f"""{BADGE} @keyframes a {{ {BLINKS["visibility"]} }}</style>
        <b style="width: 180px; height: 130px; animation: a 0.2s steps(1) infinite"></b>
        <canvas id="art" width="20" height="20"></canvas><p id="text" style="color: red">
        <script>let n = 0; const pen = art.getContext("2d"); pen.fillStyle = "red";
        setInterval(() => {{ pen[++n % 2 ? "clearRect" : "fillRect"](0, 0, 20, 20);
          text.innerHTML = n % 2 ? "&nbsp;" : "<b></b>" }}, 250)</script>""")
    shown = pictured(page, only=["flashes", "reduced-motion"], duration=1.3, size="200x240")
    assert {"#art", "#text"} < {found.element for found, _, _ in shown}
    assert shown[0][0].status == "fail"
    assert all(count(inside, RED) >= 400 for _, inside, _ in shown)


@pytest.mark.usefixtures("chromium")
def test_a_blink_below_the_fold_that_is_hidden_throughout_its_stop_is_pictured_showing():
    page = html(f"""{BADGE} @keyframes a {{ 10%, 30% {{ visibility: visible }} 20%, 40% {{
        visibility: hidden }} }}</style><p style="height: 260px">.</p>
        <b style="visibility: hidden; animation: a 15s steps(1) infinite"></b>""")
    options = {"only": "endless", "duration": 6.2, "dt": 0.033, "size": "200x240"}
    ((found, inside, _),) = pictured(page, **options)
    assert count(inside, RED) == 400
    assert verletcli.audit(page, **options).checks["endless"].findings == (found,)
