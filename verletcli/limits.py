"""The limits on sizes and counts, over which work is refused. docs/limits.md lists them too."""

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
