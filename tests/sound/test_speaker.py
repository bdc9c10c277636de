"""Notes and sound files that a board plays."""

import wave
from pathlib import Path

import numpy as np
import pytest
from hearing import (
    RATE,
    TINY,
    board_that,
    during,
    ffmpeg,
    hit_times,
    loudness,
    mixed,
    onsets,
    pitch,
    rally,
    throw,
)
from helpers import hashes, points

import verletcli
from verletcli.kit import Board, Real, Scene, Solid, Speaker


@pytest.mark.parametrize(
    ("note", "hertz"), [("A4", 440), ("c4", 261.6), ("F#5", 740), ("Bb2", 116.5), (1000, 1000)]
)
def test_a_note_has_its_pitch_and_its_moment(note, hertz):
    samples = mixed(board_that(lambda speaker: speaker.note(note, delay=0.123)))
    assert pitch(samples) == pytest.approx(hertz, rel=0.003)
    assert onsets(samples) == pytest.approx([0.123], abs=0.001)


def test_a_note_at_a_hit_takes_its_moment_and_its_place():
    class Chiming(Board):
        def build(self):
            self.scene, self.speaker = self.add(rally()), self.add(Speaker(knocks=0))

        def step(self):
            super().step()
            for hit in self.scene.hits:
                self.speaker.note("C7", hit)

    samples = mixed(Chiming, duration=2)
    assert onsets(samples) == pytest.approx(hit_times(rally(), 2), abs=0.001)
    left, right = map(loudness, during(samples, 0, 1))
    assert right > 3 * left


def test_the_knocks_can_be_turned_down_or_off():
    def with_knocks(volume):
        board = board_that(lambda speaker: speaker.note("C5", delay=0.8), throw, volume)
        return loudness(during(mixed(board), 0, 0.8))

    assert with_knocks(0) == 0 < with_knocks(0.5) == pytest.approx(with_knocks(1) / 2, rel=0.01)


def test_a_board_may_use_any_name_for_its_own_things():
    class Released(Board):
        sound = Real(1, 0, 2, "its own")
        speaker = note = knocks = "its own"

        def build(self):
            self.hits = self.scenes = self.add(throw()).knocks = 7

        def play(self):
            raise AssertionError

    assert np.array_equal(mixed(Released, set={"sound": 0}), mixed(throw(), field="640x400"))


def test_sounds_change_no_state_and_no_file_is_read_without_them():
    playing = board_that(lambda speaker: speaker.play("missing.wav"), throw)
    assert hashes(playing, duration=0.5) == hashes(board_that(id, throw), duration=0.5)


@pytest.mark.parametrize(
    ("slip", "problem"),
    [
        (lambda speaker: speaker.note("H4"), "a letter and an octave.*not 'H4'"),
        (lambda speaker: speaker.note(None), "a note's name, such as 'C4', or .* hertz, not None"),
        (lambda _: Speaker().note("C4"), r"not on the board.*self\.add\(Speaker\(\)\)"),
        (lambda speaker: speaker.knock((0, 0), 9), "takes a solid"),
        (lambda speaker: speaker.note(0), "hertz must be .* from 16 to 16000"),
        (lambda speaker: speaker.note("C4", volume=float("nan")), "volume must be"),
        (lambda speaker: speaker.note("C4", delay=-1), "delay must be"),
        (lambda speaker: speaker.note("C4", 0.5), r"`at`.* must be an \(x, y\) pair"),
        (lambda speaker: speaker.play(None), "path of a sound file, not None"),
        (lambda speaker: setattr(speaker, "knocks", "loud"), "knocks must be"),
        (lambda speaker: [speaker.note("C4") for _ in range(10_001)], "sounds in a step"),
    ],
)
def test_a_slip_is_named(slip, problem):
    with pytest.raises(verletcli.VerletError, match=problem):
        mixed(board_that(slip))


@pytest.mark.slow
@pytest.mark.parametrize(
    "saved",
    [
        "-c:a pcm_u8 -ar 8000 a.wav",
        "-c:a pcm_s16le -ar 44100 a.wav",
        "-c:a pcm_s24le -ar 96000 -ac 2 a.wav",
        "-c:a pcm_s32le -ac 6 a.wav",
        "-c:a pcm_f32le -ar 22050 a.wav",
        "-c:a adpcm_ms a.wav",
        *("a.mp3", "-ac 2 a.ogg", "a.opus", "a.flac", "a.m4a", "a.aiff"),
        "-f mp3 misnamed.wav",
        "é#1.wav",
    ],
)
def test_a_file_plays_at_its_own_pitch_and_on_time(saved):
    ffmpeg("-f", "lavfi", "-i", "sine=700:d=0.3,volume=4", *saved.split())
    file = Path(saved.split()[-1])
    samples = mixed(board_that(lambda speaker: speaker.play(file, delay=0.2)))
    assert pitch(samples) == pytest.approx(700, abs=1)
    assert onsets(samples) == pytest.approx([0.2], abs=0.002)
    assert loudness(during(samples, 0.25, 0.45)) > 0.05
    assert not during(samples, 0.6, 1).any()


def write_wav(path, samples, rate=RATE):
    with wave.open(str(path), "wb") as file:
        file.setparams((len(samples), 2, rate, 0, "NONE", ""))
        file.writeframes((np.transpose(samples) * 32767).astype("<i2").tobytes())


BOARD = """
from verletcli.kit import Board, Scene, Speaker

class Jingle(Board):
    def build(self):
        self.add(Scene())
        self.add(Speaker()).play({!r})
"""


def test_a_name_starts_from_the_boards_folder_and_stereo_stays_stereo():
    Path("far").mkdir()
    Path("far/jingle.py").write_text(BOARD.format("left.wav"))
    write_wav("far/left.wav", [np.sin(np.arange(9000) / 10), np.zeros(9000)])
    left, right = mixed("far/jingle.py")
    assert (np.abs(left).max(), np.abs(right).max()) == pytest.approx((0.6, 0), abs=0.01)


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (id, "there is no such file"),
        (Path.mkdir, "it is not an ordinary file"),
        (Path.touch, "it is damaged"),
        (lambda path: path.write_text("<html>Not found</html>"), "it is damaged"),
        (lambda path: path.write_text("ffconcat version 1.0\nfile b.wav\n"), "it is damaged"),
        (lambda path: write_wav(path, [[]]), "it has no sound in it"),
        (lambda path: write_wav(path, [np.zeros(601_000)], 1000), "limit of 600 s"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_lost(cli, make, problem):
    Path("jingle.py").write_text(BOARD.format("a.wav"))
    Path("clip.mp4").write_text("precious")
    write_wav("b.wav", [np.ones(100)])
    make(Path("a.wav"))
    said = cli("render jingle.py --sound --out clip.mp4", code=2).err
    assert "cannot play a.wav" in said
    assert problem in said
    assert Path("clip.mp4").read_text() == "precious"


def test_a_clip_cannot_replace_a_file_that_it_plays():
    verletcli.render(throw(), "song.mp4", sound=True, duration=0.5, **TINY)
    song = Path("song.mp4").read_bytes()
    board = board_that(lambda speaker: speaker.play(Path("song.mp4")))
    with pytest.raises(verletcli.VerletError, match=r"song\.mp4"):
        verletcli.render(board, "song.mp4", sound=True, duration=0.5, **TINY)
    assert Path("song.mp4").read_bytes() == song


def ringing(scene, sound):
    class Ringing(Board):
        def build(self):
            self.scene, self.speaker = self.add(scene), self.add(Speaker(knocks=0))

        def step(self):
            super().step()
            for hit in self.scene.hits:
                sound(self.speaker, hit)

    return mixed(Ringing)


@pytest.mark.filterwarnings("ignore:the sound track is silent")
@pytest.mark.parametrize(("how", "what"), [("note", "C5"), ("play", Path("a.wav"))])
def test_bodies_at_rest_play_nothing_but_a_slow_entry_to_a_sensor_does(how, what):
    write_wav("a.wav", [np.sin(np.arange(9000) / 10)])
    resting, entering = Scene(walls=(0, 0, 640, 400)), Scene(walls=(0, 0, 640, 400), damping=1)
    for n in range(6):
        resting.add(Solid(100 + 100 * (n % 3), 380 - 40 * (n // 3), size=(40, 40)))
    entering.add(Solid(300, 390, size=(20, 20), friction=0)).vx = 25
    entering.add(Solid(330, 390, size=(20, 20), fixed=True, sensor=True))
    quiet, loud = (
        ringing(scene, lambda speaker, hit: getattr(speaker, how)(what, hit))
        for scene in (resting, entering)
    )
    assert not quiet.any()
    assert onsets(loud) == pytest.approx([0.4], abs=0.02)


def test_a_knock_by_hand_is_that_of_a_real_hit():
    real = mixed(throw(restitution=0), field="640x400")
    ball = Solid(320, 384, radius=16)
    by_hand = mixed(board_that(lambda speaker: speaker.knock(ball, 400), lambda: Scene(gravity=0)))
    assert pitch(by_hand) == pytest.approx(pitch(real), abs=2)
    assert loudness(by_hand) == pytest.approx(loudness(real), rel=0.2)


def test_the_quietest_speaker_sets_the_knocks():
    class Two(Board):
        def build(self):
            for each in (throw(), Speaker(knocks=0.5), Speaker(knocks=2)):
                self.add(each)

    assert np.array_equal(mixed(Two), mixed(board_that(id, throw, 0.5)))


@pytest.mark.parametrize(
    ("board", "options"), [("logo", {}), ("title", {"text": "jump\\nq"})], ids=["logo", "title"]
)
def test_each_piece_that_is_landed_by_hand_is_heard_and_then_all_is_quiet(board, options):
    levels = points(board, set=options, duration=2.3)[..., 1]
    falls, is_in_sight = np.diff(levels, axis=0), levels[1:-1] < 400
    landings = (np.argmax((falls[:-1] > 4) & (falls[1:] < 0) & is_in_sight, axis=0) + 1) / 60
    samples = mixed(board, set=options, duration=2.3)
    assert landings.max() > 0.2
    for time in landings[landings > 0.2]:
        assert np.abs(during(samples, time - 0.02, time + 0.04)).max() > 0.1
    assert np.abs(during(samples, 2.2, 2.3)).max() < 0.005


def test_the_logo_is_heard_as_it_bursts_and_as_its_jelly_lands():
    assert onsets(mixed("logo", set={"style": "shatter"}))[0] == pytest.approx(0.15, abs=0.02)
    assert 0.8 < onsets(mixed("logo", set={"style": "jelly"}))[0] < 1
