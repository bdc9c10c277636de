"""Marks as editors export them are drawn as Chromium draws them."""

import io
from base64 import b64encode
from pathlib import Path

import numpy as np
import pytest
from exported_marks import CAPTION_TOP, STACKED, exported_marks
from PIL import Image

from verletcli.images.image_files import svg_at

COLUMNS, CELL = 7, (480, 240)
GROUND = (120, 130, 140, 255)


def coarse(image):
    """Halved, since no two rasterisers shade an edge quite alike."""
    return np.asarray(image.convert("RGB").reduce(2)).astype(int)


@pytest.mark.filterwarnings("ignore::verletcli.VerletWarning")
def test_each_is_drawn_as_chromium_draws_it(tab):
    marks, ours, tags = exported_marks(), {}, []
    assert len(marks) >= 40
    for number, (name, text) in enumerate(marks.items()):
        (file := Path(f"{name}.svg").resolve()).write_text(text, "utf-8")
        svg = svg_at(file)
        scale = min(CELL[0] / svg.width, CELL[1] / svg.height)
        width, height = size = round(svg.width * scale), round(svg.height * scale)
        left, top = number % COLUMNS * CELL[0], number // COLUMNS * CELL[1]
        drawn = Image.alpha_composite(
            Image.new("RGBA", size, GROUND), Image.fromarray(svg.draw(size))
        )
        ours[name] = drawn, (left, top, left + width, top + height)
        tags.append(
            f'<img style="position:absolute;left:{left}px;top:{top}px" width={width} '
            f'height={height} src="data:image/svg+xml;base64,{b64encode(text.encode()).decode()}">'
        )
    rows = -(-len(marks) // COLUMNS)
    tab.set_viewport_size({"width": COLUMNS * CELL[0], "height": rows * CELL[1]})
    tab.set_content(f'<body style="background:rgb{GROUND[:3]}">{"".join(tags)}')
    page = Image.open(io.BytesIO(tab.screenshot()))

    wrong = {}
    for name, (drawn, box) in ours.items():
        mine, theirs = coarse(drawn), coarse(page.crop(box))
        if "<text" in marks[name] and "@font-face" not in marks[name]:
            # The browser takes the system's font, so its letters only lie in about the same place.
            assert drawn.size == STACKED
            line = CAPTION_TOP // 2
            places = [np.argwhere((p[line:] != GROUND[:3]).any(axis=2)) for p in (mine, theirs)]
            assert places[0].mean(axis=0) == pytest.approx(places[1].mean(axis=0), abs=4), name
            mine, theirs = mine[:line], theirs[:line]
        error = np.abs(mine - theirs).max(axis=2)
        # The two approximate a Gaussian blur differently, by about a level on average.
        if error.mean() > 1.5 or np.count_nonzero(error > 48) > 0.001 * error.size:
            wrong[name] = error.mean(), error.max()
    assert not wrong
