"""Shapes text with HarfBuzz: fonts, fallbacks, direction, kerning, ligatures and glyph outlines.

A line is split into runs of one direction, one script and one font, as HarfBuzz needs, and each run
is shaped into clusters. No system font is ever used, so that text is the same on every machine.

Each character comes from the first given font that has it. The first font sets the baseline, and a
later variable font follows its weight. A character that they all lack comes from the first of these
bundled fonts that has it, at the nearest weight:

| fallback | what it covers |
|---|---|
| Fira Code | Greek, Cyrillic, and signs such as → √ ≈ ∑ ∫ ∇ ⊥ |
| Rubik | Hebrew and Arabic |
| Noto Sans | Devanagari, subscripts, ℏ and rarer Latin letters |

Each line takes its direction from its first letter. The curtain keeps one character to a knot, so
it puts Hebrew and Arabic in the right order, but does not join letters or stack marks.

Reference: Fonts and shaping
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, groupby, pairwise
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import uharfbuzz as hb  # type: ignore[import-untyped]

from verletcli.drawing.fonts import (
    Cluster,
    ClusterGlyphs,
    FontKey,
    FontLike,
    FontStack,
    Glyph,
    ShapedCluster,
    key_of,
    notice_missing,
)
from verletcli.errors import VerletError, named_characters
from verletcli.images.typefaces import BUILT_IN, FALLBACKS, file_of, read_font
from verletcli.maths.portable import Floats

_Point = tuple[float, float]
# In pixels: how far a straight piece may stray from its curve.
_FLATNESS = 0.02
_FEWEST_PIECES, _MOST_PIECES = 2, 256

_RIGHT_TO_LEFT = {"R", "AL", "AN", "RLE", "RLO", "RLI"}

_Trait = TypeVar("_Trait")

# The glyph .notdef, which a font draws for a character that it lacks.
_PLACEHOLDER = 0


class _Face:
    """An open font. Its lengths are in ems, with y downward."""

    def __init__(self, key: FontKey) -> None:
        self.key, self.file = key, Path(key[0])
        self._tables = hb.Face(hb.Blob(read_font(self.file)))
        if not self._tables.glyph_count:
            raise VerletError(f"cannot use {self.file} as a font; give a TTF, OTF or WOFF")
        self.shaper, self.units_an_em = hb.Font(self._tables), self._tables.upem
        self.axes = {axis.tag: (axis.min_value, axis.max_value) for axis in self._tables.axis_infos}
        self.shaper.set_variations(dict(key[2]))
        ascent, descent, _ = self.shaper.get_font_extents("ltr")
        # The baseline's distance below the middle of a line.
        self.baseline: float = (ascent + descent) / 2 / self.units_an_em

    def check_axis(self, tag: str, value: float) -> None:
        if tag not in self.axes:
            has = f"it has {', '.join(self.axes)}" if self.axes else "it is not a variable font"
            raise VerletError(f"the font {self.file.name} has no axis {tag}; {has}")
        low, high = self.axes[tag]
        if not low <= value <= high:
            raise VerletError(
                f"the axis {tag} of {self.file.name} runs from {low:g} to {high:g}, not {value:g}"
            )

    @property
    def weight(self) -> float:
        return float(self.shaper.get_style_value(hb.StyleTag.WEIGHT))

    @property
    def is_in_colour(self) -> bool:
        return not {"CBDT", "sbix", "COLR", "SVG "}.isdisjoint(self._tables.table_tags)

    def has(self, characters: str) -> bool:
        return all(self.shaper.get_nominal_glyph(ord(character)) for character in characters)


class _TextRun(NamedTuple):
    start: int
    stop: int
    # The embedding level of Unicode's bidirectional algorithm. An odd one reads from right to left.
    level: int
    script: str
    face: _Face


@lru_cache(maxsize=4096)
def shaped(line: str, font: FontStack) -> tuple[ShapedCluster, ...]:
    """Shapes a line into its clusters, from left to right."""
    baseline = next(_with_fallbacks(font)).baseline
    return tuple(each for run in _runs_of(line, font) for each in _clusters(line, run, baseline))


@lru_cache(maxsize=4096)
def glyphs_alone(character: str, font: FontStack) -> ClusterGlyphs:
    """The glyphs of a character in its isolated form."""
    return tuple(glyph for each in shaped(character, font) for glyph in each.cluster.glyphs)


def rings_of(glyphs: ClusterGlyphs, size: float) -> list[Floats]:
    """A cluster's contours as rings of points about its centre, for type `size` pixels high.

    The rings may overlap, and are filled by the non-zero winding rule.
    """
    # Rounded up to a power of two, so that a zoom flattens each glyph only a few times.
    detail = math.frexp(size)[1]
    return [
        (ring + np.array((glyph.x, glyph.y))) * size
        for glyph in glyphs
        for ring in _flattened(glyph.font, glyph.number, detail)
    ]


def warn_of_missing(
    text: str | Sequence[Cluster],
    font: FontLike,
    remedy: str = (
        "add a font that has them: font takes several files, tried in order, "
        "as in --set font=a.ttf,b.ttf or font=[a, b]"
    ),
) -> None:
    """Warns of the characters of a text that none of its fonts and no fallback has."""
    if isinstance(text, str):
        # The built-in font has all of ASCII.
        missing = missing_in(text, key_of(font)) if font or not text.isascii() else ""
    else:
        missing = _missing(text)
    if missing:
        notice_missing(missing, remedy)


def _clusters(line: str, run: _TextRun, baseline: float) -> Iterator[ShapedCluster]:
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
        glyphs = tuple(
            Glyph(run.face.key, number, (x - pen / 2) / em, baseline - y / em)
            for number, x, y in origins
            if _has_outline(run.face.key, number) and (number or _visible(text))
        )
        if not glyphs and _visible(text) and run.face.is_in_colour:
            raise VerletError(
                f"{run.face.file.name} is a colour font, which keeps "
                f"{named_characters(_visible(text))} as a picture with no outline; "
                "use a font of outlines, such as Noto Emoji, or a Sprite"
            )
        yield ShapedCluster(Cluster(text, glyphs), start, pen / em)


@lru_cache(maxsize=256)
def missing_in(text: str, font: FontStack) -> str:
    return _missing([each.cluster for line in text.split("\n") for each in shaped(line, font)])


def _missing(clusters: Sequence[Cluster]) -> str:
    """The characters that come out as a placeholder, or as nothing at all."""
    missing: set[str] = set()
    for cluster in clusters:
        if not (glyphs := cluster.glyphs):
            missing.update(_visible(cluster.text))
        elif any(glyph.number == _PLACEHOLDER for glyph in glyphs):
            face = face_of(glyphs[0].font)
            missing.update(each for each in _visible(cluster.text) if not face.has(each))
    return "".join(sorted(missing))


def face_of(key: FontKey | None) -> _Face:
    return _opened(key or _bundled(*BUILT_IN))


def _with_fallbacks(font: FontStack) -> Iterator[_Face]:
    """Yields the fonts, and then opens each bundled fallback at the nearest weight that it has."""
    yield from (given := _given_faces(font))
    for package, name in FALLBACKS:
        yield _nearest(_bundled(package, name), {"wght": given[0].weight})


@lru_cache(maxsize=64)
def _given_faces(font: FontStack) -> list[_Face]:
    """Opens the fonts. Those after the first follow its weight, unless they have their own."""
    plain = [_opened((file, modified, ())) for file, modified, _ in font]
    for tag, value in dict.fromkeys(setting for key in font for setting in key[2]):
        # A setting must suit the first of its files that has the axis. The rest do what they can.
        own = [face for face, key in zip(plain, font, strict=True) if (tag, value) in key[2]]
        next((face for face in own if tag in face.axes), own[0]).check_axis(tag, value)
    first = _nearest(font[0], {}) if font else face_of(None)
    return [first, *(_nearest(key, {"wght": first.weight}) for key in font[1:])]


def _nearest(key: FontKey, defaults: dict[str, float]) -> _Face:
    """Opens a font as near to its settings as its axes go."""
    file, modified, settings = key
    axes = _opened((file, modified, ())).axes
    reached = tuple(
        (tag, min(max(value, axes[tag][0]), axes[tag][1]))
        for tag, value in (defaults | dict(settings)).items()
        if tag in axes
    )
    return _opened((file, modified, reached))


@lru_cache(maxsize=64)
def _opened(key: FontKey) -> _Face:
    return _Face(key)


def _bundled(package: str, name: str) -> FontKey:
    return str(file_of(package, name)), 0, ()


@lru_cache(maxsize=4096)
def _has_outline(font: FontKey, number: int) -> bool:
    return bool(_contours(font, number))


@lru_cache(maxsize=1024)
def _flattened(font: FontKey, number: int, detail: int) -> list[Floats]:
    em = face_of(font).units_an_em
    flatness = math.ldexp(_FLATNESS * em, -detail)
    return [
        np.array([point for segment in contour for point in _along(segment, flatness)]) / (em, -em)
        for contour in _contours(font, number)
    ]


def _along(segment: list[_Point], flatness: float) -> list[_Point]:
    """Flattens a line or a Bézier curve into points, up to its end but without it."""
    if len(segment) == 2:
        return segment[:1]
    if len(segment) == 3:
        start, (x, y), end = segment
        thirds = [((2 * x + near_x) / 3, (2 * y + near_y) / 3) for near_x, near_y in (start, end)]
        segment = [start, *thirds, end]
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = segment
    # Wang's bound on the pieces that are needed, from the second differences.
    bend = max(
        abs(x0 - 2 * x1 + x2) + abs(y0 - 2 * y1 + y2), abs(x1 - 2 * x2 + x3) + abs(y1 - 2 * y2 + y3)
    )
    count = min(max(math.ceil(math.sqrt(0.75 * bend / flatness)), _FEWEST_PIECES), _MOST_PIECES)
    points = []
    for step in range(count):
        t, s = step / count, 1 - step / count
        a, b, c, d = s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t
        points.append((a * x0 + b * x1 + c * x2 + d * x3, a * y0 + b * y1 + c * y2 + d * y3))
    return points


@lru_cache(maxsize=1024)
def _contours(font: FontKey, number: int) -> list[list[list[_Point]]]:
    pen = _Pen()
    face_of(font).shaper.draw_glyph_with_pen(number, pen)
    return [contour for contour in pen.contours if len(contour) > 1]


class _Pen:
    """Keeps each contour's segments, each as its start, its control points and its end."""

    def __init__(self) -> None:
        self.contours: list[list[list[_Point]]] = []
        self._at = 0.0, 0.0

    def moveTo(self, point: _Point) -> None:
        self.contours.append([])
        self._at = _snapped(point)

    def curveTo(self, *points: _Point) -> None:
        segment = [self._at, *map(_snapped, points)]
        self.contours[-1].append(segment)
        self._at = segment[-1]

    lineTo = qCurveTo = curveTo

    def closePath(self) -> None:
        """HarfBuzz has already drawn the line back to the start."""


def _snapped(point: _Point) -> _Point:
    """Rounds to half a font unit, since a variable font's last bits depend on HarfBuzz's build.

    The rounding thresholds avoid the quarters, where many points lie exactly.
    """
    return math.floor(2 * point[0] + 0.53) / 2, math.floor(2 * point[1] + 0.53) / 2


def _runs_of(line: str, font: FontStack) -> list[_TextRun]:
    """Splits a line into runs, in visual order from left to right."""
    scripts = _scripts(line)
    faces: list[_Face] = []
    for start, stop, script in _equal_stretches(scripts):
        faces += _faces(line[start:stop], script, font)
    traits = list(zip(_levels(line), scripts, faces, strict=True))
    return _reordered(
        [_TextRun(start, stop, *same) for start, stop, same in _equal_stretches(traits)]
    )


def _visible(text: str) -> str:
    """The text without its spaces, joiners and selectors, for which a font needs no outline."""
    return "".join(
        character
        for character in text
        if unicodedata.category(character)[0] != "Z"
        and unicodedata.category(character) not in ("Cc", "Cf")
        and "VARIATION SELECTOR" not in unicodedata.name(character, "")
    )


def _equal_stretches(values: list[_Trait]) -> Iterator[tuple[int, int, _Trait]]:
    start = 0
    for value, same in groupby(values):
        stop = start + len(list(same))
        yield start, stop, value
        start = stop


def _levels(line: str) -> list[int]:
    """The bidirectional embedding level of each character."""
    if _RIGHT_TO_LEFT.isdisjoint(map(unicodedata.bidirectional, line)):
        return [0] * len(line)
    from bidi import get_display  # type: ignore[import-untyped]

    # The library gives its levels only as text, with one for each byte of UTF-8.
    encodable = line.encode(errors="replace").decode()
    listed = get_display(encodable, debug=True).rpartition("levels:")[2]
    levels = re.findall(r"\d+", listed.partition("]")[0])
    ends = accumulate(len(character.encode()) for character in encodable)
    return [int(levels[end - 1]) for end in ends]


def _reordered(runs: list[_TextRun]) -> list[_TextRun]:
    """Puts runs in visual order, by reversing each stretch at a level or deeper, deepest first."""
    for level in range(max((run.level for run in runs), default=0), 0, -1):
        for start, stop, is_deep in _equal_stretches([run.level >= level for run in runs]):
            if is_deep:
                runs[start:stop] = reversed(runs[start:stop])
    return runs


def _scripts(line: str) -> list[str]:
    """Each character's script. Digits, spaces and marks take the one before, or else the first."""
    own = list(map(_script, line))
    first = next(filter(None, own), "Latn")
    return list(accumulate(own, lambda before, script: script or before, initial=first))[1:]


@lru_cache(maxsize=4096)
def _script(character: str) -> str:
    buffer = hb.Buffer()
    buffer.add_codepoints([ord(character)])
    buffer.guess_segment_properties()
    return buffer.script or ""


def _faces(text: str, script: str, font: FontStack) -> list[_Face]:
    """The face for each character of some text in one script."""
    letters = "".join(filter(str.isalpha, text))
    # A font with a stray letter of an alphabet, such as π, does not get to set part of a word.
    alphabet = None if script == "Latn" else _first_with(letters, _with_fallbacks(font))
    faces: list[_Face] = []
    for grapheme in _graphemes(text):
        is_in_phrase = grapheme[0].isalpha() or (
            grapheme == " " and faces[-1:] == [alphabet] and text[len(faces) + 1 :][:1].isalpha()
        )
        preferred = [alphabet] if alphabet and is_in_phrase else []
        found = _first_with(grapheme, chain(preferred, _with_fallbacks(font)))
        # A letter is worth drawing without its mark. And some fonts' placeholders are blank.
        found = found or _first_with(grapheme[0], _with_fallbacks(font)) or face_of(None)
        faces += [found] * len(grapheme)
    return faces


def _graphemes(text: str) -> list[str]:
    """Each character with the marks and joiners that follow it, which must share its font."""
    graphemes: list[str] = []
    for character in text:
        if graphemes and unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf"):
            graphemes[-1] += character
        else:
            graphemes.append(character)
    return graphemes


def _first_with(text: str, faces: Iterator[_Face]) -> _Face | None:
    # HarfBuzz composes or takes apart accented letters, to suit the font.
    forms = {unicodedata.normalize(form, _visible(text)) for form in ("NFC", "NFD")}
    return next((face for face in faces if any(map(face.has, forms))), None)
