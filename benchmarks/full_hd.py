"""4 s of 1080p at 60 fps, beside a short script that uses pymunk, Skia and ffmpeg."""

import shlex
import statistics
import subprocess
import time
from pathlib import Path

import numpy as np
import skia
from peer import heap_video
from tables import row, table, verdict
from timing import PYTHON, VERLETCLI, medians, seconds_and_megabytes

import verletcli
from verletcli.kit import Board, Scene, Solid

HERE = Path(__file__).resolve().parent
HEAP, WIDE, UPRIGHT = HERE / "heap.py", ("640x360", "1920x1080"), ("360x640", "1080x1920")
BOARDS = [board["name"] for board in verletcli.list_boards() if board["name"] != "mosaic"]


def heap_clip():
    return verletcli.Clip(HEAP, field="1920x1080", fps=60)


def worst_psnr(video, frames):
    command = ["ffmpeg", "-v", "error", "-i", video, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as ffmpeg:
        errors = []
        for true in frames:
            got = np.frombuffer(ffmpeg.stdout.read(true.size), np.uint8).reshape(true.shape)
            errors.append(np.square(got - true.astype(np.float32)).mean())
    return 10 * np.log10(255**2 / max(errors))


def milliseconds_a_frame(frames):
    started = time.perf_counter()
    count = sum(1 for _ in frames)
    return 1000 * (time.perf_counter() - started) / count


def peer_hd():
    ours = f"{VERLETCLI} render {shlex.quote(str(HEAP))} --field 1920x1080 --fps 60 --out ours.mp4"
    peer = f"{PYTHON} {shlex.quote(heap_video.__file__)} peer.mp4"
    took = medians({"ours": ours, "peer": peer}, 3)
    rounds = [list(map(milliseconds_a_frame, (heap_clip(), heap_video.frames()))) for _ in range(5)]
    frame, their_frame = map(statistics.median, zip(*rounds, strict=True))
    # The two draw different pictures, so quality and size are compared on ours.
    opaque = np.full((1080, 1920, 1), 255, np.uint8)
    heap_video.encode((np.dstack((rgb, opaque)) for rgb in heap_clip()), "same.mp4")
    psnr, their_psnr = (worst_psnr(file, heap_clip()) for file in ("ours.mp4", "same.mp4"))
    size, their_size = (Path(file).stat().st_size / 1000 for file in ("ours.mp4", "same.mp4"))

    table("240 solids in full HD", "figure", "ours", "peer", "ratio, or difference")
    ratio = verdict(took["ours"] / took["peer"], most=0.5)
    row("the MP4, s", f"{took['ours']:.2f}", f"{took['peer']:.2f}", ratio)
    ratio = verdict(frame / their_frame, most=1.5)
    row("a frame in Python, ms", f"{frame:.1f}", f"{their_frame:.1f}", ratio)
    row("worst frame, dB", f"{psnr:.1f}", f"{their_psnr:.1f}", verdict(psnr - their_psnr, least=-2))
    row("file, kB", f"{size:.0f}", f"{their_size:.0f}", verdict(size / their_size, most=1.1))


def packed_balls(radius, columns):
    """10,000 places in a close packing, shuffled as a pour leaves them, and a colour for each."""
    random = np.random.default_rng(1)
    down, across = np.divmod(random.permutation(10_000), columns)
    places = np.column_stack((1 + 2 * across + down % 2, 1 + 1.75 * down)) * radius
    places += random.uniform(0, 0.02 * radius, places.shape)
    colours = random.integers(0, 256, (10_000, 3)).tolist()
    return [(x, y, (*rgb, 255)) for (x, y), rgb in zip(places.tolist(), colours, strict=True)]


def crowd_board(balls, radius):
    class Crowd(Board):
        """Ten balls are swapped at each step, and none moves, so only the drawing takes time."""

        def build(self):
            self.scene = self.add(Scene())
            for x, y, colour in balls:
                self.scene.add(Solid(x, y, radius=radius, colour=colour))

        def step(self):
            for old in self.scene.solids[:10]:
                self.scene.remove(old)
                self.scene.add(Solid(old.x, old.y, radius=radius, colour=old.colour))

    return Crowd


def skia_frames(balls, radius, scale):
    canvas = (surface := skia.Surface(1920, 1080)).getCanvas()
    canvas.scale(scale, scale)
    discs = [(x, y, skia.Paint(Color=skia.Color(*rgba), AntiAlias=True)) for x, y, rgba in balls]
    while True:
        canvas.clear(0xFF10141F)
        for x, y, paint in discs:
            canvas.drawCircle(x, y, radius, paint)
        yield surface


def cpu_milliseconds(frames):
    started = time.process_time()
    next(frames)
    return 1000 * (time.process_time() - started)


def crowd():
    table("10,000 balls in full HD", "balls", "radius", "field", "ours, ms", "Skia, ms")
    for look, radius, scale in (
        ("flat", 3, 1),
        ("flat", 3, 2),
        ("shaded", 5, 1),
        ("striped", 7, 1),
    ):
        width, height = 1920 // scale, 1080 // scale
        balls, field = packed_balls(radius, width // (2 * radius) - 1), f"{width}x{height}"
        clip = verletcli.Clip(crowd_board(balls, radius), field=field, size=WIDE[1], fps=60, jobs=1)
        both = iter(clip), skia_frames(balls, radius, scale)
        rounds = [list(map(cpu_milliseconds, both)) for _ in range(21)]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        ours = verdict(ours, most=max(25, round(theirs / 2)), places=1)
        row(look, radius, field, ours, f"{theirs:.1f}")


def hd():
    columns = "1920x1080, s", "1080x1920, s", "a frame in Python, ms"
    table("Every board in full HD", "board", *columns)
    for name in BOARDS:
        commands = {
            size: f"{VERLETCLI} render {name} --field {field} --size {size} --fps 60 --out hd.mp4"
            for field, size in (WIDE, UPRIGHT)
        }
        wide, upright = (verdict(took, most=4, places=1) for took in medians(commands, 1).values())
        clip = verletcli.Clip(name, field=WIDE[0], size=WIDE[1], fps=60)
        row(name, wide, upright, f"{milliseconds_a_frame(clip):.1f}")


def uhd():
    table("Memory at 4K", "output of the flag", "1 s, MB", "4 s, MB")
    for out in ("clip.mp4", "clip.webm"):
        command = f"{VERLETCLI} render flag --size 3840x2160 --fps 60 --out {out} --duration"
        peaks = (seconds_and_megabytes(f"{command} {length}")[1] for length in (1, 4))
        row(f"`{out}`", *(verdict(peak, most=1000, places=0) for peak in peaks))
