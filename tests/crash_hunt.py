"""Runs random scenes with every index checked. Compiled as usual, a wrong one could crash.

python tests/crash_hunt.py 500
"""

import os
import subprocess
import sys
from pathlib import Path

COMPILE = [sys.executable, Path(__file__).resolve().parents[1] / "scripts" / "compile_kernels.py"]

if __name__ == "__main__":
    subprocess.run(COMPILE, env=os.environ | {"VERLETCLI_CHECK_BOUNDS": "1"}, check=True)
    try:
        scenes = Path(__file__).with_name("scenes.py")
        subprocess.run(
            [sys.executable, scenes, sys.argv[1], "90"], check=True, stdout=subprocess.DEVNULL
        )
    finally:
        subprocess.run(COMPILE, check=True)
