"""What an audit found."""

import json
from dataclasses import asdict, dataclass
from typing import Any, Literal

from verletcli.checks.values import show

Status = Literal["pass", "fail", "review", "not applicable"]


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One thing that fails a check, or that a person should look at.

    Attributes:
        status: Either "fail" or "review".
        message: What was seen, as a short phrase.
        start: The time at which it began, in seconds.
        end: The time at which it was last seen.
        box: Its x, y, width and height in pixels, if it has a place. On a page they are measured
            from the top of the whole page, and not of the viewport.
        element: On a page, a CSS selector for it. ">>>" leads into a shadow tree or a frame.
    """

    status: Status
    message: str
    start: float
    end: float
    box: tuple[int, int, int, int] | None = None
    element: str | None = None

    def __str__(self) -> str:
        what = f"{self.element} {self.message}" if self.element else self.message
        where = f", within {','.join(map(str, self.box))}" if self.box else ""
        return f"{what} ({show(self.start)} to {show(self.end)} s{where})"


@dataclass(frozen=True, kw_only=True)
class Check:
    """The outcome of one check.

    Attributes:
        name: One of "flashes", "endless" and "reduced-motion".
        status: One of "pass", "fail", "review" and "not applicable".
        message: The reason for that status.
        findings: The things that fail, and then those for review. At most 20 are listed.
    """

    name: str
    status: Status
    message: str
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Audit:
    """The checks of one source. `str` gives the lines that `verletcli audit` prints.

    Attributes:
        source: The name of the source.
        checks: Each check that was run, by its name.
        fail_on: The mildest status that makes `ok` false, which is "fail" or "review".
    """

    source: str
    checks: dict[str, Check]
    fail_on: Literal["fail", "review"] = "fail"

    @property
    def ok(self) -> bool:
        """Whether no check failed. One that is for review has not, unless `fail_on` says so."""
        return all(check.status not in ("fail", self.fail_on) for check in self.checks.values())

    def __str__(self) -> str:
        lines = [self.source]
        for check in self.checks.values():
            lines.append(f"  {check.name}: {check.status}; {check.message}")
            lines += [f"    {finding}" for finding in check.findings]
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        """Returns `source`, `checks` and `ok` as plain dicts and lists, as `--json` prints them."""
        checks = {name: asdict(check) for name, check in self.checks.items()}
        parts = {"source": self.source, "checks": checks, "ok": self.ok}
        plain: dict[str, Any] = json.loads(json.dumps(parts))
        return plain
