"""CSS colours and themes."""

import numpy as np
from helpers import frame

from verletcli.drawing.colours import parse_colour


def test_a_pale_background_brings_the_light_theme():
    given = {"background": "white"}
    assert np.array_equal(frame("curtain", **given), frame("curtain", theme="light", **given))
    assert not np.array_equal(frame("curtain", **given), frame("curtain", theme="dark", **given))


def test_colours_and_themes_change_only_the_picture():
    assert frame("jelly", theme="light")[0, 0].tolist() == [0xF6, 0xF1, 0xE7]
    pixels = frame("jelly", colour={"jelly": "rgb(1, 200, 3)", "background": "123456"})
    assert (pixels[250, 320].tolist(), pixels[0, 0].tolist()) == ([1, 200, 3], [0x12, 0x34, 0x56])


def test_css_colours_read_as_a_browser_reads_them(tab):
    colours = [
        "rebeccapurple", "#abc", "rgb(10.4 20.6 30)", "rgb(50% 12.5% 0%)", "rgb(300, -4, 0)",
        "hsl(120 50 50)", "hsl(0.4turn 60.5% 40%)", "hsl(-40, 50%, 50%)", "hwb(200 10% 20%)",
        "lab(60 -30 20)", "lch(50% 40 300)", "oklab(0.6 0.1 -0.1)", "oklch(70% 0.15 180deg)",
        "oklch(0.7 0.35 30)", "color(display-p3 0.3 0.6 0.2)",
    ]  # fmt: skip
    seen = tab.evaluate(
        """colours => colours.map(colour => {
            const pen = new OffscreenCanvas(1, 1).getContext("2d");
            pen.fillStyle = colour;
            pen.fillRect(0, 0, 1, 1);
            return [...pen.getImageData(0, 0, 1, 1).data];
        })""",
        colours,
    )
    assert np.abs(np.subtract([parse_colour(colour) for colour in colours], seen)).max() <= 1
    assert parse_colour("oklch(0 0 0 / 40%)") == (0, 0, 0, 102)
