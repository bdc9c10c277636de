"""What measuring and auditing share: the same work on each of several sources, and its outputs."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from verletcli import values
from verletcli.errors import VerletError, noting
from verletcli.sources.names import files_named, is_scene
from verletcli.sources.source import unmatched_error
from verletcli.support.files import refuse_to_replace, staged_file
from verletcli.support.terminal import progress
from verletcli.support.workers import ordered_map

if TYPE_CHECKING:
    from verletcli.support.reports import JUnitCase

Found = TypeVar("Found")


@dataclass
class SourceResult(Generic[Found]):
    """What came of one source."""

    found: Found | VerletError
    # What the source read.
    files: set[Path] = field(default_factory=set)
    # The selectors of --ignore that matched nothing in it.
    unmatched: frozenset[str] = frozenset()
    # The rest is filled in by `run_each`.
    name: str = ""
    seconds: float = 0.0
    warnings: Sequence[str] = ()


def output_paths(junit: object, **checked: Path | None) -> dict[str, Path]:
    """The outputs that were asked for, by their roles."""
    outputs = {role: path for role, path in checked.items() if path}
    if junit is not None:
        path = values.path(junit, "--junit")
        if values.real_path(path) in map(values.real_path, outputs.values()):
            raise VerletError(f"--junit and another output are both {path}; give each its own name")
        outputs["junit"] = path
    return outputs


@contextmanager
def staged_outputs(
    outputs: Mapping[str, Path], sources: Sequence[object]
) -> Iterator[dict[str, Path]]:
    """Yields a scratch file for each output. One that is left empty is not written."""
    if outputs:
        refuse_to_replace(outputs.values(), (file for one in sources for file in files_named(one)))
    with ExitStack() as stack:
        scratch = {role: stack.enter_context(staged_file(path)) for role, path in outputs.items()}
        yield scratch
        for path in scratch.values():
            if not path.stat().st_size:
                path.unlink()


def run_each(
    work: Callable[[int | None, object], SourceResult[Found]],
    sources: Sequence[object],
    jobs: int | None,
    outputs: Mapping[str, Path],
    activity: str,
) -> list[SourceResult[Found]]:
    """`work` is given the jobs that it may use, and a source.

    If there are several sources and a selector matched in none, its error follows their results.
    """
    outer, inner = share_jobs(jobs, sources)
    outcomes: list[SourceResult[Found]] = []
    observed = partial(_observed, partial(work, inner))
    with (
        progress(activity, len(sources)) if sources[1:] else nullcontext() as tell,
        closing(ordered_map(observed, sources, len(sources), outer, most=4)) as done,
    ):
        for outcome in done:
            refuse_to_replace(outputs.values(), outcome.files)
            outcomes.append(outcome)
            if tell:
                tell(len(outcomes))
    ran = [one for one in outcomes if not isinstance(one.found, VerletError)]
    unmatched = frozenset.intersection(*(one.unmatched for one in ran)) if ran else frozenset()
    if unmatched and not sources[1:]:
        outcomes[0].found = unmatched_error(unmatched, outcomes[0].name)
    for source, outcome in zip(sources, outcomes, strict=True):
        if isinstance(outcome.found, VerletError):
            outcome.found = error = _naming(source, outcome.found) if sources[1:] else outcome.found
            error.source = outcome.name
    if unmatched and sources[1:]:
        pages = "any of the pages" if len(ran) == len(sources) else "any page that could be run"
        outcomes.append(SourceResult(unmatched_error(unmatched, pages), name="--ignore"))
    return outcomes


def _observed(work: Callable[[object], SourceResult[Found]], source: object) -> SourceResult[Found]:
    """This runs where the work does, which may be in a worker."""
    started = time.perf_counter()
    with noting() as noted:
        outcome = work(source)
    outcome.name, outcome.warnings = source_name(source), noted
    outcome.seconds = time.perf_counter() - started
    return outcome


def warnings_of(noted: Iterable[str], outcomes: Sequence[SourceResult[Found]]) -> list[str]:
    """Those of the options, then each source's. Among several, each must say which it is about."""
    named = (
        f"{one.name}: {warning}" if outcomes[1:] and one.name not in warning else warning
        for one in outcomes
        for warning in one.warnings
    )
    return list(dict.fromkeys((*noted, *named)))


def junit_of(
    outcomes: Iterable[SourceResult[Found]],
    cases_for: Callable[[str, Found | VerletError], Iterable["JUnitCase"]],
) -> bytes:
    """A source's cases all come from one run, so they share its time equally."""
    from verletcli.support.reports import junit_xml

    timed: list[JUnitCase] = []
    for outcome in outcomes:
        cases = list(cases_for(outcome.name, outcome.found))
        timed += (case._replace(seconds=outcome.seconds / len(cases)) for case in cases)
    return junit_xml(timed)


def share_jobs(jobs: int | None, sources: Sequence[object]) -> tuple[int | None, int | None]:
    """The jobs for a list of sources, and for the frames of each. Only names can go to workers."""
    if len(sources) > 1 and all(isinstance(source, str | os.PathLike) for source in sources):
        return jobs, 1
    return 1, jobs


def source_name(source: object) -> str:
    if isinstance(source, str | os.PathLike):
        return str(source)
    if isinstance(source, type):
        return source.__name__
    return "scene" if is_scene(source) else "frames"


def _naming(source: object, error: VerletError) -> VerletError:
    """Among several sources, an error must say which it is about."""
    is_unnamed = isinstance(source, str) and source not in str(error)
    return VerletError(f"{source}: {error}") if is_unnamed else error
