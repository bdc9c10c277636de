"""What the meter found."""

from dataclasses import asdict, dataclass, field
from typing import Any

from verletcli.checks.values import show

FIGURES = "area {area_pct:.3f}%, intensity {intensity:.1f}, moving gaps {moving_gaps}/{gaps}"


def moment(time: float, unit: str) -> str:
    return f"{show(round(time, 3))} s" if unit == "s" else f"frame {show(time)}"


@dataclass(frozen=True)
class Gap:
    """The change between two samples. `t` is the time of the later one."""

    t: float
    area_pct: float
    intensity: float


@dataclass(frozen=True)
class Gate:
    """How one limit, such as `max_area`, was met."""

    name: str
    limit: float
    passed: bool
    message: str


@dataclass(frozen=True, kw_only=True)
class Measurement:
    source: str
    width: int
    height: int
    frames: int
    gaps: int
    moving_gaps: int
    area_pct: float
    intensity: float
    threshold: int
    # The window. Times are in `unit`: "s", or "frames" for stills, which have no timing.
    start: float
    end: float
    unit: str
    # X, Y, width and height of all that changed, counted before any crop; None if nothing did.
    motion_box: tuple[int, int, int, int] | None
    # None if the last gap was still moving.
    still_after: float | None
    per_gap: tuple[Gap, ...] = field(repr=False)
    gates: tuple[Gate, ...] = ()

    @property
    def ok(self) -> bool:
        """Whether it passed all of its gates."""
        return all(gate.passed for gate in self.gates)

    def __str__(self) -> str:
        return f"{self.source}: {FIGURES.format(**vars(self))} ({self.window()})"

    def window(self) -> str:
        span = f"{show(self.start)} to {show(self.end)}"
        return f"{span} s" if self.unit == "s" else f"frames {span}"

    def whereabouts(self) -> str:
        if self.motion_box is None:
            return "nothing moves"
        if self.still_after is None:
            ending = "moving to the end"
        else:
            time = show(self.still_after)
            ending = f"still after {time} s" if self.unit == "s" else f"still after frame {time}"
        return f"motion within {','.join(map(str, self.motion_box))}; {ending}"

    def to_dict(self) -> dict[str, Any]:
        """What `measure --json` prints."""
        box = self.motion_box and list(self.motion_box)
        fields = asdict(self)
        return (
            fields
            | {name: list(fields[name]) for name in ("per_gap", "gates")}
            | {"motion_box": box}
        )
