"""Writing every format, as Pillow, FFmpeg, Chromium and the meter read it back."""

import json
import subprocess
from pathlib import Path

import av
import numpy as np
import pytest
from helpers import BOARDS, SMALL, decoded, frame, picture, program
from PIL import Image

import verletcli
from verletcli.boards.registry import STARTERS, source_file
from verletcli.media.formats import read_stored
from verletcli.media.video_writer import Mp4Writer


def figures(found):
    return found.area_pct, found.intensity, found.moving_gaps, found.per_gap


@pytest.mark.slow
@pytest.mark.parametrize("board", ["rope", "flag", "curtain"])
def test_every_format_measures_like_its_board(board):
    """Thin lines, smooth shading and small text are what a palette or a codec spoils."""
    verletcli.render(board, ["a.apng", "a.gif", "a.mp4", "frames/"], pointer=False, duration=2.4)
    true = verletcli.measure(board)
    assert figures(verletcli.measure("a.apng", frames=24)) == figures(true)
    assert figures(verletcli.measure("frames/", fps=30, frames=24)) == figures(true)
    gif, video = (verletcli.measure(name, frames=24) for name in ("a.gif", "a.mp4"))
    assert gif.area_pct == pytest.approx(true.area_pct, rel=0.03)
    # On an edge, a palette can turn a change just under the threshold of 16 into one just over it.
    assert true.moving_gaps <= gif.moving_gaps <= verletcli.measure(board, threshold=8).moving_gaps
    assert video.area_pct == pytest.approx(true.area_pct, rel=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("board", [*BOARDS, *map(source_file, STARTERS)], ids=[*BOARDS, *STARTERS])
def test_four_seconds_of_the_default_gif_are_small_enough_to_publish(board):
    (path,) = verletcli.render(board, duration=4).paths
    # The mosaic fills its frame with thousands of moving balls, and the manual gives its size.
    assert path.stat().st_size < (5_000_000 if board == "mosaic" else 2_500_000)


@pytest.mark.parametrize("name", ["a.apng", "a.webp"])
@pytest.mark.parametrize("background", [None, "transparent"])
def test_apng_and_webp_are_lossless(name, background):
    options = {"duration": 0.5, "size": "161x101", "background": background}
    verletcli.render("jelly", name, loop=3, **options)
    true = np.array(list(verletcli.Clip("jelly", **options)))
    frames, delays = decoded(name, "RGBA" if background else "RGB")
    ours = np.array(list(verletcli.Clip(name, background=background)))
    seen = true[..., -1] > 0 if background else np.ones(true.shape[:3], bool)
    assert np.array_equal(np.array(frames)[seen], true[seen])
    assert np.array_equal(ours[seen], true[seen])
    assert np.array_equal(ours[..., -1], true[..., -1])
    assert sum(delays) == pytest.approx(500)
    with Image.open(name) as image:
        assert image.info["loop"] == 3


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.webp", "a.mp4", "a.webm"])
def test_quality_trades_size(name):
    sizes = []
    for quality in (10, 90):
        verletcli.render("flag", name, quality=quality, duration=0.4, size="320x200")
        sizes.append(Path(name).stat().st_size)
        assert np.abs(frame(name) - frame("flag", size="320x200").astype(int)).mean() < 7
    assert sizes[0] < sizes[1] / 1.5


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.gif", "a.apng", "a.webp"])
def test_a_clip_that_never_moves_keeps_its_length_and_measures_as_still(name):
    verletcli.render("rope", name, reduced_motion=True, duration=25, fps=5, size="32x20")
    found = verletcli.measure(name)
    assert (found.area_pct, found.frames) == (0, 250)


def test_webm_keeps_transparency():
    verletcli.render("jelly", "a.webm", background="transparent", duration=0.2, size="160x100")
    alpha = frame("a.webm", background="transparent")[..., 3]
    assert alpha[5, 5] < 5
    assert alpha[62, 80] > 250


def test_video_is_the_same_on_every_run():
    for name in "ab":
        verletcli.render("rope", [f"{name}.mp4", f"{name}.webm"], duration=0.5, size="160x100")
    for ending in ("mp4", "webm"):
        assert Path(f"a.{ending}").read_bytes() == Path(f"b.{ending}").read_bytes()


@pytest.mark.slow
def test_mp4_does_not_depend_on_the_processor(monkeypatch):
    name, options = Mp4Writer.codec
    for out, more in (("a.mp4", ""), ("b.mp4", ":asm=0")):
        tuned = options | {"x264-params": options["x264-params"] + more}
        monkeypatch.setattr(Mp4Writer, "codec", (name, tuned))
        verletcli.render("flag", out, duration=1, size="320x200")
    assert Path("a.mp4").read_bytes() == Path("b.mp4").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("fps", [7, 60, 90])
def test_apng_delays_are_whole_milliseconds_that_add_up(fps):
    verletcli.render("flag", "a.apng", duration=4, fps=fps, size="32x20")
    found = read_stored(Path("a.apng"))
    assert found.length == 4
    assert all((start * 1000).denominator == 1 for start in found.starts)


@pytest.fixture
def odd(cli):
    names = ["a.gif", "a.apng", "a.webp", "a.mp4", "a.webm"]
    cli("render jelly --size 321x201 --duration 1.5", *(f"--out={name}" for name in names))
    return names


@pytest.mark.slow
def test_ffprobe_agrees(odd):
    for name in odd[:2] + odd[3:]:
        command = [
            program("ffprobe"),
            "-v",
            "error",
            "-of",
            "json",
            "-show_streams",
            "-show_packets",
        ]
        probe = json.loads(subprocess.check_output([*command, name]))
        (stream,), last = probe["streams"], max(probe["packets"], key=lambda packet: packet["pts"])
        is_video = name in odd[3:]
        assert (stream["width"], stream["height"]) == ((322, 202) if is_video else (321, 201))
        assert float(last["pts_time"]) + float(last["duration_time"]) == pytest.approx(
            1.5, abs=0.002
        )
        if name == "a.mp4":
            assert (stream["codec_name"], stream["pix_fmt"]) == ("h264", "yuv420p")


def test_chromium_agrees(odd, tab):
    Path("blank.html").touch()
    tab.goto(Path("blank.html").resolve().as_uri())
    for name, kind in zip(odd[:3], ("gif", "png", "webp"), strict=True):
        played = tab.evaluate(
            """async ([bytes, type]) => {
                const decoder = new ImageDecoder({data: new Uint8Array(bytes), type});
                await decoder.tracks.ready; await decoder.completed;
                const frameIndex = decoder.tracks[0].frameCount - 1;
                const {image} = await decoder.decode({frameIndex});
                const seconds = (image.timestamp + image.duration) / 1e6;
                return [image.displayWidth, image.displayHeight, seconds];
            }""",
            [list(Path(name).read_bytes()), f"image/{kind}"],
        )
        assert played == [321, 201, 1.5]
    for name in odd[3:]:
        tab.set_content(f'<body style="margin: 0"><video src="{name}" muted></video>')
        tab.wait_for_function("document.querySelector('video').readyState >= 2")
        played = tab.eval_on_selector("video", "v => [v.videoWidth, v.videoHeight, v.duration]")
        assert played == pytest.approx([322, 202, 1.5], abs=0.002)
        tab.screenshot(path="shot.png")
        assert picture("shot.png")[125, 160] == pytest.approx((0xFF, 0x5C, 0x93), abs=4)


def test_a_folder_is_replaced_but_other_files_stay(cli):
    cli("render rope --out frames/ --duration 0.3", *SMALL)
    Path("frames/notes.txt").write_text("mine")
    cli("render rope --out frames --duration 0.1", *SMALL)
    assert sorted(file.name for file in Path("frames").iterdir()) == [
        "frame-000000.png", "frame-000001.png", "frame-000002.png", "notes.txt",
    ]  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("size", ["1281x723", "720x1280"])
def test_hd_video_is_true_to_its_frames_and_the_same_for_any_jobs(size):
    options = {"size": size, "duration": 0.3, "start": 1, "fps": 60}
    for jobs in (1, 2):
        verletcli.render("collide", f"{jobs}.mp4", jobs=jobs, **options)
    assert Path("1.mp4").read_bytes() == Path("2.mp4").read_bytes()
    pairs = zip(verletcli.Clip("1.mp4", fps=60), verletcli.Clip("collide", **options), strict=True)
    for got, true in pairs:
        error = np.square(got[: true.shape[0], : true.shape[1]] - true.astype(float)).mean()
        assert 10 * np.log10(255**2 / error) > 38


@pytest.mark.slow
def test_hd_video_of_the_best_quality_has_under_half_the_error_of_the_default():
    options = {"size": "1280x720", "duration": 0.3, "start": 1, "fps": 60}
    rgb = np.array(list(verletcli.Clip("flag", **options)))
    true = 16 + rgb @ (0.2126, 0.7152, 0.0722) * 219 / 255
    errors = []
    for quality in (None, 100):
        verletcli.render("flag", "a.mp4", quality=quality, **options)
        with av.open("a.mp4") as file:
            luma = np.array([each.to_ndarray()[:720] for each in file.decode(video=0)])
        errors.append(np.sqrt(np.square(luma - true).mean(axis=(1, 2)).max()))
    assert errors[1] < errors[0] / 2
