"""What measuring and auditing share: the same work on each of several sources, and its outputs."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from verletcli.checks import values
from verletcli.errors import VerletError
from verletcli.files.staging import refuse_to_replace, staged_file
from verletcli.running.progress import progress
from verletcli.running.workers import ordered_map
from verletcli.sources.ignoring import unmatched_error
from verletcli.sources.naming import files_named, is_scene

Found = TypeVar("Found")


@dataclass
class Outcome(Generic[Found]):
    """What came of one source."""

    found: Found | VerletError
    # What the source read.
    files: set[Path] = field(default_factory=set)
    # The selectors of --ignore that matched nothing in it.
    unmatched: frozenset[str] = frozenset()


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
    work: Callable[[int | None, object], Outcome[Found]],
    sources: Sequence[object],
    jobs: int | None,
    outputs: Mapping[str, Path],
    activity: str,
) -> list[Found | VerletError]:
    """`work` is given the jobs that it may use, and a source.

    If there are several sources and a selector matched in none, its error follows their results.
    """
    outer, inner = share_jobs(jobs, sources)
    outcomes: list[Outcome[Found]] = []
    with (
        progress(activity, len(sources)) if sources[1:] else nullcontext() as tell,
        closing(ordered_map(partial(work, inner), sources, len(sources), outer, most=4)) as done,
    ):
        for outcome in done:
            refuse_to_replace(outputs.values(), outcome.files)
            outcomes.append(outcome)
            if tell:
                tell(len(outcomes))
    results = [outcome.found for outcome in outcomes]
    ran = [one for one in outcomes if not isinstance(one.found, VerletError)]
    unmatched = frozenset.intersection(*(one.unmatched for one in ran)) if ran else frozenset()
    if unmatched and not sources[1:]:
        results = [unmatched_error(unmatched, source_name(sources[0]))]
    for place, (source, result) in enumerate(zip(sources, results, strict=True)):
        if isinstance(result, VerletError):
            results[place] = error = _naming(source, result) if sources[1:] else result
            error.source = source_name(source)
    if unmatched and sources[1:]:
        pages = "any of the pages" if len(ran) == len(sources) else "any page that could be run"
        results.append(unmatched_error(unmatched, pages))
    return results


def result_names(sources: Sequence[object], results: Sequence[object]) -> list[str]:
    """What to list each result of `run_each` under."""
    return [*map(source_name, sources), "--ignore"][: len(results)]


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
