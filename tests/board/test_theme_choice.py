"""A board that shows a picture chooses the theme on which it can best be seen."""

from pathlib import Path

import numpy as np
import pytest
from helpers import frame
from marks import save_mark, svg
from PIL import Image, ImageColor

import verletcli
from verletcli.drawing.contrast import contrast
from verletcli.kit import Board, Circle, Picture, Scene, Sprite, pairs
from verletcli.options.source import check_options
from verletcli.playing.session import Session
from verletcli.sources.opening import open_board

pytestmark = pytest.mark.filterwarnings("ignore:some of")

CREAM = (0xF6, 0xF1, 0xE7)
DISC = '<circle cx="100" cy="100" r="{}" fill="{}"/>'
BLACK = DISC.format(80, "black")


def saved(body):
    Path("a.svg").write_text(svg(body))
    return Path("a.svg").resolve()


def theme_of(board, **options):
    return open_board(board, check_options(options)).options.theme


def test_contrast_is_wcags():
    assert contrast([(0, 0, 0), (118, 118, 118)], (255,) * 3) == pytest.approx((21, 4.54), abs=0.01)


@pytest.mark.parametrize(
    ("body", "theme"),
    [
        (BLACK, "light"),
        (DISC.format(80, "white"), "dark"),
        # It has more contrast on the light theme, but enough on the dark.
        (DISC.format(80, "#26e"), "dark"),
        (DISC.format(80, "gold") + DISC.format(70, "black"), "dark"),
        (DISC.format(80, "navy") + DISC.format(70, "white"), "light"),
        (DISC.format(70, "darkorange") + '<path d="M50 180H150V190H50Z"/>', "light"),
    ],
)
def test_the_ink_that_meets_the_ground_decides(body, theme):
    assert theme_of("logo", set={"image": saved(body)}) == theme


@pytest.mark.parametrize("given", [{"theme": "dark"}, {"background": "transparent"}])
def test_what_the_user_gives_stands(given):
    assert theme_of("logo", set={"image": saved(BLACK)}, **given) == "dark"


def test_the_mosaic_chooses_and_a_flag_goes_by_its_cloth():
    assert theme_of("mosaic", set={"image": saved(BLACK), "balls": 20}) == "light"
    assert theme_of("mosaic", set={"balls": 20}) == "dark"
    assert theme_of("flag", set={"image": saved(BLACK)}) == "dark"
    assert theme_of("flag", set={"image": saved('<path d="M0 0H200V200H0Z"/>')}) == "light"


def test_a_users_sprite_or_picture_chooses_unless_it_is_a_backdrop():
    def showing(shape):
        class Showing(Board):
            def build(self):
                pass

            def step(self):
                pass

            def shapes(self):
                yield shape

        return Showing

    Image.new("RGB", (8, 5)).save(night := Path("night.png").resolve())
    grid = pairs([0, 99], [[0], [99]])
    assert theme_of(showing(Sprite(saved(BLACK), (99, 99), (50, 50)))) == "light"
    assert theme_of(showing(Picture(saved(BLACK), grid, 1, "transparent"))) == "light"
    assert theme_of(showing(Sprite(night, (320, 200), (640, 400)))) == "dark"


def test_the_choice_holds_in_workers_sheets_and_sweeps(cli):
    common = f"logo --set image={save_mark('dark')} --size 80x50 --duration 0.2"
    outputs = []
    for theme in ("", "--theme light"):
        cli(f"render {common} {theme} --jobs 2 --out a.apng --sheet b.png")
        cli(f"sweep {common} {theme} --jobs 1 --vary gravity=900,2000 --out c.png")
        outputs.append([Path(name).read_bytes() for name in ("a.apng", "b.png", "c.png")])
    assert outputs[0] == outputs[1]
    assert tuple(frame("logo", set={"image": "dark.svg"}, size="80x50")[0, 0, :3]) == CREAM


@pytest.mark.parametrize("was_chosen", [False, True])
def test_a_golden_is_checked_in_the_theme_that_it_was_recorded_in(cli, monkeypatch, was_chosen):
    saved(BLACK)
    with monkeypatch.context() as patch:
        if not was_chosen:
            patch.setattr("verletcli.sources.board.in_best_theme", lambda run, _: run)
        cli("golden add a logo --set image=a.svg --size 80x50 --duration 0.1 --gap 0.1")
    (record,) = Path("golden").rglob("record.json")
    assert ("chosen theme" in record.read_text()) == was_chosen
    cli("golden check")


def test_play_keeps_its_choice_and_a_take_saves_it():
    session = Session("logo", {"set": {"image": saved(BLACK).name}})
    session.recolour({"colour": {"ink": "red"}})
    assert session.options.theme == session.settings_to_save()["theme"] == "light"
    assert np.array_equal(session.run.board.colour["background"][:3], CREAM)
    session.set_parameter("image", save_mark("target").name)
    assert session.options.theme == "dark"
    assert "theme" not in session.settings_to_save()


def test_a_take_that_names_no_theme_is_dark_and_is_exported_so():
    saved(BLACK)
    header = '# verletcli render logo\n#: render "logo"\n#: --set "image=a.svg"\n'
    Path("a.pointer").write_text(f"{header}wait 1s\n")
    session = Session(None, {"script": "a.pointer"})
    assert session.run.options.theme == session.settings_to_save()["theme"] == "dark"


@pytest.mark.parametrize(
    ("board", "inks"),
    [
        ("flag", ["white"]),
        ("flag", ["white", "black"]),
        ("cloth", ["#1fa39c"]),
        ("cloth", ["white"]),
    ],
)
def test_a_mark_is_never_lost_on_its_cloth(board, inks):
    bars = (f'<path d="M20 {20 + 90 * n}h160v60H20Z" fill="{ink}"/>' for n, ink in enumerate(inks))
    source = open_board(board, check_options({"set": {"image": saved("".join(bars))}}))
    (shape,) = (each for each in source.board.shapes() if isinstance(each, Picture))
    assert all(contrast(ImageColor.getrgb(ink), shape.backing[:3]) > 2 for ink in inks)


def test_choosing_a_theme_leaves_no_trace_on_the_board():
    class Sparkle(Board):
        def build(self):
            self.add(Scene())

        def shapes(self):
            yield Circle((self.random.uniform(0, 640), 200), 50, "white")

    chosen, given = (verletcli.Clip(Sparkle, **theme)[0] for theme in ({}, {"theme": "dark"}))
    assert np.array_equal(chosen, given)
