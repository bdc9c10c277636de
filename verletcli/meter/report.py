"""The meter's report: one HTML page with the figures, a scrubber, the heat map and a chart."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from io import BytesIO
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.images.pixels import Pixels, png_bytes, shrunk, to_image
from verletcli.meter.heatmap import RAMP, heat_layer
from verletcli.meter.measurement import Measurement, moment
from verletcli.options.declaring import as_typed
from verletcli.running.shell import quote_command
from verletcli.webpages.filling import data_url, filled

_MOST_FRAMES = 100
_LARGEST = (800, 800)
_LONGEST_VALUE = 200


class Reel:
    """Keeps small copies of the samples; of a long clip, an even spread of them."""

    def __init__(self) -> None:
        self.frames: list[tuple[int, float, str]] = []
        self._seen, self._every = 0, 1

    def add(self, time: Fraction, pixels: Pixels) -> None:
        if self._seen % self._every == 0:
            file = BytesIO()
            to_image(shrunk(pixels, *_LARGEST)).save(file, "WEBP", quality=85, method=1)
            self.frames.append((self._seen, float(time), data_url("image/webp", file.getvalue())))
            if len(self.frames) > _MOST_FRAMES:
                self.frames, self._every = self.frames[::2], self._every * 2
        self._seen += 1


class Entry(NamedTuple):
    """One source's part of the page. Its pictures are data URLs."""

    measurement: Measurement
    frames: list[tuple[int, float, str]]
    heat: str
    # The most gaps that any pixel changed in.
    hottest: int

    @property
    def bars(self) -> str:
        """An SVG path with a bar for each gap, 1 apart and up to 100 tall."""
        gaps = self.measurement.per_gap
        peak, wide = max(gap.area_pct for gap in gaps), 0.84 if len(gaps) < 150 else 1
        return "".join(
            f"M{index + (1 - wide) / 2:.2f} 100h{wide}v{-100 * gap.area_pct / peak:.2f}h{-wide}z"
            for index, gap in enumerate(gaps)
            if gap.area_pct
        )


def entry(found: Measurement, reel: Reel, heat: NDArray[np.uint32]) -> Entry:
    layer = data_url("image/png", png_bytes(shrunk(heat_layer(heat), *_LARGEST)))
    return Entry(found, reel.frames, layer, max(int(heat.max()), 1))


def report(entries: Sequence[Entry], errors: Sequence[str], options: Mapping[str, object]) -> str:
    typed = [
        quote_command(word[:_LONGEST_VALUE] for word in words)
        for name, value in options.items()
        for words in as_typed(name, value)
    ]
    return filled(
        "report.html", entries=entries, errors=errors, options=typed, ramp=RAMP, moment=moment
    )
