"""The `audit` command, and its totals."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import click

import verletcli
from verletcli.cli import options
from verletcli.cli.printing import complain, print_json


@options.command(
    lambda: [
        options.source("sources", metavar="SOURCE...", nargs=-1, required=True),
        options.as_json(),
        options.path(
            "--report",
            metavar="PATH.html",
            help="Write a page with a still picture of each finding.",
        ),
        options.junit(),
        *options.audit_flags(),
        *options.source_flags(lambda option: "audit" not in option.refused_by),
        options.jobs(),
    ]
)
def audit(sources: tuple[str, ...], as_json: bool, **given: Any) -> int:
    """Check each SOURCE for flashes, endless motion and unreduced motion.

    The exit code is 1 if a check fails, and 2 if a source cannot be run. A page's viewport is
    1024x768 unless you give --size. With several pages, a selector in --ignore need match on only
    one.
    """
    results = verletcli.audit_each(sources, **given)
    audits = [result for result in results if isinstance(result, verletcli.Audit)]
    for result in results:
        if isinstance(result, verletcli.Audit):
            if as_json:
                print_json(result.to_dict())
            else:
                click.echo(result)
        elif as_json and result.source:
            print_json({"source": result.source, "checks": {}, "ok": False, "error": str(result)})
    errors = [result for result in results if isinstance(result, verletcli.VerletError)]
    for error in errors:
        complain(error)
    if audits and not as_json:
        click.echo(_totals(audits, sum(1 for error in errors if error.source)))
    return 2 if errors else 0 if all(found.ok for found in audits) else 1


def _totals(audits: "Sequence[verletcli.Audit]", errors: int) -> str:
    counts = Counter(check.status for found in audits for check in found.checks.values())
    statuses = [f"{counts[status]} {status}" for status in ("pass", "review", "fail")]
    if counts["not applicable"]:
        statuses.append(f"{counts['not applicable']} not applicable")
    sources = f"{len(audits)} source{'s' if audits[1:] else ''}"
    unaudited = f"; {errors} could not be audited" if errors else ""
    return f"checks of {sources}: {', '.join(statuses)}{unaudited}"
