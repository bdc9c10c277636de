"""Scrolling, keys, waiting, and what users add to a page."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import frame, lines, snapshot
from pages import MOVERS, html, places, write_page

import verletcli

pytestmark = pytest.mark.usefixtures("chromium")
LONG = """<style>body { overflow: visible; height: 3000px } div { position: fixed }</style>
    <p id="far" style="position: absolute; top: 1500px; margin: 0; width: 9px; height: 9px">"""
TOKEN = "s3cr3t-t0ken-0123456789"


def test_scrolling_follows_the_script_and_its_easing():
    page = write_page("onscroll = () => at(scrollY / 10)", extra=LONG)
    script = lines(
        "scroll by 0 400 over 0.4s",
        "scroll to 0 800 over 0.4s ease in-out",
        "scroll to @#far over 0.2s",
        "scroll by 0 99999 over 0.2s",
    )
    clip = verletcli.Clip(page, script=script, fps=5, duration=1.4)
    assert [places(pixels, 1)[0] for pixels in clip] == [0, 20, 40, 60, 80, 150, 260]


def test_the_wheel_scrolls_what_is_under_the_pointer():
    pane = """<section onscroll="r0.style.translate = this.scrollTop + 'px'" style="overflow: auto;
        position: absolute; top: 200px; width: 99px; height: 99px"><p style="height: 900px">"""
    page = write_page("", extra=pane)
    assert places(frame(page, 0.2, script=lines("move @section", "scroll by 0 70")), 1) == [70]


def test_keys_are_real_and_text_is_typed():
    page = write_page(
        "onkeydown = (e) => e.isTrusted && e.ctrlKey && e.key == 'k' ? (at(50), field.focus()) : 1",
        "oninput = () => at(field.value == 'Né #1 “x”' ? 60 : 5)",
        "onsubmit = (event) => (event.preventDefault(), at(70))",
        extra='<form style="margin-top: 200px"><input id="field"></form>',
    )
    script = lines("press Control+k", 'type "Né #1 “x”" over 0.2s  # A comment.', "press Enter")
    assert places(frame(page, 0.5, script=script), 3) == [50, 60, 70]


def test_a_recording_may_hold_wheel_and_key_events():
    page = write_page(
        "onscroll = () => at(scrollY)", "onkeyup = (e) => e.key == 'Escape' && at(9)", extra=LONG
    )
    events = [
        {"t": 20, "type": "wheel", "deltaY": 100},
        {"t": 50, "type": "wheel", "deltaY": 1, "deltaMode": 1},
        {"t": 60, "type": "keydown", "key": "Escape"},
        {"t": 90, "type": "keyup", "key": "Escape"},
    ]
    Path("take.json").write_text(json.dumps(events))
    assert places(frame(page, 0.2, script="take.json"), 2) == [140, 9]


def test_a_script_waits_for_an_element(cli):
    page = write_page(
        "onkeydown = () => at(performance.now() / 10)",
        extra="<p id=late hidden>here</p><script>setTimeout(() => late.hidden = 0, 700)</script>",
    )
    assert places(frame(page, 1, script=lines("wait for @#late", "press a")), 1) == [70]
    Path("never").write_text("wait for @#absent")
    assert "'#absent' did not appear" in cli("measure page.html --script never", code=2).err


@pytest.mark.parametrize("command", ["scroll by 0 9", "press k", 'type "a"', "wait for @x"])
def test_on_a_board_they_are_an_error(cli, command):
    Path("keys").write_text(f"wait 1s\n{command}")
    said = cli("measure rope --script keys", code=2).err
    assert "is for pages, and rope is a board" in said
    assert command in said


def write_login(token=TOKEN):
    cookie = {"name": "session", "value": token, "domain": "localhost", "path": "/", "expires": -1}
    stored = {"origin": "http://localhost:3000", "localStorage": [{"name": "x", "value": "33"}]}
    Path("login.json").write_text(json.dumps({"cookies": [cookie], "origins": [stored]}))


def test_setup_style_and_login_reach_the_page_and_are_inputs_of_a_golden(cli):
    Path("setup.js").write_text("window.given = 11")
    Path("extra.css").write_text("#r1 { translate: 22px }")
    write_login()
    write_page("at(given)", "", "at(localStorage.x)", "at(document.cookie.length)")
    files = {"setup": "setup.js", "style": "extra.css", "storage_state": "login.json"}
    assert places(frame("page.html", **files), 4) == [11, 22, 33, len(f"session={TOKEN}")]

    flags = "--setup setup.js --style extra.css --storage-state login.json --frames 2"
    cli(f"golden add page page.html {flags}")
    write_login(TOKEN[::-1])
    cli("golden check")
    Path("extra.css").write_text("#r1 { translate: 23px }")
    assert "inputs changed (style" in cli("golden check", code=1).out


def test_no_secret_is_written_or_printed(cli):
    write_login()
    write_page("fetch('/api/' + document.cookie); throw Error('bad ' + document.cookie)")
    flags = "page.html --storage-state login.json --allow-errors"
    said = [
        cli(f"golden add page {flags} --frames 2"),
        cli(f"measure {flags} --frames 2 --report report.html"),
        cli(f"audit {flags} --duration 0.2 --only flashes --report audit.html"),
    ]
    assert all("session=[secret]" in outcome.err for outcome in said)
    assert not any(TOKEN in outcome.out + outcome.err for outcome in said)
    holders = [file.name for file, data in snapshot().items() if TOKEN.encode() in data]
    assert holders == ["login.json"]


def test_an_ignored_element_is_left_out_wherever_it_goes(cli):
    write_page(MOVERS["css"], "")
    cli("measure page.html --frames 4 --max-area 0 --ignore @#r0")
    cli("measure page.html --frames 4 --max-area 0 --ignore @#r1", code=1)
    assert "matches nothing" in cli("measure page.html --frames 2 --ignore @nav", code=2).err
    assert "needs a page" in cli("measure rope --ignore @nav", code=2).err


def test_a_selector_holds_its_element_throughout_with_padding():
    page = write_page("at(50); box.style.top = '50px'; box.animate({translate: '150px'}, 1000)")
    clip = np.array(list(verletcli.Clip(page, selector="#r0", padding=5, fps=2, duration=1)))
    assert clip.shape == (2, 30, 80, 3)
    assert [int((pixels[15, :, 0] < 128).argmax()) for pixels in clip] == [5, 55]


def test_a_selector_may_name_what_a_key_opens_later():
    page = html("""<style>@keyframes grow { from { scale: 0.3 } } dialog { animation: grow 0.2s;
        width: 200px; height: 100px; padding: 0; border: 0; outline: 0; background: red }</style>
        <dialog id="box"></dialog><script>onkeydown = () => box.showModal()</script>""")
    pixels = frame(page, 1, selector="dialog", script=lines("wait 0.3s", "press k"))
    assert pixels.shape == (100, 200, 3)
    assert (pixels == (255, 0, 0)).all()


def test_an_ignored_element_may_differ_in_size_between_a_goldens_runs(cli):
    html('<p>Order <b id="number">1</b>')
    cli("golden add page page.html --frames 2 --ignore @#number")
    html('<p>Order <b id="number">987654</b>')
    cli("golden check")
    html('<p>Ordre <b id="number">1</b>')
    cli("golden check", code=1)


def test_a_slip_in_an_addition_is_named(cli):
    write_page("")
    Path("setup.js").write_text("// Ours.\nwindow.api = {]")
    Path("extra.css").write_text('@import "more.css";')
    write_login()
    Path("login.json").write_text(Path("login.json").read_text().replace("localhost", "a.invalid"))
    measure = "measure page.html --frames 2"
    assert "setup.js:2: SyntaxError" in cli(f"{measure} --setup setup.js", code=2).err
    assert "cannot follow" in cli(f"{measure} --style extra.css", code=2).err
    assert "for another host" in cli(f"{measure} --storage-state login.json").err
    assert "'@#r0'" in cli(f"{measure} --ignore #r0", code=2).err
