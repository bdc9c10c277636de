"""Shapes a line with HarfBuzz: kerning, ligatures, joining, marks and direction."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from pathlib import Path

import uharfbuzz as hb  # type: ignore[import-untyped]

from verletcli.drawing.clusters import Cluster, Glyph, Ink, Slot, ink_of
from verletcli.drawing.contours import has_outline
from verletcli.drawing.faces import face_of
from verletcli.drawing.fonts import Font, FontKey, key_of
from verletcli.drawing.missing import notice_missing
from verletcli.drawing.runs import Run, runs_of, visible
from verletcli.errors import VerletError, named_characters

# The number of the glyph that a font draws for a character that it lacks.
_PLACEHOLDER = 0


@lru_cache(maxsize=4096)
def shaped(line: str, font: FontKey | None) -> tuple[Slot, ...]:
    """Its clusters, from left to right."""
    baseline = face_of(font).baseline
    return tuple(each for run in runs_of(line, font) for each in _clusters(line, run, baseline))


@lru_cache(maxsize=4096)
def ink_alone(character: str, font: FontKey | None) -> Ink:
    return tuple(glyph for slot in shaped(character, font) for glyph in ink_of(slot.cluster))


def _clusters(line: str, run: Run, baseline: float) -> Iterator[Slot]:
    buffer, em = hb.Buffer(), run.face.units_an_em
    # The whole line, so that a letter at the end of the run joins its neighbour.
    points = [ord(" " if character == "\t" else character) for character in line]
    buffer.add_codepoints(points, run.start, run.stop - run.start)
    # Left to itself, HarfBuzz would take the language from the machine's locale.
    buffer.direction, buffer.language = "rtl" if run.level % 2 else "ltr", "und"
    buffer.script = run.script
    hb.shape(run.face.shaper, buffer)
    infos = buffer.glyph_infos
    ends = dict(pairwise((*sorted({info.cluster for info in infos}), run.stop)))
    placed = zip(infos, buffer.glyph_positions or (), strict=True)
    for start, members in groupby(placed, lambda pair: pair[0].cluster):
        text, pen, origins = line[start : ends[start]], 0, []
        for info, position in members:
            origins.append((info.codepoint, pen + position.x_offset, position.y_offset))
            pen += position.x_advance
        ink = tuple(
            Glyph(run.face.key, number, (x - pen / 2) / em, baseline - y / em)
            for number, x, y in origins
            if has_outline(run.face.key, number) and (number or visible(text))
        )
        if not ink and visible(text) and run.face.is_in_colour:
            raise VerletError(
                f"{run.face.file.name} is a colour font, which keeps "
                f"{named_characters(visible(text))} as a picture with no outline; "
                "use a font of outlines, such as Noto Emoji, or a Sprite"
            )
        yield Slot(Cluster(text, ink), start, pen / em)


def warn_of_missing(
    text: str | Sequence[Cluster], font: Path | Font | None, remedy: str = "choose another font"
) -> None:
    if isinstance(text, str):
        # The built-in font has all of ASCII.
        missing = _missing_in(text, key_of(font)) if font or not text.isascii() else ""
    else:
        missing = _missing(text)
    if missing:
        notice_missing(missing, remedy)


@lru_cache(maxsize=256)
def _missing_in(text: str, font: FontKey | None) -> str:
    return _missing([slot.cluster for line in text.split("\n") for slot in shaped(line, font)])


def _missing(clusters: Sequence[Cluster]) -> str:
    """The characters that come out as a placeholder, or as nothing at all."""
    missing: set[str] = set()
    for cluster in clusters:
        if not (ink := ink_of(cluster)):
            missing.update(visible(cluster.text))
        elif any(glyph.number == _PLACEHOLDER for glyph in ink):
            face = face_of(ink[0].font)
            missing.update(each for each in visible(cluster.text) if not face.has(each))
    return "".join(sorted(missing))
