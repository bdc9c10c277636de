"""Reading video: its timing, orientation and colours, against FFmpeg and Chromium."""

import subprocess
import warnings
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from helpers import frame, picture, program, save_animation, save_folder, square_frames
from PIL import Image

import verletcli
from verletcli import VerletError, VerletWarning
from verletcli.media.formats import read_stored

pytestmark = pytest.mark.filterwarnings("error::verletcli.VerletWarning")
GREEN = "-f lavfi -i color=0x28b43c:d=0.2:r=10:s="
BUSY = "-f lavfi -i testsrc2=d=2:r=30:s=160x120"


def ffmpeg(arguments):
    subprocess.run([program("ffmpeg"), "-y", "-v", "error", *arguments.split()], check=True)


def all_frames(name):
    return [load() for load in read_stored(Path(name)).decode()]


def as_chromium_shows(tab, name):
    Path("blank.html").touch()
    tab.goto(Path("blank.html").resolve().as_uri())
    tab.set_content(f'<body style="margin: 0"><video src="{name}" muted></video>')
    tab.wait_for_function("document.querySelector('video').readyState >= 2")
    tab.locator("video").screenshot(path="shot.png")
    return picture("shot.png").astype(int)


def with_matrix(name, a, b, c, d):
    data = bytearray(Path("plain.mp4").read_bytes())
    at = data.index(b"tkhd") + 44
    data[at : at + 20] = (np.array([a, b, 0, c, d]) * 65536).astype(">i4").tobytes()
    Path(name).write_bytes(data)
    return name


@pytest.mark.parametrize("name", ["a.mp4", "a.webm", "a.mov"])
def test_video_keeps_variable_timing(name):
    save_animation("a.gif", square_frames(), duration=[100, 400, 100, 100])
    ffmpeg(f"-i a.gif -vsync passthrough -pix_fmt yuv420p {name}")
    found = verletcli.measure(name, frames=7, threshold=100)
    assert [gap.area_pct for gap in found.per_gap] == [4, 0, 0, 0, 4, 4]


def test_all_eight_flips_and_turns_are_as_chromium_shows_them(tab):
    quarters = np.array([[[200, 40, 40], [40, 180, 60]], [[40, 40, 200], [230] * 3]], np.uint8)
    Image.fromarray(quarters.repeat(24, 0).repeat(32, 1)).save("quarters.png")
    ffmpeg("-i quarters.png -pix_fmt yuv420p plain.mp4")
    signs = [(one, other) for one in (1, -1) for other in (1, -1)]
    matrices = [(a, 0, 0, d) for a, d in signs] + [(0, b, c, 0) for b, c in signs]
    seen = set()
    for index, matrix in enumerate(matrices):
        name = with_matrix(f"{index}.mp4", *matrix)
        ours, theirs = frame(name), as_chromium_shows(tab, name)
        assert ours.shape == theirs.shape, matrix
        assert np.abs(ours - theirs)[8::32, 8::32].max() < 5, matrix
        seen.add((ours[8::32, 8::32] > 128).tobytes())
    assert len(seen) == 8
    with pytest.warns(VerletWarning, match="slant"):
        frame(with_matrix("slant.mp4", 0.87, 0.5, -0.5, 0.87))


@pytest.mark.parametrize(
    ("codec", "ending"),
    [("libx264", "mp4"), ("libvpx", "webm"), ("libvpx-vp9", "webm"), ("libaom-av1", "webm")],
)
def test_colour_is_as_chromium_shows_it(codec, ending, tab):
    tagged = "-colorspace {0} -color_primaries {0} -color_trc {0} -color_range tv".format
    cases = ["64x718", "64x720", f"64x48 {tagged('bt709')}", f"64x720 {tagged('smpte170m')}"]
    for index, case in enumerate(cases):
        name = f"{index}.{ending}"
        ffmpeg(f"{GREEN}{case} -c:v {codec} {name}")
        theirs = as_chromium_shows(tab, name)[20, 20]
        # The wrong matrix is 20 levels off in green. Chromium also converts the primaries.
        assert frame(name)[20, 20, 1] == pytest.approx(theirs[1], abs=4), case


@pytest.mark.parametrize(
    ("layout", "full"),
    [("yuv420p", False), ("yuv420p", True), ("yuv422p", False), ("yuv420p10le", False),
     ("yuv444p12le", False), ("gray", False), ("gray", True), ("gray10le", False)],
)  # fmt: skip
def test_levels_are_those_of_bt709(layout, full):
    bits = av.VideoFormat(layout).components[0].bits
    colours = [(16, 128, 128), (235, 128, 128), (71, 150, 109), (180, 90, 140)]
    if "gray" in layout:
        colours = [(y, 128, 128) for y, _, _ in colours]
    with av.open("a.mkv", "w") as file:
        stream = file.add_stream("ffv1", 10, width=34, height=16, pix_fmt=layout)
        stream.codec_context.colorspace, stream.codec_context.color_range = 1, 1 + full
        for index, colour in enumerate(colours):
            flat = av.VideoFrame(34, 16, layout)
            flat.pts = index
            for plane, level in zip(flat.planes, colour, strict=False):
                np.frombuffer(plane, "u1" if bits == 8 else "<u2")[:] = level << bits - 8
            file.mux(stream.encode(flat))
        file.mux(stream.encode(None))
    for colour, pixels in zip(colours, all_frames("a.mkv"), strict=True):
        y, u, v = np.subtract(colour, (0 if full else 16, 128, 128)) / (
            255 if full else (219, 224, 224)
        )
        exact = np.array([y + 1.5748 * v, y - 0.1873 * u - 0.4681 * v, y + 1.8556 * u]) * 255
        assert np.abs(pixels[..., :3] - exact.clip(0, 255)).max() < 0.52, colour


@pytest.mark.parametrize(("transfer", "kind"), [("arib-std-b67", "HLG"), ("smpte2084", "PQ")])
@pytest.mark.parametrize("name", ["a.webm", "a.mp4", "a.avif"])
def test_hdr_is_tone_mapped(name, transfer, kind):
    colours = f"-colorspace bt2020nc -color_primaries bt2020 -color_trc {transfer}"
    # The level of HDR's reference white, which is 58% in PQ and 75% in HLG.
    grey = {"PQ": "949494", "HLG": "bfbfbf"}[kind]
    ffmpeg(f"-f lavfi -i color=0x{grey}:d=0.2:r=10:s=64x48 -pix_fmt yuv420p10le {colours} {name}")
    assert np.abs(frame(name)[..., :3] - 240.0).max() <= 2


@pytest.mark.slow
@pytest.mark.parametrize("codec", ["libvpx", "libvpx-vp9 -bsf:v vp9_superframe_split"])
def test_hidden_frames_are_not_counted(codec):
    for run in (1, 2):
        options = f"-auto-alt-ref 1 -lag-in-frames 16 -b:v 200k -pass {run} -fflags -autobsf"
        ffmpeg(f"{BUSY} -c:v {codec} {options} a.webm")
    with av.open("a.webm") as file:
        assert sum(bool(packet.size) for packet in file.demux()) > 60
    assert len(read_stored(Path("a.webm")).starts) == len(all_frames("a.webm")) == 60


@pytest.mark.parametrize("sound", [False, True])
@pytest.mark.parametrize("hold", [100, 2000])
@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {}), ("a.mp4", {"use_editlist": "0"}), ("a.mkv", {})]
)
def test_the_last_frame_lasts_as_long_as_the_file_says(name, options, hold, sound):
    delays = {0: 100, 100: 600, 700: 400, 1100: hold}
    with av.open(name, "w", options=options) as file:
        stream = file.add_stream("libx264", 10, {"x264-params": "b-adapt=0:scenecut=0"})
        context = stream.codec_context
        context.width, context.height, context.time_base = 100, 50, Fraction(1, 1000)
        packets = []
        if sound:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 32000), "f4"), "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            track = file.add_stream("aac", 8000, layout="mono")
            packets += track.encode(silence) + track.encode(None)
        shown = []
        for start, pixels in zip(delays, square_frames(), strict=True):
            still = av.VideoFrame.from_ndarray(pixels)
            still.pts = start
            shown += stream.encode(still)
        shown += stream.encode(None)
        assert [packet.pts for packet in shown] != list(delays)
        for packet in shown:
            packet.duration = delays[packet.pts]
        file.mux(shown + packets)
    assert read_stored(Path(name)).length * 1000 == 1100 + hold


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_late_start_is_not_part_of_the_length(name):
    ffmpeg(f"{BUSY} -output_ts_offset 5 {name}")
    assert read_stored(Path(name)).length == pytest.approx(2, abs=0.001)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_metadata_need_not_be_utf8(name):
    tags = "-metadata title=cafeXX -metadata:s:v title=cafeXX -metadata:s:v handler_name=cafeXX"
    ffmpeg(f"{GREEN}64x48 {tags} {name}")
    Path(name).write_bytes(Path(name).read_bytes().replace(b"cafeXX", b"caf\xe9\xff\xfe"))
    assert len(all_frames(name)) == 2


@pytest.mark.parametrize("codec", ["mjpeg", "mpeg4 -bf 2", "libx264", "rawvideo -pix_fmt bgr24"])
def test_avi(codec):
    save_folder("frames", square_frames(8))
    ffmpeg(f"-r 10 -i frames/%d.png -c:v {codec} -q:v 2 a.avi")
    found = read_stored(Path("a.avi"))
    assert [*found.starts, found.length] == [Fraction(tenths, 10) for tenths in range(9)]
    assert np.array_equal(np.array(all_frames("a.avi"))[..., :3] > 128, square_frames(8) > 128)
    whole = Path("a.avi").read_bytes()
    for length in range(12, len(whole), len(whole) // 11):
        Path("a.avi").write_bytes(whole[:length])
        with pytest.raises(VerletError, match=r"a\.avi is truncated"):
            read_stored(Path("a.avi"))


def test_a_poster_is_passed_over_and_a_second_track_gets_a_notice():
    both = f"{GREEN}32x32 {GREEN}64x48 -map 0 -map 1"
    ffmpeg(f"{both} -filter:v:0 trim=end_frame=1 poster.mp4")
    assert [pixels.shape for pixels in all_frames("poster.mp4")] == [(48, 64, 4)] * 2
    ffmpeg(f"{both} two.mp4")
    with pytest.warns(VerletWarning, match="2 video tracks"):
        assert read_stored(Path("two.mp4")).size == (32, 32)


@pytest.mark.parametrize(
    "text",
    ["ffconcat version 1.0\nfile a.mp4\n", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\na.mp4\n"],
)
@pytest.mark.parametrize("name", ["list.avi", "list.m3u8"])
def test_a_playlist_is_not_followed(name, text):
    ffmpeg(f"{GREEN}64x48 a.mp4")
    Path(name).write_text(text)
    with pytest.raises(VerletError, match="not a picture or video in a known format"):
        read_stored(Path(name))


@pytest.mark.parametrize("name", ["a.mp4", "a.webm"])
def test_nothing_deprecated_is_used(name):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        verletcli.render("rope", name, duration=0.2, size="32x20", jobs=1)
        assert len(all_frames(name)) == 6
