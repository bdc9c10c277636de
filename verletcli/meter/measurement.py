"""The meter's results: a `Measurement`, with its gaps and its gates."""

from dataclasses import asdict, dataclass, field
from typing import Any

from verletcli.values import show

FIGURES = "area {area_pct:.3f}%, intensity {intensity:.1f}, moving gaps {moving_gaps}/{gaps}"


def moment(time: float, unit: str) -> str:
    """A time as messages give it, such as "1.5 s" or "frame 3"."""
    return f"{show(round(time, 3))} s" if unit == "s" else f"frame {show(time)}"


@dataclass(frozen=True)
class Gap:
    """The change between two consecutive samples.

    Attributes:
        t: The time of the later sample, in the measurement's `unit`.
        area_pct: The percentage of pixels that changed in this gap.
        intensity: The mean difference of those pixels, from 0 to 255.
    """

    t: float
    area_pct: float
    intensity: float


@dataclass(frozen=True)
class Gate:
    """Whether a measurement kept to one of the limits that it was given.

    Attributes:
        name: The name of the option that set the limit, such as "max_area".
        limit: The value of that option.
        passed: Whether the measurement kept to the limit.
        message: A sentence that compares the measurement with the limit.
    """

    name: str
    limit: float
    passed: bool
    message: str


@dataclass(frozen=True, kw_only=True)
class Measurement:
    """How much a source moved. `str` gives the line that `verletcli measure` prints.

    The meter takes samples of the source, and compares each with the next. The interval between two
    samples is called a gap.

    Attributes:
        source: The name of the source.
        width: The width of the measured frames in pixels, after any crop.
        height: The height of the measured frames in pixels, after any crop.
        frames: The number of samples.
        gaps: The number of gaps, which is one less than the number of samples.
        moving_gaps: The number of gaps in which more than `noise` percent of the pixels changed.
        area_pct: The percentage of pixels that changed in at least one gap.
        intensity: The mean difference over every change in every gap, from 0 to 255.
        threshold: The difference that a pixel had to exceed to count as changed.
        start: The time of the first sample.
        end: The time of the last sample.
        unit: The unit of all the times here. It is "s", or "frames" for stills with no timing.
        motion_box: The x, y, width and height of a box around everything that changed, in the
            pixels of the uncropped frame. It is None if nothing changed. It covers every frame of
            the window, between the samples too, unless `where` was False.
        still_after: The time of the sample after which nothing moved, in the same frames. It is
            None if the source was still moving in the final gap, or after it.
        per_gap: The figures of each gap, in order.
        gates: The result of each gate that was given.
    """

    source: str
    width: int
    height: int
    frames: int
    gaps: int
    moving_gaps: int
    area_pct: float
    intensity: float
    threshold: int
    start: float
    end: float
    unit: str
    motion_box: tuple[int, int, int, int] | None
    still_after: float | None
    per_gap: tuple[Gap, ...] = field(repr=False)
    gates: tuple[Gate, ...] = ()

    @property
    def ok(self) -> bool:
        """Whether it passed all of its gates. It is True if none were given."""
        return all(gate.passed for gate in self.gates)

    def __str__(self) -> str:
        return f"{self.source}: {FIGURES.format(**vars(self))} ({self.window()})"

    def window(self) -> str:
        """Says what span was measured, such as "0 to 2.3 s" or "frames 0 to 9"."""
        span = f"{show(self.start)} to {show(self.end)}"
        return f"{span} s" if self.unit == "s" else f"frames {span}"

    def whereabouts(self) -> str:
        """Says where the source moved and when it stopped, as `measure --where` does."""
        if self.motion_box is None:
            return "nothing moves"
        if self.still_after is None:
            ending = "moving to the end"
        else:
            time = show(self.still_after)
            ending = f"still after {time} s" if self.unit == "s" else f"still after frame {time}"
        return f"motion within {','.join(map(str, self.motion_box))}; {ending}"

    def to_dict(self) -> dict[str, Any]:
        """Returns the attributes as plain dicts and lists, as `measure --json` prints them."""
        box = self.motion_box and list(self.motion_box)
        fields = asdict(self)
        return (
            fields
            | {name: list(fields[name]) for name in ("per_gap", "gates")}
            | {"motion_box": box}
        )
