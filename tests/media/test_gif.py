"""Writing GIFs: their timing, and how true their palette stays."""

import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from helpers import SMALL, decoded, need, process
from PIL import Image

import verletcli
from verletcli.media import palette
from verletcli.media.codec import Encoding
from verletcli.media.gif import GifWriter
from verletcli.support.compiled import compiled

RANDOM = np.random.default_rng(0)


def through_gif(frames):
    height, width = frames[0].shape[:2]
    writer = GifWriter(Path("out.gif"), Encoding((width, height), Fraction(10)))
    for pixels in frames:
        writer.add(np.dstack((pixels, np.full((height, width), 255, np.uint8))))
    writer.finish()
    return decoded("out.gif")[0]


def psnr(first, second):
    return 10 * np.log10(255**2 / max(np.mean(np.square(first - second.astype(float))), 1e-9))


def test_delays_keep_the_true_speed(cli):
    cli("render rope --duration 1", *SMALL)
    assert decoded("rope.gif")[1] == [30, 30, 40] * 10


def test_above_50_fps_it_is_capped_with_a_notice(cli):
    assert "capped at 50 fps" in cli("render rope --duration 1 --fps 60", *SMALL).err
    assert decoded("rope.gif")[1] == [20] * 50


@pytest.mark.parametrize(("plays", "repeats"), [(0, 0), (1, None), (3, 2)])
def test_loop_counts_plays(cli, plays, repeats):
    cli(f"render rope --duration 0.2 --loop {plays}", *SMALL)
    with Image.open("rope.gif") as image:
        assert image.info.get("loop") == repeats


@pytest.mark.slow
def test_two_runs_give_the_same_bytes():
    for name in ("a.gif", "b.gif"):
        assert process("render", "curtain", "--duration", 0.5, "--out", name).returncode == 0
    assert Path("a.gif").read_bytes() == Path("b.gif").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("board", ["jelly", "flag"])
def test_large_flat_colours_are_exact_and_nothing_flickers(board):
    true = list(verletcli.Clip(board, fps=10))
    shown = through_gif(true)
    never_changes = (np.array(true) == true[0]).all(axis=(0, 3))
    for index, (expected, actual) in enumerate(zip(true, shown, strict=True)):
        assert psnr(expected, actual) > 40
        packed = expected.astype(int) @ (1, 256, 65536)
        colours, counts = np.unique(packed, return_counts=True)
        flat = np.isin(packed, colours[counts > 1000])
        if board == "flag":
            # On the cloth, these are the steps of its shading.
            assert np.abs(actual[flat].astype(int) - expected[flat]).max() <= 3
            flat = np.isin(packed, np.intersect1d(colours[counts > 1000], packed[never_changes]))
        assert np.array_equal(actual[flat], expected[flat])
        if board == "jelly" and index:
            still = (expected == true[index - 1]).all(axis=2)
            assert np.array_equal(actual[still], shown[index - 1][still])


def test_a_colour_that_comes_late_is_exact_even_when_the_palette_is_full():
    frames = np.zeros((400, 8, 8, 3), dtype=np.uint8)
    frames[:, 2:6, 2:6] = RANDOM.integers(0, 256, (400, 1, 1, 3))
    assert np.abs(np.array(through_gif(frames)) - frames.astype(int)).max() == 0


def test_a_late_colour_near_an_old_one_is_exact():
    frames = np.zeros((3, 20, 20, 3), dtype=np.uint8)
    frames[1:, 0, 0] = frames[2, 5:15, 5:15] = (1, 1, 2)
    assert through_gif(frames)[2][10, 10].tolist() == [1, 1, 2]


def test_photographs_keep_their_colours_across_a_cut():
    x, y = np.meshgrid(np.arange(160), np.arange(120))
    warm = np.dstack((90 + x, 40 + y, 20 + (x + y) // 4)) + RANDOM.integers(0, 3, (120, 160, 3))
    frames = [warm.astype(np.uint8), warm[..., ::-1].astype(np.uint8)]
    assert min(map(psnr, frames, through_gif(frames))) > 38
    # Nor do they suffer from a palette that earlier frames have filled with flat colours.
    frames[0] = np.dstack([x // 10 * 12 + y // 10] * 3).astype(np.uint8)
    assert psnr(frames[1], through_gif(frames)[1]) > 38


def test_a_transparent_gif_leaves_no_trail(cli):
    cli("render rope --background transparent --duration 1 --out clear.gif", *SMALL)
    options = {"background": "transparent"}
    *_, true = verletcli.Clip("rope", duration=1, size="160x100", **options)
    *_, shown = verletcli.Clip("clear.gif", fps=100, **options)
    assert np.array_equal(shown[..., 3] == 255, true[..., 3] >= 128)
    assert np.array_equal(decoded("clear.gif", "RGBA")[0][-1][..., 3], shown[..., 3])


@pytest.mark.slow
def test_max_size_fits_and_says_what_it_chose(cli):
    said = cli("render flag --duration 1 --size 320x200 --max-size 40kB").out
    assert 15_000 < Path("flag.gif").stat().st_size <= 40_000
    frames, delays = decoded("flag.gif")
    assert sum(delays) == 1000
    assert f"{len(frames)} fps and {frames[0].shape[1]}x{frames[0].shape[0]}" in said
    before = Path("flag.gif").read_bytes()
    assert "does not fit" in cli("render flag --duration 0.2 --max-size 500B", *SMALL, code=2).err
    assert Path("flag.gif").read_bytes() == before


def with_a_ball(backdrop, frames=12):
    y, x = np.indices(backdrop.shape[:2])
    covers = (np.clip(12 - np.hypot(x - 20 - 9 * n, y - 50), 0, 1) for n in range(frames))
    blends = (backdrop + cover[..., None] * ((250, 200, 40) - backdrop) for cover in covers)
    return [np.rint(blend).astype(np.uint8) for blend in blends]


@pytest.mark.parametrize("slope", [0.1, 0.4])
@pytest.mark.parametrize("is_round", [False, True])
def test_a_gradient_behind_a_moving_ball_has_no_bands_and_no_trail(slope, is_round):
    y, x = np.indices((200, 320))
    along = slope * (np.hypot(x - 160, y - 100) if is_round else y)
    backdrop = np.rint(np.dstack((20 + along, 40 + 1.2 * along, 120 + 0.7 * along)))
    true = with_a_ball(backdrop)
    shown = np.array(through_gif(true)).astype(int)
    is_bare = (true == backdrop).all(axis=3)
    errors = np.abs(shown - true)[is_bare]
    assert errors.max() <= 2
    assert np.mean(errors > 1) < 0.002
    bare_at_both_ends = is_bare[0] & is_bare[-1]
    assert np.array_equal(shown[0][bare_at_both_ends], shown[-1][bare_at_both_ends])


def test_a_still_gradient_keeps_its_colours_when_a_glow_outgrows_the_palette():
    y, x = np.indices((200, 320))
    sky = np.dstack((20 + 1.1 * y, 20 + 0.7 * y, 90 + 0.2 * y))
    true = []
    for n in range(30):
        covers = np.clip(1 - np.hypot(x - 70, y - 20 - 5 * n) / 60, 0, 1)[..., None]
        glow = (250, 40, 160) if n % 20 < 10 else (30, 220, 250)
        true.append(np.rint(sky + covers * (glow - sky)).astype(np.uint8))
    shown = np.array(through_gif(true))
    assert len(np.unique(shown @ (1 << 16, 1 << 8, 1))) > 255
    assert (shown[:, :, 140:] == shown[0, :, 140:]).all()
    assert min(map(psnr, true, shown)) > 36


def shaded_stripes(light):
    """Six stripes, lit as `light` says for each column. They take half of the frame."""
    paints = [(247, 112, 95), (40, 48, 104), (247, 185, 85), (63, 208, 184), (98, 179, 245)]
    paints = np.array([*paints, (150, 90, 200)]).repeat(16, axis=0)[:, None]
    frame = np.full((200, len(light), 3), 18, dtype=np.uint8)
    frame[52:148] = np.rint(paints + light[:, None] * (255 - paints))
    return frame


def test_a_highlight_that_grows_gets_entries_as_it_goes():
    true = [shaded_stripes(np.linspace(0, top, 320)) for top in np.linspace(0.1, 0.5, 20)]
    shown = np.array(through_gif(true)).astype(int)
    assert np.abs(shown - true).max() <= 5
    assert min(map(psnr, true, shown)) > 48


def test_flat_colours_are_exact_among_more_steps_than_a_palette_holds():
    true = [shaded_stripes(np.linspace(0, 0.9, 320)) for _ in range(2)]
    assert len(np.unique(true[0].reshape(-1, 3), axis=0)) > 1000
    # Each is a shade away from a step that is somewhere else.
    true[0][10:16, 10:16] = true[1][10:16, 10:16] = true[0][60, 100] + 1
    true[1][10:16, 30:36] = true[0][100, 200] - 1
    for expected, actual in zip(true, through_gif(true), strict=True):
        assert np.array_equal(actual[:50], expected[:50])
        assert psnr(expected, actual) > 44


def test_a_fade_keeps_its_flat_colours_and_its_gradients():
    whole = shaded_stripes(np.linspace(0, 0.4, 320))
    true = [np.rint(whole * share).astype(np.uint8) for share in np.linspace(0, 1, 15)]
    for expected, actual in zip(true, through_gif(true), strict=True):
        assert np.array_equal(actual[:50], expected[:50])
        assert psnr(expected, actual) > 42


@pytest.mark.slow
def test_the_flags_shading_is_close_and_compresses_well():
    true = list(verletcli.Clip("flag", duration=1))
    assert min(map(psnr, true, through_gif(true))) > 48
    assert Path("out.gif").stat().st_size < 420_000


@pytest.mark.parametrize("background", [None, "transparent"])
@pytest.mark.parametrize(
    ("board", "size"), [("flag", "161x101"), ("cloth", "320x200"), ("rope", "17x16")]
)
def test_compiled_or_in_numpy_it_writes_the_same_bytes(board, size, background, monkeypatch):
    need("compiled kernels; run scripts/compile_kernels.py", compiled("media") is not None)
    options = {"duration": 0.5, "size": size, "background": background}
    verletcli.render(board, "compiled.gif", **options)
    monkeypatch.setattr(palette, "compiled", lambda package: None)
    verletcli.render(board, "numpy.gif", **options)
    assert Path("compiled.gif").read_bytes() == Path("numpy.gif").read_bytes()


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2), (7, 23)])
def test_and_so_it_does_for_noise_in_the_smallest_frames(shape, monkeypatch):
    need("compiled kernels; run scripts/compile_kernels.py", compiled("media") is not None)
    frames = (RANDOM.random((20, *shape, 1)) < (0.1, 0.2, 0.2)).astype(np.uint8) * 4
    through_gif(frames)
    first = Path("out.gif").read_bytes()
    monkeypatch.setattr(palette, "compiled", lambda package: None)
    through_gif(frames)
    assert Path("out.gif").read_bytes() == first


def test_the_wide_steps_of_a_large_gradient_do_not_use_up_a_gifs_palette():
    verletcli.render("flag", "flag.gif", size="1600x1000", duration=0.4)
    flags = re.findall(rb"(?s)\x21\xf9\x04.{4}\x00\x2c.{8}(.)", Path("flag.gif").read_bytes())
    assert flags == [b"\0"] * 12
