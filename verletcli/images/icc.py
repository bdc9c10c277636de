"""Converts pixels from an ICC profile to sRGB, through Pillow's Little CMS.

As in browsers, a profile is ignored if it is broken or is for another kind of picture.
"""

from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms

from verletcli.images.pixels import Pixels, from_image

# Where a profile's header names the kind of picture that it is for.
_KIND = slice(16, 20)
_GREY_MODES = ("1", "L", "I", "F")
# Little CMS's short cuts are several levels off in dark greys, and are slow to set up.
_EXACT = ImageCms.Flags.NOOPTIMIZE


def with_profile(image: Image.Image, pixels: Pixels, profile: bytes) -> Pixels:
    """An image's `pixels` in sRGB. They are given as RGBA, as if there were no profile."""
    kind = profile[_KIND]
    if image.mode == "CMYK":
        if kind == b"CMYK" and (transform := _transform(profile, "CMYK", "RGB")):
            return from_image(transform.apply(image))
    elif kind == b"RGB ":
        if not _is_like_srgb(profile) and (transform := _transform(profile, "RGBA", "RGBA")):
            return from_image(transform.apply(Image.fromarray(pixels)))
    elif kind == b"GRAY" and image.mode.startswith(_GREY_MODES) and (greys := _greys(profile)):
        return from_image(Image.fromarray(pixels).point([*greys * 3, *range(256)]))
    return pixels


@lru_cache(maxsize=8)
def _transform(
    profile: bytes, source: str, target: str, flags: ImageCms.Flags = ImageCms.Flags.NONE
) -> ImageCms.ImageCmsTransform | None:
    # Towards a profile of version 4, Little CMS stretches the darkest ink to black, which Chromium
    # does not. So this one is marked as version 2.
    data = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    srgb = BytesIO(data[:8] + b"\2\x10" + data[10:])
    try:
        return ImageCms.buildTransform(BytesIO(profile), srgb, source, target, flags=flags)
    except ImageCms.PyCMSError:
        return None


@lru_cache(maxsize=8)
def _is_like_srgb(profile: bytes) -> bool:
    """Whether a profile only rounds. sRGB has many profiles, so its name or bytes cannot tell."""
    lattice = np.mgrid[:256:51, :256:51, :256:51].reshape(3, -1).T
    ramp = np.arange(256).repeat(3).reshape(-1, 3)
    probe = np.concatenate((lattice, ramp))[None]
    if not (transform := _transform(profile, "RGB", "RGB", _EXACT)):
        return False
    shown = np.asarray(transform.apply(Image.fromarray(probe.astype(np.uint8))))
    # Near black, sRGB's curve magnifies the rounding of a profile's primaries. So levels are
    # compared for greys, and their squares, which are nearly light, for colours.
    greys, light = shown[0, -256:] - ramp, np.square(shown / 255) - np.square(probe / 255)
    return bool(np.abs(greys).max() <= 1 and np.abs(light).max() < 2 / 255)


@lru_cache(maxsize=8)
def _greys(profile: bytes) -> list[int] | None:
    """The sRGB level of each grey, or None if the profile is broken or only rounds."""
    if not (transform := _transform(profile, "L", "RGB", _EXACT)):
        return None
    shown = np.asarray(transform.apply(Image.frombytes("L", (256, 1), bytes(range(256)))))[0, :, 1]
    return shown.tolist() if np.abs(shown - np.arange(256)).max() > 1 else None
