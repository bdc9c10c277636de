"""Runs the same work on several sources, side by side, and writes their JUnit file and reports.

`measure_each` and `audit_each` are both `run_batch`, with their own work and their own outputs.
"""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from verletcli import values
from verletcli.errors import VerletError, noting
from verletcli.options.source import Options, check_jobs
from verletcli.sources.names import files_named, is_scene
from verletcli.sources.opening import open_source, sources_in
from verletcli.sources.source import Source, unmatched_error
from verletcli.support.files import refuse_to_replace, staged_file
from verletcli.support.terminal import progress
from verletcli.support.workers import ordered_map

if TYPE_CHECKING:
    from verletcli.support.reports import JUnitCase

Item = TypeVar("Item")
Result = TypeVar("Result")
# What the reports need of a source besides its result, such as pictures.
Extras = TypeVar("Extras")
# A source that has been opened, or frames that a program has drawn.
Opened = Source | Iterable[object]

_MOST_AT_ONCE = 4


class BatchResults(NamedTuple, Generic[Result, Extras]):
    """All that a batch found, from which its reports are written."""

    results: list[tuple[Result, Extras]]
    errors: list[VerletError]
    warnings: list[str]


@dataclass
class _SourceRun(Generic[Result, Extras]):
    """What came of one source."""

    name: str
    found: tuple[Result, Extras] | VerletError
    # What the source read.
    files: set[Path] = field(default_factory=set)
    # The selectors of --ignore that matched nothing in it.
    unmatched: frozenset[str] = frozenset()
    seconds: float = 0.0
    warnings: Sequence[str] = ()

    @property
    def result(self) -> Result | VerletError:
        return self.found if isinstance(self.found, VerletError) else self.found[0]


def run_batch(
    activity: str,
    work: Callable[[Opened, int | None], tuple[Result, Extras]],
    sources: Sequence[object],
    options: Options,
    *,
    jobs: object,
    outputs: Mapping[str, Path],
    junit_cases: Callable[[str, Result | VerletError], Iterable["JUnitCase"]],
    write: Callable[[Mapping[str, Path], BatchResults[Result, Extras]], None],
    warnings: Sequence[str],
) -> list[Result | VerletError]:
    """Opens each source, does the work on it, and writes the outputs.

    Args:
        activity: The word that the progress line shows.
        work: Takes an opened source and the jobs that it may use. It may run in a worker.
        sources: What `expanded` gives.
        options: The options to open each source with.
        jobs: The user's `jobs` argument.
        outputs: What `output_paths` gives.
        junit_cases: Takes a source's name and its result.
        write: Writes the outputs other than "junit", given a scratch file for each.
        warnings: The warnings that the options gave, for the reports.

    Returns:
        A result or an error for each source. If there are several sources and a selector matched
        in none, its error follows them.
    """
    with _staged(outputs, sources) as scratch:
        outer, inner = share_jobs(check_jobs(jobs), sources)
        runs = map_with_progress(
            activity if sources[1:] else None,
            partial(_run_source, work, options, inner),
            sources,
            outer,
            lambda run: refuse_to_replace(outputs.values(), run.files),
        )
        _attribute_errors(runs, sources)
        if "junit" in scratch:
            scratch["junit"].write_bytes(_junit(runs, junit_cases))
        results = [run.found for run in runs if not isinstance(run.found, VerletError)]
        errors = [run.found for run in runs if isinstance(run.found, VerletError)]
        write(scratch, BatchResults(results, errors, _all_warnings(warnings, runs)))
    return [run.result for run in runs]


def run_one(
    run_each: Callable[[list[Item]], list[Result | VerletError]], source: Item, name: str
) -> Result:
    """Runs the batch function called `name` on one source, and returns or raises its result."""
    if len(named := sources_in(source)) > 1:
        raise VerletError(f"{source} names {len(named)} sources; {name} takes several")
    (result,) = run_each([source])
    if isinstance(result, VerletError):
        raise result
    return result


def expanded(sources: object, example: str) -> list[object]:
    """A user's list of sources, with each glob or folder of pages replaced by what it holds."""
    listed = values.several(sources, "sources", example)
    return [one for source in listed for one in sources_in(source)]


def output_paths(*, junit: object, report: object, heatmap: object = None) -> dict[str, Path]:
    """The checked path of each output that was asked for, by its keyword."""
    outputs = {}
    if heatmap is not None:
        outputs["heatmap"] = values.png_path(heatmap, "--heatmap")
    if report is not None:
        outputs["report"] = values.html_path(report, "--report")
    if junit is not None:
        path = values.path(junit, "--junit")
        if values.real_path(path) in map(values.real_path, outputs.values()):
            raise VerletError(f"--junit and another output are both {path}; give each its own name")
        outputs["junit"] = path
    return outputs


def share_jobs(jobs: int | None, sources: Sequence[object]) -> tuple[int | None, int | None]:
    """The jobs for a list of sources, and for the frames of each. Only names can go to workers."""
    if len(sources) > 1 and all(isinstance(source, str | os.PathLike) for source in sources):
        return jobs, 1
    return 1, jobs


def map_with_progress(
    activity: str | None,
    work: Callable[[Item], Result],
    items: Sequence[Item],
    jobs: int | None,
    check: Callable[[Result], None] = lambda _: None,
) -> list[Result]:
    """Does the work on each item, in workers if that pays, and checks each result as it comes.

    With no `activity`, the progress line is left to the work itself.
    """
    results = []
    with (
        progress(activity, len(items)) if activity else nullcontext() as report,
        closing(ordered_map(work, items, len(items), jobs, most=_MOST_AT_ONCE)) as done,
    ):
        for result in done:
            check(result)
            results.append(result)
            if report:
                report(len(results))
    return results


@contextmanager
def _staged(outputs: Mapping[str, Path], sources: Sequence[object]) -> Iterator[dict[str, Path]]:
    """Yields a scratch file for each output. One that is left empty is not written."""
    if outputs:
        refuse_to_replace(outputs.values(), (file for one in sources for file in files_named(one)))
    with ExitStack() as stack:
        scratch = {role: stack.enter_context(staged_file(path)) for role, path in outputs.items()}
        yield scratch
        for path in scratch.values():
            if not path.stat().st_size:
                path.unlink()


def _run_source(
    work: Callable[[Opened, int | None], tuple[Result, Extras]],
    options: Options,
    jobs: int | None,
    source: object,
) -> _SourceRun[Result, Extras]:
    started, opened = time.perf_counter(), None
    found: tuple[Result, Extras] | VerletError
    with noting() as noted:
        try:
            if isinstance(source, Iterable) and not isinstance(source, str | type):
                found = work(source, jobs)
            else:
                found = work(opened := open_source(source, options), jobs)
        except VerletError as error:
            found = error
    run = _SourceRun(_name(source), found, seconds=time.perf_counter() - started, warnings=noted)
    if opened:
        run.files, run.unmatched = opened.files(), opened.unmatched
    return run


def _attribute_errors(runs: list[_SourceRun[Result, Extras]], sources: Sequence[object]) -> None:
    """Makes each error name its source, and adds one for selectors that matched in no source."""
    ran = [run for run in runs if not isinstance(run.found, VerletError)]
    unmatched = frozenset.intersection(*(run.unmatched for run in ran)) if ran else frozenset()
    if unmatched and not sources[1:]:
        runs[0].found = unmatched_error(unmatched, runs[0].name)
    for source, run in zip(sources, runs, strict=True):
        if isinstance(run.found, VerletError):
            if sources[1:] and isinstance(source, str) and source not in str(run.found):
                run.found = VerletError(f"{source}: {run.found}")
            run.found.source = run.name
    if unmatched and sources[1:]:
        pages = "any of the pages" if len(ran) == len(sources) else "any page that could be run"
        runs.append(_SourceRun("--ignore", unmatched_error(unmatched, pages)))


def _all_warnings(first: Iterable[str], runs: Sequence[_SourceRun[Result, Extras]]) -> list[str]:
    """The `first` warnings and then each source's, which name it if there are several."""
    named = (
        f"{run.name}: {warning}" if runs[1:] and run.name not in warning else warning
        for run in runs
        for warning in run.warnings
    )
    return list(dict.fromkeys((*first, *named)))


def _junit(
    runs: Iterable[_SourceRun[Result, Extras]],
    junit_cases: Callable[[str, Result | VerletError], Iterable["JUnitCase"]],
) -> bytes:
    from verletcli.support.reports import junit_xml

    timed: list[JUnitCase] = []
    for run in runs:
        cases = list(junit_cases(run.name, run.result))
        # A source's cases all come from one run, so they share its time equally.
        timed += (case._replace(seconds=run.seconds / len(cases)) for case in cases)
    return junit_xml(timed)


def _name(source: object) -> str:
    if isinstance(source, str | os.PathLike):
        return str(source)
    if isinstance(source, type):
        return source.__name__
    return "scene" if is_scene(source) else "frames"
