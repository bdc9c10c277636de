"""Prints Markdown tables, and keeps a list of the figures in them that missed their targets."""

import sys
from typing import NamedTuple


class Verdict(NamedTuple):
    figure: str
    target: str
    is_met: bool

    def __str__(self):
        return self.figure


_tables = []
_misses = []


def verdict(figure, most=None, least=None, places=2):
    shown = f"{figure:.{places}f}"
    if least is None:
        return Verdict(shown, f"at most {most}", figure <= most)
    return Verdict(shown, f"at least {least}", figure >= least)


def table(title, *columns):
    _tables.append((title, columns))
    print(f"\n## {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
    title, columns = _tables[-1]
    for column, cell in zip(columns, cells, strict=True):
        if isinstance(cell, Verdict) and not cell.is_met:
            _misses.append(f"{title}, {cells[0]}, {column}: {cell}, and should be {cell.target}")


def print_misses():
    print(f"\nTargets missed: {len(_misses)}", *_misses, sep="\n", file=sys.stderr)
