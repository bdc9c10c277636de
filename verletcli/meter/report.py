"""The meter's reports: an HTML page with a scrubber, a heat map and a chart, and JUnit cases.

The page is self-contained, and for several sources it has a sortable overview. Its scrubber holds
up to 100 samples. Of a longer clip it drops the still ones first, and says how many it left out.

JUnit XML has a test case for each gate of each source. A source that could not be measured is an
error, and one with no gates is skipped.

`--json` prints the attributes of a `Measurement`. With `--reference` there is also the key
`reference`, which holds the article's figures, or null. `--csv` has the same values, except for
`per_gap` and `gates`.

Reference: Reports of measurements
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from io import BytesIO
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.errors import VerletError
from verletcli.images.pixels import Pixels, png_bytes, shrunk, to_image
from verletcli.meter.heatmap import RAMP, heat_layer
from verletcli.meter.measurement import Measurement, moment
from verletcli.options.declarations import as_typed
from verletcli.support.reports import JUnitCase, data_url, filled
from verletcli.support.terminal import quote_command

_LARGEST_PICTURE = (800, 800)
_MOST_THUMBNAILS = 100

_LONGEST_VALUE = 200


@dataclass
class Thumbnail:
    """A small copy of one sample, for the report's scrubber."""

    sample: int
    time: float
    # How many pixels changed since the sample before.
    changed: int
    url: str = ""


class Thumbnails:
    """Chooses the samples that the scrubber shows. A long clip loses its still ones first."""

    def __init__(self) -> None:
        self._kept: list[Thumbnail] = []
        # Most of a long clip's samples are dropped when the next comes, so encoding waits for that.
        self._newest: tuple[Thumbnail, Pixels] | None = None

    def add(self, time: Fraction, pixels: Pixels, changed: int) -> None:
        thumbnail = Thumbnail(self._kept[-1].sample + 1 if self._kept else 0, float(time), changed)
        self._kept.append(thumbnail)
        if len(self._kept) > _MOST_THUMBNAILS:
            del self._kept[self._least_missed()]
        self._encode_newest()
        self._newest = thumbnail, pixels

    def kept(self) -> list[Thumbnail]:
        self._encode_newest()
        return self._kept

    def _least_missed(self) -> int:
        """The index of the thumbnail to drop: never the first, the last, or the most changed."""
        kept = self._kept
        peak = max(range(len(kept)), key=lambda index: kept[index].changed)

        def loss(index: int) -> tuple[float, int]:
            hole = kept[index + 1].sample - kept[index - 1].sample
            # By the root, so that a large motion does not crowd a small one out altogether.
            return hole * math.sqrt(kept[index].changed), hole

        return min((index for index in range(1, len(kept) - 1) if index != peak), key=loss)

    def _encode_newest(self) -> None:
        if self._newest and self._newest[0] in self._kept[-2:]:
            thumbnail, pixels = self._newest
            file = BytesIO()
            to_image(shrunk(pixels, *_LARGEST_PICTURE)).save(file, "WEBP", quality=85, method=1)
            thumbnail.url = data_url("image/webp", file.getvalue())
        self._newest = None


class ReportSection(NamedTuple):
    """One source's part of the page. Its pictures are data URLs."""

    measurement: Measurement
    thumbnails: list[Thumbnail]
    heat: str
    # The most gaps that any pixel changed in.
    hottest: int
    # The times of the samples on each side of the first motion, if there is any.
    onset: tuple[float, float] | None

    @property
    def changes_shown(self) -> tuple[int, int]:
        """How many of the samples that changed are in the scrubber, and how many there are."""
        changes = sum(gap.area_pct > 0 for gap in self.measurement.per_gap)
        return sum(thumbnail.changed > 0 for thumbnail in self.thumbnails), changes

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
    found: Measurement, thumbnails: Thumbnails, heat: NDArray[np.uint32], moving: Sequence[bool]
) -> ReportSection:
    """Makes a source's section. `moving` says whether each gap moved, between its samples too."""
    layer = data_url("image/png", png_bytes(shrunk(heat_layer(heat), *_LARGEST_PICTURE)))
    gaps = pairwise([found.start, *(gap.t for gap in found.per_gap)])
    onset = next(compress(gaps, moving), None)
    return ReportSection(found, thumbnails.kept(), layer, max(int(heat.max()), 1), onset)


def report(
    entries: Sequence[ReportSection],
    errors: Sequence[VerletError],
    options: Mapping[str, object],
    warnings: Sequence[str],
) -> str:
    """The HTML of the whole page."""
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


def cases_for(name: str, result: Measurement | VerletError) -> list[JUnitCase]:
    """A measurement's gates as JUnit test cases."""
    if isinstance(result, VerletError):
        return [JUnitCase(name, "measure", "error", str(result))]
    if not result.gates:
        return [JUnitCase(result.source, "measure", "skipped", "no gate was given", str(result))]
    return [
        JUnitCase(
            result.source,
            gate.name,
            "passed" if gate.passed else "failed",
            gate.message,
            str(result),
        )
        for gate in result.gates
    ]
