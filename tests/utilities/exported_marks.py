"""Marks of made-up firms, written as Illustrator, Inkscape and Figma export them.

Each is drawn here in plain SVG, and then put into its editor's idiom. Lettering is outlined from
the bundled fonts, and pictures are computed, so that nothing large is stored.
"""

# ruff: noqa: E501

import io
import math
import re
from base64 import b64encode
from functools import cache

import numpy as np
from fonts import RUBIK
from fontTools import subset
from fontTools.pens.svgPathPen import SVGPathPen
from fontTools.pens.transformPen import TransformPen
from fontTools.ttLib import TTFont
from PIL import Image

from verletcli.images.typefaces import BUILT_IN, file_of

SQUARE, WIDE, STACKED = (200, 200), (480, 140), (260, 240)
# In a mark whose live text asks for a font of the system, that text lies below this line.
CAPTION_TOP = 176

_XMLNS = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
_PAINT = re.compile(
    r' ((?:fill|stroke|font|stop|letter)[-a-z]*|opacity|clip-path|mask|filter)="([^"]*)"'
)


def _restyled(body, attribute_for):
    """Swaps each element's presentation attributes for one, which is made from their CSS."""

    def swapped(tag):
        css = "".join(f"{name}:{value};" for name, value in _PAINT.findall(tag[2]))
        return f"<{tag[1]} {attribute_for(css)}{_PAINT.sub('', tag[2])}>" if css else tag[0]

    return re.sub(r"<(\w+)( [^>]*)>", swapped, body)


def illustrator(body, size=SQUARE):
    """With "Style Elements", as its "Save As" and its "Export As" both write by default."""
    rules = {}
    body = _restyled(body, lambda css: f'class="st{rules.setdefault(css, len(rules))}"')
    sheet = "".join(f"\t.st{number}{{{css}}}\n" for css, number in rules.items())
    box = "0 0 {} {}".format(*size)
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n<!-- Generator: SVG Export Plug-In -->\n'
        f'<svg version="1.1" id="Layer_1" {_XMLNS} x="0px" y="0px"\n\t viewBox="{box}" '
        f'style="enable-background:new {box};" xml:space="preserve">\n'
        f'<style type="text/css">\n{sheet}</style>\n{body}\n</svg>\n'
    )


def illustrator_editable(body, size=SQUARE):
    """With "Entity References", and its own data kept in a `switch`."""
    rules = {}
    body = _restyled(body, lambda css: f'style="&st{rules.setdefault(css, len(rules))};"')
    entities = "".join(f'\t<!ENTITY st{number} "{css}">\n' for css, number in rules.items())
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" '
        '"http://www.w3.org/Graphics/SVG/1.1/DTD/svg11.dtd" [\n'
        f'\t<!ENTITY ns_ai "http://ns.adobe.com/AdobeIllustrator/10.0/">\n{entities}]>\n'
        f'<svg version="1.1" xmlns:i="&ns_ai;" {_XMLNS} width="{size[0]}px" height="{size[1]}px" '
        f'viewBox="0 0 {size[0]} {size[1]}" xml:space="preserve">\n<switch>\n'
        '<foreignObject requiredExtensions="&ns_ai;" x="0" y="0" width="1" height="1">'
        '<i:pgfRef xlink:href="#adobe_illustrator_pgf"></i:pgfRef></foreignObject>\n'
        f'<g i:extraneous="self">{body}</g>\n</switch>\n'
        '<i:pgf id="adobe_illustrator_pgf"><![CDATA[ eJwDAAAAAAE= ]]></i:pgf>\n</svg>\n'
    )


def inkscape(body, size=SQUARE):
    """In millimetres, on a layer that is shifted, with each gradient's stops kept apart."""
    body = re.sub(
        r'<(\w+Gradient) id="(\w+)"([^>]*)>(.*?)</\1>',
        r'<linearGradient id="\2s" inkscape:collect="always">\4</linearGradient>'
        r'<\1 id="\2" xlink:href="#\2s"\3/>',
        body,
    )
    body = _restyled(body, lambda css: f'style="{css[:-1]}"')
    body = body.replace("<path ", '<path sodipodi:nodetypes="cssc" ')
    return (
        '<?xml version="1.0" encoding="UTF-8" standalone="no"?>\n'
        f'<svg\n   width="{size[0] / 4}mm"\n   height="{size[1] / 4}mm"\n   version="1.1"\n   '
        f'viewBox="0 0 {size[0] / 4} {size[1] / 4}"\n   sodipodi:docname="mark.svg"\n   {_XMLNS}\n'
        '   xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"\n'
        '   xmlns:sodipodi="http://sodipodi.sourceforge.net/DTD/sodipodi-0.dtd">\n'
        '<sodipodi:namedview id="base" pagecolor="#ffffff" inkscape:pageopacity="0.0"/>\n'
        '<metadata><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"/></metadata>\n'
        '<g inkscape:groupmode="layer" inkscape:label="Sketch" style="display:none">'
        '<rect width="30" height="30" style="fill:#f0f"/></g>\n'
        '<g inkscape:groupmode="layer" inkscape:label="Layer 1" transform="translate(-61,-88)">'
        f'<g transform="matrix(0.25,0,0,0.25,61,88)">{body}</g></g>\n</svg>\n'
    )


def figma(body, size=SQUARE):
    """Clipped to its frame, with no fill by default, and its definitions last."""
    defined = re.compile(r"<(\w+Gradient|filter|pattern|clipPath) .*?</\1>|<image id[^>]*>")
    definitions = "\n".join(found[0] for found in defined.finditer(body))
    frame = 'width="{}" height="{}"'.format(*size)
    return (
        f'<svg {frame} viewBox="0 0 {size[0]} {size[1]}" fill="none" {_XMLNS}>\n'
        f'<g clip-path="url(#clip0_1_2)">\n{defined.sub("", body)}\n</g>\n<defs>\n{definitions}\n'
        f'<clipPath id="clip0_1_2"><rect {frame} fill="white"/></clipPath>\n</defs>\n</svg>\n'
    )


def path(d, fill, more=""):
    return f'<path d="{d}" fill="{fill}" {more}/>'


def line(d, colour, width, more=""):
    ends = 'stroke-linecap="round" stroke-linejoin="round"'
    return path(d, "none", f'stroke="{colour}" stroke-width="{width}" {ends} {more}')


def disc(x, y, radius, fill, more=""):
    return f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{fill}" {more}/>'


def ring(x, y, radius, colour, width, more=""):
    return disc(x, y, radius, "none", f'stroke="{colour}" stroke-width="{width}" {more}')


def box(x, y, width, height, radius, fill, more=""):
    sides = f'x="{x}" y="{y}" width="{width}" height="{height}"'
    return f'<rect {sides} rx="{radius}" fill="{fill}" {more}/>'


def group(more, *parts):
    return f"<g {more}>{''.join(parts)}</g>"


def star(points, outer, inner, x=100, y=100):
    corners = ((math.pi * n / points, (outer, inner)[n % 2]) for n in range(2 * points))
    places = (f"{x + r * math.sin(a):.1f} {y - r * math.cos(a):.1f}" for a, r in corners)
    return f"M{' '.join(places)}Z"


def ramp(*colours, along=(20, 20, 180, 180), name="g"):
    """A linear gradient, or a radial one if `along` is a centre and a radius."""
    kind, keys = ("linear", "x1 y1 x2 y2") if len(along) == 4 else ("radial", "cx cy r")
    place = " ".join(f'{key}="{value}"' for key, value in zip(keys.split(), along, strict=True))
    stops = "".join(
        f'<stop offset="{n / (len(colours) - 1):.2f}" stop-color="{colour}"/>'
        for n, colour in enumerate(colours)
    )
    units = 'gradientUnits="userSpaceOnUse"'
    return f'<{kind}Gradient id="{name}" {place} {units}>{stops}</{kind}Gradient>'


def turned(shape, colours, x=100, y=100):
    """A copy of a shape for each colour, evenly about a point, through `use`."""
    copies = (
        f'<use xlink:href="#u" transform="rotate({360 * n / len(colours):.1f} {x} {y})" '
        f'fill="{colour}"/>'
        for n, colour in enumerate(colours)
    )
    return f'<defs><path id="u" d="{shape}"/></defs>{"".join(copies)}'


def clipped(shape, *parts):
    clip = f'<defs><path id="SVGID_1_" d="{shape}"/></defs><clipPath id="c">'
    use = '<use xlink:href="#SVGID_1_" overflow="visible"/></clipPath>'
    return clip + use + group('clip-path="url(#c)"', *parts)


def masked(mask, *parts, more=""):
    area = 'maskUnits="userSpaceOnUse" x="0" y="0" width="480" height="240"'
    return f'<mask id="m" {more} {area}>{mask}</mask>' + group('mask="url(#m)"', *parts)


def shadowed(*parts, tint="0 0 0 0 0.2 0 0 0 0 0.1 0 0 0 0 0.5", inner=False):
    """Under the chain of filters that Figma writes for a drop shadow, or for an inner one."""
    chain = (
        '<feColorMatrix in="SourceAlpha" type="matrix" result="hardAlpha" '
        'values="0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 127 0"/>'
        '<feOffset dy="5"/><feGaussianBlur stdDeviation="4"/><feComposite in2="hardAlpha" '
        + ('operator="arithmetic" k2="-1" k3="1"/>' if inner else 'operator="out"/>')
        + f'<feColorMatrix type="matrix" values="{tint} 0 0 0 0.4 0"/>'
        + ('<feBlend in2="SourceGraphic"/>' if inner else '<feBlend in="SourceGraphic"/>')
    )
    area = 'x="0" y="0" width="200" height="200" filterUnits="userSpaceOnUse"'
    start = f'<filter id="f" {area} color-interpolation-filters="sRGB">'
    return f"{start}{chain}</filter>" + group('filter="url(#f)"', *parts)


@cache
def _rubik():
    return TTFont(RUBIK)


def outlined(text, x, y, size, fill, weight=600, spacing=0, centred=False):
    """Lettering that has been converted to a path for each letter."""
    glyphs, scale = _rubik().getGlyphSet(location={"wght": weight}), size / 1000
    letters, reached = [], 0
    for letter in text:
        pen, glyph = (
            SVGPathPen(glyphs, "{:.1f}".format),
            glyphs[_rubik().getBestCmap()[ord(letter)]],
        )
        glyph.draw(TransformPen(pen, (scale, 0, 0, -scale, reached, 0)))
        letters.append(f'<path d="{pen.getCommands()}"/>')
        reached += glyph.width * scale + spacing
    left = x - centred * (reached - spacing) / 2
    return group(f'transform="translate({left:.1f} {y})" fill="{fill}"', *letters)


def caption(text, fill, family, size=36, weight=400):
    font = f'font-family="{family}" font-size="{size}px" font-weight="{weight}"'
    return f'<text x="130" y="218" text-anchor="middle" fill="{fill}" {font}>{text}</text>'


def in_own_font(text, x, y, size, fill):
    """Live text, with the letters that it needs embedded as a font."""
    font, data = TTFont(file_of(*BUILT_IN), recalcTimestamp=False), io.BytesIO()
    cutter = subset.Subsetter(subset.Options(layout_features=[], hinting=False))
    cutter.populate(text=text)
    cutter.subset(font)
    font.save(data)
    source = f"url(data:font/ttf;base64,{b64encode(data.getvalue()).decode()})"
    return (
        f"<style>@font-face{{font-family:'House';src:{source}}}</style>"
        f'<text transform="matrix(1 0 0 1 {x} {y})" font-family="House" font-size="{size}px" '
        f'fill="{fill}"><tspan x="0" y="0">{text}</tspan></text>'
    )


def marbling(kind, *phases):
    """A small picture of swirling colours, as a data URL."""
    y, x = np.mgrid[:48, :48] / 9
    swirl = np.sin(x + 1.6 * np.sin(y)) + y / 2
    channels = np.dstack([170 + 80 * np.sin(swirl + phase) for phase in phases])
    Image.fromarray(channels.astype(np.uint8)).save(data := io.BytesIO(), kind, quality=95)
    return f"data:image/{kind};base64,{b64encode(data.getvalue()).decode()}"


G, INK, NAVY, SNOW = "url(#g)", "#16161A", "#14234B", "#FFFFFF"
RED, ORANGE, GOLD, LIME, GREEN = "#E8453C", "#FF8A3D", "#FFC53D", "#A4DE4A", "#1FA971"
CYAN, BLUE, VIOLET, PINK, SAND = "#2CCCE4", "#3B82F6", "#8B5CF6", "#F25CA2", "#F3E3C3"
ROUND = "M100 14a86 86 0 1 0 .01 0Z"
LEAF = "M100 100C68 74 74 36 100 12C126 36 132 74 100 100Z"
DROP = "M100 12C130 56 164 88 164 124A64 64 0 0 1 36 124C36 88 70 56 100 12Z"
SHIELD = "M100 12 174 36V96C174 142 142 172 100 190C58 172 26 142 26 96V36Z"
HEART = "M100 176C-20 100 40-8 100 56C160-8 220 100 100 176Z"
FLAME = "M104 10C116 56 164 76 164 126A64 62 0 0 1 36 126C36 100 50 84 62 72C64 90 72 98 80 100C72 62 84 32 104 10Z"
WAVE = "M0 {}q25-22 50 0t50 0t50 0t50 0V200H0Z"
BESIDE, ABOVE = 'transform="translate(8 8) scale(0.62)"', 'transform="translate(48 6) scale(0.82)"'


@cache
def exported_marks():
    """The text of each mark's file, by name."""
    # fmt: off
    return {
        "alder": illustrator(group(BESIDE, turned(LEAF, [GREEN, LIME] * 3)) + outlined("alder", 146, 102, 104, "#12352A"), WIDE),
        "harbour": illustrator(clipped(ROUND, box(0, 0, 200, 200, 0, SAND), disc(100, 92, 40, ORANGE), *(path(WAVE.format(y), c) for y, c in ((112, CYAN), (136, BLUE), (162, "#2857C4"))))),
        "ember": illustrator(ramp(GOLD, ORANGE, RED, along=(100, 190, 100, 10)) + path(FLAME, G) + path("M100 112C130 140 126 174 100 174S70 140 100 112Z", "#FFF3D6")),
        "noir": illustrator(outlined("NOIR", 240, 88, 104, "#000000", 300, 26, True) + outlined("ATELIER", 240, 126, 20, "#000000", 500, 16, True), WIDE),
        "bulwark": illustrator(path(SHIELD, NAVY) + path(star(5, 44, 18, y=84), SNOW) + line("M66 134 100 152 134 134", GOLD, 10)),
        "prism": illustrator("".join(path(d, c) for d, c in (("M58 30H142L100 78Z", "#BDF3FF"), ("M58 30 100 78H14Z", CYAN), ("M142 30 186 78H100Z", "#6BB8FF"), ("M14 78H100V182Z", BLUE), ("M100 78H186L100 182Z", VIOLET)))),
        "vixen": illustrator(path("M22 22 78 62H122L178 22 172 112 100 182 28 112Z", ORANGE) + path("M28 112 78 122 100 182ZM172 112 122 122 100 182Z", SNOW) + path("M38 48 62 66 40 84ZM162 48 138 66 160 84Z", "#8A3B12") + disc(72, 104, 7, INK) + disc(128, 104, 7, INK) + disc(100, 164, 9, INK)),
        "opal": illustrator(clipped(DROP, f'<image width="48" height="48" transform="matrix(4.2 0 0 4.2 0 0)" xlink:href="{marbling("jpeg", 0, 2, 4)}"/>')),
        "tessel": illustrator(group(ABOVE, turned("M100 94 62 56 100 18 138 56Z", [RED, GOLD, GREEN, BLUE])) + caption("Tessel", INK, "Helvetica-Bold, Helvetica, sans-serif", 42, 700), STACKED),
        "runly": illustrator(group(BESIDE, line("M30 50 84 100 30 150", LIME, 26), line("M112 150H176", SNOW, 26)) + in_own_font("runly", 146, 96, 92, SNOW), WIDE),
        "summit": illustrator_editable(group(ABOVE, disc(146, 52, 22, RED), path("M4 180 76 44 118 122 138 92 196 180Z", NAVY), path("M76 62 96 100 84 94 76 106 68 94 56 100Z", SNOW)) + outlined("SUMMIT", 130, 212, 50, NAVY, 800, 4, True), STACKED),
        "roast": illustrator_editable(path(star(24, 94, 86), "#4A2A1A") + ring(100, 100, 72, SAND, 2.5) + outlined("ROAST", 100, 114, 36, SNOW, 700, 1, True) + path(star(5, 13, 5, y=60), GOLD) + line("M76 138H124", GOLD, 4)),
        "orbit": illustrator_editable(ramp(PINK, VIOLET, along=(78, 74, 96)) + disc(100, 100, 54, G) + line("M50 92C-24 138 20 164 110 124S212 48 138 66", GOLD, 7) + disc(164, 156, 8, CYAN)),
        "hive": illustrator_editable("".join(path(star(3, 42, 42, x, y), c) for x, y, c in ((100, 62, GOLD), (59, 133, ORANGE), (141, 133, "#FFE08A")))),
        "quill": illustrator_editable(masked(box(0, 0, 200, 200, 0, SNOW) + line("M100 186V104", "#000", 5) + disc(100, 98, 11, "#000"), path("M100 188 48 100 72 48H128L152 100Z", "#231F20")) + box(68, 14, 64, 24, 5, "#231F20")),
        "solvei": illustrator_editable(group(BESIDE, turned("M92 6H108L104 46H96Z", [GOLD] * 12), disc(100, 100, 38, GOLD)) + outlined("solvei", 146, 100, 96, SNOW, 400), WIDE),
        "pomelo": inkscape(disc(100, 100, 90, ORANGE) + disc(100, 100, 79, "#FFF4DC") + turned("M100 90 78 34Q100 24 122 34Z", ["#FF6B6B", "#FF8E72"] * 4)),
        "neon": inkscape('<filter id="f" x="-0.3" y="-0.3" width="1.6" height="1.6" color-interpolation-filters="sRGB"><feGaussianBlur stdDeviation="6"/></filter>' + group('transform="translate(10 8) scale(0.9)"', line(HEART, PINK, 12, 'filter="url(#f)"'), line(HEART, "#FFD6EC", 6))),
        "nocturne": inkscape(ramp("#FFF6D0", GOLD) + masked(disc(96, 104, 82, SNOW) + disc(132, 78, 68, "#000"), box(0, 0, 200, 200, 0, G)) + path(star(4, 26, 7, 136, 72), SNOW) + path(star(4, 13, 4, 172, 34), SNOW)),
        "cog": inkscape(group(BESIDE, turned("M84 10H116L122 46H78Z", ["#33373D"] * 8), ring(100, 100, 48, "#33373D", 36), disc(100, 100, 16, RED)) + outlined("cogwerth", 142, 90, 68, "#33373D", 700), WIDE),
        "sprout": inkscape(ramp(LIME, GREEN) + path("M96 116C40 120 18 84 18 50C70 46 98 72 96 116ZM104 96C100 44 134 18 184 18C186 70 156 100 104 96Z", G) + line("M70 88Q100 110 100 182M140 60Q100 96 100 150", "#58C46B", 8)),
        "velo": inkscape(ring(46, 124, 36, INK, 7) + ring(154, 124, 36, INK, 7) + line("M46 124 76 72H134L98 124H46M98 124 70 58M58 56H84M154 124 128 52H146", RED, 7)),
        "folio": inkscape(group(ABOVE, path("M94 56Q60 28 12 38V160Q60 150 94 180Z", "#5B1A2B"), path("M106 56Q140 28 188 38V160Q140 150 106 180Z", "#A8324A")) + caption("Folio &amp; Sons", "#3A1220", "Georgia, serif"), STACKED),
        "kite": inkscape("".join(path(d, c) for d, c in (("M150 12 72 44 122 62Z", GOLD), ("M150 12 170 84 122 62Z", RED), ("M72 44 84 132 122 62Z", CYAN), ("M170 84 84 132 122 62Z", VIOLET))) + line("M84 132C70 176 44 140 26 186", SNOW, 4, 'stroke-dasharray="1 9"')),
        "weft": inkscape(f'<pattern id="p" width="20" height="20" patternUnits="userSpaceOnUse" patternTransform="rotate(40)">{box(0, 0, 20, 20, 0, PINK)}{box(0, 0, 10, 20, 0, SAND)}</pattern>' + outlined("W", 100, 168, 200, "url(#p)", 900, 0, True)),
        "atlas": inkscape(ring(100, 100, 84, "#0B3C5D", 6) + line("M100 16C40 60 40 140 100 184C160 140 160 60 100 16V184M16 100H184M34 50Q100 76 166 50M34 150Q100 124 166 150", "#0B3C5D", 4)),
        "glaze": inkscape(clipped(star(8, 92, 70), f'<image width="200" height="200" preserveAspectRatio="none" xlink:href="{marbling("png", 4, 1, 0.4)}"/>') + ring(100, 100, 36, SNOW, 10)),
        "stack": inkscape(group(ABOVE, *(path(f"M100 {y} 186 {y + 42} 100 {y + 84} 14 {y + 42}Z", c, 'opacity="0.92"') for y, c in ((100, VIOLET), (58, BLUE), (16, CYAN)))) + caption("stack.run", "#E6EDF3", "monospace", 34), STACKED),
        "chatter": figma(ramp(CYAN, BLUE) + shadowed(path("M62 24H138A46 46 0 0 1 184 70V100A46 46 0 0 1 138 146H92L48 180V144A46 46 0 0 1 16 100V70A46 46 0 0 1 62 24Z", G)) + "".join(disc(x, 86, 12, "white") for x in (62, 100, 138))),
        "tempo": figma(ramp(PINK, ORANGE) + shadowed(box(16, 16, 168, 168, 42, G), tint="0 0 0 0 1 0 0 0 0 1 0 0 0 0 1", inner=True) + "".join(box(45 + 24 * n, 100 - h / 2, 14, h, 7, "white") for n, h in enumerate((36, 78, 112, 60, 28)))),
        "aurora": figma('<filter id="f" x="-60" y="-60" width="320" height="320" filterUnits="userSpaceOnUse" color-interpolation-filters="sRGB"><feGaussianBlur stdDeviation="20"/></filter>' + masked(disc(100, 100, 86, "#D9D9D9"), box(0, 0, 200, 200, 0, VIOLET), group('filter="url(#f)"', disc(46, 56, 58, CYAN), disc(150, 156, 58, PINK), disc(164, 50, 30, GOLD)), more='style="mask-type:alpha"')),
        "lodgit": figma(group(BESIDE, path("M20 20H180V180H20ZM56 56V144H144V112H88V56Z", "#0A0A0A", 'fill-rule="evenodd" clip-rule="evenodd"')) + outlined("lodgit", 142, 98, 96, "#0A0A0A", 500, -2), WIDE),
        "venn": figma(group('style="isolation:isolate"', *(disc(x, y, 56, c, 'style="mix-blend-mode:screen"') for x, y, c in ((100, 68, "#FF3B5C"), (66, 128, "#19C37D"), (134, 128, "#3B6BFF"))))),
        "nimbry": figma(group(BESIDE, path("M52 160A40 40 0 0 1 46 80A56 56 0 0 1 152 72A44 44 0 0 1 148 160Z", "white")) + outlined("nimbry", 146, 100, 94, "white", 600), WIDE),
        "marble": figma(f'<pattern id="p" patternContentUnits="objectBoundingBox" width="1" height="1"><use xlink:href="#i" transform="scale(0.0208333)"/></pattern><image id="i" width="48" height="48" xlink:href="{marbling("png", 0.5, 1.6, 3)}"/>' + path("M20 180V100A80 80 0 0 1 180 100V180H128V100A28 28 0 0 0 72 100V180Z", "url(#p)")),
        "loop": figma(ramp(CYAN, VIOLET, PINK, along=(10, 100, 190, 100)) + line("M100 100C72 52 18 60 18 100S72 148 100 100S182 60 182 100S128 148 100 100Z", G, 20)),
        "beacon": figma('<radialGradient id="g" cx="0" cy="0" r="1" gradientUnits="userSpaceOnUse" gradientTransform="translate(80 50) rotate(70) scale(140 110)"><stop stop-color="#FFB199"/><stop offset="1" stop-color="#F0284A"/></radialGradient>' + shadowed(path("M100 184C70 144 38 114 38 76A62 62 0 0 1 162 76C162 114 130 144 100 184ZM100 52A24 24 0 1 0 100.01 52Z", G, 'fill-rule="evenodd"'))),
        "dial": figma(ring(100, 100, 76, "white", 20, 'stroke-opacity="0.3"') + ring(100, 100, 76, LIME, 20, 'stroke-dasharray="340 999" stroke-linecap="round" transform="rotate(-90 100 100)"') + line("M70 102 92 124 132 80", "white", 16)),
        "paxley": figma(group(BESIDE, path("M100 12 176 54 100 96 24 54Z", GOLD), path("M20 62 95 104V190L20 148Z", ORANGE), path("M180 62 105 104V190L180 148Z", RED)) + outlined("Paxley", 146, 100, 94, "#1E1B4B", 700), WIDE),
        "open": figma(box(10, 14, 460, 112, 56, "#111827") + disc(70, 70, 30, LIME) + outlined("OPEN LATE", 118, 91, 58, "white", 700), WIDE),
        "mosaic": figma(path("M16 96A80 80 0 0 1 96 16V96Z", RED) + disc(144, 56, 40, GOLD) + box(16, 104, 80, 80, 0, BLUE) + path("M104 104H184L104 184Z", GREEN)),
        "hoot": figma(path("M30 20 66 40H134L170 20V116A70 70 0 0 1 30 116Z", "#2B2350") + "".join(disc(x, 88, 27, "white") + disc(x, 88, 12, "#2B2350") for x in (70, 130)) + path("M88 116H112L100 140Z", GOLD)),
    }
    # fmt: on
