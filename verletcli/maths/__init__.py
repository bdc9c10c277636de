"""Simulation, drawing and sound use only arithmetic that gives the same bits on every machine.

- `sin`, `exp`, `atan2` and `**` differ between processors, and with AVX2 or FMA masked. verletcli
  has its own, accurate to 1e-12 and built from `+ - * /` and `sqrt`, which IEEE 754 fixes.
- `dot` and `hypot` differ between x86-64 and aarch64, so they are not used.
- NumPy does not promise an order of summing, and Python 3.12 changed `sum`. Sums use `math.fsum`,
  or `bincount` and `cumsum`, which add in order.
- NumPy and `random` do not promise their streams, so random numbers come from SplitMix64.
- A C compiler may fuse a multiplication with an addition, or reorder them, so fusing and fast maths
  are turned off. GCC 12 fuses vectors even so, and is denied those instructions.
- Pillow's wide lines and polygon edges differ between processors. verletcli fills shapes itself,
  along four rows a pixel, and blends them in whole numbers.
- Pillow's smooth resizing and warping use floating point that a compiler may fuse. Sheets are
  stretched and liquid is enlarged in NumPy, one operation at a time.
- NumPy does not promise which of two writes to one place wins, so the top triangle of a folded
  sheet is found with `maximum.at`.
- FFmpeg's conversion to YUV depends on the processor, so verletcli does it, in whole numbers.
- x264 shares out bits with code that is particular to the processor, and an encoder's output
  depends on its thread count. x264's `cpu-independent` option is set, and the count is fixed.
- FreeType's glyphs differ between Pillow versions, and systems have different fonts. Outlines are
  taken from pinned fonts, and filled like any other shape.
- HarfBuzz blends a variable font, and Skia merges contours, in floating point that a compiler may
  fuse. The first is rounded to half a font unit, and the second to 1/8192 of an em.
- The matrix that turns a glyph is rounded to 1/65536, so that every product is exact.

`tests/project/test_portability.py` reads the code, and fails on maths that is not portable.

Reference: The same bits on every machine
"""
