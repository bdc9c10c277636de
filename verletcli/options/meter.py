"""The options that say when the meter takes its samples, what it counts, and what it demands."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Annotated, Self, TypedDict

from verletcli import limits, values
from verletcli.errors import VerletError
from verletcli.options.declarations import (
    FILE,
    FRAMES,
    Checked,
    CliFlag,
    Option,
    declarations,
    flag,
)
from verletcli.values import Box, BoxLike, Number

_PERCENT, _COUNT = values.number_in(0, 100), values.whole_in(0, 10**12)


class GateOptions(TypedDict, total=False):
    """Limits that a measurement must keep to. A figure equal to its limit passes."""

    min_area: Annotated[
        Number | None,
        Option(
            _PERCENT, CliFlag("Fail, with exit code 1, below this area.", "PCT"), golden="setting"
        ),
    ]
    """The least area, as a percentage."""
    max_area: Annotated[
        Number | None,
        Option(
            _PERCENT,
            CliFlag("Fail above this area. 0 means that no frame moves at all.", "PCT"),
            golden="setting",
        ),
    ]
    """The most area, as a percentage, counting every frame. 0 means that nothing may move."""
    min_moving: Annotated[
        int | str | None,
        Option(_COUNT, CliFlag("Fail with fewer moving gaps.", "N"), golden="setting"),
    ]
    """The fewest moving gaps."""
    max_moving: Annotated[
        int | str | None,
        Option(
            _COUNT,
            CliFlag("Fail with more moving gaps. 0 means that no frame moves at all.", "N"),
            golden="setting",
        ),
    ]
    """The most moving gaps, counting every frame. 0 means that nothing may move."""


class MeterOptions(GateOptions, total=False):
    """The keywords that say when the meter takes its samples, and what counts as a change.

    Each is the command line's option of the same name. None means that it is not given.
    """

    start: Annotated[
        Number | None,
        Option(
            values.instant, CliFlag("Begin this far in. [default: 0]", "S"), default=Fraction(0)
        ),
    ]
    """The time of the first sample, in seconds."""
    frames: Annotated[
        int | str | None,
        Option(
            values.whole_in(2, limits.FRAMES),
            CliFlag("Samples to take. [default: 24; all of a file]", "N"),
        ),
    ]
    """How many samples to take. By default it is 24, or as many as a file holds."""
    duration: Annotated[
        Number | None, Option(values.seconds, CliFlag("The window, in place of --frames.", "S"))
    ]
    """The length of the window in seconds, in place of `frames`."""
    gap: Annotated[
        Number | None,
        Option(
            values.seconds,
            CliFlag("Time between samples. [default: 0.1]", "S"),
            default=Fraction(1, 10),
        ),
    ]
    """The seconds between samples."""
    threshold: Annotated[
        int | str | None,
        Option(
            values.whole_in(0, 255),
            CliFlag("A pixel has changed if it differs by more. [default: 16]", "N"),
            default=16,
        ),
    ]
    """A pixel has changed if it differs by more than this."""
    noise: Annotated[
        Number | None,
        Option(
            _PERCENT,
            CliFlag("A gap is moving if more pixels changed. [default: 0]", "PCT"),
            default=Fraction(0),
        ),
    ]
    """A gap is moving if more than this percentage of its pixels changed."""
    ignore: Annotated[
        Sequence[BoxLike] | None,
        Option(
            values.regions,
            CliFlag("Leave this box out, or on a page @SELECTOR; repeats.", "X,Y,W,H", kind="list"),
            default=(),
        ),
    ]
    """Boxes to count as unchanged, each as x, y, width and height, or on a page "@selector"."""
    fps: Annotated[
        Number | None,
        Option(
            values.frame_rate,
            CliFlag("The rate of a folder of frames.", "N"),
            sources=(FILE, FRAMES),
        ),
    ]
    """The rate of frames that have no timing of their own."""
    every_frame: Annotated[
        bool | None,
        Option(
            values.truth,
            CliFlag("Compare a file's stored frames, rather than sample by time.", kind="switch"),
            default=False,
            sources=(FILE, FRAMES),
        ),
    ]
    """Whether to compare a file's stored frames, rather than sample it by time."""


class SamplingOptions(Checked):
    """What the meter's options and an audit's share: `ignore` and `fps`."""

    def at_rate_of(self, frames: object) -> Self:
        """These options with the rate of frames that know their own, as a `Clip` does."""
        if self.fps or not hasattr(frames, "fps"):
            return self
        return self.changed(fps=values.frame_rate(frames.fps, "--fps"))

    @property
    def ignored_boxes(self) -> list[Box]:
        return [region for region in self.ignore if isinstance(region, Box)]

    @property
    def ignored_selectors(self) -> list[str]:
        return [region[1:] for region in self.ignore if isinstance(region, str)]


class MeterSettings(SamplingOptions):
    """The options of the meter and its gates, checked. `split_settings` makes them."""

    declared = declarations(MeterOptions)

    @property
    def gates(self) -> dict[str, Fraction]:
        """The limit of each gate that was given."""
        return {
            name: getattr(self, name) for name in GateOptions.__annotations__ if name in self.given
        }

    @property
    def has_upper_gate(self) -> bool:
        """Whether a maximum was given, which is judged on every frame and not only on samples."""
        return self.max_area is not None or self.max_moving is not None

    def asked_samples(self) -> int | None:
        """The number of samples that `duration` or `frames` asks for, if either was given."""
        count: int | None = self.duration // self.gap + 1 if self.duration else self.frames
        return count

    def refuse_times_for_stills(self, name: str) -> None:
        if timed := self.given & {"start", "duration", "gap"}:
            raise VerletError(
                f"{flag(min(timed))} needs timing, which {name} lacks; give it with --fps"
            )


def split_settings(options: Mapping[str, object]) -> tuple[MeterSettings, dict[str, object]]:
    """The meter's options, checked, and the others."""
    settings, rest = MeterSettings.split(options)
    if settings.duration and settings.frames:
        raise VerletError("--duration and --frames both set the window; give only one")
    if settings.every_frame and "gap" in settings.given:
        raise VerletError("--gap does not apply with --every-frame; give only one")
    for figure in ("area", "moving"):
        least = settings.gates.get(f"min_{figure}", 0)
        if least > settings.gates.get(f"max_{figure}", least):
            raise VerletError(f"no figure can pass --min-{figure} and --max-{figure} as given")
    return settings, rest
