"""Small fonts, made for the tests, in which every glyph is made of boxes."""

from importlib import import_module
from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen

NOTO, RUBIK = (
    Path(import_module(package).ROOT, "files", name)
    for package, name in (
        ("fontpkg_noto_sans", "NotoSans[wdth,wght].ttf"),
        ("fontpkg_rubik", "Rubik[wght].ttf"),
    )
)


def _drawn(pen, boxes):
    for left, bottom, right, top in boxes:
        pen.moveTo((left, bottom))
        for corner in ((left, top), (right, top), (right, bottom)):
            pen.lineTo(corner)
        pen.closePath()
    return pen


def box_font(file, boxes, colour_layers=None):
    """An OTF or a TTF, by its name, whose placeholder is blank. Each glyph is one em wide."""
    names = {ord(character): f"u{ord(character):X}" for character in boxes}
    shapes = {".notdef": [], **{names[ord(character)]: own for character, own in boxes.items()}}
    builder = FontBuilder(1000, isTTF=not file.endswith(".otf"))
    builder.setupGlyphOrder(list(shapes))
    builder.setupCharacterMap(names)
    if builder.isTTF:
        builder.setupGlyf({n: _drawn(TTGlyphPen(None), own).glyph() for n, own in shapes.items()})
    else:
        pens = {name: _drawn(T2CharStringPen(1000, None), own) for name, own in shapes.items()}
        builder.setupCFF("Boxes", {}, {name: pen.getCharString() for name, pen in pens.items()}, {})
    lefts = {name: min((box[0] for box in own), default=0) for name, own in shapes.items()}
    builder.setupHorizontalMetrics({name: (1000, left) for name, left in lefts.items()})
    builder.setupHorizontalHeader(ascent=1000, descent=0)
    if colour_layers:
        builder.setupCOLR({names[ord(a)]: [(names[ord(b)], 0)] for a, b in colour_layers.items()})
        builder.setupCPAL([[(1, 0, 0, 1)]])
    builder.save(file)
    return Path(file).resolve()
