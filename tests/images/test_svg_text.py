"""The faces in which the live text of an SVG is drawn."""

import base64
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from fonts import NOTO, box_font
from fontTools.ttLib import TTFont, newTable
from helpers import simulation

from verletcli import VerletError, VerletWarning
from verletcli.images.image_files import svg_at
from verletcli.kit import Cutout

FULL, HALF = [(0, 0, 1000, 1000)], [(0, 0, 1000, 500)]


def saved(content):
    file = Path(f"{len(list(Path().glob('*.svg')))}.svg").resolve()
    size = 'width="200" height="60" font-size="20"'
    file.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{content}</svg>', "utf-8")
    return file


def ink(content, *fonts):
    svg = svg_at(saved(content), tuple((font, 0) for font in fonts))
    return svg.draw(svg.size)[..., 3] / 255


def text(family, weight=400, style="normal", words="Forge", y=40):
    font = f'font-family="{family}" font-weight="{weight}" font-style="{style}"'
    return f'<text y="{y}" {font}>{words}</text>'


def named(file, name, boxes):
    font = TTFont(BytesIO(box_font(file, {"A": boxes}).read_bytes()))
    font["name"] = newTable("name")
    font["name"].names = []
    font["name"].setName(name, 6, 3, 1, 0x409)
    font.save(file)
    return Path(file).resolve()


@pytest.mark.parametrize(
    ("family", "same"),
    [
        ("Arial", ("sans-serif",)),
        ("Montserrat-SemiBold, Montserrat", ("sans-serif", 600)),
        ("Helvetica-BoldOblique", ("sans-serif", 700, "italic")),
        ("'Arial Black'", ("sans-serif", 900)),
        ("Unheard", ("sans-serif",)),
        ("Unheard, serif", ("serif",)),
        ("Georgia", ("serif",)),
        ("TimesNewRomanPS-BoldItalicMT", ("serif", 700, "italic")),
        ("'DejaVu Sans Mono'", ("monospace",)),
        ("Courier-Bold", ("monospace", "bold")),
    ],
)
def test_a_well_known_name_keeps_its_kind_weight_and_slant(family, same):
    with pytest.warns(VerletWarning, match="was replaced with.*--set font="):
        assert np.array_equal(ink(text(family)), ink(text(*same)))


def test_kinds_slants_and_weights_all_differ():
    kinds = ("sans-serif", "serif", "monospace")
    drawn = {ink(text(k, 400, s)).tobytes() for k in kinds for s in ("normal", "italic")}
    assert len(drawn) == 6
    for kind in kinds[:2]:
        assert all(np.diff([ink(text(kind, weight)).sum() for weight in range(200, 901, 100)]) > 0)


def test_a_font_is_inherited_through_a_use():
    copied = '<defs><text id="a" y="40">Forge</text></defs><use href="#a" font-family="monospace"/>'
    assert np.array_equal(ink(copied), ink(text("monospace")))


def test_given_fonts_set_the_text_that_names_them_or_else_the_rest():
    full, half = named("a.ttf", "Brand-Bold", FULL), named("b.otf", "Other", HALF)
    both = text("Brand-Bold, Brand", words="A", y=20) + text("Unheard", words="A")
    drawn = ink(both, half, full)
    assert (drawn[:20].sum(), drawn[20:].sum()) == (400, 200)


def test_a_given_variable_font_takes_the_texts_weight():
    assert np.array_equal(ink(text("Unheard", 800), NOTO), ink(text("sans-serif", 800)))


def test_the_logo_takes_a_font_and_notices_it():
    font = box_font("a.ttf", {"A": HALF})
    image = saved(text("Unheard", words="A"))
    run = simulation("logo", set={"image": image, "font": font})
    run.display_list()
    assert run.board.cutout.size[0] / run.board.cutout.size[1] == pytest.approx(2, rel=0.02)
    assert font in run.files
    with pytest.raises(VerletError, match="as a font"):
        Cutout(image, (0, 0), 10, font=image)


def test_a_variable_font_that_is_light_by_default_can_be_regular():
    assert ink(text("Rubik", 300)).sum() < ink(text("Rubik", 400)).sum()


def font_face(boxes, weight, flavour):
    font, packed = TTFont(box_font("embedded.ttf", {"A": boxes})), BytesIO()
    font.flavor = flavour
    font.save(packed)
    source = f"url(data:font/woff2;base64,{base64.b64encode(packed.getvalue()).decode()})"
    return f"@font-face{{font-family:'My Brand';font-weight:{weight};src:local(x),{source}}}"


def test_an_embedded_font_is_used_at_its_weight():
    rules = f"<style>{font_face(HALF, 'normal', 'woff2')}{font_face(FULL, 700, None)}</style>"
    assert ink(rules + text("'My Brand', serif", 400, words="A")).sum() == 200
    assert ink(rules + text("'My Brand', serif", "bold", words="A")).sum() == 400


def test_a_damaged_embedded_font_gives_way_with_a_warning():
    rule = "<style>@font-face{font-family:Mine;src:url(data:font/ttf;base64,AAAA)}</style>"
    with pytest.warns(VerletWarning, match="'Mine' was replaced with Source Serif 4"):
        assert np.array_equal(ink(rule + text("Mine, serif")), ink(text("serif")))


def test_a_style_sheet_sets_the_face():
    styled = '<style>.a{font:italic 700 20px monospace}</style><text class="a" y="40">Forge</text>'
    assert np.array_equal(ink(styled), ink(text("monospace", 700, "italic")))
