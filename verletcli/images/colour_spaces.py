"""Every picture is converted to sRGB as it is read, and HDR is tone-mapped.

Alpha is kept, and a colour that lies outside sRGB is clipped to it.

- An **ICC profile** for RGB, grey or CMYK is applied by Little CMS, with the perceptual intent, in
  PNG, APNG, JPEG, WebP, AVIF, BMP and each page of a TIFF. That includes an animated WebP's, which
  Chromium ignores. A profile in a GIF or a video is ignored. So, as in a browser and with no
  warning, is one that is broken or is for another kind of picture.
- The **code points** of ITU-T H.273 are read from PNG (`cICP`), AVIF (`nclx`) and video. Display
  P3, DCI-P3 and BT.2020 primaries are converted, as are the linear, PQ and HLG curves. Any others
  are taken as sRGB's. A PNG's code points win over its profile, and an AVIF's profile wins over its
  code points.
- A PNG's **gamma** (`gAMA`) and primaries (`cHRM`) are applied if it has neither of those and no
  `sRGB` chunk. A gamma within 5% of 2.2 is taken as sRGB's curve.
- With an sRGB profile, or **nothing**, no level changes. CMYK with no profile is converted by a
  plain formula, which is more vivid than print.

Programs disagree about CMYK. With Ghostscript's default press profile, pure black ink reads as (55,
53, 53), where Chromium shows (67, 68, 71).

For PQ and HLG the reference white is 203 nits, and HLG is taken as a display of 1,000 nits shows
it. Light up to three quarters of that white is kept as it is. Brighter light is rolled off with its
hue kept, so the reference white comes out at level 240 and 1,000 nits at 253. The curve is the same
for every frame and file, so a still passage stays still. Mastering metadata, Dolby Vision and gain
maps are not used. An HDR picture is cut to 8 bits before it is mapped, so its gradients may show
bands. Video is mapped from 16 bits.

Another version of Little CMS, or another processor, may round a level differently. The tables for
code points and gamma are made by the platform's `pow` and `exp` and rounded to 32 bits, so a
difference between machines is unlikely there, but is not ruled out.

Reference: Conversion to sRGB
"""

from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verletcli.images.pixels import Pixels, slabs

# The x and y of white, red, green and blue, in PNG's order.
Primaries = tuple[float, ...]
# A number is a gamma.
Curve = Literal["sRGB", "PQ", "HLG"] | float
_Light = NDArray[np.floating[Any]]

_D65, _P3 = (0.3127, 0.329), (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
_SRGB: Primaries = (*_D65, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)
# The rest are taken as sRGB's. That includes BT.601's primaries and BT.709's curve, which
# programs put on sRGB pictures without converting them.
_PRIMARIES: dict[int, Primaries] = {
    9: (*_D65, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046),
    11: (0.314, 0.351, *_P3),
    12: (*_D65, *_P3),
}
_CURVES: dict[int, Curve] = {8: 1.0, 16: "PQ", 18: "HLG"}
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)

# In nits: HDR's white of paper and graphics (ITU-R BT.2408), and the display that HLG assumes.
_REFERENCE_WHITE, _HLG_PEAK = 203, 1000
# Light up to this share of white is kept as it is. What is brighter shares the rest.
_KNEE = 0.75
# Light is rounded to this many steps, to be looked up.
_STEPS = 0xFFFF


class ColourSpace(NamedTuple):
    primaries: Primaries
    curve: Curve


SRGB = ColourSpace(_SRGB, "sRGB")


def from_code_points(primaries: int, transfer: int) -> ColourSpace:
    return ColourSpace(_PRIMARIES.get(primaries, _SRGB), _CURVES.get(transfer, "sRGB"))


def from_png_chunks(gamma: float, primaries: Primaries | None) -> ColourSpace:
    """The space of a PNG's gAMA and cHRM. Values that are impossible or nearly sRGB's are its."""
    # Programs write 1/2.2 when they mean sRGB.
    curve: Curve = 1 / gamma if gamma > 0 and abs(gamma * 2.2 - 1) > 0.05 else "sRGB"
    if not primaries or len(primaries) != len(_SRGB) or np.allclose(primaries, _SRGB, atol=0.001):
        return ColourSpace(_SRGB, curve)
    try:
        with np.errstate(all="raise"):
            _matrix_to_srgb(primaries)
    except (np.linalg.LinAlgError, FloatingPointError):
        return SRGB
    return ColourSpace(primaries, curve)


def to_srgb(pixels: NDArray[Any], space: ColourSpace, top: int = 255) -> Pixels:
    """Converts RGBA whose levels run to `top`. Colours that sRGB lacks are clipped to it."""
    linear, matrix = _linear_light(space.curve, top), _matrix_to_srgb(space.primaries)
    shown = np.empty(pixels.shape, np.uint8)
    for rows in slabs(shown):
        light = [linear.take(pixels[rows, :, channel], mode="clip") for channel in range(3)]
        if space.curve == "HLG":
            light = _as_displayed(*light)
        light = [a * light[0] + b * light[1] + c * light[2] for a, b, c in matrix]
        if space.curve in ("PQ", "HLG"):
            light = _tone_mapped(*light)
        for channel, values in enumerate(light):
            shown[rows, :, channel] = _look_up(_srgb_levels(), values)
        alpha = np.minimum(pixels[rows, :, 3], top)
        shown[rows, :, 3] = alpha * np.float32(255 / top) + np.float32(0.5)
    return shown


def _look_up(table: NDArray[Any], shares: _Light) -> NDArray[Any]:
    return table.take((shares * np.float32(_STEPS) + np.float32(0.5)).astype(np.intp), mode="clip")


def _as_displayed(red: _Light, green: _Light, blue: _Light) -> list[_Light]:
    """HLG holds the scene's light, which a display raises by its luminance (ITU-R BT.2100)."""
    gain = _look_up(_hlg_gains(), 0.2627 * red + 0.678 * green + 0.0593 * blue)
    return [red * gain, green * gain, blue * gain]


def _tone_mapped(red: _Light, green: _Light, blue: _Light) -> list[_Light]:
    """Reinhard's curve above the knee. The channels are scaled together, which keeps the hue."""
    brightest = np.maximum(np.maximum(red, green), np.maximum(blue, _KNEE))
    over, room = brightest - _KNEE, 1 - _KNEE
    gain = (_KNEE + room * over / (room + over)) / brightest
    return [red * gain, green * gain, blue * gain]


@lru_cache(maxsize=8)
def _linear_light(curve: Curve, top: int) -> _Light:
    """The light of each level. White is 1, except in HLG, whose peak is."""
    signal = np.arange(top + 1) / top
    if curve == "sRGB":
        light = np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    elif curve == "PQ":
        root = signal ** (32 / 2523)
        ratio = np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)
        light = ratio ** (8192 / 1305) * (10_000 / _REFERENCE_WHITE)
    elif curve == "HLG":
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = np.where(signal <= 0.5, signal * signal / 3, upper)
    else:
        light = signal**curve
    return np.asarray(light, np.float32)


@lru_cache(maxsize=1)
def _hlg_gains() -> _Light:
    gains = (np.arange(_STEPS + 1) / _STEPS) ** 0.2 * (_HLG_PEAK / _REFERENCE_WHITE)
    return gains.astype(np.float32)


@lru_cache(maxsize=1)
def _srgb_levels() -> Pixels:
    """The nearest level to each step of light."""
    halfway = _linear_light("sRGB", 2 * 255)[1::2]
    return np.searchsorted(halfway, np.arange(_STEPS + 1) / _STEPS).astype(np.uint8)


@lru_cache(maxsize=8)
def _matrix_to_srgb(primaries: Primaries) -> _Light:
    matrix = np.linalg.solve(_matrix_to_cones(_SRGB), _matrix_to_cones(primaries))
    # Rounding hides the last bits, which depend on the processor.
    return np.asarray(matrix.round(6), np.float32)


def _matrix_to_cones(primaries: Primaries) -> NDArray[np.float64]:
    """From linear RGB to Bradford's cone responses, as shares of the space's own white."""
    x, y = np.reshape(primaries, (4, 2)).T
    cones = _BRADFORD @ np.array([x, y, 1 - x - y])
    colours = cones[:, 1:] / cones[:, :1]
    return np.asarray(colours * np.linalg.solve(colours, np.ones(3)), np.float64)
