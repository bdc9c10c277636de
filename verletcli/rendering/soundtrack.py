"""Gives videos their sound, from the same run of the board as draws their frames."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from pathlib import Path

from verletcli.errors import notice
from verletcli.framework.board import scenes_of
from verletcli.framework.speaker import speakers_of
from verletcli.images.pixels import Pixels
from verletcli.rendering.outputs import Output
from verletcli.rendering.timing import Timing
from verletcli.sound.mixer import Mixer
from verletcli.sound.samples import RATE, Stereo
from verletcli.sound.track import Track
from verletcli.sources.board import BoardSource
from verletcli.sources.listening import Listener
from verletcli.sources.simulation import Simulation


class Soundtrack(Output):
    """It hears the source's next run. List it before the videos, so that it finishes first.

    `crossfade` is None unless the clip is a loop, and is in the source's time.
    """

    def __init__(
        self,
        source: BoardSource,
        timing: Timing,
        crossfade: Fraction | None,
        videos: Sequence[Callable[[Stereo], None]],
    ) -> None:
        super().__init__(Path(), timing.times())
        self._source, self._speed, self._videos = source, timing.speed, videos
        first = self._sample_at(timing.start)
        self._last = first + self._sample_at(timing.frames * timing.stride)
        self._mixer = Mixer()
        fade = None if crossfade is None else self._sample_at(crossfade)
        self._track = Track(self._mixer, first, self._last, fade)
        self._listener: Listener | None = None
        self._frame_times = iter(self.times)
        source.watch = self._hear

    def add(self, pixels: Pixels) -> None:
        """Keeps pace with the frames, since a container holds back whichever stream is ahead."""
        assert self._listener
        shown_until = self._sample_at(next(self._frame_times))
        self._write(self._track.blocks(min(shown_until, self._listener.heard_until)))

    def finish(self) -> None:
        assert self._listener
        run = self._listener.run
        # The last frame is on show for a while, and things hit each other in that time too.
        while self._listener.heard_until < self._last:
            run.run_to(run.steps + 1)
            self._hear(run)
        self._write(self._track.blocks())
        if self._track.is_silent:
            notice(f"the sound track is silent, because {self._why_silent(run)}")

    def close(self) -> None:
        self._source.watch = None

    def _hear(self, run: Simulation) -> None:
        if self._listener is None:
            file = self._source.found.file
            self._listener = Listener(
                run, file.parent if file else Path(), self._mixer, self._speed
            )
            return
        self._listener.hear_step()
        self._track.forget_unneeded()

    def _write(self, blocks: Iterable[Stereo]) -> None:
        for block in blocks:
            for add_sound in self._videos:
                add_sound(block)

    def _sample_at(self, time: Fraction) -> int:
        return round(time / self._speed * RATE)

    def _why_silent(self, run: Simulation) -> str:
        name = self._source.name
        if speakers_of(run.board):
            return f"{name} plays nothing that can be heard in this clip"
        if not scenes_of(run.board):
            return f"{name} has no scene to give hits, and no Speaker"
        return f"{name} has no hits in this clip that are hard enough to hear"
