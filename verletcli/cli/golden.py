"""The `golden` commands: `check`, `update` and `add`."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import verletcli
from verletcli.cli import completion, options
from verletcli.cli.printing import complain, print_json


def _cases() -> click.Argument:
    return click.Argument(["cases"], metavar="[CASE]...", nargs=-1, shell_complete=completion.cases)


def _shared() -> list[click.Option]:
    about = "The golden folder. [default: golden]"
    folder = options.path("--dir", metavar="DIR", help=about, default="golden")
    return [folder, options.as_json(), options.jobs()]


@options.command(
    lambda: [
        _cases(),
        options.path(
            "--artifacts", metavar="DIR", help="Where to show failures. [default: golden-failures]"
        ),
        options.junit(),
        *_shared(),
    ]
)
def check(cases: tuple[str, ...], as_json: bool, **given: Any) -> int:
    """Compare the cases named, or all, with their baselines.

    The exit code is 1 if a case failed. It is 2 if a case could not run, or if there are no cases.
    """
    results = verletcli.check_goldens(*cases, **given)
    code = _print_results(results, as_json)
    if not as_json:
        for page in {result.report for result in results if result.report}:
            click.echo(f"see {page}{_advice(results, Path(given['dir']))}")
    return code


@options.command(lambda: [_cases(), *_shared()])
def update(cases: tuple[str, ...], as_json: bool, **given: Any) -> int:
    """Record new baselines, and say what changed.

    A baseline is left alone if it still matches and a new one would guard no more. A run that fails
    one of its case's gates is not recorded.
    """
    return _print_results(verletcli.update_goldens(*cases, **given), as_json)


@options.command(
    lambda: [
        click.Argument(["name"]),
        options.source("source"),
        options.value(
            "--tolerance",
            metavar="DIFF,PCT",
            help="Let PCT percent of pixels differ by more than DIFF.",
        ),
        *_shared(),
        *options.meter_flags(),
        *options.source_flags(),
    ]
)
def add(name: str, source: str, tolerance: str | None, as_json: bool, **given: Any) -> int:
    """List a new case, and record its baseline."""
    if tolerance is not None:
        difference, _, percent = tolerance.partition(",")
        given["tolerance"] = (difference.strip(), percent.strip(" %") or 0)
    return _print_results([verletcli.add_golden(name, source, **given)], as_json)


@click.group(no_args_is_help=False, commands=[check, update, add])
def golden() -> None:
    """Guard animations with golden images: check, update, add."""


def _print_results(results: "Sequence[verletcli.GoldenResult]", as_json: bool) -> int:
    """Prints the results, and returns the exit code."""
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
