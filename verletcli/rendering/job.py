"""Runs one render: checks the request, stages the files, and fits a GIF to `--max-size`."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from verletcli import values
from verletcli.errors import VerletError, notice
from verletcli.images.pixels import Pixels
from verletcli.media.codec import HD_VIDEO, LARGE_VIDEO, Encoding
from verletcli.media.formats import BY_ENDING, FOLDER, FRAME_FILES, GIF, Format
from verletcli.options.declarations import BOARD, PAGE, flag
from verletcli.options.render import RenderRequest
from verletcli.rendering.outputs import (
    Animation,
    ContactSheet,
    EndFrames,
    FrameSupply,
    Output,
    StillOutput,
    write_all,
)
from verletcli.rendering.timing import Timing, timing_for
from verletcli.sources.source import Source
from verletcli.support.files import refuse_to_replace, staged_file, staged_folder
from verletcli.support.workers import cores

# The most colours, the highest frame rate and the scale of each attempt to fit a GIF.
_GIF_ATTEMPTS = (
    *((255, 50, 1), (96, 50, 1), (48, 30, 1), (48, 20, 1), (48, 15, 1), (48, 15, 0.8)),
    *((32, 15, 0.65), (32, 12, 0.5), (32, 10, 0.4), (24, 10, 0.3), (16, 8, 0.22), (16, 5, 0.15)),
)


class Target(NamedTuple):
    """An output's path and format."""

    path: Path
    # None for a still.
    kind: Format | None


def target_for(out: object) -> Target:
    """Tells an output's format from the name given to `--out`."""
    path = values.path(out, "--out")
    ending = path.suffix.lower()
    if str(out).endswith(("/", os.sep)) or (os.path.isdir(path) and not ending):
        return Target(path, FOLDER)
    if ending != ".png" and ending not in BY_ENDING:
        endings = ", ".join([*BY_ENDING, ".png"])
        raise VerletError(
            f"cannot tell the format of {out}; end it in {endings}, or / for a folder"
        )
    return Target(path, BY_ENDING.get(ending))


def run_render(
    source: Source, targets: Sequence[Target], request: RenderRequest, jobs: int | None
) -> list[str]:
    """Renders a source to its targets. Returns notes on the choices that it made."""
    sheet = request.sheet
    _check_applies(source, targets, request)
    replaced = files_replaced(targets, sheet)
    refuse_to_replace(replaced, source.files())
    timing = timing_for(source, request)
    if timing.stride < source.options.dt and source.kind in (BOARD, PAGE) and timing.speed < 1:
        notice(f"at this speed frames repeat; --dt {timing.stride} gives each a step of its own")

    width, height = source.options.size or source.options.field
    # The encoder will use two cores, and for the largest frames the memory that workers would need.
    area = width * height
    leaves_no_room = area > LARGE_VIDEO or (area >= HD_VIDEO and cores() <= 2)
    if leaves_no_room and any(kind and kind.is_video for _, kind in targets):
        jobs = jobs or 1

    with ExitStack() as stack:
        scratch = [
            stack.enter_context(
                staged_folder(path, FRAME_FILES) if kind is FOLDER else staged_file(path)
            )
            for path, kind in targets
        ]
        sheet = sheet and stack.enter_context(staged_file(sheet))
        supply: FrameSupply = source.frames
        crossfade = None
        if request.seamless:
            from verletcli.rendering.seamless import find_loop, jump_between

            loop = find_loop(source, timing, jobs)
            supply, timing, crossfade = loop.frames, loop.timing, loop.fade
        if request.caption:
            from verletcli.rendering.caption import captioned

            supply = captioned(supply, request.caption, source.board)

        outputs: list[Output] = []
        if sheet:
            outputs.append(ContactSheet(sheet, timing.times(), source.options.theme))
        notes = []
        for path, (_, kind) in zip(scratch, targets, strict=True):
            if kind is None:
                outputs.append(
                    StillOutput(path, [timing.start if request.at is None else request.at])
                )
                continue
            own = _within_top_rate(timing, kind)
            encoding = Encoding((0, 0), own.fps, request.loop, source.transparent, request.quality)
            encoding = encoding._replace(sound=request.sound and kind.is_video)
            if kind is GIF and request.max_size is not None:
                notes.append(_fit_gif(supply, path, own, encoding, request.max_size, jobs))
            else:
                outputs.append(Animation(path, own.times(), kind, encoding))
        if request.seamless:
            outputs.append(ends := EndFrames(timing.times()))
        if request.sound:
            outputs.insert(0, _soundtrack(source, timing, crossfade, outputs))
        if outputs:
            write_all(supply, outputs, jobs)
        if request.seamless:
            notes.append(loop.describe(jump_between(*ends.frames)))
        # Only a run shows which pictures a board draws, or a page loads.
        refuse_to_replace(replaced, source.files())
    return notes


def files_replaced(targets: Sequence[Target], *others: Path | None) -> list[Path]:
    """The files that writing these outputs would replace. It refuses one that is named twice."""
    paths = [*(target.path for target in targets), *filter(None, others)]
    seen = set()
    for path in paths:
        if (real := os.path.normcase(values.real_path(path))) in seen:
            raise VerletError(f"cannot write {path}: it is named twice; choose another --out")
        seen.add(real)
    frames = (file for path, kind in targets if kind is FOLDER for file in path.glob(FRAME_FILES))
    return [*paths, *frames]


def _soundtrack(
    source: Source, timing: Timing, crossfade: Fraction | None, outputs: Sequence[Output]
) -> Output:
    from verletcli.rendering.soundtrack import Soundtrack
    from verletcli.sources.board import BoardSource

    assert isinstance(source, BoardSource)
    videos = [one for one in outputs if isinstance(one, Animation) and one.encoding.sound]
    return Soundtrack(source, timing, crossfade, [video.add_sound for video in videos])


def _within_top_rate(timing: Timing, kind: Format) -> Timing:
    if timing.fps <= kind.top_fps:
        return timing
    notice(f"{kind.name} is capped at {kind.top_fps} fps, because browsers slow a faster one down")
    return timing._replace(fps=Fraction(kind.top_fps))


def _check_applies(source: Source, targets: Sequence[Target], request: RenderRequest) -> None:
    """Refuses options that none of the targets can use."""
    kinds = [target.kind for target in targets if target.kind]
    has_still, has_frames = len(kinds) < len(targets), bool(kinds or request.sheet)
    moving = "an animation, and a .png is one still, taken --at a time"
    for option, applies, needs in (
        ("at", has_still, "a .png output"),
        ("start", has_frames or request.at is None, moving),
        ("duration", has_frames, moving),
        ("speed", has_frames, moving),
        ("seamless", bool(kinds), moving),
        (
            "loop",
            any(kind.loops for kind in kinds),
            "a GIF, APNG or WebP; a video's player loops it",
        ),
        ("quality", any(kind.lossy for kind in kinds), "a WebP, MP4 or WebM output"),
        ("max_size", GIF in kinds, "a GIF output"),
    ):
        if not applies and option in request.given:
            raise VerletError(f"{flag(option)} needs {needs}")
    if request.seamless and request.at is not None:
        raise VerletError("--at does not apply with --seamless; take the still in another run")
    if request.sound:
        _check_sound(source, targets)
    for kind in kinds:
        kind.load()
        if source.transparent and not kind.alpha:
            raise VerletError(f"{kind.name} cannot be transparent; use .webm, .webp or .apng")


def _check_sound(source: Source, targets: Sequence[Target]) -> None:
    if source.kind != BOARD:
        raise VerletError(
            f"--sound is made from the hits of a board or a scene, and {source.name} is "
            f"{source.kind}"
        )
    mute = [target for target in targets if not (target.kind and target.kind.is_video)]
    if len(mute) == len(targets):
        name = mute[0].kind.name if mute[0].kind else "a still"
        raise VerletError(f"--sound needs an MP4 or WebM output; {name} has no sound")
    for path, kind in mute:
        if kind:
            notice(f"{kind.name} has no sound, so {path} is silent")


class _TooLargeError(Exception):
    pass


class _Attempt(Animation):
    """A GIF that gives up as soon as it is larger than `limit` bytes."""

    limit: int

    def add(self, pixels: Pixels) -> None:
        super().add(pixels)
        self._check()

    def finish(self) -> None:
        super().finish()
        self._check()

    def _check(self) -> None:
        if self.path.stat().st_size > self.limit:
            raise _TooLargeError


def _fit_gif(
    supply: FrameSupply,
    path: Path,
    timing: Timing,
    encoding: Encoding,
    limit: int,
    jobs: int | None,
) -> str:
    """Writes the best GIF within `limit` bytes, and says what it chose.

    It gives up colours, frame rate and size, in that order.
    """
    for colours, top_fps, scale in _GIF_ATTEMPTS:
        slower = timing
        if top_fps < timing.fps:
            # A whole number of frames, so that the clip keeps its length.
            length = timing.frames / timing.fps
            slower = timing._replace(fps=max(int(length * top_fps), 1) / Fraction(length))
        chosen = encoding._replace(fps=slower.fps, colours=colours)
        attempt = _Attempt(path, slower.times(), GIF, chosen, scale)
        attempt.limit = limit
        try:
            write_all(supply, [attempt], jobs)
        except _TooLargeError:
            continue
        width, height = attempt.encoding.size
        return (
            f"max-size: chose {colours} colours, {values.show(round(slower.fps, 2))} fps and "
            f"{width}x{height}, for {path.stat().st_size:,} of {limit:,} bytes"
        )
    raise VerletError(
        f"the GIF does not fit in {limit:,} bytes even at {colours} colours, {top_fps} fps and "
        f"{scale:.0%} of its size; raise --max-size or shorten --duration"
    )
