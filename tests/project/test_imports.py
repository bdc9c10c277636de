"""Importing verletcli is harmless. The order of imports is held by `lint-imports`."""

import subprocess
import sys

import pytest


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
