"""Checks or updates one case. These run in workers, so they write nothing themselves."""

from dataclasses import dataclass
from pathlib import Path

from verletcli.errors import VerletError
from verletcli.golden.artifacts import Exhibit, exhibits
from verletcli.golden.cases import Case
from verletcli.golden.comparison import compare
from verletcli.golden.record import Record, load_record, take_record


@dataclass(frozen=True, kw_only=True)
class GoldenResult:
    case: str
    # From a check: "passed", "failed" or "error". From an update: "unchanged", "updated",
    # "created" or "error". An error means that the case could not be run.
    status: str
    # What changed: "inputs", "physics" or "drawing"; or "baseline", if it is missing or damaged.
    cause: str | None = None
    message: str = ""
    # The first step whose state differs.
    first_step: int | None = None
    # The page that shows a failure.
    report: Path | None = None

    @property
    def ok(self) -> bool:
        return self.status not in ("failed", "error")

    def __str__(self) -> str:
        head = f"{self.case}: {self.status if self.ok else self.status.upper()}"
        return f"{head}: {self.message}".replace("\n", "\n  ") if self.message else head


def check_case(case: Case, jobs: int | None) -> tuple[GoldenResult, list[Exhibit]]:
    old, problem = _baseline(case)
    try:
        new, first_changed = take_record(case, jobs, old)
    except VerletError as error:
        return GoldenResult(case=case.name, status="error", message=str(error)), []
    if old is None:
        message = f"no usable baseline: {problem}\n'verletcli golden update' records a new one"
        result = GoldenResult(case=case.name, status="failed", cause="baseline", message=message)
        return result, exhibits(None, new, None)
    if (verdict := compare(old, new, case.tolerance)) is None:
        return GoldenResult(case=case.name, status="passed"), []
    cause, message, step, sample = verdict
    first = None if sample is None or first_changed is None else (sample, first_changed)
    result = GoldenResult(
        case=case.name, status="failed", cause=cause, message=message, first_step=step
    )
    return result, exhibits(old, new, first)


def renew_case(case: Case, jobs: int | None) -> tuple[GoldenResult, Record | None]:
    """Also returns the record to store, if the baseline is to change."""
    old, problem = _baseline(case)
    try:
        new, _ = take_record(case, jobs, None)
    except VerletError as error:
        return GoldenResult(case=case.name, status="error", message=str(error)), None
    if old is None and not case.baseline.exists():
        return GoldenResult(case=case.name, status="created"), new
    if old is None:
        return GoldenResult(
            case=case.name, status="updated", cause="baseline", message=problem
        ), new
    if (verdict := compare(old, new)) is None:
        return GoldenResult(case=case.name, status="unchanged"), None
    cause, message, step, _ = verdict
    result = GoldenResult(
        case=case.name, status="updated", cause=cause, message=message, first_step=step
    )
    return result, new


def _baseline(case: Case) -> tuple[Record | None, str]:
    try:
        return load_record(case.baseline), ""
    except VerletError as problem:
        return None, str(problem)
