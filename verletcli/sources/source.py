"""`Source`, the base class of all that gives timed frames: a board, a file or a page."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence, Set
from contextlib import AbstractContextManager, closing, nullcontext
from fractions import Fraction
from pathlib import Path
from typing import ClassVar

import numpy as np

from verletcli import limits, values
from verletcli.drawing.colours import CLEAR, WHITE
from verletcli.errors import VerletError, notice, quoted
from verletcli.images.pixels import Pixels, flatten, keep_freed_frames
from verletcli.options.source import Options
from verletcli.pointer.commands import DEFAULT_DURATION, length, meaning, run_length
from verletcli.pointer.script import parse
from verletcli.support.hashing import digest
from verletcli.values import Box

Frames = Generator[Pixels, None, None]


class Source(ABC):
    """A source of frames. Opening one checks its input, and each call of `frames` runs it anew."""

    # BOARD, PAGE or FILE, which decides the options that apply.
    kind: ClassVar[str]
    # True if its frames come with the background already behind them.
    paints_background: ClassVar[bool] = False

    # When each stored frame appears and when the last one ends, unless the source never ends.
    starts: Sequence[Fraction] | None = None
    length: Fraction | None = None
    # How long a source that never ends is shown for, unless its script needs longer.
    duration = DEFAULT_DURATION
    # False for stills, whose times count frames.
    timed = True
    # A page's frame holds its element at least until this time, however few frames are drawn.
    framed_until = Fraction(0)
    # The ignored selectors that matched nothing in the last run. That is an error unless it is
    # tolerated, as when other pages share the list.
    unmatched: frozenset[str] = frozenset()
    tolerates_unmatched = False
    # True in a golden case, whose warnings say what its baseline then leaves out.
    is_golden = False

    def __init__(self, name: str, options: Options) -> None:
        self.name = name
        self.options = options
        options.refuse_unless_for(self.kind, f"{name}, which is {self.kind}")
        script = options.script
        self.script = parse(script.text, script.name) if script else ()
        if script and not self.script:
            name = quoted(str(script.file or script.text).strip())
            notice(f"the script {name} has no commands in it")

    @property
    def board(self) -> object:
        """The board that it runs, or None."""
        return None

    def frames(self, times: Sequence[Fraction], jobs: int | None = None) -> Frames:
        """Yields the cropped picture, on its background, at each of `times`. They never go back."""
        self.check_time(times[-1])
        keep_freed_frames()
        with closing(self.raw_frames(times, jobs)) as frames:
            for pixels in frames:
                pixels = cropped(pixels, self.options.crop, self.name)
                yield pixels if self.paints_background else on_background(pixels, self.options)

    @property
    def transparent(self) -> bool:
        return bool(self.options.background == CLEAR)

    @property
    def script_end(self) -> Fraction:
        return length(self.script)

    def default_duration(self, start: Fraction = Fraction(0)) -> Fraction:
        """The seconds from `start` that a render shows, unless it is given a duration."""
        if self.length is not None:
            return self.length - start
        return run_length(self.duration, self.script_end - start)

    def kept_open(self) -> AbstractContextManager[object]:
        """A context whose runs share what is slow to start, which for a page is its browser."""
        return nullcontext()

    def play_at(self, fps: Fraction) -> None:
        """Gives a frame rate to stills, which have no timing of their own."""
        raise VerletError(f"--fps does not apply here: {self.name} has timing of its own")

    def ignore(self, selectors: Sequence[str]) -> None:
        """Hides the elements of a page that these selectors match."""
        raise VerletError(f"--ignore @{selectors[0]} needs a page, and {self.name} is {self.kind}")

    @abstractmethod
    def raw_frames(self, times: Sequence[Fraction], jobs: int | None) -> Frames:
        """Yields the picture at each of `times`, before any crop or background."""

    def check_time(self, time: Fraction) -> None:
        """Refuses a time that the source cannot give, before any work is done."""
        if self.length is None:
            steps = int(time / self.options.dt)
            limits.refuse_over(steps, limits.STEPS, "steps", "use a shorter run or a longer --dt")
        elif time > self.length:
            has, asked = values.show(self.length), values.show(time)
            unit = "s" if self.timed else "frames"
            raise VerletError(f"{self.name} lasts {has} {unit}, and {asked} is past its end")

    def files(self) -> set[Path]:
        """The files that it has read so far, which no output may replace. A run may add to them."""
        script = self.options.script
        return {script.file} if script and script.file else set()

    def inputs(self) -> dict[str, object]:
        """JSON values that stand for the files that its options name, whatever their paths."""
        return {"script": digest(repr(meaning(self.script)).encode())} if self.script else {}

    def tools(self) -> dict[str, str]:
        """The versions of outside programs that the pictures depend on. Valid after a run."""
        return {}


def cropped(pixels: Pixels, crop: Box | None, name: str) -> Pixels:
    if crop:
        height, width = pixels.shape[:2]
        if crop.x + crop.width > width or crop.y + crop.height > height:
            raise VerletError(f"--crop {crop} reaches outside {name}, which is {width}x{height}")
        pixels = np.ascontiguousarray(pixels[crop.region])
    return pixels


def on_background(pixels: Pixels, options: Options) -> Pixels:
    return pixels if options.background == CLEAR else flatten(pixels, options.background or WHITE)


def unmatched_error(selectors: Set[str], where: str) -> VerletError:
    """The error for `--ignore` selectors that matched nothing.

    One list serves many pages, so a selector need match on only one of them.
    """
    listed = ", ".join(f"'@{selector}'" for selector in sorted(selectors))
    verb = "match" if len(selectors) > 1 else "matches"
    return VerletError(f"--ignore {listed} {verb} nothing in {where}")
