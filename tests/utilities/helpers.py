"""What several test files need."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

import verletcli
from verletcli.options.source import check_options
from verletcli.sources.opening import open_board

ROOT = Path(__file__).resolve().parents[2]
BOARDS = [board["name"] for board in verletcli.list_boards()]
SMALL = ("--size", "160x100")


def lines(*commands):
    return "\n".join(commands) + "\n"


def few(board):
    """Settings that keep a test of every board quick. The mosaic pours all its balls to build."""
    return {"balls": 40} if board == "mosaic" else {}


def simulation(board, **options):
    return open_board(board, check_options(options)).simulation()


def stat(board, name, **options):
    return np.array([step.stats[name] for step in verletcli.trace(board, **options)])


def points(board, **options):
    return np.array([step.points for step in verletcli.trace(board, **options)])


def hashes(board, **options):
    return [step.hash for step in verletcli.trace(board, **options)]


def frame(source, at=0, **options):
    return next(iter(verletcli.Clip(source, start=at, **options)))


def picture(path, mode="RGB"):
    with Image.open(path) as image:
        return np.asarray(image.convert(mode))


def decoded(path, mode="RGB"):
    """Pillow's reading of an animation: its frames, and their delays in milliseconds."""
    with Image.open(path) as image:
        frames = [
            (np.asarray(each.convert(mode)), each.info["duration"])
            for each in ImageSequence.Iterator(image)
        ]
    return [pixels for pixels, _ in frames], [delay for _, delay in frames]


def square_frames(count=4, step=10, colour=(255, 255, 255)):
    """A 10x10 square that moves right across a black 100x50 frame."""
    frames = np.zeros((count, 50, 100, 3), dtype=np.uint8)
    for index, pixels in enumerate(frames):
        pixels[20:30, index * step : index * step + 10] = colour
    return frames


def save_animation(path, frames, **options):
    first, *rest = (Image.fromarray(pixels) for pixels in frames)
    first.save(path, save_all=True, append_images=rest, **options)
    return path


def save_folder(path, frames, name="{}.png"):
    Path(path).mkdir()
    for index, pixels in enumerate(frames):
        Image.fromarray(pixels).save(Path(path, name.format(index)))
    return path


def process(*arguments, **environment):
    command = [sys.executable, "-m", "verletcli", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def need(what, found):
    """Skips a test on a machine without something, but never in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this needs {what}")
    return found


def program(name):
    return need(name, shutil.which(name))


def edit(path, old, new):
    text = Path(path).read_text("utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new), "utf-8")


def snapshot(folder="."):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


def processes_in(folder):
    """Those, besides this one, that are working there. Linux only."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.readlink(entry / "cwd") == str(folder) and entry.name != str(os.getpid()):
                found.append(entry.name)
    return found
