"""Draws the built-in pictures, which are PNGs, from their SVGs in examples/."""

from pathlib import Path

from PIL import Image

from verletcli.board.cutouts import OWN_MARK
from verletcli.boards.mosaic import OWN_PICTURE
from verletcli.images.image_files import first_picture

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"

if __name__ == "__main__":
    for name, size, file in (("logo", (1750, 1400), OWN_MARK), ("toucan", (480, 320), OWN_PICTURE)):
        Image.fromarray(first_picture(EXAMPLES / f"{name}.svg", size)).save(file, optimize=True)
