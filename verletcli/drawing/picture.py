"""Paints a `Picture`, whose surface is an image file."""

from functools import lru_cache
from pathlib import Path

from PIL import Image

from verletcli.drawing.colours import Colour
from verletcli.drawing.detail import rounded_up
from verletcli.drawing.shapes import Picture
from verletcli.drawing.sheets import paint_surface
from verletcli.drawing.surfaces import Textured
from verletcli.drawing.texels import Texels, texels_of
from verletcli.drawing.view import View
from verletcli.images.pixels import fitting
from verletcli.images.stills import read_still, svg_at

# A picture nearly the sheet's shape is stretched to fill it, rather than leave slivers.
_MOST_STRETCH = 1.15
_LOGO_MARGIN = 1.18
# In texels.
_WIDEST_SVG = 5000


def paint_picture(frame: Image.Image, shape: Picture, view: View) -> None:
    modified = shape.file.stat().st_mtime_ns
    field_width = int(view.size[0] * view.zoom) or 1
    if svg_at(shape.file):
        field_width = int(rounded_up(min(field_width, _WIDEST_SVG)))
    sheet = _sheet(shape.file, modified, shape.aspect, tuple(shape.backing), field_width)
    rows, cols = sheet.shape
    paint_surface(frame, shape, Textured(sheet, 0, 0, 256 * (cols - 1), 256 * (rows - 1)), view)


@lru_cache(maxsize=2)
def _sheet(file: Path, modified: int, aspect: float, backing: Colour, field_width: int) -> Texels:
    """The picture centred on its backing, with about as many texels as it will cover pixels."""
    if svg := svg_at(file):
        # Just under the width at which it would be halved below, with a logo's margin around it.
        across = 0.9 * field_width
        room = int(across) + 1, int(min(across / aspect, _WIDEST_SVG)) + 1
        pixels = svg.draw(fitting((svg.width, svg.height), room))
    else:
        pixels = read_still(file)
    height, width = pixels.shape[:2]
    is_cut_out = bool(pixels[[0, -1]][:, [0, -1], 3].max() < 255)
    image = Image.alpha_composite(
        Image.new("RGBA", (width, height), backing), Image.fromarray(pixels)
    )
    if is_cut_out or not 1 / _MOST_STRETCH < width / height / aspect < _MOST_STRETCH:
        margin = _LOGO_MARGIN if is_cut_out else 1
        width, height = max(width, height * aspect) * margin, max(height, width / aspect) * margin
    shrink = max(1, int(width / (0.55 * field_width)))
    image = image.reduce(shrink)
    size = (max(2, image.width, int(width / shrink)), max(2, image.height, int(height / shrink)))
    sheet = Image.new("RGBA", size, backing)
    sheet.paste(image, ((size[0] - image.width) // 2, (size[1] - image.height) // 2))
    return texels_of(sheet)
