"""The page, in a real browser."""

import shlex
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from hearing import heard, loudness
from helpers import decoded, edit, frame, hashes, lines
from playwright.sync_api import expect

import verletcli
from verletcli.playing.loop import PlayLoop
from verletcli.playing.server import serving
from verletcli.playing.session import Session

expect.set_options(timeout=60_000)


@contextmanager
def playing(tab, board="rope", **options):
    session, ended = Session(board, options), threading.Event()
    with serving(0) as server:
        loop = PlayLoop(session, server)
        thread = threading.Thread(target=loop.run, args=[lambda: not ended.is_set()])
        thread.start()
        try:
            tab.goto(server.address)
            expect(tab.locator("#command")).to_contain_text("verletcli render")
            yield session
        finally:
            ended.set()
            thread.join()


def on_screen(tab, x, y):
    box = tab.locator("#picture").bounding_box()
    return box["x"] + x * box["width"] / 640, box["y"] + y * box["height"] / 400


def steps_pass(tab, session, count):
    seen = set()
    while len(seen) <= count:
        seen.add(session.run and session.run.steps)
        tab.wait_for_timeout(10)


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def start_recording(tab):
    press(tab, "Record")
    expect(tab.locator("#hint")).to_have_text("Recording")


def shown(tab):
    script = "picture.getContext('2d').getImageData(0, 0, picture.width, picture.height)"
    width, data = tab.evaluate(f"((image) => [image.width, Array.from(image.data)])({script})")
    return np.array(data, dtype=np.uint8).reshape(-1, width, 4)[..., :3]


def test_a_saved_take_gives_a_busy_runs_state_at_every_step(tab, cli, monkeypatch):
    live, step = {}, Session.step

    def watched(session, steps_due):
        step(session, steps_due)
        if session.mode == "recording":
            live[session.run.steps] = session.run.state_hash()
        time.sleep(0.01 * (session.run.steps % 7))

    monkeypatch.setattr(Session, "step", watched)
    with playing(tab) as session:
        start_recording(tab)
        tab.mouse.move(*on_screen(tab, 320, 308))
        tab.mouse.down()
        tab.mouse.move(*on_screen(tab, 520, 160), steps=12)
        steps_pass(tab, session, 10)
        tab.mouse.up()
        tab.get_by_label("Light theme").check()
        tab.mouse.move(*on_screen(tab, 320, 308))
        tab.mouse.down()
        tab.mouse.move(*on_screen(tab, 60, 100))
        tab.mouse.up()
        tab.get_by_label("gravity slider").fill("80")
        steps_pass(tab, session, 20)
        expect(tab.locator("#slow")).to_contain_text("no step skipped")
        press(tab, "Stop")
        press(tab, "Save take")
        expect(tab.locator("#said")).to_have_text("wrote rope.pointer")
    script = Path("rope.pointer").read_text()
    assert all(word in script for word in ("\ndown\n", " over 1/60s\n", "\nset gravity 2"))
    traced = cli("trace rope --script rope.pointer").json
    assert list(live) == list(range(1, len(live) + 1))
    assert [one["hash"] for one in traced[1 : len(live) + 1]] == list(live.values())
    assert max(one["points"][-1][0] for one in traced) > 480


def enter(tab, name, value):
    tab.locator(f"#set-{name}").fill(value)
    tab.keyboard.press("Enter")


def first_frame_of_the_take(tab):
    expect(tab.locator("#hint")).to_have_text("Replaying the take")
    press(tab, "Pause")
    expect(tab.locator("#pause")).to_have_text("Play")
    press(tab, "Step")
    press(tab, "Reset")
    expect(tab.locator("#time")).to_contain_text("step 0 ")
    tab.wait_for_timeout(100)
    return shown(tab)


def test_a_take_that_is_tuned_recorded_and_saved_comes_back_whole(tab, monkeypatch):
    states, step = {"recording": {}, "replaying": {}, "free": {}}, Session.step

    def watched(session, steps_due):
        step(session, steps_due)
        states[session.mode][session.run.steps] = session.run.state_hash()

    monkeypatch.setattr(Session, "step", watched)
    with playing(tab, "cloth", size="160x100") as session:
        enter(tab, "cols", "12")
        tab.get_by_label("cloth", exact=True).fill("#dd2222")
        tab.get_by_label("Light theme").check()
        start_recording(tab)
        tab.mouse.move(*on_screen(tab, 320, 200))
        tab.mouse.down()
        tab.mouse.move(*on_screen(tab, 420, 260), steps=6)
        tab.mouse.up()
        enter(tab, "gravity", "300")
        steps_pass(tab, session, 10)
        press(tab, "Stop")
        tab.get_by_label("File name").fill("red")
        press(tab, "Save take")
        expect(tab.locator("#said")).to_have_text("wrote red.pointer")
        first, command = first_frame_of_the_take(tab), tab.locator("#command").inner_text()
    tuned = {"set": {"cols": 12}, "colour": {"cloth": "#dd2222"}, "theme": "light"}
    assert np.array_equal(first, frame("cloth", size="160x100", **tuned))
    recorded, states["replaying"] = states["recording"], {}
    with playing(tab, "cloth", script="red.pointer") as session:
        expect(tab.locator("#restored")).to_contain_text("cols 12, cloth colour #dd2222")
        expect(tab.get_by_label("cols", exact=True)).to_have_value("12")
        expect(tab.get_by_label("File name")).to_have_value("red")
        expect(tab.locator("#command")).to_have_text(command)
        while not recorded.keys() <= set(states["replaying"].copy()):
            steps_pass(tab, session, 1)
        assert np.array_equal(first_frame_of_the_take(tab), first)
        press(tab, "Export")
        expect(tab.locator("#said")).to_contain_text("wrote red.gif")
    assert len(recorded) > 10
    assert {number: states["replaying"][number] for number in recorded} == recorded
    assert np.abs(decoded("red.gif")[0][0].astype(int) - first).mean() < 2


def test_typing_in_the_picker_picks_a_board(tab):
    with playing(tab) as session:
        tab.get_by_label("Board", exact=True).focus()
        tab.keyboard.type("title")
        expect(tab.locator("#command")).to_contain_text("render title")
        assert session.take is None


def test_a_box_shows_the_value_in_use(tab):
    with playing(tab) as session:
        gravity = tab.get_by_label("gravity", exact=True)
        press(tab, "Pause")
        enter(tab, "gravity", "99999")
        expect(tab.locator("#said")).to_contain_text("must be from")
        expect(gravity).to_have_value("900")
        enter(tab, "gravity", "")
        expect(gravity).to_have_value("900")
        gravity.fill("12")
        tab.wait_for_timeout(600)
        assert gravity.input_value() == "12"
        tab.keyboard.press("Escape")
        expect(gravity).to_have_value("900")
        start_recording(tab)
        press(tab, "Pause")
        enter(tab, "gravity", "123")
        tab.get_by_label("Reduced motion").check()
        tab.wait_for_timeout(600)
        expect(gravity).to_have_value("123")
        expect(tab.get_by_label("Reduced motion")).to_be_checked()
        press(tab, "Stop")
        expect(tab.locator("#hint")).to_have_text("Replaying the take")
        assert session.take.text.endswith("set gravity 123\nset reduced_motion on\n")


def test_a_reload_that_ends_a_recording_says_so(tab):
    board = verletcli.new_board("mine")
    tab.on("dialog", lambda dialog: dialog.accept())
    with playing(tab, "mine.py"):
        start_recording(tab)
        edit(board, "A string of beads", "Pearls")
        expect(tab.locator("#said")).to_contain_text("ended because the board was loaded again")
        start_recording(tab)
        tab.reload()
        expect(tab.locator("#said")).to_contain_text("ended because the page was reloaded")


def test_a_warning_is_shown_while_it_applies(tab, recwarn):
    warnings = tab.locator("#warnings")
    with playing(tab, "title", dt=0.5):
        expect(warnings).to_contain_text("--dt 0.5 is clamped")
        enter(tab, "text", "<b>漢")
        expect(warnings).to_contain_text("the font has no 漢")
        enter(tab, "text", "plain")
        expect(warnings).not_to_contain_text("the font has no")
    assert any("the font has no" in str(warning.message) for warning in recwarn)


def test_a_parameter_that_stops_being_finite_does_not_freeze_the_page(tab):
    board = verletcli.new_board("mine")
    edit(board, "    def build(self) -> None:\n", lines(
        "    level = Real(1, 0, 5, 'unused')",
        "    depth = Real(1, 0, 5, 'unused')",
        "    def build(self) -> None:",
        "        self.level = float('nan')",
        "        self.depth = float('inf')",
    ))  # fmt: skip
    with playing(tab, "mine.py") as session:
        steps_pass(tab, session, 10)
        expect(tab.get_by_label("level", exact=True)).to_have_attribute("placeholder", "nan")
        expect(tab.get_by_label("depth", exact=True)).to_have_attribute("placeholder", "inf")


@pytest.mark.parametrize(("width", "height"), [(400, 700), (800, 400)])
def test_in_a_small_window_the_board_stays_in_view_and_covers_no_control(tab, width, height):
    tab.set_viewport_size({"width": width, "height": height})
    with playing(tab, "cloth"):
        press(tab, "Pause")
        controls = tab.locator("aside input").all()
        for control in [*controls, *reversed(controls)]:
            control.focus()
            board, box = tab.locator("#picture").bounding_box(), control.bounding_box()
            assert board["y"] >= 0
            assert board["y"] + board["height"] <= box["y"] < height


def test_a_paused_frame_is_the_renderers_and_each_control_changes_it(tab):
    def paused_frame_matches(**options):
        command = tab.locator("#command")
        expect(command).to_contain_text(options.pop("flag"))
        press(tab, "Reset")
        for _ in range(3):
            press(tab, "Step")
        expect(tab.locator("#time")).to_contain_text("step 3 ")
        tab.wait_for_timeout(100)
        assert np.array_equal(shown(tab), frame("jelly", "3/60", size="160x100", **options))

    with playing(tab, size="160x100"):
        tab.get_by_label("Board", exact=True).select_option("jelly")
        press(tab, "Pause")
        paused_frame_matches(flag="render jelly")
        tab.get_by_label("Light theme").check()
        tab.get_by_label("Guides").check()
        tab.get_by_label("jelly", exact=True).fill("#2266ee")
        tab.get_by_label("gravity", exact=True).fill("20")
        tab.keyboard.press("Enter")
        tab.get_by_label("Reduced motion").check()
        paused_frame_matches(
            flag="--colour 'jelly=#2266ee' --reduced-motion --set gravity=20",
            theme="light",
            guides=True,
            reduced_motion=True,
            colour={"jelly": "#2266ee"},
            set={"gravity": 20},
        )
        expect(tab.locator(".stat")).to_contain_text("area_ratio")


def test_the_demo_plays_until_a_press_and_the_keyboard_can_drag(tab):
    with playing(tab) as session:
        tab.mouse.move(*on_screen(tab, 50, 50), steps=3)
        steps_pass(tab, session, 5)
        assert not session.has_taken_over
        tab.keyboard.press("t")
        expect(tab.locator("#hint")).to_have_text("Recording")
        tab.locator("#picture").focus()
        for key in ("Enter", *["Shift+ArrowRight"] * 4):
            tab.keyboard.press(key)
        steps_pass(tab, session, 30)
        pointer = session.run.board.pointer
        assert (round(pointer.x), pointer.pressed) == (50 + 160, True)


def test_a_finger_drives_it_in_a_small_window(tab):
    phone = tab.context.browser.new_page(has_touch=True, viewport={"width": 360, "height": 560})
    with playing(phone) as session:
        assert phone.evaluate("document.documentElement.scrollWidth") == 360
        start_recording(phone)
        phone.touchscreen.tap(*on_screen(phone, 320, 200))
        steps_pass(phone, session, 20)
        press(phone, "Stop")
        expect(phone.locator("#hint")).to_have_text("Replaying the take")
        said = [line for line in session.take.text.splitlines() if not line.startswith("wait")]
        assert said[1:] == ["move 320 200", "down", "up", "leave"]


def test_an_export_is_the_shown_commands_output_and_replaces_nothing_unasked(tab, cli):
    Path("mine.gif").write_text("precious")
    with playing(tab, size="96x60") as session:
        start_recording(tab)
        steps_pass(tab, session, 12)
        press(tab, "Stop")
        tab.get_by_label("File name").fill("mine")
        press(tab, "Export")
        expect(tab.locator("#confirm")).to_contain_text("Replace mine.gif?")
        press(tab, "Cancel")
        assert (Path("mine.gif").read_text(), Path("mine.pointer").exists()) == ("precious", False)
        press(tab, "Export")
        press(tab, "Replace")
        expect(tab.locator("#said")).to_contain_text("wrote mine.gif")
        command = tab.locator("#command").inner_text()
    exported = Path("mine.gif").read_bytes()
    assert decoded("mine.gif")[0][0].shape == (60, 96, 3)
    cli(shlex.join(shlex.split(command)[1:]))
    assert Path("mine.gif").read_bytes() == exported


def test_a_video_is_exported_with_sound_and_its_take_remembers_that(tab):
    switch, command = tab.get_by_role("switch", name="Sound"), tab.locator("#command")
    with playing(tab, "collide", size="96x60") as session:
        start_recording(tab)
        while session.run.steps < 60:
            steps_pass(tab, session, 2)
        press(tab, "Stop")
        expect(switch).to_be_hidden()
        tab.get_by_label("Format").select_option(".mp4")
        switch.check()
        expect(command).to_contain_text("--sound")
        press(tab, "Export")
        expect(tab.locator("#said")).to_contain_text("wrote collide.mp4")
    assert loudness(heard("collide.mp4")) > 0.01
    with playing(tab, "collide", script="collide.pointer"):
        expect(tab.get_by_label("Format")).to_have_value(".mp4")
        expect(switch).to_be_checked()
        expect(command).to_contain_text("--sound")
        tab.get_by_label("Format").select_option(".gif")
        expect(command).not_to_contain_text("--sound")


def test_a_board_is_edited_broken_and_mended_while_its_take_plays(tab):
    board = verletcli.new_board("mine")
    edit(board, "from verletcli", "from sizes import LEVEL\nfrom verletcli")
    edit(board, "top - 7", "LEVEL")
    Path("sizes.py").write_text("LEVEL = 160\n")
    Path("pull.pointer").write_text(lines("move 100 100"))
    error = tab.locator("#error")

    def settles_at(read, expected):
        deadline = time.monotonic() + 60
        while not (session.run and read(session.run) == expected) and time.monotonic() < deadline:
            tab.wait_for_timeout(10)
        assert (read(session.run), session.mode) == (expected, "replaying")

    with playing(tab, "mine.py", script="pull.pointer", set={"beads": 7, "strings": 1}) as session:
        edit(board, "A string of beads", "Pearls <b>")
        expect(tab.locator("#summary")).to_contain_text("Pearls <b>")
        Path("sizes.py").write_text("\nLEVEL = 1 / 0\n")
        expect(error).to_contain_text("sizes.py:2: ZeroDivisionError")
        # As many editors save.
        Path("sizes.new").write_text("LEVEL = 99\n")
        Path("sizes.new").replace("sizes.py")
        expect(error).to_be_hidden()
        settles_at(lambda run: (run.points()[0, 1], len(run.points())), (99, 8))
        edit(board, "def build(self) -> None:", "def build(self)")
        expect(error).to_contain_text("mine.py:")
        edit(board, "def build(self)", "def build(self):")
        expect(error).to_be_hidden()
        Path("pull.pointer").write_text(lines("# Pull.", "mvoe 1 2"))
        expect(error).to_contain_text("pull.pointer:2")
        Path("pull.pointer").write_text(lines("move 123 45"))
        settles_at(lambda run: run.board.pointer.x, 123)


def test_a_second_tab_takes_over_and_a_closed_one_lets_go_and_keeps_its_take(tab):
    with playing(tab) as session:
        second = tab.context.browser.new_page()
        second.goto(tab.url)
        expect(tab.locator("#gone")).to_contain_text("another tab")
        start_recording(second)
        second.mouse.move(*on_screen(second, 320, 308))
        second.mouse.down()
        steps_pass(second, session, 10)
        second.close()
        press(tab, "Play here")
        expect(tab.get_by_role("button", name="Save take")).to_be_enabled()
        steps_pass(tab, session, 5)
        assert not session.run.board.pointer.pressed
        assert hashes("rope", script=session.take.text) != hashes("rope", demo=False)


def test_a_switch_puts_an_overlay_on_the_board_and_in_the_command(tab):
    with playing(tab, "collide") as session:
        tab.get_by_role("switch", name="Energy").check()
        expect(tab.locator("#command")).to_contain_text("--show energy")
        tab.get_by_role("switch", name="Trail").check()
        expect(tab.locator("#command")).to_contain_text("--show trail,energy")
        assert session.run.options.show == ("trail", "energy")
        tab.select_option("#board", "domino")
        expect(tab.locator("#overlays")).to_be_hidden()
        expect(tab.locator("#command")).not_to_contain_text("--show")


def test_a_choice_is_a_dropdown(tab):
    with playing(tab, "logo") as session:
        menu = tab.get_by_role("combobox", name="style")
        expect(menu.locator("option")).to_have_text(["drop", "jelly", "shatter"])
        expect(menu).to_have_value("drop")
        menu.select_option("shatter")
        expect(tab.locator("#command")).to_contain_text("--set style=shatter")
        steps_pass(tab, session, 2)
        assert session.run.stats()["pieces"] >= 48
        expect(menu).to_have_value("shatter")
