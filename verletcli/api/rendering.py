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
    """The files written, and what `seamless` and `max_size` chose. Shows inline in a notebook."""

    paths: tuple[Path, ...]
    notes: tuple[str, ...]

    def _repr_html_(self) -> str | None:
        return next(filter(None, map(_inline, self.paths)), None)


class Clip:
    """A source's frames, drawn afresh each time that they are iterated. Shows inline in a notebook.

    Each is a uint8 array of (height, width, 3), or of 4 with a transparent background.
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
        return float(self._timing.fps)

    def __len__(self) -> int:
        return self._timing.frames

    def __iter__(self) -> Iterator[Pixels]:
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
    """Writes each of `out` from one run. Without it, NAME.gif; or NAME.png, given `at`."""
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
