"""The frequencies of notes."""

import re
from numbers import Real

from verletcli.errors import quoted
from verletcli.maths.portable import exp, log
from verletcli.physics.checking import number

_LOWEST, _HIGHEST = 16, 16_000
_NAME = re.compile(r"([A-Ga-g])([#♯b♭]?)([0-8])")
_SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
_SHIFTS = {"": 0, "#": 1, "♯": 1, "b": -1, "♭": -1}
# Keys count semitones up from C0.
_A4_KEY, _A4_HERTZ = 57, 440
_SEMITONE = log(2.0) / 12
# No two notes of this scale clash, however many sound at once.
_PENTATONIC = (0, 2, 4, 7, 9, 12)


def hertz_of(pitch: object) -> float:
    if isinstance(pitch, Real):
        return number(pitch, "a pitch in hertz", _LOWEST, _HIGHEST)
    if not isinstance(pitch, str):
        raise ValueError(
            f"a pitch is a note's name, such as 'C4', or a number of hertz, not {quoted(pitch)}"
        )
    if not (name := _NAME.fullmatch(pitch)):
        raise ValueError(
            f"a note is a letter and an octave from 0 to 8, as in 'C4', 'F#5' or 'Bb3', "
            f"not {quoted(pitch)}"
        )
    letter, shift, octave = name.groups()
    return _hertz_of_key(12 * int(octave) + _SEMITONES[letter.upper()] + _SHIFTS[shift])


def in_tune(hertz: float) -> float:
    """The nearest note of the C major pentatonic scale."""
    octave, within = divmod(_A4_KEY + log(hertz / _A4_HERTZ) / _SEMITONE, 12)
    return _hertz_of_key(12 * int(octave) + min(_PENTATONIC, key=lambda key: abs(key - within)))


def _hertz_of_key(key: int) -> float:
    return _A4_HERTZ * exp((key - _A4_KEY) * _SEMITONE)
