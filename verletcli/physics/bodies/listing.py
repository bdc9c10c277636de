"""The lists that a scene hands out."""

from collections.abc import Callable
from typing import Any, TypeVar

from verletcli.errors import notice

Item = TypeVar("Item")


def _with_warning(change: Callable[..., Any]) -> Any:
    def changed(listing: list[Any], *arguments: Any, **keywords: Any) -> Any:
        notice(
            "a scene's bodies, solids and joints are copies, so changing one does not change the "
            "scene; use scene.add() and scene.remove(), or list() for a list of your own"
        )
        return change(listing, *arguments, **keywords)

    return changed


class Listing(list[Item]):
    """A list that warns when it is changed in place. What is made from it is a plain list."""

    append = _with_warning(list.append)
    clear = _with_warning(list.clear)
    extend = _with_warning(list.extend)
    insert = _with_warning(list.insert)
    pop = _with_warning(list.pop)
    remove = _with_warning(list.remove)
    reverse = _with_warning(list.reverse)
    sort = _with_warning(list.sort)
    __delitem__ = _with_warning(list.__delitem__)
    __iadd__ = _with_warning(list.__iadd__)
    __imul__ = _with_warning(list.__imul__)
    __setitem__ = _with_warning(list.__setitem__)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (), None, iter(self)
