"""Runs and draws random scenes with every index checked, since a wrong one could crash.

python tests/standalone/crash_hunt.py 500
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMPILE = [sys.executable, ROOT / "scripts" / "compile_kernels.py"]

if __name__ == "__main__":
    subprocess.run(COMPILE, env=os.environ | {"VERLETCLI_CHECK_BOUNDS": "1"}, check=True)
    try:
        for script in ("scenes.py", "pictures.py"):
            command = [sys.executable, ROOT / "tests/utilities" / script, sys.argv[1], "90"]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    finally:
        subprocess.run(COMPILE, check=True)
