"""How a board plays notes and sound files."""

import os
from pathlib import Path
from typing import NamedTuple

from numpy.typing import ArrayLike

from verletcli import limits
from verletcli.board.overlay_base import BoardView, Overlay
from verletcli.errors import quoted
from verletcli.physics.queries import Hit
from verletcli.physics.solid import Solid, is_immovable
from verletcli.physics.validation import number, place
from verletcli.sound.synthesis import CHIME, Tone, hertz_of

_LOUDEST = 4


class Cue(NamedTuple):
    """A sound that a board has asked for."""

    # None is the knock of its hit.
    sound: Tone | Path | str | None
    hit: Hit | None
    # In a scene's units. None is the middle of the picture.
    place: tuple[float, float] | None
    # The pixels in each of those units. It is None for a place that is on no body.
    scale: float | None
    volume: float
    delay: float


class Speaker(Overlay):
    """Plays notes and sound files in a render that has sound. Pass it to the board's `add`.

    Args:
        knocks: The volume of the sounds that the scene's hits make by themselves, from 0 to 4.
            0 leaves them out. You can set it at any time. Of several speakers, the lowest applies.
    """

    _DRAWS = False

    def __init__(self, *, knocks: float = 1.0) -> None:
        self.knocks = number(knocks, "knocks", 0, _LOUDEST)
        self._asked: list[Cue] = []
        self._played: list[Cue] = []
        self._is_on_a_board = False

    def note(
        self,
        pitch: str | float,
        at: Hit | Solid | ArrayLike | None = None,
        *,
        volume: float = 1.0,
        delay: float = 0.0,
    ) -> None:
        """Strikes a note.

        Args:
            pitch: A name such as "C4", "F#5" or "Bb3", or a frequency in hertz. A number is never
                a MIDI note.
            at: One of the scene's `hits`, whose place and exact moment it takes. It is silent if
                those bodies only rest on each other. It may also be a solid, or an (x, y) in the
                units of the board's first scene. By default it sounds in the middle, at the board's
                `time`.
            volume: How loud it is, from 0 to 4.
            delay: How many seconds later it sounds.
        """
        self._ask(Tone(CHIME, hertz_of(pitch)), at, volume, delay)

    def play(
        self,
        file: str | os.PathLike[str],
        at: Hit | Solid | ArrayLike | None = None,
        *,
        volume: float = 1.0,
        delay: float = 0.0,
    ) -> None:
        """Plays a sound file, such as a WAV, an MP3, an OGG or a FLAC.

        At a `volume` of 1 and from the middle, it plays at 0.6 of its own level, so that a file at
        full scale just fits under the limiter. A mono file goes to both sides. With more than two
        channels, the centre and the surrounds are added at 3 dB less, the low-frequency channel is
        left out, and a sum that would clip is turned down.

        Args:
            file: Its path. A name that is given as text starts from the board's folder.
            at: Where and when it sounds, as for `note`.
            volume: How loud it is, from 0 to 4.
            delay: How many seconds later it starts.
        """
        if not isinstance(file, str | os.PathLike):
            raise TypeError(f"play() takes the path of a sound file, not {quoted(file)}")
        self._ask(file if isinstance(file, str) else Path(file), at, volume, delay)

    def knock(self, solid: Solid, speed: float) -> None:
        """Sounds a solid as if it had hit a wall, for a board that stops or bounces it by hand.

        Args:
            solid: The solid, which gives the knock its pitch and its place.
            speed: How fast it struck, in the units of its `vx`. The sign does not matter.
        """
        if not isinstance(solid, Solid):
            raise TypeError(f"knock() takes a solid, not {quoted(solid)}")
        speed = abs(number(speed, "speed"))
        impulse = 0.0 if is_immovable(solid) else solid.mass * speed
        self._ask(None, Hit(solid, None, solid.x, solid.y, speed, impulse, 0.0), 1.0, 0.0)

    def _ask(
        self,
        sound: Tone | Path | str | None,
        at: Hit | Solid | ArrayLike | None,
        volume: float,
        delay: float,
    ) -> None:
        if not self._is_on_a_board:
            raise ValueError(
                "this Speaker is not on the board, so it cannot be heard; "
                "make it with self.speaker = self.add(Speaker())"
            )
        asked = len(self._asked) + 1
        limits.refuse_over(asked, limits.SOUNDS_A_STEP, "sounds in a step", "play fewer")
        where: tuple[float, float] | None
        if isinstance(at, Hit | Solid):
            where, scale = (at.x, at.y), (at.a if isinstance(at, Hit) else at)._scale
        else:
            scale = None
            where = None if at is None else place(at, "`at`, unless it is a hit or a solid,")
        hit = at if isinstance(at, Hit) else None
        volume, delay = number(volume, "volume", 0, _LOUDEST), number(delay, "delay", 0)
        self._asked.append(Cue(sound, hit, where, scale, volume, delay))

    def _join(self) -> None:
        self._is_on_a_board = True

    def _watch(self, board: BoardView) -> None:
        number(self.knocks, "knocks", 0, _LOUDEST)
        self._played, self._asked = self._asked, []

    def _take_cues(self) -> list[Cue]:
        """Returns the cues of the last step or of the build, and forgets them."""
        cues, self._played = self._played, []
        return cues


def speakers_of(board: BoardView) -> list[Speaker]:
    return [overlay for overlay in board._overlays if isinstance(overlay, Speaker)]
