"""Follows a run of a board step by step, and gives a mixer each sound that it makes."""

from collections import defaultdict
from fractions import Fraction
from functools import partial
from pathlib import Path

from verletcli.checks import limits, values
from verletcli.framework.board import scenes_of
from verletcli.framework.speaker import speakers_of, take_cues
from verletcli.maths.portable import hypot, total
from verletcli.physics.scene import Scene, gravity_of, readings_of, report_steps
from verletcli.physics.stepping.readings import Hit
from verletcli.sound.knocks import firmness_of, knock_of
from verletcli.sound.mixer import Mixer
from verletcli.sound.placing import sides_for
from verletcli.sound.samples import RATE, Recording, Sound
from verletcli.sound.tones import Tone
from verletcli.sources.simulation import Simulation

# The peak of each kind of sound at a volume of 1. A few notes can overlap before they are limited.
_KNOCK_PEAK, _NOTE_PEAK, _FILE_PEAK = 0.75, 0.55, 0.85


class Listener:
    """Make it before the run's first step, and call `hear_step` after each."""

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
        for scene in scenes_of(self.run.board):
            gravity = hypot(*gravity_of(scene))
            for hit, share in _timed(self._taken[id(scene)]):
                moments[id(hit)] = began + share
                self._add_knock(hit, began + share, gravity)
        self._hear_speakers(began, moments)
        self._await_steps()

    def _hear_build(self) -> None:
        """A board that starts again starts in silence, or its music would play over itself."""
        self._mixer.hush(self.heard_until)
        self._hear_speakers(self.run.steps, {})
        self._await_steps()

    def _await_steps(self) -> None:
        self._taken.clear()
        for scene in scenes_of(self.run.board):
            report_steps(scene, partial(self._note_step, scene))

    def _note_step(self, scene: Scene, dt: float) -> None:
        if dt > 0 and (readings := readings_of(scene)):
            self._taken[id(scene)].append((dt, readings.hits))

    def _hear_speakers(self, now: float, moments: dict[int, float]) -> None:
        """`moments` has the time of each hit by its id. Both are counted in steps."""
        gravity = max((hypot(*gravity_of(each)) for each in scenes_of(self.run.board)), default=0)
        for speaker in speakers_of(self.run.board):
            for sound, hit, place, volume, delay in take_cues(speaker):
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
            self._add(knock.tone, moment, (hit.x, hit.y), _KNOCK_PEAK * knocks * knock.volume)

    def _add(
        self, sound: Sound, moment: float, place: tuple[float, float] | None, volume: float
    ) -> None:
        width, height = self.run.options.field
        x, y = self.run.transform.point(*place) if place else (width / 2, height / 2)
        left, right = sides_for(*self._in_picture(x / width, y / height))
        self._mixer.add(sound, round(moment * self._samples_a_step), volume * left, volume * right)

    def _in_picture(self, across: float, down: float) -> tuple[float, float]:
        """From shares of the field to shares of what a crop leaves of it."""
        options = self.run.options
        if not (crop := options.crop):
            return across, down
        width, height = options.size or options.field
        return (across * width - crop.x) / crop.width, (down * height - crop.y) / crop.height

    def _recording(self, file: Path | str) -> Recording:
        path = values.joined(self._folder, Path(file)) if isinstance(file, str) else file
        if path not in self._recordings:
            from verletcli.formats.sound_reader import read_sound

            self.run.files.add(path)
            used = sum(int(recording.length) for recording in self._recordings.values())
            self._recordings[path] = Recording(read_sound(path, limits.SOUND_SECONDS * RATE - used))
        return self._recordings[path]


def _timed(steps: list[tuple[float, list[Hit]]]) -> list[tuple[Hit, float]]:
    """Each hit, with its share of the way through the board's step.

    A board may step its scene several times in one step of its own, or at another pace.
    """
    whole, elapsed, timed = total([dt for dt, _ in steps]), 0.0, []
    for dt, hits in steps:
        timed += [(hit, (elapsed + max(hit.time, 0.0)) / whole) for hit in hits]
        elapsed += dt
    return timed
