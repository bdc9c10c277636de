"""Splits a line into runs of one direction, one script and one font, as HarfBuzz needs them."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, chain, groupby
from typing import NamedTuple, TypeVar

import uharfbuzz as hb  # type: ignore[import-untyped]

from verletcli.drawing.faces import Face, face_of, with_fallbacks
from verletcli.drawing.fonts import FontKey

_RIGHT_TO_LEFT = {"R", "AL", "AN", "RLE", "RLO", "RLI"}

Trait = TypeVar("Trait")


class Run(NamedTuple):
    start: int
    stop: int
    # Of embedding, in Unicode's bidirectional algorithm. An odd one reads from right to left.
    level: int
    script: str
    face: Face


def runs_of(line: str, font: FontKey | None) -> list[Run]:
    """In the order in which they are seen, from left to right."""
    scripts = _scripts(line)
    faces: list[Face] = []
    for start, stop, script in _stretches(scripts):
        faces += _faces(line[start:stop], script, font)
    traits = list(zip(_levels(line), scripts, faces, strict=True))
    return _reordered([Run(start, stop, *same) for start, stop, same in _stretches(traits)])


def visible(text: str) -> str:
    """Without the spaces, joiners and selectors, for which a font needs no ink."""
    return "".join(
        character
        for character in text
        if unicodedata.category(character)[0] != "Z"
        and unicodedata.category(character) not in ("Cc", "Cf")
        and "VARIATION SELECTOR" not in unicodedata.name(character, "")
    )


def _stretches(values: list[Trait]) -> Iterator[tuple[int, int, Trait]]:
    start = 0
    for value, same in groupby(values):
        stop = start + len(list(same))
        yield start, stop, value
        start = stop


def _levels(line: str) -> list[int]:
    if _RIGHT_TO_LEFT.isdisjoint(map(unicodedata.bidirectional, line)):
        return [0] * len(line)
    from bidi import get_display  # type: ignore[import-untyped]

    # The library gives its levels only as text, with one for each byte of UTF-8.
    encodable = line.encode(errors="replace").decode()
    listed = get_display(encodable, debug=True).rpartition("levels:")[2]
    levels = re.findall(r"\d+", listed.partition("]")[0])
    ends = accumulate(len(character.encode()) for character in encodable)
    return [int(levels[end - 1]) for end in ends]


def _reordered(runs: list[Run]) -> list[Run]:
    """From the deepest level to 1, each stretch at that level or deeper is reversed."""
    for level in range(max((run.level for run in runs), default=0), 0, -1):
        for start, stop, is_deep in _stretches([run.level >= level for run in runs]):
            if is_deep:
                runs[start:stop] = reversed(runs[start:stop])
    return runs


def _scripts(line: str) -> list[str]:
    """Digits, spaces and marks belong to the script before them, or else to the first."""
    own = list(map(_script, line))
    first = next(filter(None, own), "Latn")
    return list(accumulate(own, lambda before, script: script or before, initial=first))[1:]


@lru_cache(maxsize=4096)
def _script(character: str) -> str:
    buffer = hb.Buffer()
    buffer.add_codepoints([ord(character)])
    buffer.guess_segment_properties()
    return buffer.script or ""


def _faces(text: str, script: str, font: FontKey | None) -> list[Face]:
    """The face for each character of some text in one script."""
    letters = "".join(filter(str.isalpha, text))
    # A font with a stray letter of an alphabet, such as π, does not get to set part of a word.
    alphabet = None if script == "Latn" else _first_with(letters, with_fallbacks(font))
    faces: list[Face] = []
    for grapheme in _graphemes(text):
        is_in_phrase = grapheme[0].isalpha() or (
            grapheme == " " and faces[-1:] == [alphabet] and text[len(faces) + 1 :][:1].isalpha()
        )
        preferred = [alphabet] if alphabet and is_in_phrase else []
        found = _first_with(grapheme, chain(preferred, with_fallbacks(font)))
        # A letter is worth drawing without its mark. And some fonts' placeholders are blank.
        found = found or _first_with(grapheme[0], with_fallbacks(font)) or face_of(None)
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


def _first_with(text: str, faces: Iterator[Face]) -> Face | None:
    # HarfBuzz composes or takes apart accented letters, to suit the font.
    forms = {unicodedata.normalize(form, visible(text)) for form in ("NFC", "NFD")}
    return next((face for face in faces if any(map(face.has, forms))), None)
