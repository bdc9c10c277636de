"""`render`, which writes a source to files, and `Clip`, which gives its frames as arrays."""

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import SupportsIndex, Unpack, overload

from verletcli.api import BoardLike, SourceOrFrames
from verletcli.drawing.colours import CLEAR
from verletcli.drawing.pixel_formats import without_alpha
from verletcli.errors import VerletError
from verletcli.images.pixels import Pixels
from verletcli.options.render import RenderOptions, RenderRequest
from verletcli.options.source import Options, SourceOptions, check_jobs, check_options
from verletcli.rendering.job import Target, run_render, target_for
from verletcli.rendering.timing import timing_for
from verletcli.sources.opening import open_source, short_name
from verletcli.sources.source import Source
from verletcli.values import Number, PathLike, output_paths

_INLINE = {".gif": "gif", ".apng": "apng", ".webp": "webp", ".png": "png"}
# A source only runs forward, so a reversed clip draws this many frames at a time and holds them.
_REVERSED_BATCH = 32


class RenderKeywords(SourceOptions, RenderOptions, total=False):
    """Every option of a render: those of the source, and its own."""


@dataclass(frozen=True, kw_only=True)
class Rendered:
    """What `render` wrote. As the last value of a notebook cell, it shows the clip inline.

    Attributes:
        paths: The files and folders that were written, with any contact sheet last.
        notes: Sentences that say what `seamless` and `max_size` chose.
    """

    paths: tuple[Path, ...]
    notes: tuple[str, ...]

    def _repr_html_(self) -> str | None:
        return next(filter(None, map(_inline, self.paths)), None)


class Clip:
    """The frames of a source, as uint8 arrays of (height, width, 3), or 4 if it is transparent.

    The frames are not kept: they are drawn again each time that the clip is iterated or indexed.
    `clip[-1]` is the last frame, and a slice such as `clip[10:40]` is another clip. As the last
    value of a notebook cell, a clip shows inline.

    Args:
        source: A built-in board's name, a `Board` class, a `Scene`, a URL, or the path of a board
            file, a page, an animation, a video, or a folder or glob of stills.
        start: The time in the source at which the clip begins, in seconds. The default is 0.
        duration: How many seconds of the source to show. The default is the rest of a file. For a
            board it is its own length and for a page 4, or until 1 s after a longer script ends.
        fps: The clip's frames a second. The default is 30.
        speed: How fast the source plays. 0.5 is slow motion, and makes the clip twice as long.
        jobs: The number of processes to use. By default it is chosen automatically. The result is
            the same for any number.
        **options: The options that shape the source, such as `set`, `script` and `size`.
            `verletcli.options.source.SourceOptions` describes each one.
    """

    def __init__(
        self,
        source: BoardLike,
        *,
        start: Number | None = None,
        duration: Number | None = None,
        fps: Number | None = None,
        speed: Number | None = None,
        jobs: int | str | None = None,
        **options: Unpack[SourceOptions],
    ) -> None:
        self._source = open_source(source, check_options(options).for_pictures())
        self._request = RenderRequest(
            {"start": start, "duration": duration, "fps": fps, "speed": speed}
        )
        self._timing = timing_for(self._source, self._request)
        self._jobs = check_jobs(jobs)
        # Which of the timing's frames it has.
        self._numbers = range(self._timing.frames)

    @property
    def fps(self) -> float:
        """The number of frames a second. A slice that skips frames has fewer, to keep pace."""
        return float(self._rate)

    @property
    def _rate(self) -> Fraction:
        return self._timing.fps / abs(self._numbers.step)

    def __len__(self) -> int:
        """Counts the frames, without drawing them."""
        return len(self._numbers)

    @overload
    def __getitem__(self, index: SupportsIndex) -> Pixels: ...
    @overload
    def __getitem__(self, index: slice) -> "Clip": ...
    def __getitem__(self, index: SupportsIndex | slice) -> "Pixels | Clip":
        """Draws one frame, or returns a slice as a clip without drawing it.

        The source runs from its start for each frame that is asked for, so iterate to get many.

        Args:
            index: A frame's number, which counts from the end if it is negative, or a slice.

        Raises:
            IndexError: The clip has no such frame.
        """
        if isinstance(index, slice):
            part = copy(self)
            part._numbers = self._numbers[index]
            return part
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"a clip of {len(self)} frames has no frame {index}")
        (pixels,) = self._drawn([self._numbers[index]])
        return pixels

    def __reversed__(self) -> Iterator[Pixels]:
        """Draws the frames from the last to the first."""
        return iter(self[::-1])

    def __iter__(self) -> Iterator[Pixels]:
        """Draws the frames in order.

        Yields:
            A new uint8 array for each frame. Its shape is (height, width, 3), or (height, width, 4)
            if the background is transparent.
        """
        if self._numbers.step < 0:
            for first in range(0, len(self), _REVERSED_BATCH):
                batch = self._numbers[first : first + _REVERSED_BATCH]
                yield from reversed(list(self._drawn(batch[::-1])))
        elif self._numbers:
            yield from self._drawn(self._numbers)

    def _drawn(self, numbers: Sequence[int]) -> Iterator[Pixels]:
        start, stride = self._timing.start, self._timing.stride
        times = [start + number * stride for number in numbers]
        self._source.framed_until = start + (self._timing.frames - 1) * stride
        with closing(self._source.frames(times, self._jobs)) as frames:
            for pixels in frames:
                yield pixels.copy() if self._source.transparent else without_alpha(pixels)

    def _repr_html_(self) -> str | None:
        from tempfile import TemporaryDirectory

        if not self._numbers:
            return None
        request = self._request.changed(fps=min(self._timing.fps, Fraction(50)))
        with TemporaryDirectory() as folder:
            target = target_for(
                Path(folder, "clip.webp" if self._source.transparent else "clip.gif")
            )
            if self._numbers == range(self._timing.frames):
                run_render(self._source, [target], request, self._jobs)
            else:
                render(self, target.path)
            return _inline(target.path)


def render(
    source: SourceOrFrames,
    out: PathLike | Sequence[PathLike] | None = None,
    *,
    jobs: int | str | None = None,
    **options: Unpack[RenderKeywords],
) -> Rendered:
    """Runs a source once, and writes it as animations, videos, stills or folders of frames.

    Frames that a program supplies must have one size. They are kept compressed in a temporary file,
    and are read only up to `duration`, so give one for an endless generator. Those with
    transparency are laid on white, unless `background` is given or they are a transparent `Clip`.

    Args:
        source: A built-in board's name, a `Board` class, a `Scene`, a URL, or the path of a board
            file, a page, an animation, a video, or a folder or glob of stills. It may also be any
            iterable of frames, each a Pillow image or a uint8 array of grey, RGB or RGBA. They are
            read once, and play at `fps`, or at a `Clip`'s own rate.
        out: The path to write, or a list of paths. The ending chooses the format: ".gif", ".apng",
            ".webp", ".mp4", ".webm", ".png" for one still, or "/" for a folder of frames. The
            default is NAME.gif, or NAME.png if `at` is given, or NAME.mp4 with `sound`.
        jobs: The number of processes to use. By default it is chosen automatically. The result is
            the same for any number.
        **options: The options of the render, such as `duration`, `fps` and `caption`, and of the
            source, such as `set` and `size`. `verletcli.options.render.RenderOptions` and
            `verletcli.options.source.SourceOptions` describe each one.

    Returns:
        A `Rendered`, with the paths that were written.

    Raises:
        VerletError: An option is wrong, the source cannot be run, or an output cannot be written or
            would replace an input.
    """
    targets = list(map(target_for, output_paths(out)))
    request, rest = RenderRequest.split(options)
    # A switch that is off asks for nothing, so it conflicts with nothing.
    request = request.changed(given={n for n in request.given if getattr(request, n) is not False})
    checked = check_options(rest).for_pictures()
    with ExitStack() as stack:
        if isinstance(source, Iterable) and not isinstance(source, str | bytes | Mapping | type):
            # A Clip knows its own rate.
            if isinstance(source, Clip) and "fps" not in request.given:
                request = request.changed(fps=source._rate)
            opened = _open_frames(source, checked, _last_time(request, targets), stack)
        else:
            opened = open_source(source, checked)
        targets = targets or [target_for(short_name(opened) + _default_ending(opened, request))]
        notes = run_render(opened, targets, request, check_jobs(jobs))
    paths = [target.path for target in targets] + ([request.sheet] if request.sheet else [])
    return Rendered(paths=tuple(paths), notes=tuple(notes))


def _default_ending(source: Source, request: RenderRequest) -> str:
    if request.at is not None:
        return ".png"
    if request.sound:
        return ".webm" if source.transparent else ".mp4"
    return ".gif"


def _open_frames(
    frames: Iterable[object], options: Options, until: Fraction | None, stack: ExitStack
) -> Source:
    from tempfile import TemporaryFile

    from verletcli.sources.frames import FramesSource

    origin = frames._source if isinstance(frames, Clip) else None
    if origin and origin.transparent and not options.background:
        options = options.changed(background=CLEAR)
    return FramesSource(frames, options, stack.enter_context(TemporaryFile()), until, origin)


def _last_time(request: RenderRequest, targets: Sequence[Target]) -> Fraction | None:
    """The latest time that a render shows, or None if it runs to the source's end."""
    still: Fraction = request.start if request.at is None else request.at
    if request.duration:
        end: Fraction = request.start + request.duration
        return max(still, end)
    moves = any(target.kind for target in targets) if targets else request.at is None
    return None if moves or request.sheet else still


def _inline(path: Path) -> str | None:
    """The HTML that shows a file in a notebook, or None if a browser cannot show it."""
    from verletcli.support.reports import data_url

    ending = path.suffix.lower()
    try:
        if ending in _INLINE:
            return f'<img src="{data_url(f"image/{_INLINE[ending]}", path.read_bytes())}">'
        if ending in (".mp4", ".webm"):
            url = data_url(f"video/{ending[1:]}", path.read_bytes())
            return f'<video src="{url}" autoplay loop muted controls></video>'
    except OSError as error:
        raise VerletError(f"cannot show {path}: {error.strerror}") from None
    return None
