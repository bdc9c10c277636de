"""Gives videos their sound, from the same run of the board as draws their frames.

The track is stereo with 48,000 samples a second, as AAC in an MP4 and as Opus in a WebM. It is
mixed as the frames are drawn, so a longer clip takes no more memory. Each sound starts within 10 ms
of its hit, even between two frames. A limiter keeps it from clipping, and leaves 4 dB of room for
the encoder.

`--fps` and `--jobs` do not change it. With `--start`, it opens with whatever is still ringing. With
`--speed`, each sound moves with its hit, and keeps its pitch and length. With `--seamless`, its end
fades into what leads up to its start. At a script's `reset`, all that is sounding fades out in 0.05
s and delayed sounds are dropped. A rewind is silent.

Reference: The sound track
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path

from verletcli import limits, values
from verletcli.board.camera import place_scale
from verletcli.board.simulation import Simulation
from verletcli.board.speaker import speakers_of
from verletcli.errors import notice
from verletcli.images.pixels import Pixels
from verletcli.maths.portable import hypot, total
from verletcli.physics.queries import Hit
from verletcli.physics.scene import Scene
from verletcli.rendering.outputs import Output
from verletcli.rendering.timing import Timing
from verletcli.sound.knocks import firmness_of, knock_of
from verletcli.sound.mixer import MixedTrack, Mixer, sides_for
from verletcli.sound.synthesis import RATE, Recording, Sound, Stereo, Tone
from verletcli.sources.board import BoardSource

# The peak of each kind of sound at a volume of 1. A few notes can overlap before they are limited.
_KNOCK_PEAK, _NOTE_PEAK, _FILE_PEAK = 0.75, 0.55, 0.85


class Soundtrack(Output):
    """An output that mixes the sound of the source's next run, and adds it to the videos.

    List it before the videos, so that it finishes first. `crossfade` is None unless the clip is a
    loop, and is in the source's time.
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
        self._track = MixedTrack(self._mixer, first, self._last, fade)
        self._listener: _Listener | None = None
        self._frame_times = iter(self.times)
        source.watch = self._hear

    def add(self, pixels: Pixels) -> None:
        """Writes the sound up to this frame, since a container holds back the stream that leads."""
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
            self._listener = _Listener(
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
        if not run.board._added_scenes:
            return f"{name} has no scene to give hits, and no Speaker"
        return f"{name} has no hits in this clip that are hard enough to hear"


class _Listener:
    """Follows a run of a board step by step, and gives a mixer each sound that it makes.

    Make it before the run's first step, and call `hear_step` after each.
    """

    def __init__(self, run: Simulation, folder: Path, mixer: Mixer, speed: Fraction) -> None:
        self.run, self._folder, self._mixer = run, folder, mixer
        self._samples_a_step = float(run.options.dt / speed * RATE)
        self._recordings: dict[Path, Recording] = {}
        # For each scene by its id, the length and the hits of the steps that it has just taken.
        self._taken: defaultdict[int, list[tuple[float, list[Hit]]]] = defaultdict(list)
        self._was_rewinding = False
        run.after_build = self._hear_build
        self._hear_build()

    @property
    def heard_until(self) -> int:
        """The mixer has every sound that starts before this sample."""
        return round(self.run.steps * self._samples_a_step)

    def hear_step(self) -> None:
        began = self.run.steps - 1
        if self.run.is_rewinding and not self._was_rewinding:
            self._mixer.hush(round(began * self._samples_a_step))
        self._was_rewinding = self.run.is_rewinding
        moments: dict[int, float] = {}
        for scene in self.run.board._added_scenes:
            gravity = _gravity_of(scene)
            for hit, share in _timed(self._taken[id(scene)]):
                moments[id(hit)] = began + share
                self._add_knock(hit, began + share, gravity)
        self._hear_speakers(began, moments)
        self._await_steps()

    def _hear_build(self) -> None:
        """Starts a rebuilt board in silence, or its music would play over itself."""
        self._mixer.hush(self.heard_until)
        self._hear_speakers(self.run.steps, {})
        self._await_steps()

    def _await_steps(self) -> None:
        self._taken.clear()
        for scene in self.run.board._added_scenes:
            scene._after_step = partial(self._note_step, scene)

    def _note_step(self, scene: Scene, dt: float) -> None:
        if dt > 0 and (readings := scene._stepper.readings):
            self._taken[id(scene)].append((dt, readings.hits))

    def _hear_speakers(self, now: float, moments: dict[int, float]) -> None:
        """Mixes what the speakers played. `now` and `moments`, by each hit's id, are in steps."""
        gravity = max(map(_gravity_of, self.run.board._added_scenes), default=0)
        for speaker in speakers_of(self.run.board):
            for sound, hit, at, scale, volume, delay in speaker._take_cues():
                place = _in_world(at, scale or place_scale(self.run.board)) if at else None
                moment = moments.get(id(hit), now) + delay / self.run.board.dt
                share = firmness_of(hit, gravity) if hit else 1.0
                if isinstance(sound, Tone):
                    self._add(sound, moment, place, _NOTE_PEAK * volume * share)
                elif sound is not None:
                    self._add(self._recording(sound), moment, place, _FILE_PEAK * volume * share)
                elif hit:
                    self._add_knock(hit, moment, gravity)

    def _add_knock(self, hit: Hit, moment: float, gravity: float) -> None:
        knocks = min((speaker.knocks for speaker in speakers_of(self.run.board)), default=1.0)
        if knocks and (knock := knock_of(hit, gravity)):
            place = _in_world((hit.x, hit.y), hit.a._scale)
            self._add(knock.tone, moment, place, _KNOCK_PEAK * knocks * knock.volume)

    def _add(
        self, sound: Sound, moment: float, place: tuple[float, float] | None, volume: float
    ) -> None:
        width, height = self.run.options.field
        x, y = self.run.transform.point(*place) if place else (width / 2, height / 2)
        left, right = sides_for(*self._in_picture(x / width, y / height))
        self._mixer.add(sound, round(moment * self._samples_a_step), volume * left, volume * right)

    def _in_picture(self, across: float, down: float) -> tuple[float, float]:
        """Converts shares of the field to shares of the cropped picture."""
        options = self.run.options
        if not (crop := options.crop):
            return across, down
        width, height = options.size or options.field
        return (across * width - crop.x) / crop.width, (down * height - crop.y) / crop.height

    def _recording(self, file: Path | str) -> Recording:
        path = values.joined(self._folder, Path(file)) if isinstance(file, str) else file
        if path not in self._recordings:
            from verletcli.media.video_reader import read_sound

            self.run.files.add(path)
            used = sum(int(recording.length) for recording in self._recordings.values())
            self._recordings[path] = Recording(read_sound(path, limits.SOUND_SECONDS * RATE - used))
        return self._recordings[path]


def _gravity_of(scene: Scene) -> float:
    """The strength of a scene's gravity, in pixels a second squared."""
    return hypot(*scene._gravity_vector()) * scene._scale


def _in_world(place: tuple[float, float], scale: float) -> tuple[float, float]:
    return place[0] * scale, place[1] * scale


def _timed(steps: list[tuple[float, list[Hit]]]) -> list[tuple[Hit, float]]:
    """Each hit, with its share of the way through the board's step.

    A board may step its scene several times in one step of its own, or at another pace.
    """
    whole, elapsed, timed = total([dt for dt, _ in steps]), 0.0, []
    for dt, hits in steps:
        timed += [(hit, (elapsed + max(hit.time, 0.0)) / whole) for hit in hits]
        elapsed += dt
    return timed
