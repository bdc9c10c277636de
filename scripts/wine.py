"""What portability.py needs to run Windows' Python under Wine."""

import os
import shutil
import subprocess
from contextlib import contextmanager

COMPILER = ["x86_64-w64-mingw32-gcc", "-DMS_WIN64="]


def windows_path(path):
    """Wine shows the whole file system as drive Z."""
    return "Z:" + str(path).replace("/", "\\")


def repair(python_folder):
    """micromamba on Linux also makes a lib folder, which Wine would open in place of Lib."""
    shutil.rmtree(python_folder / "lib", ignore_errors=True)


@contextmanager
def running(prefix, python_folder):
    """Yields the environment variables of a Windows 10 that is kept in `prefix`."""
    libraries = (python_folder, python_folder / "Library" / "bin")
    variables = {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        # NumPy crashes on import with Wine's own C runtime, so Microsoft's comes first. The empty
        # entries stop Wine from offering to download Mono and Gecko.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree=;mshtml=",
        "WINEPATH": ";".join(map(windows_path, libraries)),
    }
    environment = os.environ | variables
    # Wine's services outlive whatever starts them, and would hold its pipes open.
    detached = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    prefix.mkdir(exist_ok=True)
    try:
        for command in (["wineserver", "-p"], ["wineboot"], ["winecfg", "-v", "win10"]):
            subprocess.run(command, env=environment, check=True, **detached)
        yield variables
    finally:
        subprocess.run(["wineserver", "-k"], env=environment)
