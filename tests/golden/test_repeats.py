"""A page that a browser draws differently by chance neither spoils a baseline nor fails a check."""

import io
from pathlib import Path

import pytest
from helpers import decoded, edit
from PIL import Image

from verletcli.browser.tab import Tab

pytestmark = pytest.mark.usefixtures("chromium")

PAGE = "<body style='margin: 0'><div style='width: 20px; height: 20px; background: navy'></div>"
ADD = "golden add a a.html --size 60x40 --frames 3"


@pytest.fixture
def glitches(monkeypatch):
    """A list for a test to fill. Each load of the page takes one: None, or a step and a grey."""
    waiting, load, png = [], Tab.load, Tab.png

    def counted_load(tab, *arguments):
        tab.glitch = waiting.pop(0)
        load(tab, *arguments)

    def glitched_png(tab):
        image, file = Image.open(io.BytesIO(png(tab))).convert("RGB"), io.BytesIO()
        if tab.glitch and tab.steps == tab.glitch[0]:
            image.paste((tab.glitch[1],) * 3, (40, 10, 44, 12))
        image.save(file, "PNG")
        return file.getvalue()

    Path("a.html").write_text(PAGE)
    monkeypatch.setattr(Tab, "load", counted_load)
    monkeypatch.setattr(Tab, "png", glitched_png)
    yield waiting
    assert not waiting, "the page was loaded fewer times than expected"


@pytest.mark.parametrize("runs", [[None, None], [(6, 0), None, None], [None, (6, 0), None]])
def test_a_glitch_in_one_run_is_not_recorded_and_a_pass_takes_one_run(cli, glitches, runs):
    glitches += [*runs, None]
    assert cli(ADD).err == ""
    assert all(frame[10, 40, 0] == 255 for frame in decoded("golden/a/frames.png")[0])
    assert cli("golden check").out == "a: passed (watched 0.2 s)\n"


@pytest.mark.parametrize(
    ("runs", "code"),
    [
        ([(6, 0), None], 0),
        ([(6, 0), (12, 0), None], 0),
        ([(6, 0), (12, 0), (0, 0)], 1),
        ([(6, 0), (6, 99)], 1),
    ],
)
def test_a_difference_fails_unless_a_later_run_matches(cli, glitches, runs, code):
    glitches += [None, None, *runs]
    cli(ADD)
    assert ("a later run matched its baseline" in cli("golden check", code=code).err) != code


def test_pixels_on_which_no_two_runs_agree_are_left_out_and_the_rest_are_guarded(cli, glitches):
    glitches += [(6, 10), (6, 20), (6, 30), (6, 40), None, None]
    assert "differ in the box 40,10,4,2, so the 8 pixels" in cli(ADD).err
    assert "8 pixels that differ in every run are left out" in cli("golden check").out
    edit("a.html", "navy", "teal")
    assert "pixels differ in the box 0,0,20,20" in cli("golden check", code=1).out


def test_a_page_that_differs_from_run_to_run_gets_a_warning(cli):
    Path("a.html").write_text("<body><script>document.body.append(crypto.randomUUID())</script>")
    assert "three runs of case 'a' differ" in cli("golden add a a.html --frames 2").err


@pytest.mark.own_browser
def test_chromium_paints_no_animation_off_its_main_thread(cli):
    """There, a round box's edge is blended in another way than when the colour is not animated."""
    box = "width: 20px; height: 20px; border-radius: 50%; background: #e00"
    Path("a.html").write_text(f"<div style='{box}'></div>")
    cli(ADD)
    keyframes = "<style>@keyframes k { from, to { background-color: #e00 } }</style>"
    Path("a.html").write_text(f"{keyframes}<div style='{box}; animation: k 0.1s 0.05s'></div>")
    assert cli("golden check").err == ""
