"""If one of these fails, Pillow has changed its private objects: mend drawing/blending.py."""

import re

import numpy as np
from helpers import ROOT
from PIL import Image, ImageDraw

from verletcli.drawing.blending import core_mask, faded_mask, image_on, layer_on, stamper, warped

CHANGED = f"Pillow {Image.__version__} has changed a private call; mend drawing/blending.py"
MASK = Image.linear_gradient("L").resize((12, 9))
RED = int.from_bytes((200, 9, 9, 255), "little", signed=True)


def test_stamping_and_pasting_on_an_array_do_as_the_public_calls_do():
    pixels, theirs = np.zeros((20, 30, 4), dtype=np.uint8), Image.new("RGB", (30, 20))
    for image in (image_on(pixels), theirs):
        image.paste(MASK.convert("RGB"), (3, 2))
    ImageDraw.Draw(theirs).bitmap((6, 8), MASK, (200, 9, 9))
    stamper(image_on(pixels))((6, 8), core_mask(MASK), RED)
    assert np.array_equal(pixels[..., :3], theirs), CHANGED


def test_a_layer_on_an_array_is_the_picture_that_a_copy_would_be():
    texels = np.arange(60, dtype=np.uint32).reshape(6, 10) * 0x03010203
    theirs = Image.frombytes("RGBa", (10, 6), texels.tobytes())
    assert layer_on(texels).convert("RGBA").tobytes() == theirs.convert("RGBA").tobytes(), CHANGED


def test_no_other_module_uses_private_objects():
    private = re.compile(r"\.im\b|Image\.core|\._new\(")
    sources = (ROOT / "verletcli").rglob("*.py")
    assert [file.name for file in sources if private.search(file.read_text("utf-8"))] == [
        "blending.py"
    ]


def test_warping_does_as_the_public_call_does():
    ours, theirs = (Image.new("RGB", (20, 20)) for _ in range(2))
    matrix = (0.75, 0.5, -2, -0.5, 0.75, 3.25)
    mask = MASK.transform((16, 14), Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
    ImageDraw.Draw(theirs).bitmap((2, 3), mask, (200, 9, 9))
    stamper(ours)((2, 3), warped(MASK, (16, 14), matrix), RED)
    assert ours.tobytes() == theirs.tobytes(), CHANGED


def test_fading_does_as_the_public_call_does():
    ours, theirs = (Image.new("RGB", (20, 20)) for _ in range(2))
    ImageDraw.Draw(theirs).bitmap((2, 3), MASK.point(lambda v: round(v * 0.2)), (200, 9, 9))
    stamper(ours)((2, 3), faded_mask(core_mask(MASK), 51), RED)
    assert ours.tobytes() == theirs.tobytes(), CHANGED
