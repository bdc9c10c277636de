"""Feeds damaged input to our own parsers. Run this file with the seconds to spend on each."""

import json
import os
import random
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "utilities"))

from helpers import program
from PIL import Image

import verletcli

_SCRIPT = """move @tip # grab
down
repeat 3
move 520,140 over 0.05 s ease in-out
move by -4 1e2
end
up
set passes "8"
repeat forever
wait 8ms
click
reset
leave
end
"""
_EVENTS = [
    {"t": 9 * n, "type": kind, "x": 320.5, "y": 300 + n}
    for n, kind in enumerate(
        ["pointermove", "pointerdown", "mousemove", "pointerup", "pointerleave"]
    )
]
_WORDS = [
    b"nan",
    b"1e99",
    b"1e999",
    b"-0",
    b"/0",
    b"9" * 400,
    b"\n",
    b"\0",
    b"\xff" * 4,
    b"\0" * 4,
    b'"',
]
_WORDS += [
    b"[",
    b"]",
    b"{",
    b"null",
    b"true",
    b"@",
    b"#",
    b"end\n",
    b"repeat 9\n",
    b"\\ud800",
    b"ms",
]
_WORDS += ["\N{SUPERSCRIPT TWO}".encode(), b"\xff\xfe", b"="]
TARGETS = ("script", "recording", "gif", "apng", "webp", "mp4", "webm", "avi", "avif", "tiff")


def samples(target):
    if target == "script":
        return [_SCRIPT.encode()]
    if target == "recording":
        return [json.dumps(_EVENTS).encode(), "\n".join(map(json.dumps, _EVENTS)).encode()]
    if target in ("avif", "tiff"):
        first, *rest = map(Image.fromarray, verletcli.Clip("jelly", duration=0.1, size="12x8"))
        first.save(f"sample.{target}", save_all=True, append_images=rest, duration=100)
        return [Path(f"sample.{target}").read_bytes()]
    if target == "avi":
        source = ["-f", "lavfi", "-i", "testsrc=d=0.3:r=10:s=24x16"]
        subprocess.run([program("ffmpeg"), "-y", "-v", "error", *source, "sample.avi"], check=True)
        return [Path("sample.avi").read_bytes()]
    found = []
    for background in (None,) if target == "mp4" else (None, "transparent"):
        options = {"duration": 0.3, "fps": 10, "size": "24x15", "background": background}
        found.append(verletcli.render("jelly", f"sample.{target}", **options).paths[0].read_bytes())
    return found


def damage(data, pick):
    data = bytearray(data)
    for _ in range(pick.choice((1, 1, 2, 5))):
        at, word = pick.randrange(len(data) + 1), pick.choice([*_WORDS, *[pick.randbytes(1)] * 12])
        # Overwriting keeps a binary file's structure, so the damage reaches further in.
        removed = pick.choice((len(word), len(word), len(word), 0, pick.randrange(12)))
        data[at : at + removed] = word
    at = 8
    while data.startswith(b"\x89PNG") and at + 12 <= len(data):
        end = at + 8 + int.from_bytes(data[at : at + 4])
        data[end : end + 4] = struct.pack(">I", zlib.crc32(data[at + 4 : end]))
        at = end + 4
    return bytes(data)


def attempt(target, data):
    """True if it was accepted. Any error but a clear one is left to escape."""
    Path("input").write_bytes(data)
    try:
        if target in ("script", "recording"):
            list(verletcli.trace("rope", script="input", duration=0.2))
        else:
            verletcli.measure("input", every_frame=True)
    except verletcli.VerletError as error:
        if "input" not in str(error):
            raise
        return False
    return True


if __name__ == "__main__":
    os.chdir(tempfile.mkdtemp(prefix="verletcli-fuzz-"))
    for name in sys.argv[2:] or TARGETS:
        clean, chance, results = samples(name), random.Random(), []
        deadline = time.monotonic() + float(sys.argv[1])
        print(f"{name}: an input that fails stays in {Path('input').resolve()}", flush=True)
        while time.monotonic() < deadline:
            results.append(attempt(name, damage(chance.choice(clean), chance)))
        print(f"{name}: {len(results)} inputs, {sum(results)} accepted", flush=True)
