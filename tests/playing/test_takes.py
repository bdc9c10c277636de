"""Takes and requests, with no browser."""

import random
import tracemalloc
from pathlib import Path

import pytest
from helpers import edit, hashes, snapshot

import verletcli
from verletcli.playing.loop import Requests
from verletcli.playing.session import Session


def started(board="rope", **options):
    session = Session(board, options)
    return session, Requests(session)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("board", "dt"),
    [
        # A mesh, solids, a liquid, a board that follows a hover, and one that cuts out its bodies.
        *((board, "1/60") for board in ("cloth", "collide", "droplet", "flag", "title")),
        ("rope", "0.013"),
        ("rope", "1/240"),
    ],
)
def test_any_input_at_any_pace_plays_back_exactly(board, dt):
    session, requests = started(board, dt=dt)
    chance, live = random.Random(board), []
    requests.set("damping", "0.98")
    requests.record()
    while len(live) < 90:
        for _ in range(chance.choice((0, 0, 1, 2, 9))):
            event = chance.choice(["move"] * 9 + ["down", "down", "up", "leave"])
            handle = chance.choice([*session.run.handles().values(), (-300, 900), (320, 200)])
            requests.pointer(event, *(at + chance.uniform(-20, 20) for at in handle))
        if chance.random() < 0.1:
            requests.set("gravity", chance.randrange(500, 900))
        if chance.random() < 0.04:
            requests.set("reduced_motion", chance.choice(("on", "off")))
        if chance.random() < 0.03:
            requests.theme(chance.choice(("light", "dark")))
        requests.is_paused = chance.random() < 0.2
        for due in range(chance.randint(1, 4), 0, -1):
            session.step(due)
            live.append(session.run.state_hash())
    requests.save([])
    assert "--set damping=0.98 --" in requests.command
    replayed = hashes(board, script=f"{board}.pointer", dt=dt, set={"damping": 0.98})
    assert replayed[1 : len(live) + 1] == live


@pytest.mark.parametrize("text", ["two words", "#1 it's", 'say "a" #b', "=x", " é ", "'q'"])
def test_text_is_recorded_as_it_was_typed(text):
    session, requests = started("title")
    requests.record()
    requests.set("text", text)
    session.step(1)
    assert session.run.board.text == text


@pytest.mark.parametrize("stem", ["../up", "/x", "a/b", "a\\b", "", ".hidden", "-x", "link", "a\0"])
def test_nothing_is_written_outside_the_working_folder(stem, monkeypatch):
    Path("work").mkdir()
    for ending in ("pointer", "gif"):
        Path(f"work/link.{ending}").symlink_to(Path(f"elsewhere.{ending}").resolve())
    monkeypatch.chdir("work")
    _, requests = started()
    requests.record()
    requests.name(stem, ".gif")
    for request in (requests.save, requests.export):
        with pytest.raises(verletcli.VerletError, match=r"plain name|outside the working folder"):
            request(["link.pointer", "link.gif"])
    assert snapshot("..") == {}


def test_the_page_can_name_no_file_outside_the_working_folder(monkeypatch):
    Path("work").mkdir()
    Path("secret.txt").write_text("secret")
    verletcli.new_board("other")
    monkeypatch.chdir("work")
    _, requests = started("curtain")
    with pytest.raises(verletcli.VerletError, match="outside the working folder"):
        requests.set("text_file", "../secret.txt")
    with pytest.raises(verletcli.VerletError, match="outside the working folder"):
        requests.set("font", "a.ttf,../secret.txt")
    with pytest.raises(verletcli.VerletError, match="unknown board"):
        requests.board("../other.py")


def test_a_save_asks_before_it_replaces():
    Path("rope.pointer").write_text("precious")
    _, requests = started()
    requests.record()
    requests.save([])
    assert Path("rope.pointer").read_text() == "precious"
    requests.save(requests.reply["confirm"]["replacing"])
    assert (
        Path("rope.pointer").read_text().startswith("# verletcli render rope --script rope.pointer")
    )


def test_a_setting_that_breaks_the_board_can_be_taken_back():
    session, requests = started("curtain")
    requests.set("text", " ")
    assert "blank" in str(session.error)
    requests.set("text", "mended")
    assert session.run.board.woven.startswith("mended")


def test_a_setting_that_an_edit_removes_is_dropped():
    board = verletcli.new_board("mine")
    session, _ = started("mine.py", set={"beads": 7}, colour={"bead": "red"})
    board.write_text(board.read_text().replace("bead", "pearl"))
    with pytest.warns(verletcli.VerletWarning, match="has no (parameter 'beads'|colour 'bead')"):
        session.reload()
    assert session.run.board.pearls == 11


@pytest.mark.slow
def test_free_play_keeps_nothing():
    session, requests = started(demo=False)
    tracemalloc.start()
    used = []
    for step in range(1500):
        requests.pointer("move" if step else "down", 300 + step % 40, 300)
        session.step(1)
        used += [tracemalloc.get_traced_memory()[0]] * (step in (700, 1499))
    tracemalloc.stop()
    assert used[1] - used[0] < 20_000


def test_the_twin_in_new_colours_gets_all_the_input_even_while_the_run_goes_on():
    session, requests = started("collide")
    first, chance = session.run, random.Random(1)
    for step in range(60):
        if step > 9:
            event = chance.choice(("move", "move", "down", "up"))
            requests.pointer(event, *chance.choice([*session.run.handles().values()]))
        if step % 20 == 5:
            requests.set("gravity", 300 + step)
            requests.show("trail")
        if step in (20, 30):
            requests.theme("light")
        session.step(1)
        session.catch_up(0)
    assert session.run is not first
    assert (session.run.steps, session.run.twin, session.run.options.show) == (60, None, ("trail",))


def test_a_board_that_does_not_repeat_keeps_its_scene_in_new_colours():
    board = verletcli.new_board("mine")
    build = "    def build(self) -> None:\n"
    edit(board, build, f"{build}        self.gravity = __import__('random').uniform(100, 900)\n")
    session, requests = started("mine.py")
    for _ in range(30):
        session.step(1)
    before = session.run.state_hash()
    requests.colour("ink", "red")
    while session.run.twin:
        session.catch_up(1)
    assert (session.run.state_hash(), session.run.board.colour["ink"]) == (before, (255, 0, 0, 255))


def test_a_retake_starts_as_the_first_did_and_the_command_follows_the_controls():
    session, requests = started()
    requests.record()
    requests.set("gravity", 400)
    session.step(1)
    requests.record()
    assert session.run.board.gravity == 900
    requests.replay()
    requests.reset()
    requests.set("gravity", 100)
    assert "--set gravity=100 --script" in requests.command
    requests.defaults()
    assert "--set" not in requests.command


def test_reset_during_a_replay_starts_the_take_again():
    session, requests = started(script="move 123 45\nwait 2s\n")
    for _ in range(9):
        session.step(1)
    requests.reset()
    session.step(1)
    assert (session.mode, session.run.steps, session.run.board.pointer.x) == ("replaying", 1, 123)


@pytest.mark.parametrize("steps_after", [0, 5])
def test_values_set_while_a_recording_is_paused_are_kept(steps_after):
    session, requests = started()
    requests.record()
    session.step(1)
    requests.pause(True)
    requests.set("damping", 0.9)
    for gravity in range(500):
        requests.set("gravity", gravity)
        requests.pointer("down" if gravity % 2 else "up", 9, 9)
    for _ in range(steps_after):
        session.step(1)
    requests.replay()
    for _ in range(6):
        session.step(1)
    assert (session.run.board.damping, session.run.board.gravity) == (0.9, 499)


def test_a_take_outlives_an_attempt_to_record_a_broken_board():
    board = verletcli.new_board("mine")
    session, requests = started("mine.py")
    requests.record()
    for _ in range(30):
        session.step(1)
    board.write_text("(")
    session.reload()
    with pytest.raises(verletcli.VerletError, match="mend the board"):
        requests.record()
    assert session.take.text == "leave\nwait 0.5s\n"
