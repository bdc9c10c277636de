"""An SVG works wherever a picture does."""

import base64
import gzip
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from helpers import frame, picture
from marks import svg
from PIL import Image

import verletcli
from verletcli import VerletError, VerletWarning
from verletcli.drawing.raster import Canvas
from verletcli.images.image_files import read_still
from verletcli.kit import Picture, Sprite, pairs

pytestmark = pytest.mark.filterwarnings("error::verletcli.VerletWarning")

RED, BLUE = (255, 0, 0, 255), (0, 0, 255, 255)
HALVES = (
    '<rect width="20" height="20" fill="red"/><rect x="20" width="20" height="20" fill="blue"/>'
)
DOUBLED = f'<g transform="scale(2)">{HALVES}</g>'
PLAIN = svg(HALVES, 'width="40" height="20"')
ILLUSTRATOR = """<?xml version="1.0" encoding="iso-8859-1"?>
<!-- Généré -->
<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd" [
  <!ENTITY ns_svg "http://www.w3.org/2000/svg"> <!ENTITY ns_ai "urn:ai"> <!ENTITY st1 "fill:blue;">
]>
<svg xmlns="&ns_svg;" xmlns:i="&ns_ai;" xmlns:xlink="http://www.w3.org/1999/xlink" x="5px" y="5px"
  viewBox="100 100 40 20" xml:space="preserve"><style>rect.st0{fill:red}</style>
<defs><rect id="a" x="120" y="100" width="20" height="20"/></defs>
<switch><foreignObject requiredExtensions="&ns_ai;" width="1" height="1"><i:pgfRef/></foreignObject>
<g i:extraneous="self"><rect class="st0" x="100" y="100" width="50%" height="100%"/>
<use xlink:href="#a" style="&st1;"/></g></switch></svg>"""
SAVED = {
    "plain.svg": PLAIN.encode(),
    "bom.svg": PLAIN.encode("utf-8-sig"),
    "utf16.svg": ('<?xml version="1.0" encoding="UTF-16"?>\r\n' + PLAIN).encode("utf-16"),
    "big-endian.svg": ("\ufeff" + PLAIN).encode("utf-16-be"),
    "blank-line.svg": b'\n<?xml version="1.0"?>' + PLAIN.encode(),
    "illustrator.svg": ILLUSTRATOR.encode("latin-1"),
    "viewbox.svg": svg(HALVES, 'viewBox="0,0,40,20"').encode(),
    "percent.svg": svg(HALVES, 'width="100%" height="100%" viewBox="0 0 40 20"').encode(),
    "width.svg": svg(DOUBLED, 'width="30pt" viewBox="0 0 80 40"').encode(),
    "mm.svg": svg(HALVES, 'width="10.5833333mm" height="5.2916667mm" viewBox="0 0 40 20"').encode(),
    "sizeless.svg": svg(HALVES, "").encode(),
    "from-a-page.svg": f'<svg viewBox="0 0 40 20">{HALVES}</svg>'.encode(),
    "packed.svgz": gzip.compress(PLAIN.encode()),
    "misnamed.png": PLAIN.encode(),
}  # fmt: skip


def saved(content, name="a.svg"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name).resolve()


def embedded(kind, data):
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def image_of(link):
    return f'<image width="200" height="200" href="{link}"/>'


@pytest.mark.parametrize("name", SAVED)
def test_it_is_read_as_editors_save_it(name):
    pixels = read_still(saved(SAVED[name], name))
    assert pixels.shape == (20, 40, 4)
    assert (pixels[:, :20] == RED).all()
    assert (pixels[:, 20:] == BLUE).all()


def blurred_columns(pixels):
    """Along the middle row, between the red half and the blue."""
    row = pixels[len(pixels) // 2].astype(int)
    assert (row[:, 0] > 200).any()
    return np.count_nonzero((row[:, 0] > 40) & (row[:, 2] > 40) & (row[:, 1] < 40))


@pytest.mark.slow
def test_it_is_sharp_at_the_size_at_which_it_is_drawn(cli):
    file, canvas = saved(PLAIN), Canvas((400, 200), (1200, 600), (0, 0, 0, 255))
    assert blurred_columns(canvas.draw([Sprite(file, (200.1, 100), (380, 190))])) <= 1
    sheet = pairs([0, 400], [[0], [200]])
    assert blurred_columns(canvas.draw([Picture(file, sheet, 2, (0, 0, 0, 255))])) <= 2
    cli("render a.svg --size 1200x600 --at 0 --out large.png")
    assert picture("large.png").shape == (600, 1200, 3)
    assert blurred_columns(picture("large.png")) == 0


@pytest.mark.parametrize("board", ["flag", "cloth"])
def test_a_fabric_shows_it_as_it_shows_a_png(board):
    saved(svg(HALVES, 'width="800" height="400" viewBox="0 0 40 20"'))
    Image.fromarray(read_still(Path("a.svg"))).save("a.png")
    drawn, scanned = (frame(board, set={"image": name}).astype(int) for name in ("a.svg", "a.png"))
    assert np.abs(drawn - scanned).mean() < 0.5


def test_a_folder_of_svgs_is_frames_but_a_chart_among_frames_is_not():
    Path("frames").mkdir()
    for number in (1, 2, 3):
        saved(
            svg(f'<rect x="{number * 40}" width="40" height="40" fill="red"/>'),
            f"frames/{number}.svg",
        )
    assert len(verletcli.Clip("frames", fps=10)) == 3
    for name in "ab":
        Image.new("RGB", (8, 8)).save(f"frames/{name}.png")
    assert len(verletcli.Clip("frames", fps=10)) == 2


@pytest.mark.parametrize(
    "body",
    [
        image_of("{}"),
        image_of("red.png"),
        '<image xmlns:x="http://www.w3.org/1999/xlink" width="9" height="9" x:href="{}"/>',
        '<filter id="f"><feImage href="{}"/></filter><rect width="9" height="9" filter="url(#f)"/>',
        '<use href="other.svg#a"/>',
    ],
)
def test_it_loads_no_other_file_and_says_so(body):
    Image.new("RGB", (4, 4), "red").save("red.png")
    saved(svg('<rect id="a" width="50" height="50"/>'), "other.svg")
    body = body.format(Path("red.png").resolve())
    with pytest.raises(VerletError, match=r"links to .*embed it"):
        read_still(saved(svg(body)))
    assert not read_still(saved(svg(f'<g display="none">{body}</g>'), "hidden.svg")).any()


def test_flowed_text_is_refused_unless_it_is_empty_or_hidden():
    flowed = "<flowRoot {}><flowRegion/><flowPara>{}</flowPara></flowRoot>".format
    with pytest.raises(VerletError, match=r"flowed text.*convert it"):
        read_still(saved(svg(flowed("", "Hi"))))
    unseen = flowed("", "") + flowed('style="display:none"', "Hi")
    assert not read_still(saved(svg(unseen), "unseen.svg")).any()


def test_an_embedded_picture_is_drawn_but_an_embedded_svg_loads_nothing():
    Image.new("RGB", (4, 4), "red").save("red.png")
    inside = svg(image_of(embedded("png", Path("red.png").read_bytes())))
    assert tuple(read_still(saved(inside))[100, 100]) == RED
    nested = svg(image_of(Path("red.png").resolve())).encode()
    with pytest.raises(VerletError, match="links to"):
        read_still(saved(svg(image_of(embedded("svg+xml", nested))), "b.svg"))


def words(text):
    return svg(f'<text y="99" font-family="Space Mono">{text}</text>')


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (words("Zoe نور"), "'Zoe نور' in .* mixes scripts"),
        (words("Zoe <tspan>कृष्ण</tspan>"), "mixes scripts"),
        (words("कृष्ण ∇"), "mixes scripts or fonts"),
        (words("李 Жюль"), r"has 李 \(U\+674E\), so"),
        (words("李"), "has 李"),
    ],
)
def test_text_that_may_come_out_wrong_says_why(content, warning):
    with pytest.warns(VerletWarning, match=warning):
        read_still(saved(content))


@pytest.mark.parametrize("text", ["Zoë", "Жюль 2026!", "نور", "कृष्ण", "Hi<title>李</title>"])
def test_text_in_one_script_gets_no_warning(text):
    assert read_still(saved(words(text))).any()


def square(attributes, style=""):
    return svg(f'<style>{style}</style><g><rect width="200" height="200" {attributes}/></g>')


@pytest.mark.parametrize(
    ("content", "colour"),
    [
        (square('class="a"', ":root{--c:red}.a{fill:var(--c)}"), RED),
        (square('fill="var(--a)"', "svg{--a: var(--b); /* --b: tan; */ --b: blue}"), BLUE),
        (square('style="fill:var(--none, var(--nor, rgb(0, 0, 255)))"'), BLUE),
        (square('style="--c:blue" fill="var(--c)"', ":root{--c:red}"), BLUE),
        (square("", ":root{--c:red}@media (a:b){:root{--c:blue}}rect{fill:var(--c)}"), RED),
        (square('fill="oklch(62.8% .2577 29.23)"'), RED),
        (square("", ":root{--h:240}rect{fill:hwb(var(--h) 0% 0%)}"), BLUE),
        (square('fill="rgb(0 0 255 / 20%)"'), (0, 0, 255, 51)),
    ],
)
def test_variables_and_modern_colours_are_drawn(content, colour):
    assert tuple(read_still(saved(content))[100, 100]) == colour


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (square('fill="var(--c)"'), r"var\(--c\)', which it gives no value"),
        (square('fill="var(--c)"', ":root{--c:var(--c)}"), "gives no value"),
    ],
)
def test_a_colour_that_cannot_be_drawn_is_named(content, warning):
    with pytest.warns(VerletWarning, match=warning):
        read_still(saved(content))


def huge_png():
    header = b"IHDR" + struct.pack(">IIBBBBB", 9000, 9000, 8, 6, 0, 0, 0)
    chunks = (
        struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c))
        for c in (header, b"IDAT")
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)


COPIES = "".join(f'<g id="g{n}">' + f'<use href="#g{n - 1}"/>' * 10 + "</g>" for n in range(1, 10))
ENTITIES = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 11))
BAD = {
    "cut short": (PLAIN[:-9], "not a well-formed SVG.*line 1"),
    "other xml": ('<?xml version="1.0"?><html/>', "not an SVG"),
    "no area": (svg(HALVES, 'width="0" height="5"'), "size of 0x5"),
    "vast": (svg(HALVES, 'width="90000" height="90000"'), "over the limit"),
    "blank": (svg("", ""), "give its <svg> a viewBox"),
    "deep": (svg("<g>" * 5000 + "</g>" * 5000), "over 100 deep"),
    "cycle": (svg('<g id="a"><use href="#a"/></g>'), "copies itself"),
    "copies": (svg('<rect id="g0"/>' + COPIES), "100,000 elements"),
    "entities": (f'<!DOCTYPE svg [<!ENTITY e0 "ha">{ENTITIES}]>' + svg("&e10;"), "well-formed"),
    "outer entity": ('<!DOCTYPE svg [<!ENTITY e SYSTEM "a.txt">]>' + svg("&e;"), "well-formed"),
    "variables": (
        square('fill="var(--a)"', f"*{{--a:{'var(--b)' * 900};--b:{'b' * 20_000}}}"),
        "CSS variables",
    ),
    "packed spaces": (gzip.compress(b" " * 17_000_000, 1), "16,000,000 bytes"),
    "packed badly": (gzip.compress(PLAIN.encode())[:-20], "truncated or damaged"),
    "holds a vast png": (svg(image_of(embedded("png", huge_png()))), "embedded.*over the limit"),
}


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_one_is_a_clear_error(fault):
    content, message = BAD[fault]
    with pytest.raises(VerletError, match=rf"(?=.*a\.svg).*{message}"):
        read_still(saved(content))
