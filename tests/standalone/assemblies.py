"""Runs many random assemblies on all cores: `assemblies.py SEEDS [FAMILY ...]`.

It prints each seed that fails, and the worst and the median of each figure.
"""

import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

# This goes first, since the module that builds the assemblies has this file's name.
sys.path.insert(0, str(Path(__file__).parents[1] / "utilities"))

from assemblies import BOUNDS, FAMILIES, faults


def measure(family, seed):
    """A seed's figures, and the error that stopped it, if any."""
    warnings.simplefilter("ignore")
    try:
        return FAMILIES[family](seed), None
    except Exception as error:
        return {}, repr(error)


def report(pool, family, count):
    """Returns how many seeds failed."""
    failures, columns = 0, {}
    for seed, (figures, error) in enumerate(pool.map(partial(measure, family), range(count))):
        for name, value in figures.items():
            columns.setdefault(name, {})[seed] = value
        if error or faults(figures):
            failures += 1
            told = ", ".join(f"{name} {value:.3g}" for name, value in faults(figures).items())
            print(f"{family} {seed}: {error or told}", flush=True)
    print(f"{family}: {failures} of {count} failed")
    for name, column in columns.items():
        seed, median = max(column, key=column.get), np.median(list(column.values()))
        worst = f"worst {column[seed]:.3g} (seed {seed})"
        print(f"  {name}: {worst}, median {median:.3g}, bound {BOUNDS[name]:g}", flush=True)
    return failures


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        failed = [report(pool, family, int(sys.argv[1])) for family in sys.argv[2:] or FAMILIES]
    sys.exit(any(failed))
