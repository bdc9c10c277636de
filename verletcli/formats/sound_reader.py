"""Reads sound files through PyAV, whatever their depth, rate and channels."""

import os
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from verletcli.checks import limits
from verletcli.errors import VerletError
from verletcli.files.lfs import refuse_lfs_pointer
from verletcli.formats.video_reader import ANY_METADATA
from verletcli.sound.samples import RATE, Stereo

# FFmpeg's names. None of these can lead it to another file or to a URL, as a playlist could.
_CONTAINERS = "wav,w64,aiff,caf,flac,mp3,aac,ogg,mov,matroska"


def read_sound(path: Path, most_samples: int) -> Stereo:
    """It stops as soon as it has too many, since a header's length may be only a guess."""
    if not os.path.isfile(path):
        why = "it is not an ordinary file" if os.path.exists(path) else "there is no such file"
        raise VerletError(f"cannot play {path}: {why}")
    refuse_lfs_pointer(path)
    pieces, count = [], 0
    try:
        for piece in _decoded(path):
            pieces.append(piece)
            if (count := count + piece.shape[1]) > most_samples:
                raise VerletError(
                    f"cannot play {path}: it takes the board's sound files over the limit of "
                    f"{limits.SOUND_SECONDS} s in all; use a shorter one"
                )
    except PermissionError as error:
        raise VerletError(f"cannot play {path}: {error.strerror}") from None
    except (av.FFmpegError, ValueError):
        raise VerletError(
            f"cannot play {path}: it is damaged, or is not WAV, MP3, OGG, FLAC, M4A or AIFF"
        ) from None
    if not count:
        raise VerletError(f"cannot play {path}: it has no sound in it")
    return np.concatenate(pieces, axis=1)


def _decoded(path: Path) -> Iterator[Stereo]:
    allowed = {"format_whitelist": _CONTAINERS}
    with av.open(f"file:{path}", "r", container_options=allowed, **ANY_METADATA) as file:
        if not file.streams.audio:
            return
        resampler = av.AudioResampler("s16p", "stereo", RATE)
        for frame in file.decode(audio=0):
            yield from map(_samples, resampler.resample(frame))
        yield from map(_samples, resampler.resample(None))


def _samples(frame: av.AudioFrame) -> Stereo:
    return np.array(frame.to_ndarray(), np.int16)
