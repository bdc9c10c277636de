"""The options that say which part of a source a render shows, and how its files are made."""

from fractions import Fraction
from typing import Annotated, TypedDict

from verletcli import limits, values
from verletcli.errors import VerletError, quoted
from verletcli.options.declarations import Checked, CliFlag, Option, declarations
from verletcli.values import Number, PathLike


def _caption(value: object, what: str) -> list[str]:
    from verletcli.drawing.text_layout import typed_lines

    if not isinstance(value, str):
        raise VerletError(f"{what} must be text, not {quoted(value)}")
    limits.refuse_over(len(value), limits.CAPTION, f"characters in {what}", "shorten it")
    if not (lines := typed_lines(value)):
        raise VerletError(f"{what} is blank; give it some words, or leave it out")
    return lines


class RenderOptions(TypedDict, total=False):
    """The keywords that say which part of a source a render shows, and how its files are made.

    Each is the command line's option of the same name. None means that it is not given.
    """

    sheet: Annotated[
        PathLike | None,
        Option(values.png_path, CliFlag("Also write a contact sheet.", "PATH.png", kind="path")),
    ]
    """The path of a PNG to write as well, with 12 of the frames on a contact sheet."""
    at: Annotated[Number | None, Option(values.instant, CliFlag("The time of a .png still.", "S"))]
    """The time that a still shows, in seconds. The default is `start`."""
    start: Annotated[
        Number | None,
        Option(
            values.instant, CliFlag("Begin this far in. [default: 0]", "S"), default=Fraction(0)
        ),
    ]
    """The time in the source at which the clip begins, in seconds."""
    duration: Annotated[
        Number | None,
        Option(
            values.seconds,
            CliFlag("How much of the source to show. [default: its own length]", "S"),
            saved=True,
        ),
    ]
    """How many seconds of the source to show. The default is the rest of a file. For a board it is
    its own length and for a page 4, or until 1 s after a longer script ends."""
    fps: Annotated[
        Number | None,
        Option(
            values.frame_rate, CliFlag("Frames a second. [default: 30]", "N"), default=Fraction(30)
        ),
    ]
    """The clip's frames a second."""
    speed: Annotated[
        Number | None,
        Option(
            values.number_in(0.01, 100),
            CliFlag("0.5 is slow motion, and twice as long. [default: 1]", "X"),
            default=Fraction(1),
        ),
    ]
    """How fast the source plays. 0.5 is slow motion, and makes the clip twice as long."""
    loop: Annotated[
        int | str | None,
        Option(
            values.whole_in(0, 0xFFFF),
            CliFlag("Times to play. [default: 0, for ever]", "N"),
            default=0,
        ),
    ]
    """How many times a GIF, APNG or WebP plays. The default, 0, is for ever."""
    seamless: Annotated[
        bool | None,
        Option(
            values.truth,
            CliFlag("Cut or crossfade so that it loops with no jump.", kind="switch"),
            default=False,
        ),
    ]
    """Whether to cut or fade the clip so that its end leads into its start."""
    max_size: Annotated[
        int | str | None,
        Option(
            values.byte_count,
            CliFlag("Lower colours, rate and size until the GIF fits, as in 2MB.", "SIZE"),
        ),
    ]
    """The largest that a GIF may be, as a number of bytes or as text such as "2MB". Its colours,
    frame rate and size are lowered in that order until it fits. A MB is 1,000,000 bytes."""
    quality: Annotated[
        int | str | None,
        Option(values.whole_in(1, 100), CliFlag("For video; it also makes a WebP lossy.", "1-100")),
    ]
    """The quality of a video or a WebP, from 1 to 100. Without it, a WebP is lossless."""
    caption: Annotated[
        str | None,
        Option(
            _caption,
            CliFlag("Words to show at the bottom of every frame; \\n breaks a line.", "TEXT"),
        ),
    ]
    """Words to show on a dark plate over the bottom of every frame. They are wrapped, and set
    smaller if they would cover more than 30% of the height."""
    sound: Annotated[
        bool | None,
        Option(
            values.truth,
            CliFlag("Give an MP4 or a WebM the sound of a board's hits.", kind="switch"),
            default=False,
            saved=True,
        ),
    ]
    """Whether to give each MP4 and WebM a track, with the sound of a board's hits and of whatever
    its `Speaker` plays."""


class RenderRequest(Checked):
    """A render's own options, checked."""

    declared = declarations(RenderOptions)
