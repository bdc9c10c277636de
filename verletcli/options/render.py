"""The options that say which part of a source a render shows, and how its files are made."""

from fractions import Fraction
from typing import Annotated, TypedDict

from verletcli import limits, values
from verletcli.drawing.text_layout import typed_lines
from verletcli.errors import VerletError, quoted
from verletcli.options.declarations import Checked, Option, declarations
from verletcli.values import Number, PathLike


def _caption(value: object, what: str) -> list[str]:
    if not isinstance(value, str):
        raise VerletError(f"{what} must be text, not {quoted(value)}")
    limits.refuse_over(len(value), limits.CAPTION, f"characters in {what}", "shorten it")
    if not (lines := typed_lines(value)):
        raise VerletError(f"{what} is blank; give it some words, or leave it out")
    return lines


class RenderOptions(TypedDict, total=False):
    """`verletcli.render` describes each of them."""

    sheet: Annotated[PathLike | None, Option(values.png_path)]
    at: Annotated[Number | None, Option(values.instant)]
    start: Annotated[Number | None, Option(values.instant, Fraction(0))]
    duration: Annotated[Number | None, Option(values.seconds)]
    fps: Annotated[Number | None, Option(values.frame_rate, Fraction(30))]
    speed: Annotated[Number | None, Option(values.number_in(0.01, 100), Fraction(1))]
    loop: Annotated[int | str | None, Option(values.whole_in(0, 0xFFFF), 0)]
    quality: Annotated[int | str | None, Option(values.whole_in(1, 100))]
    seamless: Annotated[bool | None, Option(values.truth, False)]
    max_size: Annotated[int | str | None, Option(values.byte_count)]
    caption: Annotated[str | None, Option(_caption)]
    sound: Annotated[bool | None, Option(values.truth, False)]


class RenderRequest(Checked):
    declared = declarations(RenderOptions)
