"""Runs many generated pages several times each, and lists those whose pictures differ.

Usage: python tests/standalone/repeat_pages.py [PAGES] [BUSY_PROCESSES]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "utilities"))

from generated_pages import generated_page, pictures

from verletcli.options.source import check_options
from verletcli.sources.opening import open_source


def unsteady_seeds(count):
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        page.touch()
        source = open_source(page, check_options({}))
        with source.browsing() as visit:
            for seed in range(count):
                page.write_text(generated_page(seed), "utf-8")
                if len({pictures(source, visit, steps) for steps in (None, 2, 5)}) > 1:
                    yield seed


def main(count=36, busy_processes=0):
    busy = [subprocess.Popen([sys.executable, "-c", "while 1: 0"]) for _ in range(busy_processes)]
    try:
        unsteady = list(unsteady_seeds(count))
    finally:
        for process in busy:
            process.kill()
    print(f"{count - len(unsteady)} of {count} pages repeated; the seeds that did not: {unsteady}")
    return bool(unsteady)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
