"""The options that say which part of a source a render shows, and how its files are made."""

from fractions import Fraction
from typing import Annotated, TypedDict

from verletcli.checks import values
from verletcli.checks.values import Number, PathLike
from verletcli.options.declaring import Checked, Option, declarations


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


class Request(Checked):
    declared = declarations(RenderOptions)
