"""What a saved take brings back, with no browser."""

import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from fonts import box_font
from helpers import ROOT, edit, hashes, lines

import verletcli
from verletcli.playing.loop import Requests
from verletcli.playing.session import Session

RELEASED = ROOT / "tests" / "released"
AWKWARD = ['R&D\'s "café" #1', "a\\", 'b\\" c\\\\', " two  spaces ", "'x' $y %z%", "a=b --seed 3"]


def started(board="rope", **options):
    session = Session(board, options)
    return session, Requests(session)


def recorded(board="rope", **options):
    session, requests = started(board, **options)
    requests.record()
    for _ in range(30):
        session.step(1)
    requests.replay()
    return session, requests


def save(requests):
    requests.save([f"{requests.stem}.pointer"])


def test_every_option_comes_back():
    options = {"seed": 7, "dt": 1 / 120, "field": (480, 300), "size": "96x60", "demo": False}
    options |= {"pointer": False, "reduced_motion": True, "background": "transparent"}
    _, requests = recorded(theme="light", set={"points": 5}, colour={"ink": "red"}, **options)
    requests.name("my take", ".webp")
    save(requests)
    session, again = started(script="my take.pointer")
    assert again.command == requests.command
    assert "--dt 1/120 " in again.command
    assert again.command.endswith("--duration 0.3 --out 'my take.webp'")
    assert (len(session.run.points()), list(session.warnings.kept)) == (5, [])


@pytest.mark.parametrize("text", [*AWKWARD, "one\ntwo\tthree", "long words " * 2000], ids=len)
def test_any_text_comes_back(text):
    save(recorded("curtain", set={"text": text})[1])
    assert started("curtain", script="curtain.pointer")[0].run.board.text == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_take_comes_back_however_it_was_saved_again(encoding):
    _, requests = recorded("title", set={"text": "café"})
    save(requests)
    file = Path("title.pointer")
    file.write_text("# My notes.\n\n" + file.read_text("utf-8"), encoding, newline="\r\n")
    assert started("title", script=file)[1].command == requests.command


def test_options_that_are_given_win_one_by_one():
    _, requests = recorded(set={"points": 5, "gravity": 100}, colour={"ink": "red"}, theme="light")
    requests.colour("background", "#112233")
    save(requests)
    given = {"set": {"Points": 9}, "theme": "dark", "background": "#000044"}
    session, _ = started(script="rope.pointer", **given)
    board = session.run.board
    assert (board.points, board.gravity, session.run.options.theme) == (9, 100, "dark")
    assert (board.colour["ink"], board.colour["background"]) == ((255, 0, 0, 255), (0, 0, 68, 255))
    assert session.take.restored == (
        "Restored from rope.pointer: gravity 100, ink colour red, length 0.5 s, name “rope”, "
        "format .gif."
    )


def test_the_format_that_came_back_is_named():
    _, requests = recorded()
    requests.name("rope", ".webp")
    save(requests)
    session, requests = started(script="rope.pointer")
    assert requests.ending == ".webp"
    assert session.take.restored.endswith("name “rope”, format .webp.")


def test_a_take_whose_board_has_gone_asks_for_one(cli):
    Path("take.pointer").write_text(lines('#: render "gone.py"', "leave"))
    problem = cli("play --no-open --script take.pointer", code=2).err
    assert "take.pointer was saved for 'gone.py', which cannot be found; name the board" in problem


def test_every_save_writes_the_current_settings_once():
    _, requests = recorded(set={"points": 5})
    save(requests)
    requests.set("points", 8)
    save(requests)
    _, requests = started(script="rope.pointer")
    requests.set("gravity", 50)
    requests.name("other", ".gif")
    save(requests)
    assert Path("other.pointer").read_text() == lines(
        "# verletcli render rope --set points=8 --set gravity=50 --script other.pointer "
        "--duration 0.5 --out other.gif",
        '#: render "rope"',
        '#: --set "points=8"',
        '#: --set "gravity=50"',
        '#: --duration "0.5"',
        '#: --out "other.gif"',
        "leave",
        "wait 0.5s",
    )


def test_an_export_asks_to_save_a_take_that_was_tuned_since():
    _, requests = recorded()
    save(requests)
    Path("rope.gif").touch()
    requests.guides(True)
    requests.export([])
    assert requests.reply["confirm"]["replacing"] == ["rope.gif"]
    requests.set("points", 5)
    requests.export([])
    assert requests.reply["confirm"]["replacing"] == ["rope.pointer", "rope.gif"]


@pytest.mark.parametrize(
    "script",
    [
        lines("# verletcli render rope --script own --fps 10", "move 320 308", "down", "move 9 9"),
        lines('{"t": 0, "type": "pointerdown", "x": 320, "y": 308}'),
        lines('[{"t": 0, "type": "pointerdown", "x": 320, "y": 308}]'),
    ],
)
def test_a_script_or_recording_of_the_users_own_is_saved_whole(script):
    Path("own").write_text(script)
    _, requests = started(script="own")
    requests.set("points", 5)
    save(requests)
    assert Path("rope.pointer").read_text().endswith(script)
    assert hashes("rope", script="rope.pointer") == hashes("rope", script="own")
    assert started(script="rope.pointer")[0].run.board.points == 5


def test_a_takes_files_are_found_from_another_folder(monkeypatch):
    Path("work").mkdir()
    monkeypatch.chdir("work")
    Path("words.txt").write_text("woven words")
    fonts = {box_font(name, {"w": [(0, 0, 500, 500)]}) for name in ("a.ttf", "b.ttf")}
    save(recorded("curtain", set={"text_file": "words.txt", "font": "a.ttf,b.ttf"})[1])
    monkeypatch.chdir("..")
    session, _ = started("curtain", script="work/curtain.pointer")
    assert session.run.board.woven.startswith("woven")
    assert fonts <= session.watched()


def test_what_no_longer_fits_the_board_is_left_out_and_named():
    board = verletcli.new_board("mine")
    save(recorded("mine.py", set={"beads": 50, "strings": 1, "damping": 0.9})[1])
    edit(board, "Whole(11, 1, 60", "Whole(11, 1, 20")
    board.write_text(board.read_text().replace("strings", "strands"))
    with pytest.warns(verletcli.VerletWarning):
        session, _ = started("mine.py", script="mine.pointer")
    assert session.given["set"] == {"damping": "0.9"}
    assert list(session.warnings.kept) == [
        "mine has no parameter 'strings', so its setting was left out",
        "a saved setting was left out: beads must be from 1 to 20, not 50",
    ]


def test_a_take_waits_for_a_broken_board_to_be_mended():
    board = verletcli.new_board("mine")
    save(recorded("mine.py", set={"beads": 4})[1])
    source = board.read_text()
    board.write_text("(")
    session, requests = started("mine.py", script="mine.pointer")
    with pytest.raises(verletcli.VerletError, match="mend the board"):
        save(requests)
    board.write_text(source)
    session.reload()
    assert session.run.board.beads == 4


def test_a_take_that_is_edited_while_it_plays_follows_the_edit():
    session, requests = recorded(set={"gravity": 100})
    requests.set("points", 5)
    save(requests)
    requests.set("points", 6)
    edit(Path("rope.pointer"), "wait 0.5s", "wait 9s")
    session.reload()
    assert (session.run.board.points, session.take.duration) == (6, None)
    edit(Path("rope.pointer"), '"points=5"', '"points=7"')
    session.reload()
    assert session.run.board.points == 7


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("#: --set points=5", "take.pointer:2: a saved setting is written in double quotes"),
        ('#: --fps "5"', "take.pointer:2: a take cannot hold the option '--fps'"),
        ('#: --theme "pink"', "take.pointer: in its saved settings, unknown theme"),
        ('#: --duration "soon"', "take.pointer: the saved --duration"),
    ],
)
def test_a_damaged_setting_is_named(cli, line, problem):
    Path("take.pointer").write_text(lines('#: render "rope"', line, "leave"))
    assert problem in cli("play --no-open --script take.pointer", code=2).err


@pytest.mark.parametrize(
    ("board", "name"), [("cloth", "red cloth.pointer"), ("title", "title.pointer")]
)
def test_a_take_saved_by_0_3_0_comes_back_with_the_command_that_it_was_saved_with(board, name):
    shutil.copy(RELEASED / "takes-0.3.0" / name, name)
    _, requests = started(board, script=name)
    assert f"# {requests.command}" == Path(name).read_text("utf-8").partition("\n")[0]


def test_a_take_saved_by_0_3_0_comes_back_red():
    session, requests = started("cloth", script=RELEASED / "takes-0.3.0/red cloth.pointer")
    board = session.run.board
    assert (board.cols, board.colour["cloth"]) == (12, (221, 34, 34, 255))
    assert (session.run.options.theme, requests.ending) == ("light", ".webp")
    assert "length 2.6 s, name “red cloth”" in session.take.restored


def test_a_take_saved_by_0_5_0_comes_back():
    session, _ = started("title", script=RELEASED / "takes-0.5.0/title.pointer")
    board = session.run.board
    assert (board.text, board.colour["ink"]) == ('R&D\'s "café" #1', (221, 34, 34, 255))
    assert (session.run.options.seed, session.take.duration) == (7, "0.5")


def test_a_take_saved_by_0_3_0_on_windows_comes_back():
    session, requests = started("title", script=RELEASED / "takes-0.3.0/from windows.pointer")
    board = session.run.board
    assert (board.text, board.colour["ink"]) == ('R&D\'s "café" #1', (221, 34, 34, 255))
    assert (requests.stem, session.take.duration) == ("from windows", "0.4")


def as_0_3_0_saved(join, text):
    words = ["verletcli", "render", "curtain", "--seed", "3", "--set", f"text={text}"]
    words += ["--script", "a b.pointer", "--duration", "1.3", "--out", "a b.gif"]
    Path("a b.pointer").write_text(lines(f"# {join(words)[:1000]}", "wait 1.25s"), "utf-8")
    return started("curtain", script="a b.pointer")[0]


@pytest.mark.parametrize("join", [shlex.join, subprocess.list2cmdline])
@pytest.mark.parametrize("text", [*AWKWARD, "R&D", "it's", '"'])
def test_0_3_0s_text_comes_back_from_either_system(join, text):
    assert as_0_3_0_saved(join, text).run.board.text == text


@pytest.mark.parametrize("join", [shlex.join, subprocess.list2cmdline])
def test_a_command_that_0_3_0_cut_short_gives_what_it_can_and_says_so(join):
    with pytest.warns(verletcli.VerletWarning, match="cut short"):
        session = as_0_3_0_saved(join, "many words " * 200)
    assert (session.run.options.seed, session.run.board.text) == (3, "")
    assert session.take.duration == "1.3"
