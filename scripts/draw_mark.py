"""Draws the built-in mark, which is a PNG, from examples/logo.svg."""

from pathlib import Path

from PIL import Image

from verletcli.board.cutouts import OWN_MARK
from verletcli.images.image_files import first_picture

SOURCE = Path(__file__).resolve().parents[1] / "examples" / "logo.svg"

if __name__ == "__main__":
    Image.fromarray(first_picture(SOURCE, (1750, 1400))).save(OWN_MARK, optimize=True)
