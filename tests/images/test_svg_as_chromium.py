"""An SVG is drawn as Chromium draws it, or else is refused by name."""

import base64
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageColor
from PIL.PngImagePlugin import PngInfo

from verletcli import VerletError
from verletcli.images.image_files import read_still

pytestmark = pytest.mark.filterwarnings("error::verletcli.VerletWarning")

SIDE = 64


def svg(body, css="", root=""):
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{SIDE}" height="{SIDE}" viewBox="0 0 32 32" {root}>'
        f"<style>{css}</style>{body}</svg>"
    )


def box(attributes=""):
    return f'<rect x="4" y="8" width="20" height="12" {attributes}/>'


def styled(css):
    return svg(box(f'style="{css}"'))


def url(label, data):
    return f"data:{label};base64,{base64.b64encode(data).decode()}"


def bitmap(kind, mode="RGB", **options):
    image = Image.new("RGB", (SIDE, SIDE), (200, 60, 40))
    image.paste((40, 90, 200), (0, 0, SIDE, SIDE // 2))
    image.convert(mode).save(data := BytesIO(), kind, **options)
    return data.getvalue()


def holding(link):
    return svg(f'<image width="32" height="32" xlink:href="{link}"/>')


def html(content, attributes=""):
    return (
        f'<foreignObject width="32" height="32" {attributes}>'
        f'<div xmlns="http://www.w3.org/1999/xhtml" {content}</div></foreignObject>'
    )


def gradient(name, colour):
    return f'<linearGradient id="{name}"><stop stop-color="{colour}"/></linearGradient>'


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return exif


def linear():
    chunks = PngInfo()
    chunks.add(b"gAMA", (100_000).to_bytes(4))
    return chunks


RED, BLUE = box('fill="red"'), box('fill="blue"')
ROW = "".join(f'<rect class="a b{n}" x="{n * 8}" width="8" height="32"/>' for n in range(4))
FIXED = 'vector-effect="non-scaling-stroke" stroke="blue" stroke-width="4" fill="gold"'
TILE = f'<rect x="1" y="1" width="4" height="4" {FIXED} %s/>'
SCALED = 'transform="scale(4)"'
NAMES = "".join(
    f'<rect x="{n % 16 * 2}" y="{n // 16 * 2}" width="2" height="2" fill="{name.title()}"/>'
    for n, name in enumerate(ImageColor.colormap)
)
ALIKE = {
    "root": svg(box('fill="currentColor"'), ":root{color:red}"),
    "nth": svg(ROW, "rect:nth-of-type(2n){fill:red}rect:last-child{fill:tan}"),
    "siblings": svg(ROW, ".b0~.a:not(.b2){fill:red}.b0+*{fill:blue}[class$='2']{fill:tan}"),
    "is": svg(ROW, ":is(.b0,.b1){fill:red}:where(.b1){fill:blue}svg:has(.b3) .b3{fill:tan}"),
    "important": svg(box('style="fill:blue"'), "rect{fill:red!important}rect{fill:tan}"),
    "sheet over attribute": svg(BLUE, "*{fill:red}"),
    "bad selector": svg(box(), "rect{fill:red}rect,:nonsense{fill:blue}rect::after{fill:tan}"),
    "escaped class": svg(box('class="md:a 1"'), r".md\:a{fill:red}.\31 {opacity:.5}"),
    "cdata": svg(box(), "<![CDATA[<!-- svg>rect{/* } */FILL:RED;;Stroke:Blue} -->]]>"),
    "import": svg(box(), '@charset "utf-8";@import url(data:,);rect{fill:red}'),
    "keyframes": svg(box(), "@keyframes a{to{fill:blue}}rect{fill:red}rect:hover{fill:tan}"),
    "media": svg(ROW, "@media (prefers-color-scheme:dark){.b0{fill:red}}@media print{.b1{fill:red}}"
        "@media screen and (min-width:20px){.b2{fill:red}}"
        "@media (prefers-color-scheme: light){.b3{fill:red}}"),
    "layers": svg(ROW, "@layer a,b;.b0{fill:tan}@layer b{rect{fill:red}}@layer a{.a{fill:blue}}"),
    "supports": svg(box(), "@supports (fill:color(display-p3 1 1 1)){rect{fill:red}}"),
    "nesting": svg(f"<g>{ROW}</g>", "g{fill:tan;.b0{fill:red}&amp;>.b1{fill:blue}}"),
    "namespace": svg(box(), '@namespace s url(http://www.w3.org/2000/svg);s|rect{fill:red}'),
    "scoped variables": svg(ROW, ".b0{--c:red}.b1{--c:blue}.a{fill:var(--c,tan)}"),
    "variable channels": svg(box(), ":root{--c:255 0 0;--o:.5}rect{fill:rgb(var(--c)/var(--o))}"),
    "variable width": svg(box('stroke="red" stroke-width="var(--w)"'), ":root{--w:4px}"),
    "variables through use": svg(
        '<symbol id="s"><path d="M0 0h9v9H0z" fill="var(--c)"/></symbol><g id="g">'
        '<use href="#s" style="--c:red"/></g><use xlink:href="#s" x="9" style="--c:blue"/>'
        '<use href="#g" y="12"/>'),
    "colour names": svg(NAMES),
    "lower case currentcolor": svg(box('fill="currentcolor"'), root='color="rebeccapurple"'),
    "invalid colour": styled("fill:red;fill:bleu;stroke:transparent"),
    "figma p3": styled("fill:#f00;fill:color(display-p3 0.3 0.6 0.2);fill-opacity:1;"),
    "short alpha": styled("fill:#f008;stroke:hsla(200,80%,40%,.5);stroke-width:2PX"),
    "light-dark": styled("fill:light-dark(rgb(255, 0, 0), rgb(0, 0, 255))"),
    "color-mix": styled("fill:color-mix(in oklab,red 30%,blue);"
        "stroke:color-mix(in srgb,red,transparent);stroke-width:2"),
    "keywords": svg(ROW, ".b0{fill:initial}.b1{fill:unset}.b2{fill:inherit}", 'fill="red"'),
    "inkscape": styled("font-variation-settings:normal;-inkscape-stroke:none;fill:#f00;"
        "stroke:#00f;stroke-width:2;stroke-dasharray:4, 2;paint-order:stroke fill markers;"
        "vector-effect:none;marker:none;enable-background:accumulate;stop-color:#000"),
    "blend": svg(RED + '<path d="M0 0h16v32H0z" class="a"/>',
        ".a{fill:#0ff;mix-blend-mode:multiply}", 'style="isolation:isolate"'),
    "css filter": styled("fill:red;filter:drop-shadow(4px 4px 0 rgb(0 0 255))"),
    "css geometry": svg("<rect/><path/>",
        'rect{x:4px;width:9px;height:50%}path{d:path("M20 0h8v8h-8z")}'),
    "css transform": styled("transform:translate(4px,25%) rotate(.25turn) scaleY(-1)"),
    "unitless css transform": styled("transform:translate(4,4)"),
    "origin": styled("transform:rotate(90deg);transform-origin:center"),
    "fill-box": svg(f"<g>{RED}</g>",
        "g{transform-box:fill-box;transform-origin:50% 50%;transform:rotate(90deg)}"),
    "separate transforms": styled("scale:.5;rotate:90deg;translate:20px 4px"),
    "quoted link": svg(gradient("a", "red") + box(), 'rect{fill:url( "#a" )}'),
    "encoded link": svg(gradient("é", "red") + box('fill="url(#%C3%A9)"')),
    "fallback paint": styled("fill:url(#none) rebeccapurple"),
    "missing effects": svg(box('clip-path="url(#a)" mask="url(#b)" filter="url(#c)"')),
    "equal gradients": svg(gradient("a", "red") + gradient("a", "blue") + box('fill="url(#a)"')),
    "equal ids are styled": svg(box('id="a"') + box('id="a" transform="scale(.25)"')
        + '<use href="#a" y="12"/>', "#a{fill:red}"),
    "background": svg(box(), root='style="background:#fc0"'),
    "background in a sheet": svg(box(), "svg{background-color:rgb(255 0 0/.5)}"),
    "root opacity": svg(RED, "svg{opacity:.5}"),
    "root opacity attribute": svg(RED, root='opacity=".5"'),
    "root opacity and background": svg(RED, "svg{opacity:.5;background:blue}"),
    "root transform": svg(RED, root='transform="matrix(-1,0,0,1,0,0)rotate(90)"'),
    "root filter": svg(RED, "svg{filter:invert(1)}"),
    "inner opacity": svg(f'<svg opacity=".5">{RED}</svg>'),
    "inner transform": svg(f'<svg transform="translate(4 4)" x="2">{RED}</svg>'),
    "languages": svg(f'<switch><g systemLanguage="fr">{BLUE}</g>'
        f'<g systemLanguage="de, en-US">{RED}</g>{BLUE}</switch>'),
    "language alone": svg(RED + box('systemLanguage="ja"')),
    "draw.io": svg(RED + '<switch><g requiredFeatures="http://www.w3.org/TR/SVG11/feature#'
        'Extensibility"/><a><text y="9">Text is not SVG</text></a></switch>'),
    "illustrator": svg("<switch>" + html(">a", 'requiredExtensions="urn:ai"') + RED + "</switch>"),
    "figma blur": svg(html('style="backdrop-filter:blur(2px);height:100%;width:100%">') + RED),
    "unused faults": svg(f'<defs>{html(">a")}</defs><g display="none">'
        + box('style="clip-path:circle(4px)"') + f"</g>{RED}"),
    "fixed stroke": svg(TILE % 'transform="scale(4)" stroke-dasharray="8 8"'),
    "stretched fixed stroke": svg(TILE % 'transform="scale(5 2)" opacity=".5"'),
    "fixed stroke in use": svg(f'<symbol id="s" viewBox="0 0 8 8">{TILE % ""}</symbol>'
        '<use href="#s" width="8" height="8"/><use href="#s" x="8" y="8" width="16" height="16"/>'),
    "fixed stroke in a sheet": svg('<g transform="scale(4)" stroke="red" stroke-width="4">'
        '<path d="M2 1V7"/></g>', "path{vector-effect:non-scaling-stroke}"),
    "fixed stroke in a mask": svg(f'<mask id="m">{TILE % SCALED}</mask>' + box('mask="url(#m)"')),
    "path length": svg('<path d="M0 16H32" stroke="red" stroke-width="8" pathLength="100" '
        'stroke-dasharray="75 100"/>'),
    "selectors in a use": svg(f'<defs><g id="g">{ROW}</g></defs><use href="#g"/>',
        "svg .b0,defs .b1{fill:red}#g .b2{fill:blue}:root{fill:tan}"),
    "ids from layer names": svg(gradient("a (1)", "red") + "<defs>" + box('id="b/c d"')
        + '</defs><use href="#b/c d" fill="url(&quot;#a (1)&quot;)"/>'),
    "broken link": svg('<linearGradient id="a" href="#id0"/>' + gradient("b", "red")
        + box('fill="url(#a)" stroke="blue" stroke-width="2"')),
    "paint from elsewhere": styled("fill:url(other.svg#a) red"),
    "office": svg(box('fill="windowText" stroke="window" stroke-width="2"'), root='fill="red"'),
    "null": styled("opacity:.5;opacity:null"),
    "mask-image": svg('<mask id="m"><path d="M0 0h16v16H0z" fill="#fff"/></mask>' + RED,
        "rect{mask-image:url(#m)}"),
    "root clip": svg('<clipPath id="c"><path d="M0 0h24v24H0z"/></clipPath>' + RED,
        root='clip-path="url(#c)"'),
    "media range": svg(box(), "@media (width >= 20px){rect{fill:red}}"),
    "png as img/png": holding(url("img/png", bitmap("PNG"))),
    "png with no label": holding(url("", bitmap("PNG", "P"))),
    "jpeg as png": holding(url("image/png", bitmap("JPEG", subsampling=0))),
    "turned jpeg": holding(url("image/jpg", bitmap("JPEG", subsampling=0, exif=turned()))),
    "bmp": holding(url("application/octet-stream", bitmap("BMP"))),
    "webp": holding(url("image/webp", bitmap("WEBP", lossless=True))),
    "linear png": holding(url("image/png", bitmap("PNG", pnginfo=linear()))),
    "wrapped base64": holding(url("image/png", bitmap("PNG")).replace("AA", "A&#10;A")),
    "svg in svg": holding(url("image/svg+xml", svg(box(), ":root{fill:red}").encode())),
    "png in svg in svg": holding(
        url("image/svg+xml", holding(url("img/png", bitmap("PNG"))).encode())),
}  # fmt: skip

DRAW = """([links, side]) => Promise.all(links.map(async link => {
    const image = Object.assign(new Image(), {src: link});
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), {width: side, height: side});
    canvas.getContext("2d").drawImage(image, 0, 0);
    return canvas.toDataURL().split(",")[1];
}))"""


def drawn(content, name="a"):
    Path(f"{name}.svg").write_text(content, encoding="utf-8")
    return read_still(Path(f"{name}.svg").resolve())


def premultiplied(pixels):
    pixels = np.asarray(pixels, dtype=float)
    return np.dstack([pixels[..., :3] * pixels[..., 3:] / 255, pixels[..., 3]])


def test_it_is_drawn_as_chromium_draws_it(tab):
    links = [url("image/svg+xml", content.encode()) for content in ALIKE.values()]
    unlike = {}
    for number, (name, png) in enumerate(
        zip(ALIKE, tab.evaluate(DRAW, [links, SIDE]), strict=True)
    ):
        theirs = premultiplied(Image.open(BytesIO(base64.b64decode(png))).convert("RGBA"))
        assert theirs.any(), name
        ours = premultiplied(drawn(ALIKE[name], number))
        if wrong := np.count_nonzero(np.abs(ours - theirs).max(axis=2) > 3):
            unlike[name] = wrong, ours[28, 28].tolist(), theirs[28, 28].tolist()
    assert not unlike


def test_a_foreign_object_gives_way_to_its_fallback():
    pixels = drawn(svg(f"<switch>{html('>Words')}{RED}</switch>"))
    assert np.array_equal(pixels, drawn(svg(RED), "fallback"))


def test_text_takes_its_font_and_its_case_from_a_sheet():
    css = ":root{font:italic 700 12px/2 monospace;text-transform:uppercase}"
    plain = 'font-family="monospace" font-size="12" font-weight="700" font-style="italic"'
    pixels = drawn(svg('<text y="20">a<tspan>b</tspan>c</text>', css))
    assert pixels.any()
    assert np.array_equal(pixels, drawn(svg(f'<text y="20" {plain}>ABC</text>'), "plain"))


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (svg(html('style="background:conic-gradient(red,tan)">')), "an angular gradient"),
        (svg(f"<switch>{html('>Words')}</switch>"), "HTML in a <foreignObject>"),
        (svg('<meshgradient id="m"/>' + box('style="fill:url(#m)"')), "a mesh gradient"),
        (svg(RED, "svg{background:linear-gradient(red,tan)}"), "a CSS background"),
        (styled("clip-path:circle(40%)"), r"circle\(\) in the CSS property clip-path"),
        (styled("mix-blend-mode:plus-lighter"), "the blend mode plus-lighter"),
        (styled("stroke-width:calc(1px + 1%)"), r"calc\(\)"),
        (styled("transform:rotateY(40deg)"), "the CSS transform rotatey"),
        (styled("fill:rgb(from red b g r)"), "the colour rgb"),
    ],
)
def test_what_cannot_be_drawn_is_named(content, named):
    with pytest.raises(VerletError, match=rf"a\.svg has {named}.*export the picture as a PNG"):
        drawn(content)
