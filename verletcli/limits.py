"""Work is refused if it is over one of these limits on sizes and counts.

Frames and runs:

- A frame may have 33,177,600 pixels (7680x4320), and 16,000 on either side.
- A run or a file may have 250,000 frames or samples, and a file 500,000,000,000 pixels in all.
- A run may have 10,000,000 steps, a sweep 64 values, and `--jobs` 256 processes.
- `--dt` must be at least 0.0001 s, and a value above 0.033 s is lowered to that.
- `--fps` may be from 0.1 to 1000, `--speed` from 0.01 to 100, and each side of `--field` from 200
  to 4000.
- An audit scrolls down at most 100 screens of a page.
- The WebP format cannot hold more than 4 GiB in one file.

Scenes:

- A mesh or a fluid may have 1,000,000 points. A scene may have as many points and solids in all,
  and as many joints.
- A solid may have 500 corners, with those of its holes, and one of parts 5,000 convex pieces.
- A cutout may break into 1,000 shards.
- A scene may have 8,000,000 pairs of things near each other.
- A body may move at 500,000 pixels a second, or faster once it has fallen far below all that could
  stop it.

Pictures, words and sound:

- An SVG may have 16,000,000 bytes once it is unpacked, and 100,000 elements, counting all that each
  `<use>` copies. They may be nested 100 deep.
- The font size of a `Label` or of `Glyphs` may be 4,000.
- A caption may have 300 characters. It must fit in the bottom 60% of the frame, in type of at least
  7 pixels. The text of the `title` board may have 100 characters.
- The sound files that a board plays may last 600 s in all, counting each file once.
- A `Speaker` may be asked for 10,000 sounds in one step.

Scripts:

- A script, a recording, a cases file or a text file may have 16,000,000 bytes.
- A script may have 1,000,000 commands, counting every round of each `repeat N`, and play 10,000 in
  one step. `repeat` blocks may be nested 20 deep, and `wait for` waits at most 10 s.

Reference: Size limits
"""

from verletcli.errors import VerletError

SIDE = 16_000
PIXELS = 7680 * 4320
FRAMES = 250_000
STEPS = 10_000_000
ELEMENTS = 1_000_000
CORNERS = 500
PIECES = 5_000
SHARDS = 1_000
SVG_ELEMENTS = 100_000
SVG_DEPTH = 100
CAPTION = 300
NEAR_PAIRS = 8_000_000
TEXT_BYTES = 16_000_000
SCRIPT_COMMANDS = 1_000_000
COMMANDS_A_STEP = 10_000
NESTED_REPEATS = 20
WAIT_SECONDS = 10
AUDITED_SCREENS = 100
DECODED_PIXELS = 5 * 10**11
SOUND_SECONDS = 600
SOUNDS_A_STEP = 10_000
SWEEP_VALUES = 64
JOBS = 256


def refuse_over(amount: int, limit: int, what: str, remedy: str) -> None:
    if amount > limit:
        raise VerletError(f"{amount:,} {what} is over the limit of {limit:,}; {remedy}")


def check_size(width: int, height: int, what: str) -> None:
    if width < 1 or height < 1:
        raise VerletError(f"{what}: a size of {width}x{height} has no pixels")
    if max(width, height) > SIDE or width * height > PIXELS:
        raise VerletError(
            f"{what}: {width}x{height} is over the limit of {PIXELS:,} pixels (7680x4320) "
            f"or {SIDE:,} a side; use a smaller size"
        )
