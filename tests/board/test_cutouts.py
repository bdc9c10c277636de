"""Pictures as solids, jellies and shards."""

import copy
import math
from pathlib import Path

import numpy as np
import pytest
from exported_marks import disc, outlined
from helpers import ROOT, frame, simulation
from marks import MARKS, save_mark, svg
from PIL import Image, ImageDraw

from verletcli import VerletError, VerletWarning
from verletcli.board.cutouts import OWN_MARK
from verletcli.board.scene_renderer import scene_shapes
from verletcli.drawing.raster import Canvas
from verletcli.images.image_files import first_picture
from verletcli.kit import Cutout, Scene, Solid, letters, pairs

pytestmark = pytest.mark.filterwarnings("ignore:icon.png is drawn")


def target():
    """At its own size: a ring from 65 to 95 about (100, 100), around a disc of 36."""
    return Cutout(save_mark("target"), (100, 100), 190)


def scene_of(bodies, **arguments):
    scene = Scene(**arguments)
    for body in bodies:
        scene.add(body)
    return scene


def drawn(scene, size=(400, 400)):
    shapes = list(scene_shapes(scene, simulation("rope").board.colour))
    return Canvas((200, 200), size, (0, 0, 0, 0)).draw(shapes).astype(int)


def test_each_part_is_a_solid_with_its_true_outline_and_holes():
    ring, disc = target().solids()
    assert ring.area == pytest.approx(math.pi * (95**2 - 65**2), rel=0.01)
    assert disc.area == pytest.approx(math.pi * 36**2, rel=0.015)
    assert ring.distance_to(150, 100) == pytest.approx(15, abs=0.5)
    assert ring.distance_to(180, 100) == pytest.approx(-15, abs=0.5)
    scene = scene_of([ring, disc], walls=(0, 0, 200, 200))
    scene.run_ahead(4)
    assert disc.y == pytest.approx(200 - 30 - 36, abs=1.5)


@pytest.mark.parametrize("fixed", [False, True])
def test_joined_parts_are_one_solid_that_looks_the_same(fixed):
    cutout = Cutout(None, (100, 100), 190)
    (whole,), parts = cutout.solids(joined=True, fixed=fixed, density=2), cutout.solids()
    assert whole.mass == pytest.approx(2 * sum(part.area for part in parts))
    assert all(whole.distance_to(*part.outline()[0]) < 1e-6 for part in parts)
    assert np.abs(drawn(scene_of([whole])) - drawn(scene_of(parts)))[..., 3].max() <= 3


@pytest.mark.parametrize("how", ["solids", "shards", "jellies"])
def test_at_rest_the_bodies_show_the_picture_with_no_seams(how):
    pixels = drawn(scene_of(getattr(target(), how)()))
    expected = first_picture(Path("target.svg"), (400, 400)).astype(int)
    assert np.abs(pixels - expected)[..., 3].mean() < 1.5
    x, y = np.mgrid[:400, :400] - 199.5
    inside = (abs(np.hypot(x, y) - 160) < 27) | (np.hypot(x, y) < 69)
    assert np.abs(pixels - expected)[inside].max() <= 1


def test_the_picture_rides_on_a_solid_and_a_colour_replaces_it():
    Path("a.svg").write_text(
        svg('<path d="M0 0H40V20H0Z" fill="red"/><path d="M40 0H80V20H40Z" fill="blue"/>')
    )
    (bar,) = Cutout("a.svg", (60, 60), 80).solids()
    scene = scene_of([bar])
    bar.x, bar.y, bar.angle = 150, 100, math.pi / 2
    pixels = drawn(copy.deepcopy(scene), (200, 200))
    assert pixels[[80, 120], 150].tolist() == [[255, 0, 0, 255], [0, 0, 255, 255]]
    assert not pixels[:, :135, 3].any()
    bar.colour = "transparent"
    assert not drawn(scene)[..., 3].any()


@pytest.mark.slow
@pytest.mark.parametrize("mark", MARKS)
def test_shards_fill_the_parts_exactly(mark):
    cutout = Cutout(save_mark(mark), (100, 100), 190)
    parts, shards = cutout.solids(), cutout.shards(30)
    assert max(30, len(parts)) <= len(shards) <= 30 + len(parts)
    assert sum(shard.area for shard in shards) == pytest.approx(sum(part.area for part in parts))
    for x, y in np.random.default_rng(0).uniform(5, 195, (25, 2)):
        covering = [sum(s.distance_to(x, y) < 0 for s in solids) for solids in (parts, shards)]
        assert covering[0] == covering[1]


def test_shards_that_have_parted_show_all_the_ink_once_and_only_their_own():
    shards = target().shards(25, seed=3)
    whole = drawn(scene_of(target().solids()))[..., 3].sum()
    inks = [drawn(scene_of([shard]))[..., 3].sum() for shard in shards]
    assert sum(inks) == pytest.approx(whole, rel=0.01)
    assert np.array(inks) / 255 / 4 == pytest.approx([shard.area for shard in shards], rel=0.08)
    assert [s.area for s in shards] != [s.area for s in target().shards(25, seed=4)]


def test_a_jelly_bends_its_picture():
    (jelly,) = Cutout(save_mark("tile"), (100, 60), 100).jellies()
    x, y = jelly.points.T
    jelly.points = pairs(x, y + 40 * ((x - 100) / 50) ** 2)
    tops = (drawn(scene_of([jelly]), (200, 200))[..., 3] > 128).argmax(axis=0)
    assert tops[[55, 100, 145]] == pytest.approx([42, 10, 42], abs=4)


def test_a_jelly_squashes_as_it_lands_and_recovers():
    heights = {}
    for firmness in (0.5, 4):
        (jelly,) = Cutout(save_mark("tile"), (200, 110), 200).jellies(firmness=firmness)
        scene, heights[firmness] = scene_of([jelly], walls=(0, 0, 400, 400), damping=0.99), []
        for _ in range(240):
            scene.step(1 / 60)
            heights[firmness].append(np.ptp(jelly.points[:, 1]))
        assert heights[firmness][-1] == pytest.approx(200, abs=8)
    assert min(heights[0.5]) < min(heights[4]) - 10


def test_the_paper_of_a_jpeg_goes_and_leaves_no_pale_fringe():
    on_white, clear = (Cutout(file, (100, 100), 190).solids() for file in (save_mark("jpeg"), None))
    assert [s.area for s in on_white] == pytest.approx([s.area for s in clear], rel=0.08)
    pixels = drawn(scene_of(on_white))
    palest = pixels[..., :3].min(axis=2) * pixels[..., 3] / 255
    assert np.count_nonzero(palest > 150) < 20


def test_a_rough_jpeg_keeps_no_white_in_its_inner_corners():
    page = Image.new("RGB", (1600, 1600), "white")
    pen = ImageDraw.Draw(page)
    pen.ellipse((100, 100, 1500, 1500), fill="#d22")
    for n in range(7):
        pen.polygon([(400, 400 + 117 * n), (1200, 410 + 113 * n), (420, 480 + 117 * n)], "white")
    # This opens the wedges to the paper, or they would be part of the design.
    pen.rectangle((340, 0, 440, 1600), "white")
    page.reduce(4).save("rough.jpg", quality=70)
    pixels = drawn(scene_of(Cutout("rough.jpg", (100, 100), 190).solids()))
    assert (pixels[..., :3].min(axis=2) * pixels[..., 3] / 255).max() < 150


def test_pale_ink_beside_dark_ink_is_not_taken_for_paper():
    page = Image.new("RGB", (400, 400), "white")
    ImageDraw.Draw(page).rectangle((20, 20, 380, 380), "#fbeedc", "black", 8)
    page.save("framed.png")
    pixels = drawn(scene_of(Cutout("framed.png", (100, 100), 190).solids()))
    assert pixels[14:-14, 14:-14, 3].min() == 255


def test_a_translucent_solid_is_as_clear_with_holes_or_parts_as_without():
    square, paint = np.array([(-80, -80), (80, -80), (80, 80), (-80, 80)]), "#ffffff60"
    parts = [Solid(x, 0, size=(60, 160)) for x in (-50, 50)]
    for shape in (
        {"corners": square},
        {"corners": square, "holes": [square / 4]},
        {"parts": parts},
    ):
        assert drawn(scene_of([Solid(100, 100, colour=paint, **shape)]))[200, 100, 3] == 0x60


def test_a_scene_says_how_to_add_what_makes_bodies():
    for thing, advice in (
        (target().solids(), "for body in bodies"),
        (target(), r"cutout\.solids\(\)"),
        (letters("a", (0, 0), 9)[0], r"letter\.solid\(\)"),
    ):
        with pytest.raises(TypeError, match=advice):
            Scene().add(thing)


def test_margins_are_left_out():
    assert Cutout(save_mark("margins"), (0, 0), (300, 200)).size == pytest.approx((200, 200), abs=1)


def test_a_name_starts_from_the_boards_folder(cli):
    Path("site").mkdir()
    save_mark("target").rename("site/mine.svg")
    Path("site/spin.py").write_text(
        "from verletcli.kit import *\n"
        "class Spin(Board):\n"
        "    def build(self):\n"
        "        self.add(Scene()).add(*Cutout('mine.svg', (320, 200), 200).solids(joined=True))\n"
    )
    assert tuple(frame("site/spin.py")[200, 320]) == (255, 85, 68)
    Path("site/mine.svg").unlink()
    assert "spin.py:4: cannot read" in cli("render site/spin.py", code=2).err


def test_what_cannot_look_right_says_why():
    Image.new("RGB", (50, 50), "white").save("blank.png")
    with pytest.raises(VerletError, match=r"blank\.png is blank"):
        Cutout("blank.png", (0, 0), 100)
    with pytest.warns(VerletWarning, match="blurred; use an SVG"):
        drawn(scene_of(Cutout(save_mark("icon"), (0, 0), 200).solids()))
    with pytest.raises(VerletError, match="cannot read"):
        Cutout(".", (0, 0), 100)
    with pytest.raises(ValueError, match=r"size must be at least 0\.001"):
        Cutout(None, (0, 0), 0)
    with pytest.raises(ValueError, match="count of shards"):
        target().shards(0)


@pytest.mark.parametrize("size", [(1, 1), (2, 2), (300, 1), (3, 500), (200, 200)])
def test_specks_and_noise_still_make_bodies(size):
    pixels = np.random.default_rng(1).integers(0, 256, (size[1], size[0], 4), dtype=np.uint8)
    pixels[..., 3] = np.where(pixels[..., 3] > 200, 255, 0)
    pixels[0, 0] = 255, 0, 0, 255
    Image.fromarray(pixels).save("icon.png")
    cutout = Cutout("icon.png", (100, 100), 190)
    for bodies in (cutout.solids(), cutout.shards(5), cutout.jellies()):
        scene = scene_of(bodies)
        scene.step(1 / 60)
        assert drawn(scene)[..., 3].any()


def test_our_own_mark_is_the_example():
    ours = first_picture(OWN_MARK).astype(int)
    example = first_picture(ROOT / "examples/logo.svg", ours.shape[1::-1])
    assert np.abs(ours - example).mean() < 0.05, "run scripts/draw_mark.py"


@pytest.mark.parametrize("side", [300, 900])
@pytest.mark.parametrize(
    ("body", "is_white"),
    [
        (outlined("Boa80", 10, 120, 56, "navy", 700), False),
        (outlined("R", 40, 170, 180, "navy", 700), False),
        (outlined("O", 40, 170, 180, "navy", 400), False),
        (disc(100, 100, 90, "navy") + outlined("Boa80", 24, 116, 46, "white"), True),
        (disc(100, 100, 90, "navy") + disc(100, 100, 14, "white"), True),
    ],
    ids=["word", "bold letter", "round letter", "lettered badge", "spotted badge"],
)
def test_on_white_a_badge_keeps_its_white_and_a_letter_loses_it(body, is_white, side):
    Path("a.svg").write_text(svg(f'<rect width="200" height="200" fill="white"/>{body}'))
    Image.fromarray(first_picture(Path("a.svg"), (side, side))).save("a.png")
    solids = Cutout("a.png", (100, 100), 190).solids()
    pixels = drawn(scene_of(solids), (200, 200))
    assert (pixels.min(axis=2) > 240).any() == is_white
    if is_white:
        assert [solid.area for solid in solids] == [pytest.approx(np.pi * 95**2, rel=0.02)]
