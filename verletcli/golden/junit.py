"""A check's results as JUnit test cases."""

from pathlib import Path

from verletcli.files.junit import Case, Outcome
from verletcli.golden.running import GoldenResult

_OUTCOMES: dict[str, Outcome] = {"passed": "passed", "failed": "failed", "error": "error"}


def junit_case(folder: Path, result: GoldenResult) -> Case:
    summary, *details = result.message.splitlines() or [""]
    details += (f"warning: {warning}" for warning in result.warnings)
    if result.report:
        details.append(f"see {result.report}")
    outcome = _OUTCOMES[result.status]
    return Case(folder.as_posix(), result.case, outcome, summary, "\n".join(details))
