"""Checks or updates one case. These run in workers, so they write only to a scratch folder."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from verletcli.drawing.colours import CLEAR
from verletcli.errors import VerletError, notice, noting
from verletcli.golden.cases import Case, golden_command
from verletcli.golden.comparison import Pair, Verdict, compare, length_change, paired
from verletcli.golden.exhibit import Exhibit, exhibit
from verletcli.golden.pictures import Album
from verletcli.golden.record import (
    FORMAT,
    Record,
    baseline_pictures,
    load_baseline,
    write_baseline,
)
from verletcli.golden.taking import Take, take
from verletcli.golden.tolerating import warn_if_motion_is_tolerated, weighed
from verletcli.options.declaring import FILE
from verletcli.sources.naming import is_page


@dataclass(frozen=True, kw_only=True)
class GoldenResult:
    """What happened to one golden case. `str` gives the text that the command line prints.

    Attributes:
        case: The name of the case.
        status: A check gives "passed", "failed" or "error". Adding or updating gives "unchanged",
            "updated", "created", "failed" (for a gate) or "error". An error means that the case
            could not be run.
        cause: What changed: "inputs", "physics" or "drawing". It is "baseline" if the baseline is
            missing or damaged, "gate" if only a gate failed, and otherwise None.
        message: An explanation for people to read, which may be empty or have several lines.
        first_step: The first step at which a board's state differs from the baseline, or None.
        report: The path of the page that shows this failure, or None if there is no such page.
        failed_gates: The message of each gate that the run failed. An update cannot record a run
            that has any.
        warnings: The message of each warning about this case, such as for a file that did not load.
    """

    case: str
    status: str
    cause: str | None = None
    message: str = ""
    first_step: int | None = None
    report: Path | None = None
    failed_gates: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        """Whether all went well, which is for any status other than "failed" and "error"."""
        return self.status not in ("failed", "error")

    def __str__(self) -> str:
        head = f"{self.case}: {self.status if self.ok else self.status.upper()}"
        return f"{head}: {self.message}".replace("\n", "\n  ") if self.message else head


class Outcome(NamedTuple):
    result: GoldenResult
    # What the case read.
    files: Collection[Path] = ()
    exhibit: Exhibit | None = None
    # A folder with the files of a new baseline.
    baseline: Path | None = None


def with_warnings(
    work: Callable[[Case, int | None, Path], Outcome], case: Case, jobs: int | None, scratch: Path
) -> Outcome:
    """Warnings are kept in the result too, since the log of a CI run is seldom read."""
    with noting() as noted:
        outcome = work(case, jobs, scratch)
    return outcome._replace(result=replace(outcome.result, warnings=tuple(noted)))


def check_case(case: Case, jobs: int | None, scratch: Path) -> Outcome:
    """The pictures of a failure go in `scratch`."""
    old, problem = _baseline(case)
    with Album() as album:
        try:
            new = take(case, jobs, album, old)
        except VerletError as error:
            return _error(case, error)
        verdict = compare(old, new.record) if old else _unusable(case, problem)
        if old and (verdict or new.failed_gates):
            compared = {hashed for pair in paired(old, new.record) for hashed in pair[1:]}
            for hashed, pixels in baseline_pictures(old, case.baseline):
                if hashed in compared:
                    album.add(hashed, pixels)
        if old and verdict:
            verdict = weighed(case, old, new, verdict, album)
        if old and old.format == 1:
            _warn_of_format_1(case, new.record)
        if not (verdict or new.failed_gates):
            return Outcome(GoldenResult(case=case.name, status="passed"), new.files)
        shown = _exhibit(case, old, new, verdict, album, scratch)
    return Outcome(_result(case, "failed", verdict, new.failed_gates), new.files, shown)


def renew_case(case: Case, jobs: int | None, scratch: Path) -> Outcome:
    """If the baseline is to change, the new one goes in a folder inside `scratch`."""
    old, problem = _baseline(case)
    with Album() as album:
        try:
            new = take(case, jobs, album)
            verdict = _change(case, jobs, old, new) if old else _unusable(case, problem)
        except VerletError as error:
            return _error(case, error)
        if new.failed_gates:
            result = _result(case, "failed", None, new.failed_gates)
            refusal = f"{result.message}\na run that fails a gate is not recorded"
            return Outcome(replace(result, message=refusal))
        if old and not verdict and not _is_outdated(case, old, new):
            return Outcome(GoldenResult(case=case.name, status="unchanged"))
        warn_if_motion_is_tolerated(case, new.record, album)
        folder = scratch / case.baseline.name
        folder.mkdir()
        write_baseline(new.record, album, folder)
    if not case.baseline.exists():
        result = GoldenResult(case=case.name, status="created")
    elif old is None:
        result = GoldenResult(case=case.name, status="updated", cause="baseline", message=problem)
    else:
        result = _result(case, "updated", verdict, [])
        if old.format != FORMAT:
            migrated = f"{result.message}\nmigrated from format {old.format} to {FORMAT}"
            result = replace(result, message=migrated.strip())
    return Outcome(result, new.files, baseline=folder)


def warn_if_unsteady(case: Case, baseline: Path) -> None:
    """Runs a page once more, since it may move by something that the clock does not govern."""
    if not is_page(case.source, case.folder):
        return
    old = load_baseline(baseline)
    with Album() as album:
        verdict = compare(old, take(case, None, album, old).record)
    if verdict:
        notice(
            f"two runs of case '{case.name}' differ, so its check may fail by chance "
            f"({verdict.message.splitlines()[0]}); --ignore what varies, or give it the least "
            "tolerance that a failed check names"
        )


def _warn_of_format_1(case: Case, record: Record) -> None:
    is_timed_file = record.inputs["source"] == FILE and record.measurement["unit"] == "s"
    blind_spots = {
        "only four pictures are checked against its tolerance": case.tolerance,
        "its transparency is not checked": record.inputs.get("background") == list(CLEAR),
        "the frames between its samples are not checked": is_timed_file,
    }
    if told := [spot for spot, applies in blind_spots.items() if applies]:
        notice(
            f"case '{case.name}' has a format 1 baseline, so {', and '.join(told)}; "
            f"to migrate it, run: {golden_command(case.folder, 'update', case.name)}"
        )


def _is_outdated(case: Case, old: Record, new: Take) -> bool:
    """Whether the newest format would check more than the baseline's does."""
    return old.format == 1 or (old.format < FORMAT and bool(new.sees_more or case.tolerance))


def _change(case: Case, jobs: int | None, old: Record, new: Take) -> Verdict | None:
    if _is_outdated(case, old, new):
        with Album() as album:
            new = take(case, jobs, album, old)
    return compare(old, new.record)


def _exhibit(
    case: Case, old: Record | None, new: Take, verdict: Verdict | None, album: Album, folder: Path
) -> Exhibit:
    frames = new.record.frames
    pairs = paired(old, new.record) if old else [Pair(time, "", hashed) for time, hashed in frames]
    unlike = verdict.unlike if verdict else []
    if new.moved and not unlike:
        # What a demand for stillness expects is the first frame.
        unlike = [Pair(new.moved[0], frames[0][1], new.moved[1])]
        pairs = sorted([*(pair for pair in pairs if pair.time != new.moved[0]), *unlike])
    ends = {}
    if old and length_change(old, new.record):
        ends = {"expected": old.frames[-1][0], "actual": frames[-1][0]}
    unit, level = new.record.measurement["unit"], case.tolerance.difference if case.tolerance else 0
    return exhibit(case.name, pairs, unlike, ends, unit, level, album, folder)


def _result(case: Case, status: str, verdict: Verdict | None, gates: list[str]) -> GoldenResult:
    cause, message, step, _ = verdict or ("gate" if gates else None, "", None, [])
    message = "\n".join([message, *gates]).strip()
    return GoldenResult(
        case=case.name,
        status=status,
        cause=cause,
        message=message,
        first_step=step,
        failed_gates=tuple(gates),
    )


def _error(case: Case, error: VerletError) -> Outcome:
    return Outcome(GoldenResult(case=case.name, status="error", message=str(error)))


def _unusable(case: Case, problem: str) -> Verdict:
    update = golden_command(case.folder, "update", case.name)
    message = f"no usable baseline: {problem}\nto record a new one, run: {update}"
    return Verdict("baseline", message, None, [])


def _baseline(case: Case) -> tuple[Record | None, str]:
    try:
        return load_baseline(case.baseline), ""
    except VerletError as problem:
        return None, str(problem)
