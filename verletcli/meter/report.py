"""The meter's report: one HTML page with the figures, a scrubber, the heat map and a chart."""

from collections.abc import Sequence
from fractions import Fraction
from html import escape
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.meter.heatmap import RAMP, heat_layer
from verletcli.meter.measurement import Measurement
from verletcli.pixels import Pixels, png_bytes, shrunk, to_image
from verletcli.values import show
from verletcli.webpage import data_url, page

_MOST_FRAMES = 100
_LARGEST = (800, 800)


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
    measurement: Measurement
    html: str


def entry(found: Measurement, reel: Reel, heat: NDArray[np.uint32]) -> Entry:
    layer = data_url("image/png", png_bytes(shrunk(heat_layer(heat), *_LARGEST)))
    frames = "".join(
        f'<img class="frame" src="{url}" alt="Sample {sample + 1}" data-sample="{sample}" '
        f'data-time="{_time(found, time)}" data-reading="{_reading(found, sample)}"'
        f"{' hidden' if sample else ''}>"
        for sample, time, url in reel.frames
    )
    ramp = ", ".join(f"rgb({red} {green} {blue})" for red, green, blue in RAMP)
    return Entry(
        found,
        f"""<h2>{escape(found.source)}</h2>
<div class="quiet">{found.width}x{found.height}; {found.frames} samples, {found.window()};
threshold {found.threshold}; {found.whereabouts()}</div>
<div class="columns"><div>
<div class="stage">{frames}<img class="heat" src="{layer}" alt="Heat map"></div>
<div class="controls"><button class="play">Play</button>
<input class="scrubber" type="range" max="{len(reel.frames) - 1}" value="0" aria-label="Frame">
<output></output></div>
<div class="controls quiet"><label>Heat map
<input class="opacity" type="range" max="1" step="0.05" value="0.7"></label> changed in 1
<span class="ramp" style="background: linear-gradient(90deg, {ramp})"></span>
{max(heat.max(), 1)} of {found.gaps} gaps</div>
</div><div>
<dl><div><dt>Area</dt><dd>{found.area_pct:.3f}%</dd></div>
<div><dt>Intensity</dt><dd>{found.intensity:.1f}</dd></div>
<div><dt>Moving gaps</dt><dd>{found.moving_gaps}/{found.gaps}</dd></div></dl>
{_chart(found)}<p class="reading"></p></div></div>""",
    )


def report(entries: Sequence[Entry], failures: Sequence[str]) -> str:
    parts = [_overview(entries)] if len(entries) > 1 else []
    parts += [f'<section class="bad">Not measured: {escape(text)}</section>' for text in failures]
    parts += [
        f'<section class="clip" id="clip-{number}">{html}</section>'
        for number, (_, html) in enumerate(entries)
    ]
    style, script = (Path(__file__).with_suffix(end).read_text("utf-8") for end in (".css", ".js"))
    return page("Motion report", "\n".join(parts), style, script)


def _overview(entries: Sequence[Entry]) -> str:
    names = ("Source", "Area", "Intensity", "Moving gaps", "Window")
    head = "".join(f"<th><button>{name}</button></th>" for name in names)
    rows = "\n".join(
        f'<tr><td><a href="#clip-{number}">{escape(found.source)}</a></td>'
        f'<td data-value="{found.area_pct}">{found.area_pct:.3f}%</td>'
        f'<td data-value="{found.intensity}">{found.intensity:.1f}</td>'
        f'<td data-value="{found.moving_gaps}">{found.moving_gaps}/{found.gaps}</td>'
        f'<td data-value="{found.end - found.start}">{found.window()}</td></tr>'
        for number, (found, _) in enumerate(entries)
    )
    return f"<section><table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></section>"


def _chart(found: Measurement) -> str:
    peak = max(gap.area_pct for gap in found.per_gap)
    wide = 0.84 if found.gaps < 150 else 1
    bars = "".join(
        f"M{index + (1 - wide) / 2:.2f} 100h{wide}v{-100 * gap.area_pct / peak:.2f}h{-wide}z"
        for index, gap in enumerate(found.per_gap)
        if gap.area_pct
    )
    return f"""<div class="quiet">Area changed in each gap, up to {peak:.3f}%</div>
<svg viewBox="0 0 {found.gaps} 100" preserveAspectRatio="none" role="img"
aria-label="Area changed in each gap"><path d="{bars}"/>
<rect class="cursor" x="-1" width="1" height="100"/></svg>
<div class="axis quiet"><span>{_time(found, found.start)}</span>
<span>{_time(found, found.end)}</span></div>"""


def _time(found: Measurement, time: float) -> str:
    return f"{show(round(time, 3))} s" if found.unit == "s" else f"frame {show(time)}"


def _reading(found: Measurement, sample: int) -> str:
    if not sample:
        return "The first sample."
    gap = found.per_gap[sample - 1]
    return f"Since the sample before: area {gap.area_pct:.3f}%, intensity {gap.intensity:.1f}."
