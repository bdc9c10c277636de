"""One `--ignore` list serves many pages, so a selector need match on only one of them."""

from collections.abc import Sequence, Set

from verletcli.errors import VerletError


def refuse_unmatched(name: str, unmatched_on_each: Sequence[Set[str]]) -> None:
    """Raises, on behalf of the page `name`, if a selector matched on none of the pages that ran."""
    first, *others = unmatched_on_each
    for selector in sorted(set(first).intersection(*others)):
        elsewhere = ", or in any of the other pages" if others else ""
        raise VerletError(f"--ignore '@{selector}' matches nothing in {name}{elsewhere}")
