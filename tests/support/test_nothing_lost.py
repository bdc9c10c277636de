"""No output replaces an input, and none is left half written."""

import os
import signal
from pathlib import Path

import pytest
from helpers import SMALL, save_folder, snapshot, square_frames
from PIL import Image

import verletcli

BOARD = """from verletcli.kit import Board, Picture, grid

class Logo(Board):
    def build(self): pass
    def step(self): pass
    def shapes(self):
        yield Picture("flag.png", grid((0, 0), (99, 99), 2, 2).points, 1, "black")
"""


@pytest.fixture
def inputs():
    Image.new("RGB", (9, 9), "red").save("flag.png")
    Path("link.png").symlink_to("flag.png")
    os.link("flag.png", "twin.png")
    Path("logo.py").write_text(BOARD)
    Path("page.html").write_text("<img src=flag.png><iframe src=inner.html></iframe>")
    Path("inner.html").write_text("inner")
    Path("script.gif").write_text("wait 0.1s\nset image flag.png\n")
    Path("broken.png").write_text("not a picture")
    save_folder("frames", square_frames(), "frame-{:06d}.png")


@pytest.mark.parametrize(
    "command",
    [
        "render flag --set image=flag.png --at 1",
        "render flag --set image=flag.png --out link.png",
        "render flag --set image=link.png --out twin.png",
        "render flag --set image=flag.png --out a.gif --sheet frames/../flag.png",
        "render flag --set image=frames/frame-000003.png --out frames/ --duration 0.05",
        "render flag --script script.gif --out script.gif",
        "render flag --script script.gif --out flag.png",
        "render logo.py --out flag.png",
        "render frames --out frames/",
        "render frames --out frames/frame-000001.png",
        "render frames/*.png --out frames/",
        "render page.html --out flag.png",
        "measure page.html?a=1 --report page.html",
        "measure file://{here}/page.html#top --report page.html",
        "measure page.html --frames 2 --report inner.html",
        "measure frames/*.png --heatmap frames/frame-000000.png",
        "measure rope broken.png --frames 2 --heatmap broken.png",
        "measure rope flag --set image=flag.png --frames 2 --heatmap flag.png --jobs 2",
        "sweep flag --vary image=link.png,twin.png --out flag.png",
        "sweep flag --vary wind=1,2 --set image=flag.png --plot tail_speed flag.png",
    ],
)
@pytest.mark.slow
def test_no_output_replaces_an_input(cli, inputs, command, request):
    if "page.html" in command:
        request.getfixturevalue("chromium")
    before = snapshot()
    outcome = cli(command.format(here=Path.cwd().as_posix()), *SMALL, code=2)
    assert "or another input" in outcome.err
    assert snapshot() == before


def test_a_baseline_never_goes_in_among_its_source(cli):
    Path("golden").mkdir()
    save_folder("golden/shots", square_frames(), "sample-{:03d}.png")
    Path("golden/cases.toml").write_text('[cases.shots]\nsource = "shots"')
    before = snapshot()
    assert "or another input" in cli("golden update", code=2).err
    assert snapshot() == before


def fail():
    raise PermissionError(13, "Permission denied")


@pytest.mark.slow
@pytest.mark.parametrize("moves", range(7))
@pytest.mark.parametrize("mishap", [fail, lambda: signal.raise_signal(signal.SIGINT)])
def test_a_folder_of_frames_is_all_old_or_all_new(monkeypatch, moves, mishap):
    def render(folder, board, frames):
        verletcli.render(board, f"{folder}/", duration=frames, fps=1, size="16x10")

    def frames_in(folder):
        return {file.name: data for file, data in snapshot(folder).items()}

    def replace(path, target):
        if next(countdown, None) == 0:
            mishap()
        return os.replace(path, target)

    for folder, board, frames in (("out", "rope", 4), ("old", "rope", 4), ("new", "jelly", 3)):
        render(folder, board, frames)
    countdown = iter(range(moves, -1, -1))
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(verletcli.VerletError if mishap is fail else KeyboardInterrupt):
        render("out", "jelly", 3)
    assert frames_in("out") == frames_in("old" if mishap is fail else "new")
