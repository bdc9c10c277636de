"""Prints the tables of docs/performance.md. Name sections to run only those.

The targets are here, beside what they judge. Those that were missed are listed last, on stderr.
Needs Linux, the dev and bench extras, and chromium, ffmpeg, gifsicle and node on PATH.
"""

import compileall
import os
import shlex
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from dam_break import dam_break
from full_hd import crowd, hd, peer_hd, uhd
from jointed import race_machine
from live import megabytes_by_minute, responsiveness
from PIL import Image, ImageSequence
from pour import race_pour
from rigid import beside_a_bullet, growth, pile, pyramid, race, swarm
from spawning import spawning_costs
from tables import print_misses, row, table, verdict
from timing import PYTHON, VERLETCLI, medians, run, seconds_and_megabytes

import verletcli
from verletcli.kit import Scene, grid
from verletcli.options.source import check_options
from verletcli.sources.opening import open_board

HERE = Path(__file__).resolve().parent
PEER = shlex.quote(str(HERE / "peer"))
# The mosaic is a longer clip of thousands of bodies, and has a section of its own.
BOARDS = [board["name"] for board in verletcli.list_boards() if board["name"] != "mosaic"]


def render():
    speedups = {"rope": 4, "cloth": 2.5, "curtain": 2.5}
    commands = {f"peer {name}": f"{PYTHON} {PEER}/record.py {name} peer.gif" for name in speedups}
    took = medians(commands | {name: f"{VERLETCLI} render {name}" for name in BOARDS}, 5)
    table("The default GIF", "board", "ours, s", "peer, s", "times faster")
    for name in BOARDS:
        peer = took[f"peer {name if name in speedups else 'cloth'}"]
        shown = f"{peer:.2f}" + ("" if name in speedups else " (cloth)")
        row(
            name,
            f"{took[name]:.2f}",
            shown,
            verdict(peer / took[name], least=speedups.get(name, 2)),
        )


def mosaic():
    table("The mosaic", "the default GIF, s")
    row(verdict(medians({"ours": f"{VERLETCLI} render mosaic"}, 3)["ours"], most=10))


def measure():
    commands = {"imports": f"{PYTHON} -c 'import numpy, PIL.Image, click'"}
    commands |= {
        name: f"{VERLETCLI} {name}" for name in ("--help", *(f"measure {b}" for b in BOARDS))
    }
    took = medians(commands, 11)
    imports = took.pop("imports")
    table("Measuring", "command", "s", f"times the imports ({imports:.3f} s)")
    for name, ours in took.items():
        row(f"`{name}`", f"{ours:.3f}", verdict(ours / imports, most=1 if name == "--help" else 3))


def worst_psnr(frames):
    pairs = zip(frames, verletcli.Clip("frames/"), strict=True)
    error = max(np.mean(np.square(got - true.astype(np.float32))) for got, true in pairs)
    return 10 * np.log10(255**2 / error)


def gif():
    sizes = "ours, kB", "ffmpeg and gifsicle, kB", "ratio"
    table("GIF size", "board", *sizes, "our worst frame, dB", "theirs, dB")
    for name in BOARDS:
        verletcli.render(name, ["ours.gif", "frames/"])
        palette = "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none"
        run(f"ffmpeg -v error -y -framerate 30 -i frames/frame-%06d.png -vf {palette} peer.gif")
        run("gifsicle -O3 peer.gif -o small.gif")
        ours, theirs = (Path(file).stat().st_size / 1000 for file in ("ours.gif", "small.gif"))
        # By number, since ffmpeg rounds its delays in another way. gifsicle changes no pixel.
        with Image.open("peer.gif") as peer:
            stored = ImageSequence.Iterator(peer)
            their_psnr = worst_psnr(np.asarray(each.convert("RGB")) for each in stored)
        quality = verdict(worst_psnr(verletcli.Clip("ours.gif")), least=40, places=1)
        ratio = verdict(ours / theirs, most=1)
        row(name, f"{ours:.0f}", f"{theirs:.0f}", ratio, quality, f"{their_psnr:.1f}")


def video():
    source = "-f lavfi -i testsrc2=size=1920x1080:rate=30:duration=60"
    run(f"ffmpeg -v error -y {source} -c:v libx264 -preset veryfast -pix_fmt yuv420p long.mp4")
    ours = f"{VERLETCLI} measure long.mp4"
    took = medians({"ours": ours, "peer": "ffmpeg -v error -i long.mp4 -f null -"}, 3)
    table("A 60 s 1080p video", "measure, s", "ffmpeg's decode, s", "ratio", "memory, MB")
    ratio = verdict(took["ours"] / took["peer"], most=2.5)
    peak = verdict(seconds_and_megabytes(ours)[1], most=400, places=0)
    row(f"{took['ours']:.2f}", f"{took['peer']:.2f}", ratio, peak)


def audit():
    table("Auditing 10 s of 1080p at 30 fps", "video", "s", "memory, MB")
    for name, picture in (
        ("a test card", "testsrc2=size=1920x1080"),
        ("a red strobe", "color=red:size=1920x1080,geq=r='255*mod(N,2)':g=0:b=0"),
        ("noise", "color=gray:size=1920x1080,noise=alls=100:allf=t"),
    ):
        encoding = "-c:v libx264 -preset ultrafast -crf 30 -pix_fmt yuv420p"
        source = picture.replace("1920x1080", "1920x1080:rate=30:duration=10")
        run(f'ffmpeg -v error -y -f lavfi -i "{source}" {encoding} audited.mp4')
        took, peak = seconds_and_megabytes(f"{VERLETCLI} audit audited.mp4", codes=(0, 1))
        row(name, verdict(took, most=20, places=1), verdict(peak, most=500, places=0))


def page():
    table("24 samples of a page", "page", "measure, s", "bare Playwright, s", "ratio")
    for name in ("loader.html", "rope.html"):
        file = shlex.quote(str(HERE.parent / "examples" / name))
        commands = {"ours": f"{VERLETCLI} measure {file}"}
        took = medians(commands | {"peer": f"{PYTHON} {PEER}/screenshots.py {file}"}, 5)
        ratio = verdict(took["ours"] / took["peer"], most=1.5)
        row(f"`examples/{name}`", f"{took['ours']:.2f}", f"{took['peer']:.2f}", ratio)


def play():
    columns = "frames a second", "share of real time", "pixels across", "press, ms", "slowest, ms"
    table("Playing live", "board", *columns)
    for name in BOARDS:
        rate, pace, width, delays = responsiveness(name)
        press = verdict(statistics.median(delays), most=100, places=0), f"{max(delays):.0f}"
        row(name, verdict(rate, least=30, places=0), f"{pace:.2f}", f"{width:.0f}", *press)


def endurance():
    table("Ten minutes of play", "after", "verletcli, MB", "the page's heap, MB")
    for minute, (ours, page) in enumerate(megabytes_by_minute("jelly", 10), start=1):
        if minute in (1, 5, 10):
            row(f"{minute} min", f"{ours:.0f}", f"{page:.1f}")


def links():
    scene = Scene(gravity=0, damping=1, substep_rate=60)
    cloth = scene.add(grid((0, 0), (299, 299), 300, 300, across=(0.3, 1), down=(0.3, 1), passes=3))
    cloth.pin(np.arange(300))
    cloth.points *= (1.01, 1.05)
    scene.step(1 / 60)
    cloth.passes = 60
    ours, peer = [], []
    for _ in range(9):
        started = time.perf_counter()
        scene.step(1 / 60)
        ours.append((time.perf_counter() - started) * 1e9 / (60 * 2 * 299 * 300))
        peer.append(float(run(f"node {PEER}/links.js")))
    ours, peer = statistics.median(ours), statistics.median(peer)
    table("The link solver on a 300x300 cloth", "ours, ns a link", "JavaScript, ns a link", "ratio")
    row(f"{ours:.1f}", f"{peer:.1f}", verdict(ours / peer, most=2))


def substeps(board, parameters):
    """As many as its second step takes, once the board has applied its parameters."""
    simulation = open_board(board, check_options({"set": parameters})).simulation()
    simulation.run_to(1)
    (scene,) = simulation.board._added_scenes
    return scene.substeps(1 / 60)


def rigid():
    table(
        "Heaps of solids",
        "heap",
        "ours, ms a step",
        "pymunk",
        "ratio",
        "top sank, px",
        "pymunk",
        "mean speed, px/s",
        "pymunk",
    )
    for name, heap in (("496 boxes", pyramid()), ("2,000 balls", pile())):
        (ours, *our_rest), (theirs, *their_rest) = race(heap)
        rest = (
            f"{figure:.2f}" for pair in zip(our_rest, their_rest, strict=True) for figure in pair
        )
        row(name, f"{ours:.2f}", f"{theirs:.2f}", verdict(ours / theirs, most=0.4), *rest)
    table("Ten times the boxes", "496 boxes, ms a step", "5,050 boxes", "ratio")
    small, large = growth(pyramid(), pyramid(100))
    row(f"{small:.2f}", f"{large:.2f}", verdict(large / small, most=15))
    table("A far bullet", "2,000 balls, ms a step", "with the bullet", "ratio")
    alone, beside = beside_a_bullet(pile())
    row(f"{alone:.2f}", f"{beside:.2f}", verdict(beside / alone, most=1.3))


def pour():
    table("A pour", "balls", "ours, CPU s", "pymunk", "ratio", "mean height, px", "pymunk")
    for count, most in ((2000, 0.3), (10_000, 0.2)):
        (ours, our_height), (theirs, their_height) = race_pour(count)
        ratio, heights = (
            verdict(ours / theirs, most=most),
            (f"{our_height:.1f}", f"{their_height:.1f}"),
        )
        row(f"{count:,}", f"{ours:.1f}", f"{theirs:.1f}", ratio, *heights)


def joints():
    columns = "ours, CPU ms a step", "pymunk", "widest pin, px", "pymunk"
    table("Hinged solids", "machine", *columns)
    costs = []
    for title, name in (
        ("a chain of 200 links", "chain-200"),
        ("a chain of 2,000 links", "chain-2000"),
        ("30 ragdolls", "ragdolls"),
    ):
        (ours, our_pin), (theirs, their_pin) = race_machine(name)
        opening = verdict(our_pin, most=0.05, places=3)
        row(title, f"{ours:.2f}", f"{theirs:.2f}", opening, f"{their_pin:.3f}")
        costs.append(ours)
    table("Ten times the links", "200 links, CPU ms a step", "2,000 links", "ratio")
    short, long, _ = costs
    row(f"{short:.2f}", f"{long:.2f}", verdict(long / short, most=15))


def liquid():
    columns = "CPU ms a step", "substeps", "ms a substep", "ratio for each substep"
    table("A dam break", "particles", *columns)
    small, few = dam_break(5000)
    row("5,000", f"{small:.1f}", f"{few:.1f}", f"{small / few:.2f}", "")
    large, many = dam_break(50_000)
    ratio = verdict(large / many / (small / few), most=15)
    row("50,000", f"{large:.1f}", f"{many:.1f}", f"{large / many:.2f}", ratio)


def spawning():
    columns = "a plain step, CPU ms", "with a ball", "a joint", "a particle", "all three"
    table("Parts that come and go", "balls in the heap", *columns)
    for count, steps in ((200, 600), (10_000, 60)):
        plain, *each, every = spawning_costs(count, steps)
        ratios = [f"{cost / plain:.2f}" for cost in each]
        row(f"{count:,}", f"{plain:.2f}", *ratios, verdict(every / plain, most=1.2))


def attraction():
    table("Mutual attraction", "solids", "ms a step")
    row("500", verdict(swarm(500), most=10))


def interpreted():
    table("Without a C compiler", "board", "compiled, s", "interpreted, s")
    for name in ("rope", "cloth", "collide", "droplet"):
        command = f"{VERLETCLI} render {name}"
        took = medians({"compiled": command, "plain": f"env VERLETCLI_INTERPRET=1 {command}"}, 5)
        row(name, f"{took['compiled']:.2f}", f"{took['plain']:.2f}")


def scale():
    # Each scene at a tenth of its size, and whole.
    scenes = {
        "300x300 cloth": ("cloth", {"cols": 95, "rows": 95}, {"cols": 300, "rows": 300}),
        "20,000 particles": ("droplet", {"particles": 2000}, {"particles": 20000}),
        "500 bodies": ("collide", {"bodies": 50}, {"bodies": 500}),
        "10,000 glyphs": ("curtain", {"cols": 50, "rows": 20}, {"cols": 160, "rows": 63}),
        "3840x2160 flag": ("flag", "--size 1214x683", "--size 3840x2160"),
        "120 s rope": ("rope", "--duration 12", "--duration 120"),
    }
    table(
        "Scale", "GIF of", "a tenth, s", "whole, s", "substeps", "ratio per substep", "memory, MB"
    )
    for name, (board, *sizes) in scenes.items():
        runs = []
        for size in sizes:
            parameters = size if isinstance(size, dict) else {}
            flags = " ".join(f"--set {key}={value}" for key, value in parameters.items()) or size
            took, peak = seconds_and_megabytes(f"{VERLETCLI} render {board} {flags}")
            runs.append((took, substeps(board, parameters)))
        (small, few), (large, many) = runs
        ratio = verdict(large / many / (small / few), most=13)
        megabytes = verdict(peak, most=1000, places=0)
        row(name, f"{small:.1f}", f"{large:.1f}", f"{few}, {many}", ratio, megabytes)


def memory():
    table("Memory and length", "output", "4 s, MB", "120 s, MB", "ratio")
    for out in ("clip.gif", "clip.apng", "clip.webp", "clip.mp4", "clip.webm"):
        short, long = (
            seconds_and_megabytes(f"{VERLETCLI} render rope --duration {length} --out {out}")[1]
            for length in (4, 120)
        )
        row(f"`{out}`", f"{short:.0f}", f"{long:.0f}", verdict(long / short, most=1.3))


SECTIONS = {
    section.__name__: section
    for section in (
        *(render, mosaic, gif, interpreted, measure, play, endurance, page, audit),
        *(peer_hd, crowd, hd, uhd, video, rigid, pour, joints, liquid, spawning),
        *(attraction, links, scale, memory),
    )
}

if __name__ == "__main__":
    # As an installation does; an editable one may be without its bytecode.
    compileall.compile_dir(Path(verletcli.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for section in sys.argv[1:] or SECTIONS:
            SECTIONS[section]()
    print_misses()
