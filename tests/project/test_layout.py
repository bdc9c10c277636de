"""The shape of the code, which docs/development.md describes."""

import ast
import subprocess
import sys

import pytest
from helpers import ROOT

PACKAGE = ROOT / "verletcli"
LAYERS = [
    *("errors", "version", "checks", "maths", "running", "files", "images", "webpages"),
    *("physics", "pointer", "drawing", "sound", "framework", "kit", "boards"),
    *(
        "options",
        "formats",
        "sources",
        "meter",
        "auditing",
        "rendering",
        "golden",
        "playing",
        "api",
        "cli",
    ),
]


def layers_used(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("verletcli."):
            yield node.module.split(".")[1]


def test_imports_point_one_way():
    for file in PACKAGE.rglob("*.py"):
        layer = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if not layer.startswith("__"):
            # The command line has only the public interface to work with.
            allowed = ["cli"] if layer == "cli" else LAYERS[: LAYERS.index(layer) + 1]
            assert set(layers_used(file)) <= set(allowed), file


def test_drawing_knows_no_physics():
    for file in (PACKAGE / "drawing").rglob("*.py"):
        assert "physics" not in layers_used(file), file


def test_few_modules_lie_at_the_top():
    assert len(list(PACKAGE.glob("*.py"))) <= 5


@pytest.mark.slow
def test_importing_changes_nothing_in_the_process():
    code = """
import gc, importlib, os, pkgutil, signal, sys, threading, tracemalloc, warnings
import aiohttp.web, watchfiles, av, click, imageio.v3, numpy, PIL.Image, playwright.async_api

def process():
    handlers = [signal.getsignal(number) for number in signal.valid_signals()]
    return (dict(os.environ), gc.get_threshold(), handlers, list(sys.path), list(sys.meta_path),
            list(warnings.filters), numpy.geterr(), threading.active_count(),
            PIL.Image.MAX_IMAGE_PIXELS)

before = process()
tracemalloc.start()
import verletcli
for module in pkgutil.walk_packages(verletcli.__path__, "verletcli."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
kept, peak = tracemalloc.get_traced_memory()
assert process() == before
assert peak - kept < 10_000_000, "a large block was freed, which retunes the allocator"
"""
    subprocess.run([sys.executable, "-c", code], check=True)
