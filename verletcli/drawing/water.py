"""Paints a `Wash`: a body of water with a vertical gradient."""

import numpy as np
from PIL import Image

from verletcli.drawing.coverage import FULL, coverage
from verletcli.drawing.shapes import Wash
from verletcli.drawing.view import FINE, View
from verletcli.maths.geometry import rolled
from verletcli.maths.portable import spread


def paint_wash(frame: Image.Image, shape: Wash, view: View) -> None:
    if not (box := view.box_around(view.fine(shape.corners))):
        return
    left, top, right, bottom = box
    corners = view.enlarged(shape.corners) / FINE
    # The ramp spans the frame rather than the polygon, so that it holds still under waves.
    ramp = shape.top + np.subtract(shape.bottom, shape.top) * spread(0, 1, view.size[1])[:, None]
    for start, end in view.bands(top, bottom):
        cover = coverage(corners, rolled(corners, 1), (left, start, right, end)).view(np.uint16)
        rows = (ramp[start:end] + 0.5).astype(np.uint8)
        opacity = cover * rows[:, 3:].astype(np.uint16) // FULL
        colour = Image.fromarray(rows[:, None]).resize(cover.shape[::-1], Image.Resampling.NEAREST)
        frame.paste(colour, (left, start), Image.fromarray(opacity.astype(np.uint8)))
