"""One `--ignore` list serves many pages, so a selector need match on only one of them."""

from collections.abc import Set

from verletcli.errors import VerletError


def unmatched_error(selectors: Set[str], where: str) -> VerletError:
    listed = ", ".join(f"'@{selector}'" for selector in sorted(selectors))
    verb = "match" if len(selectors) > 1 else "matches"
    return VerletError(f"--ignore {listed} {verb} nothing in {where}")
