"""Prints results as tables, JSON and CSV."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import click


class _UnixLines:
    """Standard output, with the CSV writer's line ends changed to \\n.

    Told to end lines in \\n itself, Python 3.11 would leave a cell that holds a \\r unquoted.
    """

    def write(self, line: str) -> None:
        sys.stdout.write(line.removesuffix("\r\n") + "\n")


def complain(problem: object) -> None:
    click.echo(f"verletcli: {problem}", err=True)


def one_format(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise click.UsageError("Give --json or --csv, not both.", click.get_current_context())


def print_json(value: object) -> None:
    import json

    click.echo(json.dumps(value, default=str))


def print_csv(rows: Iterable[Mapping[str, object]], columns: Sequence[str] = ()) -> None:
    """Prints rows as CSV. Without `columns`, they wait in a file until every column is known."""
    if columns:
        _write_csv(rows, columns)
        return
    import pickle
    from tempfile import TemporaryFile

    found: dict[str, None] = {}
    count = 0
    with TemporaryFile() as spool:
        try:
            for row in rows:
                if not row.keys() <= found.keys():
                    found = _merged(found, row)
                spool.write(pickle.dumps(row))
                count += 1
        finally:
            # The rows up to an error or an interrupt are still wanted.
            if count:
                spool.seek(0)
                _write_csv((pickle.load(spool) for _ in range(count)), list(found))


def _merged(columns: Mapping[str, None], row: Iterable[str]) -> dict[str, None]:
    """The columns with a row's new ones, each after its neighbour so that lists stay together."""
    after: defaultdict[str | None, list[str]] = defaultdict(list)
    known = None
    for name in row:
        if name in columns:
            known = name
        else:
            after[known].append(name)
    return dict.fromkeys(chain(after[None], *([name, *after[name]] for name in columns)))


def _write_csv(rows: Iterable[Mapping[str, object]], columns: Sequence[str]) -> None:
    import csv

    writer = csv.writer(_UnixLines())
    writer.writerow(map(_escaped, columns))
    writer.writerows([_escaped(row.get(name)) for name in columns] for row in rows)
    sys.stdout.flush()


def print_table(rows: Sequence[Sequence[object]], indent: str = "") -> None:
    cells = [[_short(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo(indent + "  ".join(map(str.ljust, row, widths)).rstrip())


def flattened(row: Mapping[str, Any], prefix: str = "") -> dict[str, object]:
    """A column for each number: {"a": [1, 2]} becomes a_0 and a_1."""
    flat: dict[str, object] = {}
    for name, value in row.items():
        if isinstance(value, list):
            value = dict(enumerate(value))
        flat |= (
            flattened(value, f"{prefix}{name}_")
            if isinstance(value, dict)
            else {f"{prefix}{name}": value}
        )
    return flat


def _short(cell: object) -> str:
    if isinstance(cell, list):
        return ",".join(map(_short, cell))
    if isinstance(cell, float):
        return f"{cell:.0f}" if 1e4 <= abs(cell) < 1e12 else f"{cell:.4g}"
    return str(cell)


def _escaped(cell: object) -> object:
    """A cell, escaped if a spreadsheet would run it as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(
        ("=", "+", "-", "@", "\t", "\r")
    )
    return f"'{cell}" if is_formula else cell
