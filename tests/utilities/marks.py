"""Logos of many kinds, as test inputs."""

import math
from pathlib import Path

from helpers import ROOT
from PIL import Image

from verletcli.images.image_files import first_picture


def svg(body, size='viewBox="0 0 200 200"'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{body}</svg>'


def dots(count, radius):
    """In a sunflower's spiral."""
    places = ((92 * math.sqrt((n + 0.5) / count), 2.39996 * n) for n in range(count))
    return "".join(
        f'<circle cx="{100 + r * math.cos(a):.2f}" cy="{100 + r * math.sin(a):.2f}" r="{radius}" '
        f'fill="hsl({170 + 2 * r:.0f},80%,60%)"/>'
        for r, a in places
    )


def word(text, colour, x=10):
    return (
        f'<text x="{x}" y="62" font-family="Space Mono" font-weight="700" font-size="56" '
        f'fill="{colour}">{text}</text>'
    )


SUNSET = (
    '<linearGradient id="g" x2="1" y2="1"><stop stop-color="#fc4"/>'
    '<stop offset="1" stop-color="#d1a"/></linearGradient>'
)
BOLT = '<path d="M112 30 58 112H94L86 170 142 86H104Z" fill="{}"/>'
RING = '<circle cx="100" cy="100" r="80" fill="none" stroke="#2bd" stroke-width="30"/>'
WEAVE = "".join(
    f'<ellipse cx="100" cy="100" rx="92" ry="34" transform="rotate({turn} 100 100)"/>'
    for turn in (0, 60, 120)
)
SVGS = {
    "target": svg(RING + '<circle cx="100" cy="100" r="36" fill="#f54"/>'),
    "thin": svg(f'<g fill="none" stroke="#6df" stroke-width="1.2">{WEAVE}</g>'),
    "hairlines": svg(
        '<g fill="none" stroke="#fd8" stroke-width="0.3"><path d="M20 180 100 20 180 180Z"/>'
        '<circle cx="100" cy="130" r="40"/></g>'
    ),
    "wordmark": svg(word("Quirky jig&amp;co.", "#7e9"), 'viewBox="0 0 520 90"'),
    "many": svg(dots(90, 6)),
    "halftone": svg(dots(900, 1.6)),
    "gradient": svg(
        SUNSET + '<rect width="200" height="200" rx="44" fill="url(#g)"/>' + BOLT.format("#fff")
    ),
    "margins": svg(
        f'<g transform="translate(30 240) scale(0.08)">{RING}{BOLT.format("#fc3")}</g>',
        'width="210mm" height="297mm" viewBox="0 0 210 297"',
    ),
    "glow": svg(
        '<filter id="f" x="-1" y="-1" width="3" height="3"><feDropShadow dx="0" dy="0" '
        'stdDeviation="9" flood-color="#f3c"/></filter><g filter="url(#f)">'
        + BOLT.format("#fbe")
        + '<circle cx="160" cy="140" r="14" fill="#fbe"/></g>'
    ),
    "translucent": svg(
        '<g fill-opacity="0.5"><circle cx="70" cy="70" r="50" fill="#f55"/>'
        '<circle cx="125" cy="70" r="50" fill="#5af"/></g>'
        '<rect x="30" y="135" width="140" height="30" fill="#fff" opacity="0.3"/>'
    ),
    "tall": svg('<path d="M20 0 40 60V300L20 270 0 300V60Z" fill="#fa4"/>', 'viewBox="0 0 40 300"'),
    "tile": svg('<rect width="200" height="200" fill="#26e"/>' + BOLT.format("#fff")),
    "dark": svg(
        '<circle cx="45" cy="45" r="36" fill="#e34"/>' + word("night", "#111", x=95),
        'viewBox="0 0 280 90"',
    ),
}
MARKS = [*SVGS, "jpeg", "icon"]


def save_mark(name):
    """In the working folder. Returns its path."""
    if name in SVGS:
        (path := Path(f"{name}.svg")).write_text(SVGS[name])
    elif name == "jpeg":
        ink = Image.fromarray(first_picture(ROOT / "examples/logo.svg", (600, 480)))
        page = Image.new("RGB", (900, 700), "white")
        page.paste(ink, (150, 110), ink)
        page.save(path := Path("jpeg.jpg"), quality=75)
    else:
        Image.fromarray(first_picture(save_mark("target"), (48, 48))).save(path := Path("icon.png"))
    return path
