"""The colours of CSS Color 4, such as oklch(), which neither Pillow nor resvg reads."""

from functools import lru_cache

from verletcli.images.pixels import RGBA


@lru_cache(maxsize=1024)
def modern_colour(text: str) -> RGBA | None:
    """Parses a colour, or gives None. As in browsers, one outside sRGB is clipped to it."""
    from coloraide import Color

    try:
        colour = Color(text).convert("srgb").clip()
        channels = (*colour.coords(nans=False), colour.alpha(nans=False))
        red, green, blue, alpha = (int(channel * 255 + 0.5) for channel in channels)
    except (ValueError, OverflowError):
        return None
    return red, green, blue, alpha
