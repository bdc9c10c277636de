"""The meter's report: one HTML page with the figures, a scrubber, the heat map and a chart."""

from collections.abc import Mapping, Sequence
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.errors import VerletError
from verletcli.images.pixels import png_bytes, shrunk
from verletcli.meter.heatmap import RAMP, heat_layer
from verletcli.meter.measurement import Measurement, moment
from verletcli.meter.reel import LARGEST_PICTURE, Reel, Shot
from verletcli.options.declaring import as_typed
from verletcli.running.shell import quote_command
from verletcli.webpages.filling import data_url, filled

_LONGEST_VALUE = 200


class Entry(NamedTuple):
    """One source's part of the page. Its pictures are data URLs."""

    measurement: Measurement
    shots: list[Shot]
    heat: str
    # The most gaps that any pixel changed in.
    hottest: int
    # The times of the samples on each side of the first motion, if there is any.
    onset: tuple[float, float] | None

    @property
    def changes_shown(self) -> tuple[int, int]:
        """How many of the samples that changed are in the scrubber, and how many there are."""
        changes = sum(gap.area_pct > 0 for gap in self.measurement.per_gap)
        return sum(shot.changed > 0 for shot in self.shots), changes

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


def entry(
    found: Measurement, reel: Reel, heat: NDArray[np.uint32], moving: Sequence[bool]
) -> Entry:
    """`moving` says of each gap whether anything moved in it, between its samples too."""
    layer = data_url("image/png", png_bytes(shrunk(heat_layer(heat), *LARGEST_PICTURE)))
    gaps = pairwise([found.start, *(gap.t for gap in found.per_gap)])
    onset = next(compress(gaps, moving), None)
    return Entry(found, reel.shots(), layer, max(int(heat.max()), 1), onset)


def report(
    entries: Sequence[Entry],
    errors: Sequence[VerletError],
    options: Mapping[str, object],
    warnings: Sequence[str],
) -> str:
    typed = [
        quote_command(word[:_LONGEST_VALUE] for word in words)
        for name, value in options.items()
        for words in as_typed(name, value)
    ]
    return filled(
        "report.html",
        entries=entries,
        errors=errors,
        warnings=warnings,
        options=typed,
        ramp=RAMP,
        moment=moment,
    )
