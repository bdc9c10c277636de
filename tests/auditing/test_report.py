"""Every finding has a picture, taken when it happened."""

import base64
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from pages import html
from PIL import Image

import verletcli

SHOWN = """[...document.querySelectorAll("li")].map((item) => {
    const [image, mark] = [item.querySelector("img"), item.querySelector("i")?.style];
    return [item.innerText, image.src, mark && [mark.left, mark.top, mark.width, mark.height]]})"""


def outlined(tab):
    """For each finding, its words and the pixels inside its outline."""
    tab.goto(Path("report.html").resolve().as_uri())
    for text, address, mark in tab.evaluate(SHOWN):
        image = Image.open(BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB")
        shares = [float(side.rstrip("%")) / 100 for side in mark or ("0", "0", "100", "100")]
        left, top, width, height = np.rint(np.array(shares) * np.tile(image.size, 2)).astype(int)
        yield text, np.array(image)[top : top + height, left : left + width]


def test_each_of_many_brief_motions_is_pictured_while_it_shows(tab):
    toasts = "".join(
        f'<p style="left: {60 * n}px; animation-delay: {0.1 + 0.13 * n}s"></p>' for n in range(9)
    )
    page = html(f"""<style>p {{ position: fixed; top: 99px; padding: 20px; background: red;
        opacity: 0; animation: rise 80ms }} @keyframes rise {{ from {{ opacity: 1;
        translate: 0 9px }} to {{ opacity: 1 }} }}</style>{toasts}<img src="gone.png">""")
    with pytest.warns(verletcli.VerletWarning, match="not found"):
        verletcli.audit(page, only="reduced-motion", duration=2, report="report.html")
    *motions, (doubt, whole) = outlined(tab)
    assert [(pixels == (255, 0, 0)).all(axis=2).sum() > 1400 for _, pixels in motions] == [True] * 9
    assert "gone.png" in doubt
    assert whole.shape == (400, 640, 3)


@pytest.mark.parametrize("phase", [0, 1])
def test_a_flash_is_pictured_while_it_is_lit(tab, phase):
    dark = np.zeros((300, 400), np.uint8)
    lit = np.pad(np.full((200, 300), 255, np.uint8), 50)
    frames = [dark, lit] * 8
    verletcli.audit(frames[phase:], fps=10, only="flashes", report="report.html")
    ((_, pixels),) = outlined(tab)
    assert pixels.min() == 255
