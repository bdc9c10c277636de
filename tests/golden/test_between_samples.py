"""A page case sees what happens between its samples, and after its script."""

from pathlib import Path

import pytest
from PIL import Image

from verletcli.browser.tab import Tab

pytestmark = pytest.mark.usefixtures("chromium")

SHORT = "--size 120x60 --duration 0.3"
STYLE = """<style>body { margin: 0 } #box { width: 20px; height: 20px; background: navy }
@keyframes turn { to { rotate: 1turn } }
#spinner { position: absolute; left: 90px; top: 30px; width: 16px; height: 4px; background: red;
  animation: turn .7s linear infinite }</style>"""
BOX, SPINNER = "<div id=box></div>", "<div id=spinner></div>"


def briefly(start, stop):
    return f"<script>setTimeout(() => {{{start}}}, 120); setTimeout(() => {{{stop}}}, 170)</script>"


# Each changes something by SHIFT, and puts it back, between the samples at 0.1 and 0.2 s.
NUDGES = {
    "keyframes": f"{BOX}<style>@keyframes a {{ 50% {{ translate: SHIFTpx }} }}"
    "#box { animation: a 60ms 120ms }</style>",
    "custom property": f"{BOX}<style>@keyframes a {{ 14% {{ --x: SHIFTpx }} 0%, 12%, 16%, to "
    "{ --x: 0px } } #box { translate: var(--x); animation: a 1s }</style>",
    "class": f"{BOX}<style>.on #box {{ translate: SHIFTpx }}</style>"
    + briefly("document.body.className = 'on'", "document.body.className = ''"),
    "rule": f"{BOX}<style id=own>#box {{}}</style>"
    + briefly("own.sheet.cssRules[0].style.translate = 'SHIFTpx'", "own.disabled = true"),
    "canvas": """<canvas id=c width=60 height=20></canvas><script>const pen = c.getContext("2d");
    const draw = (now) => { pen.clearRect(0, 0, 60, 20); pen.fillRect(now / 20, 0, 4, 4);
      pen.fillRect(now > 120 && now < 170 ? SHIFT : 0, 8, 9, 9); requestAnimationFrame(draw) };
    draw(0)</script>""",
    "webgl": """<canvas id=c width=60 height=20></canvas><script>const gl = c.getContext("webgl2");
    const memory = new Float32Array(1e6), draw = (now) => {
      memory.set([now > 120 && now < 170 ? SHIFT : 0, 0, 0, 1], 9e5);
      gl.clearBufferfv(gl.COLOR, 0, memory, 9e5); requestAnimationFrame(draw) };
    draw(0)</script>""",
    "frame": """<iframe width=60 height=40 srcdoc="<style>@keyframes a { to { translate: SHIFTpx } }
    hr { border: 4px solid; animation: a 60ms 120ms }</style><hr>"></iframe>""",
    "svg": """<svg width=60 height=20><rect width=9 height=9>
    <animate attributeName=x values="0;SHIFT;0" begin=120ms dur=60ms /></rect></svg>""",
}


def write(body, shift=0):
    Path("a.html").write_text("<!doctype html>" + STYLE + body.replace("SHIFT", str(shift)))


@pytest.mark.parametrize("kind", NUDGES)
def test_a_nudge_added_beside_a_spinner_is_seen(cli, kind):
    write(NUDGES[kind] + SPINNER)
    assert cli(f"golden add a a.html {SHORT}").err == ""
    write(NUDGES[kind] + SPINNER, 30)
    assert "frames differ, from 0.1" in cli("golden check", code=1).out


@pytest.mark.parametrize(("before", "after"), [(NUDGES["keyframes"], BOX), (BOX, NUDGES["rule"])])
def test_a_still_page_loses_or_gains_a_nudge(cli, before, after):
    write(before, 30)
    cli(f"golden add a a.html {SHORT}")
    write(after, 30)
    assert "pixels differ in the box 0,0," in cli("golden check", code=1).out


@pytest.mark.parametrize(
    ("options", "more"),
    [
        ("", "<style>#box { background: none !important }</style>"),
        ("--ignore @#box", ""),
        ("--ignore 0,0,60,20", ""),
        ("--crop 60,0,60,60", ""),
        ("--selector #spinner", ""),
        ("--tolerance 8,12", ""),
    ],
)
def test_a_nudge_that_is_unseen_or_allowed_passes(cli, options, more):
    write(BOX + SPINNER + more)
    cli(f"golden add a a.html {SHORT} {options}")
    write(NUDGES["keyframes"] + SPINNER + more, 30)
    cli("golden check")


def test_a_page_that_is_as_recorded_is_pictured_only_at_its_samples(cli, monkeypatch):
    write(BOX + SPINNER)
    cli(f"golden add a a.html {SHORT}")
    write(BOX + SPINNER + "<style>.unused { color: red }</style>")
    cli("golden check")
    cli("golden update")
    pictured, png = [], Tab.png
    monkeypatch.setattr(Tab, "png", lambda tab: pictured.append(tab.steps) or png(tab))
    cli("golden check")
    assert pictured == [0, 6, 12, 18]


def test_an_edit_to_what_a_motion_uncovers_only_between_samples_fails(cli):
    write("""<style>@keyframes a { to { translate: -800px } }</style>
        <div id=box style="animation: a .4s linear">
        <div style="margin-left: 350px; width: 9px; height: 9px; background: red"></div></div>""")
    cli(f"golden add a a.html {SHORT}")
    Path("a.html").write_text(Path("a.html").read_text().replace("9px; background: red", "9px"))
    assert "from 0.117 s" in cli("golden check", code=1).out


def test_an_edit_to_a_sprite_that_shows_only_between_samples_fails(cli):
    write("""<style>@keyframes a { to { background-position: -40px } }</style>
        <div id=box style="background: url(sheet.png); animation: a .1s -5ms steps(2) infinite">""")
    sheet = Image.new("RGB", (40, 20), "red")
    sheet.save("sheet.png")
    cli(f"golden add a a.html {SHORT}")
    sheet.paste("blue", (20, 0, 40, 20))
    sheet.save("sheet.png")
    (result,) = cli("golden check --json", code=1).json
    assert "from 0.05 s" in result["message"]


def test_what_the_last_input_sets_off_is_checked(cli):
    slide = "setTimeout(() => box.style.translate = 'SHIFTpx', 2500)"
    page = f'<div id=box style="transition: translate .1s" onclick="{slide}"></div>'
    Path("a.pointer").write_text("move 10 10\nwait 1s\nclick\n")
    write(page, 60)
    cli("golden add a a.html --size 120x60 --script a.pointer --gap 0.05 --max-area 0")
    write(page, 30)
    (result,) = cli("golden check --json", code=1).json
    assert "from 3.5" in result["message"]
    # The gate is about the window of samples, in which nothing moves.
    assert result["failed_gates"] == []
    told = cli(f"golden add b a.html {SHORT} --script a.pointer").err
    assert "what the last input sets off is not checked" in told


def test_a_default_case_sees_a_brief_change_late_in_the_clip(cli):
    late = f"{BOX}<style>@keyframes a {{ 50% {{ translate: SHIFTpx }} }}"
    late += "#box { animation: a 60ms 3.7s }</style>"
    write(late, 10)
    assert cli("golden add a a.html --size 120x60 --dt 1/32").out == "a: created (watched 4 s)\n"
    write(late, 30)
    assert "frames differ, from 3.7" in cli("golden check", code=1).out
