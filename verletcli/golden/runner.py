"""Checks one case against its baseline, or records a new baseline for it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from verletcli.errors import VerletError, notice, noting
from verletcli.golden.baseline import (
    BASELINE_FILES,
    FORMAT,
    Baseline,
    load_baseline,
    store_baseline,
)
from verletcli.golden.capture import Capture, CapturedRun, agreed_run, capturing
from verletcli.golden.cases import Case, golden_command
from verletcli.golden.comparison import (
    Verdict,
    apply_tolerance,
    compare,
    paired,
    warn_if_motion_is_tolerated,
    with_advice,
)
from verletcli.golden.record import PictureStore, Record, mask_size, unpack
from verletcli.golden.slides import Slideshow, slideshow
from verletcli.meter.measurement import moment
from verletcli.support.files import locked, refuse_to_replace
from verletcli.support.text import LfsPointerError
from verletcli.values import show


@dataclass(frozen=True, kw_only=True)
class GoldenResult:
    """What happened to one golden case. `str` gives the text that the command line prints.

    Attributes:
        case: The name of the case.
        status: A check gives "passed", "failed" or "error". Adding or updating gives "unchanged",
            "updated", "created", "failed" (for a gate) or "error". An error means that the case
            could not be run.
        cause: What changed: "inputs", "physics" or "drawing". It is "baseline" if the baseline is
            missing, damaged or too old to trust, "gate" if only a gate failed, and otherwise None.
        message: An explanation for people to read, which may be empty or have several lines.
        first_step: The first step at which a board's state differs from the baseline, or None.
        watched: For how long the source was watched, in `unit`. It is None after an error.
        unit: It is "s", or "frames" for stills with no timing.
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
    watched: float | None = None
    unit: str = "s"
    report: Path | None = None
    failed_gates: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        """Whether all went well, which is for any status other than "failed" and "error"."""
        return self.status not in ("failed", "error")

    def __str__(self) -> str:
        head = f"{self.case}: {self.status if self.ok else self.status.upper()}"
        watched = (
            "" if self.watched is None else f"watched {show(round(self.watched, 3))} {self.unit}"
        )
        if not self.message:
            return f"{head} ({watched})" if watched else head
        return f"{head}: {self.message}\n{watched}".strip().replace("\n", "\n  ")


class CaseResult(NamedTuple):
    """A case's result, with what the reports need besides."""

    result: GoldenResult
    # The files that the case read.
    files: Collection[Path] = ()
    slideshow: Slideshow | None = None
    seconds: float = 0.0


def run_case(work: Callable[[Case], CaseResult], case: Case) -> CaseResult:
    """Calls `work` on a case, and turns an error into a result so that it hides no other case.

    Warnings are kept in the result, since the log of a CI run is seldom read.
    """
    started = perf_counter()
    with noting() as noted:
        try:
            outcome = work(case)
        except VerletError as error:
            outcome = CaseResult(GoldenResult(case=case.name, status="error", message=str(error)))
    result = replace(outcome.result, warnings=tuple(noted))
    return outcome._replace(result=result, seconds=perf_counter() - started)


def check_case(case: Case, jobs: int | None, scratch: Path) -> CaseResult:
    """Checks a case against its baseline. The pictures of a failure are written to `scratch`."""
    baseline, problem = _baseline_of(case)
    old = baseline.record if baseline else None
    # An outdated baseline cannot pass, so a page is not run twice to confirm a difference.
    blind_spots = baseline.blind_spots(bool(case.tolerance)) if baseline else []
    with PictureStore() as store:
        with capturing(case, jobs, store, old) as capture:
            run = capture.run()
            verdict = (
                _verdict_for(case, baseline, run, store)
                if baseline
                else _unusable_baseline(case, problem)
            )
            if baseline and verdict and capture.page and not blind_spots:
                run, verdict = _confirmed_by_rerun(case, baseline, capture, run, verdict)
        if old and verdict and not blind_spots:
            verdict = with_advice(case, old, run.record, verdict, store, capture.origin)
        if baseline and blind_spots:
            verdict = _outdated_baseline(case, baseline.format, blind_spots, verdict)
        if not (verdict or run.failed_gates):
            result = _result(case, "passed", capture, run)
            message = "\n".join(_coverage_notes(case, capture, old))
            return CaseResult(replace(result, message=message), capture.files())
        if baseline:
            _load_pictures(baseline, run.record, store)
        shown = slideshow(case, old, run, verdict, store, scratch)
    return CaseResult(_result(case, "failed", capture, run, verdict), capture.files(), shown)


def update_case(case: Case, jobs: int | None) -> CaseResult:
    """Records a case again, and replaces its baseline unless that matches and guards as much."""
    with PictureStore() as store:
        capture, run = record_case(case, jobs, store)
        if run.failed_gates:
            return CaseResult(gate_refusal(case, capture, run))
        # The baseline is read under the lock, since another update may have replaced it meanwhile.
        with locked(case.folder):
            baseline, problem = _baseline_of(case)
            verdict = compare(baseline.record, run.record) if baseline else None
            if baseline and not verdict and _guards_as_much(case, baseline, run.record):
                return CaseResult(_result(case, "unchanged", capture, run))
            existed = case.baseline.exists()
            result = store_case(case, capture, run)
    if not existed:
        return CaseResult(result)
    if not baseline:
        return CaseResult(replace(result, status="updated", cause="baseline", message=str(problem)))
    result = _result(case, "updated", capture, run, verdict)
    lines = [result.message, *_update_notes(baseline, run.record)]
    return CaseResult(replace(result, message="\n".join(lines).strip()))


def record_case(case: Case, jobs: int | None, store: PictureStore) -> tuple[Capture, CapturedRun]:
    """Captures the run that a new baseline is made from."""
    with capturing(case, jobs, store) as capture:
        return capture, agreed_run(case.name, capture) if capture.page else capture.run()


def store_case(case: Case, capture: Capture, run: CapturedRun) -> GoldenResult:
    """Stores a run as the case's baseline. The caller holds the golden folder's lock."""
    old = (file for pattern in BASELINE_FILES for file in case.baseline.glob(pattern))
    refuse_to_replace([case.baseline, *old], capture.files())
    warn_if_motion_is_tolerated(case, run.record, capture.store)
    store_baseline(case.baseline, run.record, capture.store)
    result = _result(case, "created", capture, run)
    return replace(result, message="\n".join(_coverage_notes(case, capture, None)))


def gate_refusal(case: Case, capture: Capture, run: CapturedRun) -> GoldenResult:
    """The result of a run that cannot be recorded, because it failed a gate."""
    result = _result(case, "failed", capture, run)
    return replace(result, message=f"{result.message}\na run that fails a gate is not recorded")


def _verdict_for(
    case: Case, baseline: Baseline, run: CapturedRun, store: PictureStore
) -> Verdict | None:
    """Compares a run with its baseline, allowing for the case's tolerance. None is a pass."""
    if not (verdict := compare(baseline.record, run.record)):
        return None
    _load_pictures(baseline, run.record, store)
    return apply_tolerance(case, baseline.record, run.record, verdict, store)


def _confirmed_by_rerun(
    case: Case, baseline: Baseline, capture: Capture, first: CapturedRun, verdict: Verdict
) -> tuple[CapturedRun, Verdict | None]:
    """Runs a page again. It fails if one frame differs in two runs, or if none of three matches."""
    if verdict.cause == "inputs":
        return first, verdict
    second = capture.run()
    again = _verdict_for(case, baseline, second, capture.store)
    times, later = (
        {pair.time for pair in one.mismatches} if one else None for one in (verdict, again)
    )
    # With no frame that differs, the clip's length has changed.
    if later is not None and not (times and later and times.isdisjoint(later)):
        return second, again
    # A fault that comes at another moment in each run is a change too.
    if again:
        second = capture.run()
        if again := _verdict_for(case, baseline, second, capture.store):
            return second, again
    notice(
        f"case '{case.name}' differed at first, but a later run matched its baseline "
        f"({verdict.message.splitlines()[0]})"
    )
    return second, None


def _load_pictures(baseline: Baseline, new: Record, store: PictureStore) -> None:
    """Puts the baseline's pictures in the store, if the comparison lacks any of them."""
    compared = {hashed for pair in paired(baseline.record, new) for hashed in pair[1:]}
    if any(hashed not in store for hashed in compared & baseline.record.stored_hashes):
        for hashed, pixels in baseline.pictures():
            if hashed in compared:
                store.add(hashed, pixels)


def _guards_as_much(case: Case, baseline: Baseline, new: Record) -> bool:
    """Whether a baseline that matches also holds all that the new record does."""
    old = baseline.record
    bodies = {record.bodies and unpack(record.bodies) for record in (old, new)}
    return (
        not baseline.blind_spots(bool(case.tolerance))
        and (old.frames, old.stored_frames) == (new.frames, new.stored_frames)
        # A journal that is out of date makes every check picture more steps.
        and (list(old.journal), old.files) == (list(new.journal), new.files)
        and len(bodies) == 1
        and ("length" in old.measurement or "length" not in new.measurement)
    )


def _update_notes(baseline: Baseline, new: Record) -> list[str]:
    was, now = (moment(record.frames[-1][0], new.unit) for record in (baseline.record, new))
    lines = [f"migrated from format {baseline.format} to {FORMAT}"] * (baseline.format != FORMAT)
    if "length" in new.measurement and "length" not in baseline.record.measurement:
        lines.append("it now guards the file's exact length")
    return lines + [f"the baseline ended at {was}, and now ends at {now}"] * (was != now)


def _coverage_notes(case: Case, capture: Capture, old: Record | None) -> Iterator[str]:
    """Says what a case that passed, or was recorded, does not cover."""
    if capture.end != capture.full_end:
        was, now = (moment(float(end), "s") for end in (capture.end, capture.full_end))
        aim = "guard the rest" if capture.end < capture.full_end else "match it"
        update = golden_command(case.folder, "update", case.name)
        yield f"its baseline ends at {was} and the clip at {now}; to {aim}, run: {update}"
    if capture.gated_end < capture.end:
        yield f"its gates cover its samples, which end at {moment(float(capture.gated_end), 's')}"
    if old and old.unsteady:
        yield f"{mask_size(old.unsteady):,} pixels that differ in every run are left out"


def _result(
    case: Case, status: str, capture: Capture, run: CapturedRun, verdict: Verdict | None = None
) -> GoldenResult:
    gates = run.failed_gates
    return GoldenResult(
        case=case.name,
        status=status,
        cause=verdict.cause if verdict else "gate" if gates else None,
        message="\n".join([verdict.message if verdict else "", *gates]).strip(),
        first_step=verdict.first_step if verdict else None,
        watched=float(capture.end - capture.start),
        unit=run.record.unit,
        failed_gates=tuple(gates),
    )


def _unusable_baseline(case: Case, problem: VerletError | None) -> Verdict:
    message = f"no usable baseline: {problem}"
    # An update would accept whatever the source does now, and replace a baseline that is whole.
    if not isinstance(problem, LfsPointerError):
        message += f"\nto record a new one, run: {golden_command(case.folder, 'update', case.name)}"
    return Verdict("baseline", message)


def _outdated_baseline(
    case: Case, format: int, blind_spots: Sequence[str], found: Verdict | None
) -> Verdict:
    lines = [
        f"its baseline has format {format}, which would miss a change {', or '.join(blind_spots)}",
        found.message if found else "all that it does hold is the same",
        f"if the pictures are right, run: {golden_command(case.folder, 'update', case.name)}",
    ]
    return (found or Verdict("", ""))._replace(cause="baseline", message="\n".join(lines))


def _baseline_of(case: Case) -> tuple[Baseline | None, VerletError | None]:
    try:
        return load_baseline(case.baseline), None
    except VerletError as problem:
        return None, problem
