"""The page, in a real browser."""

import io
import shlex
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from hearing import heard, loudness
from helpers import decoded, edit, frame, hashes, lines
from PIL import Image
from playwright.sync_api import expect

import verletcli
from verletcli.playing.loop import FramePacer, PlayLoop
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


def shown(tab, channels=3):
    script = "picture.getContext('2d').getImageData(0, 0, picture.width, picture.height)"
    width, data = tab.evaluate(f"((image) => [image.width, Array.from(image.data)])({script})")
    return np.array(data, dtype=np.uint8).reshape(-1, width, 4)[..., :channels]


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


def answered(tab):
    """Waits until the page has shown the answer to all that it has asked."""
    expect(tab.locator("main")).to_have_attribute("aria-busy", "false")


def record_a_take(tab, session, steps=12):
    start_recording(tab)
    while session.run.steps < steps:
        steps_pass(tab, session, 1)
    press(tab, "Stop")
    answered(tab)


def write_board(*build, head=(), file="mine.py"):
    Path(file).write_text(lines(
        "from verletcli.kit import *",
        "class Mine(Board):",
        *(f"    {line}" for line in head),
        "    def build(self):",
        "        self.scene = self.add(Scene())",
        *(f"        {line}" for line in build),
    ))  # fmt: skip


def save_until(tab, save, is_seen):
    """Saves a file until the page shows it, since the watching of a folder takes time to start."""
    for _ in range(200):
        save()
        tab.wait_for_timeout(300)
        if is_seen():
            return
    pytest.fail("the page never followed the file")


def test_a_take_keeps_its_last_exports_format_and_finds_its_board(tab, monkeypatch, recwarn):
    Path("work").mkdir()
    monkeypatch.chdir("work")
    write_board("self.scene.add(Solid(320, 390, radius=9))")
    with playing(tab, "mine.py", size="64x40") as session:
        record_a_take(tab, session)
        press(tab, "Save take")
        expect(tab.locator("#said")).to_have_text("wrote mine.pointer")
        tab.get_by_label("Format").select_option(".mp4")
        tab.get_by_role("switch", name="Sound").check()
        press(tab, "Export")
        expect(tab.locator("#confirm")).to_contain_text("Replace mine.pointer?")
        press(tab, "Replace")
        expect(tab.locator("#said")).to_contain_text("wrote mine.mp4")
        expect(tab.locator("#warnings")).to_contain_text("track is silent")
        tab.get_by_label("Format").select_option(".gif")
        expect(tab.locator("#warnings")).to_be_hidden()
    monkeypatch.chdir("..")
    take = Path("work/mine.pointer")
    with playing(tab, None, script=take):
        expect(tab.get_by_label("Board", exact=True)).to_have_value(str(Path("work/mine.py")))
        expect(tab.get_by_label("Format")).to_have_value(".mp4")
        expect(tab.get_by_role("switch", name="Sound")).to_be_checked()
        expect(tab.locator("#warnings")).to_be_hidden()
        text = take.read_text().replace('"mine.mp4"', '"mine.webm"').replace("#: --sound\n", "")
        menu = tab.get_by_label("Format")
        save_until(tab, lambda: take.write_text(text), lambda: menu.input_value() == ".webm")
        expect(tab.get_by_role("switch", name="Sound")).not_to_be_checked()


def test_new_colours_leave_the_scene_as_it_is_and_reach_all_of_it(tab):
    """`cloth` weaves its colour into a pattern as it is built."""
    small = {"size": "160x100", "set": {"cols": 8, "rows": 6}}
    with playing(tab, "cloth", **small) as session:

        def state():
            answered(tab)
            expect(tab.locator("#recolouring")).to_have_attribute("hidden", "")
            return session.run.steps, session.run.state_hash(), session.mode

        press(tab, "Pause")
        press(tab, "Reset")
        for _ in range(3):
            press(tab, "Step")
        before = state()
        tab.get_by_label("cloth", exact=True).fill("#2266ee")
        tab.get_by_label("Light theme").check()
        assert state() == before
        colours = {"theme": "light", "colour": {"cloth": "#2266ee"}}
        assert np.array_equal(shown(tab), frame("cloth", "3/60", **small, **colours))

        press(tab, "Play")
        tab.mouse.move(*on_screen(tab, 320, 200))
        tab.mouse.down()
        tab.mouse.move(*on_screen(tab, 420, 260), steps=4)
        steps_pass(tab, session, 4)
        tab.mouse.up()
        enter(tab, "gravity", "300")
        press(tab, "Pause")
        before = state()
        tab.get_by_label("cloth", exact=True).fill("#00ff00")
        assert (state(), session.has_taken_over) == (before, True)
        red, green, blue = shown(tab).astype(int).transpose(2, 0, 1)
        assert (green > red + 80).any()
        assert not (blue > green + 40).any()


def test_a_warning_or_a_restored_note_goes_with_its_cause_and_no_sooner(tab, recwarn):
    Image.new("RGB", (20, 20), "#ff0000").save("red.png")
    picture = "self.scene.add(*Cutout('red.png', (320, 200), 300).solids(fixed=True))"
    write_board(picture, head=["size = Real(1, 0, 5, 'unused')"])
    header = '#: render "mine.py"', '#: --set "size=2"', '#: --set "spin=3"', '#: --out "a.gif"'
    Path("a.pointer").write_text(lines(*header, "wait 0.1s"))
    warnings, restored = tab.locator("#warnings"), tab.locator("#restored")
    with playing(tab, None, script="a.pointer", size="64x40"):
        expect(restored).to_contain_text("size 2")
        expect(warnings).to_contain_text("no parameter 'spin'")
        head = ["size = Real(1, 0, 5, 'unused')", "spin = Real(1, 0, 5, 'unused')"]
        save_until(
            tab, lambda: write_board(picture, head=head), lambda: "spin 3" in restored.inner_text()
        )
        expect(warnings).not_to_contain_text("spin")

        press(tab, "Pause")
        enter(tab, "size", "4")
        answered(tab)
        expect(restored).to_be_hidden()
        expect(warnings).to_contain_text("will be blurred")

        tab.get_by_label("background", exact=True).fill("#ff0000")
        expect(warnings).to_contain_text("hard to see")
        tab.get_by_label("background", exact=True).fill("#000000")
        expect(warnings).not_to_contain_text("hard to see")

        tab.get_by_role("switch", name="Forces").check()
        expect(warnings).to_contain_text("--show forces draws nothing")
        press(tab, "Reset")
        tab.get_by_role("switch", name="Forces").uncheck()
        expect(warnings).not_to_contain_text("--show")
        expect(warnings).to_contain_text("will be blurred")
    with playing(tab, "rope", script="a.pointer", size="64x40"):
        expect(warnings).to_contain_text("saved for mine.py")
        press(tab, "Discard")
        expect(warnings).to_be_hidden()


def test_mending_a_picture_restarts_the_board_however_it_was_named(tab, recwarn):
    Path("my art").mkdir()
    error, good = tab.locator("#error"), Image.new("RGB", (40, 40), "#ff8800")
    # These fail in the build, in the drawing, and for want of a file.
    for name in ("my art/cut out.png", "my art/sprite.png"):
        Path(name).write_text("broken")
    write_board(
        "Cutout(ART, (320, 200), 40)",
        "if self.image: Cutout(self.image, (320, 200), 40)",
        head=[
            "image = File('a picture')",
            "def shapes(self):",
            "    yield Sprite(SPRITE, (100, 100), (40, 40))",
        ],
    )
    names = "ART, SPRITE = 'my art/cut out.png', 'my art/sprite.png'"
    edit(Path("mine.py"), "class Mine", f"{names}\nclass Mine")
    with playing(tab, "mine.py", size="64x40"):

        def mend(name):
            expect(error).to_contain_text(Path(name).name)
            shows = lambda: error.is_visible() and Path(name).name in error.inner_text()  # noqa: E731
            save_until(tab, lambda: good.save(name), lambda: not shows())

        mend("my art/cut out.png")
        mend("my art/sprite.png")
        expect(error).to_be_hidden()
        Path("given.png").write_text("broken")
        enter(tab, "image", "given.png")
        mend("given.png")
        expect(error).to_be_hidden()
        Path("given.png").unlink()
        mend("given.png")
        expect(error).to_be_hidden()


def test_values_are_checked_while_an_error_shows(tab):
    write_board("1 / (self.count - 3)", head=["count = Whole(2, 1, 9, 'some', rebuilds=True)"])
    error, count = tab.locator("#error"), tab.get_by_label("count", exact=True)
    with playing(tab, "mine.py", size="64x40"):
        enter(tab, "count", "3")
        expect(error).to_contain_text("ZeroDivisionError")
        tab.reload()
        expect(count).to_have_value("3")
        enter(tab, "count", "99")
        expect(tab.locator("#said")).to_contain_text("count must be from 1 to 9")
        expect(count).to_have_value("3")
        expect(error).to_contain_text("ZeroDivisionError")
        expect(tab.locator("#command")).to_contain_text("count=3")
        tab.get_by_label("Light theme").check()
        expect(tab.locator("html")).to_have_class("light")
        enter(tab, "count", "2")
        expect(error).to_be_hidden()
        expect(tab.locator("#command")).not_to_contain_text("count")


def test_a_slow_answer_does_not_undo_a_later_choice(tab):
    held, is_holding = [], False

    def relay(page):
        server = page.connect_to_server()
        page.on_message(lambda one: held.append((server, one)) if is_holding else server.send(one))

    def answer_up_to(word):
        """Lets requests through up to the one with this word, and waits for their answers."""
        while not any(word in message for _, message in held):
            tab.wait_for_timeout(10)
        for _ in range(1 + [word in message for _, message in held].index(True)):
            server, message = held.pop(0)
            server.send(message)
        # Two frames may have been on their way, and one more not yet shown.
        for _ in range(4):
            before = tab.locator("#time").inner_text()
            while tab.locator("#time").inner_text() == before:
                for server, message in [one for one in held if '"shown"' in one[1]]:
                    held.remove((server, message))
                    server.send(message)
        # However long the page may have been willing to wait, that is over.
        tab.clock.fast_forward(60_000)

    tab.clock.install()
    tab.route_web_socket("**/socket*", relay)
    with playing(tab, size="64x40"):
        answered(tab)
        is_holding = True
        tab.get_by_label("Format").select_option(".mp4")
        enter(tab, "gravity", "99999")
        tab.get_by_label("Format").select_option(".webp")
        enter(tab, "gravity", "200")
        tab.get_by_label("Light theme").check()
        press(tab, "Pause")
        press(tab, "Play")
        answer_up_to("99999")
        expect(tab.locator("#command")).to_contain_text("rope.mp4")
        assert tab.get_by_label("Format").input_value() == ".webp"
        assert tab.get_by_label("gravity", exact=True).input_value() == "200"
        assert tab.get_by_label("Light theme").is_checked()
        assert tab.locator("#said").inner_text() == ""
        is_holding = False
        for server, request in held:
            server.send(request)
        answered(tab)
        expect(tab.locator("#command")).to_contain_text("--theme light --out rope.webp")
        expect(tab.locator("#command")).to_contain_text("gravity=200")
        expect(tab.locator("#pause")).to_have_text("Pause")


def test_the_page_sets_the_length_and_a_transparent_background(tab):
    length, command = tab.get_by_label("Length"), tab.locator("#command")
    switch = tab.get_by_role("switch", name="Transparent")

    def set_length(text):
        length.fill(text)
        tab.keyboard.press("Enter")
        answered(tab)

    with playing(tab, size="64x40", background="#203040") as session:
        expect(length).to_have_value("4")
        set_length("-1")
        expect(tab.locator("#said")).to_contain_text("must be above 0")
        expect(length).to_have_value("4")
        set_length("2.5")
        expect(command).to_contain_text("--duration 2.5")
        record_a_take(tab, session, 30)
        whole = length.input_value()
        set_length("0.2")
        switch.check()
        answered(tab)
        assert set(shown(tab, 4)[[0, -1], 0, 3]) == {0}
        switch.uncheck()
        expect(command).to_contain_text("#203040")
        switch.check()
        tab.get_by_label("Format").select_option(".mp4")
        expect(tab.locator("#warnings")).to_contain_text("MP4 cannot be transparent")
        tab.get_by_label("Format").select_option(".apng")
        expect(tab.locator("#warnings")).to_be_hidden()
        press(tab, "Export")
        expect(tab.locator("#said")).to_contain_text("wrote rope.apng")
    frames, delays = decoded("rope.apng", "RGBA")
    assert (frames[0][0, 0, 3], frames[0][..., 3].max()) == (0, 255)
    assert sum(delays) == pytest.approx(200, abs=1)
    with playing(tab, None, script="rope.pointer"):
        expect(length).to_have_value("0.2")
        expect(switch).to_be_checked()
        set_length("")
        expect(length).to_have_value(whole)


def test_at_400_px_the_keys_and_the_focus_show_and_nothing_covers_the_board(tab, monkeypatch):
    # The board is always too heavy.
    slow = property(lambda _: 0.5, lambda *_: None)
    monkeypatch.setattr(FramePacer, "achieved_speed", slow, raising=False)
    tab.set_viewport_size({"width": 400, "height": 700})
    with playing(tab, size="64x40"):
        keys = tab.locator("kbd:visible").all_inner_texts()
        for button in tab.locator("[aria-keyshortcuts]").all():
            assert button.get_attribute("aria-keyshortcuts") in keys
        assert {"←", "Shift", "Enter"} <= set(keys)
        tab.get_by_role("button", name="Defaults").focus()
        tab.keyboard.press("t")
        expect(tab.locator("#hint")).to_have_text("Recording")
        expect(tab.locator("#picture")).to_be_focused()
        expect(tab.locator("#slow")).to_be_visible()
        tab.evaluate("scrollTo(0, 0)")
        board = tab.locator("#stage").bounding_box()
        for badge in ("#hint", "#slow"):
            assert tab.locator(badge).bounding_box()["y"] >= board["y"] + board["height"]
        assert tab.evaluate("document.documentElement.scrollWidth") == 400

        def left_edge():
            edge = {"x": 0, "y": board["y"] + 50, "width": board["x"] + 4, "height": 8}
            return np.array(Image.open(io.BytesIO(tab.screenshot(clip=edge))).convert("RGB"), int)

        focused = left_edge()
        tab.locator("#picture").blur()
        assert np.abs(focused - left_edge()).max() > 128
