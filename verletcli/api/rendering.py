"""Frames as arrays, and clips as files."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from verletcli.api.arguments import output_paths
from verletcli.checks.values import Number, PathLike
from verletcli.errors import VerletError
from verletcli.images.pixels import Pixels
from verletcli.options.render import Request
from verletcli.options.source import SourceOptions, check_jobs, check_options
from verletcli.rendering.job import run_render, target_for
from verletcli.rendering.timing import timing_for
from verletcli.sources.opening import open_source, short_name

if TYPE_CHECKING:
    from verletcli.framework.board import Board

_INLINE = {".gif": "gif", ".apng": "apng", ".webp": "webp", ".png": "png"}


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
    """The frames of a source, as NumPy arrays.

    The frames are not kept: they are drawn again each time that the clip is iterated. As the last
    value of a notebook cell, a clip shows inline.

    Args:
        source: A built-in board's name, a `Board` class, a URL, or the path of a board file, a
            page, an animation, a video, or a folder or glob of stills.
        start: The time in the source at which the clip begins, in seconds. The default is 0.
        duration: How many seconds of the source to show. The default is the rest of a file. For a
            board or a page it is 4, or until 1 s after a longer script ends.
        fps: The clip's frames a second. The default is 30.
        speed: How fast the source plays. 0.5 is slow motion, and makes the clip twice as long.
        jobs: The number of processes to use. By default it is chosen automatically. The result is
            the same for any number.
        **options: The options that shape the source, such as `set`, `script` and `size`.
            `verletcli.options.source.SourceOptions` describes each one.
    """

    def __init__(
        self,
        source: "PathLike | type[Board]",
        *,
        start: Number | None = None,
        duration: Number | None = None,
        fps: Number | None = None,
        speed: Number | None = None,
        jobs: int | str | None = None,
        **options: Unpack[SourceOptions],
    ) -> None:
        self._source = open_source(source, check_options(options).for_pictures())
        self._request = Request({"start": start, "duration": duration, "fps": fps, "speed": speed})
        self._timing = timing_for(self._source, self._request)
        self._jobs = check_jobs(jobs)

    @property
    def fps(self) -> float:
        """The number of frames a second."""
        return float(self._timing.fps)

    def __len__(self) -> int:
        """Counts the frames, without drawing them."""
        return self._timing.frames

    def __iter__(self) -> Iterator[Pixels]:
        """Draws the frames in order.

        Yields:
            A new uint8 array for each frame. Its shape is (height, width, 3), or (height, width, 4)
            if the background is transparent.
        """
        channels = 4 if self._source.transparent else 3
        with closing(self._source.frames(self._timing.times(), self._jobs)) as frames:
            for pixels in frames:
                yield pixels[..., :channels].copy()

    def _repr_html_(self) -> str | None:
        from tempfile import TemporaryDirectory

        request = self._request.changed(fps=min(self._timing.fps, Fraction(50)))
        with TemporaryDirectory() as folder:
            target = target_for(
                Path(folder, "clip.webp" if self._source.transparent else "clip.gif")
            )
            run_render(self._source, [target], request, self._jobs)
            return _inline(target.path)


def render(
    source: "PathLike | type[Board]",
    out: PathLike | Sequence[PathLike] | None = None,
    *,
    sheet: PathLike | None = None,
    at: Number | None = None,
    start: Number | None = None,
    duration: Number | None = None,
    fps: Number | None = None,
    speed: Number | None = None,
    loop: int | str | None = None,
    quality: int | str | None = None,
    seamless: bool = False,
    max_size: int | str | None = None,
    jobs: int | str | None = None,
    **options: Unpack[SourceOptions],
) -> Rendered:
    """Runs a source once, and writes it as animations, videos, stills or folders of frames.

    Args:
        source: A built-in board's name, a `Board` class, a URL, or the path of a board file, a
            page, an animation, a video, or a folder or glob of stills.
        out: The path to write, or a list of paths. The ending chooses the format: ".gif", ".apng",
            ".webp", ".mp4", ".webm", ".png" for one still, or "/" for a folder of frames. The
            default is NAME.gif, or NAME.png if `at` is given.
        sheet: The path of a PNG to write as well, with 12 of the frames on a contact sheet.
        at: The time that a still shows, in seconds. The default is `start`.
        start: The time in the source at which the clip begins, in seconds. The default is 0.
        duration: How many seconds of the source to show. The default is the rest of a file. For a
            board or a page it is 4, or until 1 s after a longer script ends.
        fps: The clip's frames a second. The default is 30.
        speed: How fast the source plays. 0.5 is slow motion, and makes the clip twice as long.
        loop: How many times a GIF, APNG or WebP plays. The default, 0, is for ever.
        quality: The quality of a video or a WebP, from 1 to 100. Without it, a WebP is lossless.
        seamless: Whether to cut or fade the clip so that its end leads into its start.
        max_size: The largest that a GIF may be, as a number of bytes or as text such as "2MB". Its
            colours, frame rate and size are lowered in that order until it fits.
        jobs: The number of processes to use. By default it is chosen automatically. The result is
            the same for any number.
        **options: The options that shape the source, such as `set`, `script` and `size`.
            `verletcli.options.source.SourceOptions` describes each one.

    Returns:
        A `Rendered`, with the paths that were written.

    Raises:
        VerletError: An option is wrong, the source cannot be run, or an output cannot be written or
            would replace an input.
    """
    targets = list(map(target_for, output_paths(out)))
    opened = open_source(source, check_options(options).for_pictures())
    targets = targets or [target_for(short_name(opened) + (".gif" if at is None else ".png"))]
    request = Request(
        {"sheet": sheet, "at": at, "start": start, "duration": duration, "fps": fps, "speed": speed}
        | {"loop": loop, "quality": quality, "seamless": seamless or None, "max_size": max_size}
    )
    notes = run_render(opened, targets, request, check_jobs(jobs))
    paths = [target.path for target in targets] + ([Path(sheet)] if sheet else [])
    return Rendered(paths=tuple(paths), notes=tuple(notes))


def _inline(path: Path) -> str | None:
    from verletcli.webpages.filling import data_url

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
