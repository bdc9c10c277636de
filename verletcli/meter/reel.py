"""Chooses the samples that the report's scrubber shows."""

import math
from dataclasses import dataclass
from fractions import Fraction
from io import BytesIO

from verletcli.images.pixels import Pixels, shrunk, to_image
from verletcli.webpages.filling import data_url

LARGEST_PICTURE = (800, 800)
_MOST_SHOTS = 100


@dataclass
class Shot:
    sample: int
    time: float
    # How many pixels changed since the sample before.
    changed: int
    url: str = ""


class Reel:
    """Keeps small copies of the samples. Of a long clip, it drops the still ones first."""

    def __init__(self) -> None:
        self._shots: list[Shot] = []
        # Most of a long clip's samples are dropped when the next comes, so encoding waits for that.
        self._newest: tuple[Shot, Pixels] | None = None

    def add(self, time: Fraction, pixels: Pixels, changed: int) -> None:
        shot = Shot(self._shots[-1].sample + 1 if self._shots else 0, float(time), changed)
        self._shots.append(shot)
        if len(self._shots) > _MOST_SHOTS:
            del self._shots[self._least_missed()]
        self._encode_newest()
        self._newest = shot, pixels

    def shots(self) -> list[Shot]:
        self._encode_newest()
        return self._shots

    def _least_missed(self) -> int:
        """It is never the first, the last, or the one that changed most."""
        shots = self._shots
        peak = max(range(len(shots)), key=lambda index: shots[index].changed)

        def loss(index: int) -> tuple[float, int]:
            hole = shots[index + 1].sample - shots[index - 1].sample
            # By the root, so that a large motion does not crowd a small one out altogether.
            return hole * math.sqrt(shots[index].changed), hole

        return min((index for index in range(1, len(shots) - 1) if index != peak), key=loss)

    def _encode_newest(self) -> None:
        if self._newest and self._newest[0] in self._shots[-2:]:
            shot, pixels = self._newest
            file = BytesIO()
            to_image(shrunk(pixels, *LARGEST_PICTURE)).save(file, "WEBP", quality=85, method=1)
            shot.url = data_url("image/webp", file.getvalue())
        self._newest = None
