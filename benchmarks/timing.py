"""Times whole processes side by side, and watches their memory."""

import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path

VERLETCLI = shlex.quote(str(Path(sys.executable).with_name("verletcli")))
PYTHON = shlex.quote(sys.executable)


def run(command):
    return subprocess.run(
        shlex.split(command), check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def seconds(command):
    started = time.perf_counter()
    run(command)
    return time.perf_counter() - started


def medians(commands, rounds):
    """Takes turns, so that a machine that speeds up or slows down treats all alike."""
    times = [{name: seconds(command) for name, command in commands.items()} for _ in range(rounds)]
    return {name: statistics.median(round_[name] for round_ in times) for name in commands}


def seconds_and_megabytes(command, codes=(0,)):
    """The memory is the peak of the process and its workers together. Linux only."""
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(shlex.split(command), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, kilobytes(process.pid))
            time.sleep(0.05)
    if process.returncode not in codes:
        raise SystemExit(f"failed: {command}")
    return time.perf_counter() - started, peak / 1000


def kilobytes(pid):
    try:
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        memory = Path(f"/proc/{pid}/smaps_rollup").read_text()
        own = int(memory.split("\nPss:")[1].split()[0])
    except (OSError, IndexError):
        return 0
    return own + sum(map(kilobytes, children))
