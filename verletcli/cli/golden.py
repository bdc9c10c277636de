import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import verletcli
from verletcli.cli import completion, options
from verletcli.cli.options import path, value
from verletcli.cli.printing import complain, print_json

_shared = options.group(
    path("--dir", "DIR", "The golden folder. [default: golden]", default="golden"),
    options.as_json,
    options.jobs,
)
_cases = click.argument("cases", metavar="[CASE]...", nargs=-1, shell_complete=completion.cases)


@click.group(no_args_is_help=False)
def golden() -> None:
    """Guard animations with golden images: check, update, add."""


@golden.command()
@_cases
@path("--artifacts", "DIR", "Where to show failures. [default: golden-failures]")
@options.junit
@_shared
def check(cases: tuple[str, ...], as_json: bool, **given: Any) -> int:
    """Compare the cases named, or all, with their baselines."""
    results = verletcli.check_goldens(*cases, **given)
    code = _tell(results, as_json)
    if not as_json:
        for page in {result.report for result in results if result.report}:
            click.echo(f"see {page}{_advice(results, Path(given['dir']))}")
    return code


@golden.command()
@_cases
@_shared
def update(cases: tuple[str, ...], as_json: bool, **given: Any) -> int:
    """Record new baselines, and say what changed."""
    return _tell(verletcli.update_goldens(*cases, **given), as_json)


@golden.command()
@click.argument("name")
@click.argument("source", shell_complete=completion.sources)
@value("--tolerance", "DIFF,PCT", "Let PCT percent of pixels differ by more than DIFF.")
@options.group(_shared, options.gates, options.metering, options.stored_frames)
@options.group(options.running, options.drawing, options.pages)
def add(name: str, source: str, tolerance: str | None, as_json: bool, **given: Any) -> int:
    """List a new case, and record its baseline."""
    if tolerance is not None:
        difference, _, percent = tolerance.partition(",")
        given["tolerance"] = (difference.strip(), percent.strip(" %") or 0)
    return _tell([verletcli.add_golden(name, source, **given)], as_json)


def _tell(results: "Sequence[verletcli.GoldenResult]", as_json: bool) -> int:
    for result in results:
        if as_json:
            print_json({**vars(result), "ok": result.ok})
        if result.status == "error":
            complain(f"case '{result.case}' could not run: {result.message}")
        elif not as_json:
            click.echo(result)
    counts = Counter(result.status for result in results)
    if len(results) > 1 and not as_json:
        plurals = {"error": "errors"} if counts["error"] > 1 else {}
        click.echo(", ".join(f"{n} {plurals.get(word, word)}" for word, n in counts.items()))
    return 2 if counts["error"] else 1 if counts["failed"] else 0


def _advice(results: "Sequence[verletcli.GoldenResult]", folder: Path) -> str:
    # An update refuses a run that fails a gate, and a baseline at fault has its own advice.
    failed = (one for one in results if one.status == "failed" and one.cause != "baseline")
    names = [one.case for one in failed if not one.failed_gates]
    elsewhere = [] if folder == Path("golden") else ["--dir", os.path.expanduser(folder)]
    command = verletcli.quote_command(["verletcli", "golden", "update", *names, *elsewhere])
    return f"; if the change is right, run: {command}" if names else ""
