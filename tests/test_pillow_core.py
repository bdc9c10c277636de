"""If one of these fails, Pillow has changed its private objects: mend drawing/pillow_core.py."""

import re

import pytest
from helpers import ROOT
from PIL import Image, ImageDraw

from verletcli.drawing.pillow_core import (
    Pen,
    opaque_pixels,
    paste,
    paste_enlarged,
    paste_part,
    paste_reduced,
    stencil,
    warped,
)

CHANGED = f"Pillow {Image.__version__} has changed a private call; mend drawing/pillow_core.py"
TRIANGLE, EXTENT = [2, 1, 17, 6, 5, 18], (3, 2, 15, 11)
MASK = Image.linear_gradient("L").resize((12, 9))


def ink(colour):
    return colour if isinstance(colour, int) else int.from_bytes(colour, "little", signed=True)


@pytest.mark.parametrize(
    ("mode", "colour"),
    [("RGB", (9, 99, 200, 255)), ("RGB", (9, 99, 200, 80)), ("L", 255), ("I", 70_000)],
)
@pytest.mark.parametrize(
    ("private", "public"),
    [
        (lambda pen, c: pen.polygon_filler(TRIANGLE, c, 1), lambda d, c: d.polygon(TRIANGLE, c)),
        (lambda pen, c: pen.ellipse_filler(EXTENT, c, 1), lambda d, c: d.ellipse(EXTENT, c)),
    ],
)
def test_a_pen_fills_as_the_public_one_does(mode, colour, private, public):
    ours, theirs = (Image.new(mode, (20, 20), 40) for _ in range(2))
    blends = mode == "RGB" and colour[3] < 255
    public(ImageDraw.Draw(theirs, "RGBA" if blends else None), colour)
    try:
        private(Pen(ours, blends=blends), ink(colour))
    except (AttributeError, TypeError) as error:
        pytest.fail(f"{CHANGED}: {error}")
    assert ours.tobytes() == theirs.tobytes(), CHANGED


def test_stamping_and_pasting_do_as_the_public_calls_do():
    ours, theirs = (Image.new("RGB", (20, 20)) for _ in range(2))
    for patch, extent in (((1, 2, 3), (0, 0, 9, 20)), (MASK.convert("RGB"), EXTENT)):
        theirs.paste(patch, extent)
        paste(ours, patch, extent)
    ImageDraw.Draw(theirs).bitmap((6, 8), MASK, (200, 9, 9))
    Pen(ours).stamp((6, 8), stencil(MASK), ink((200, 9, 9, 255)))
    assert ours.tobytes() == theirs.tobytes(), CHANGED


def test_scaled_pastes_and_the_copy_to_an_array_do_as_the_public_calls_do():
    source = Image.frombytes("RGB", (16, 16), bytes(range(256)) * 3)
    ours, theirs = (Image.new("RGB", (20, 20)) for _ in range(2))
    paste_enlarged(ours, source, (3, 2, 6, 4), (1, 1, 13, 9))
    theirs.paste(source.crop((3, 2, 6, 4)).resize((12, 8), Image.Resampling.NEAREST), (1, 1))
    paste_reduced(ours, source, (4, 0, 16, 8), (5, 12, 8, 14))
    theirs.paste(source.reduce(4, (4, 0, 16, 8)), (5, 12))
    paste_part(ours, source, (9, 10, 15, 16))
    theirs.paste(source.crop((9, 10, 15, 16)), (9, 10))
    assert opaque_pixels(ours).tobytes() == theirs.convert("RGBA").tobytes(), CHANGED


def test_no_other_module_fills_figures_or_uses_private_objects():
    private = re.compile(r"\.im\b|\.draw_(polygon|ellipse|bitmap)|\.(polygon|ellipse)\(")
    sources = (ROOT / "verletcli").rglob("*.py")
    assert [file.name for file in sources if private.search(file.read_text("utf-8"))] == [
        "pillow_core.py"
    ]


def test_warping_does_as_the_public_call_does():
    ours, theirs = (Image.new("RGB", (20, 20)) for _ in range(2))
    matrix = (0.75, 0.5, -2, -0.5, 0.75, 3.25)
    mask = MASK.transform((16, 14), Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
    ImageDraw.Draw(theirs).bitmap((2, 3), mask, (200, 9, 9))
    Pen(ours).stamp((2, 3), warped(MASK, (16, 14), matrix), ink((200, 9, 9, 255)))
    assert ours.tobytes() == theirs.tobytes(), CHANGED
