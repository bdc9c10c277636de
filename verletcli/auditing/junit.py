"""An audit's checks as JUnit test cases."""

from collections.abc import Iterator

from verletcli.auditing.findings import Audit
from verletcli.errors import VerletError
from verletcli.files.junit import Case, Outcome


def cases_for(name: str, audit: Audit | VerletError) -> Iterator[Case]:
    """A review is skipped, unless it is to fail, since no machine has passed it."""
    if isinstance(audit, VerletError):
        yield Case(name, "audit", "error", str(audit))
        return
    outcomes: dict[str, Outcome] = {
        "pass": "passed",
        "fail": "failed",
        "review": "failed" if audit.fail_on == "review" else "skipped",
        "not applicable": "skipped",
    }
    for check in audit.checks.values():
        message = f"{check.status}; {check.message}"
        details = "\n".join(map(str, check.findings))
        yield Case(audit.source, check.name, outcomes[check.status], message, details)
