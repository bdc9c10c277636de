"""Warns of a write that looks like a setting, and is not one.

Boards keep values of their own on bodies, so no name is refused, and ordinary ones pass in silence.
"""

import inspect
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, ClassVar

from verletcli.errors import notice

# What other engines call things, with the names here that each may stand for.
_OTHER_NAMES = {
    "color": ("colour",),
    "velocity": ("vx", "vy", "velocities"),
    "velocities": ("vx", "vy"),
    "linearvelocity": ("vx", "vy", "velocities"),
    "angularvelocity": ("spin",),
    "position": ("x", "y", "points"),
    "rotation": ("angle",),
    "elasticity": ("restitution",),
    "bounciness": ("restitution",),
    "static": ("fixed",),
    "isstatic": ("fixed",),
    "limit": ("limits",),
    "motorspeed": ("motor",),
    "restlength": ("length",),
}
# One letter from a setting, and yet a word that a board may well mean.
_WORDS = {"fraction", "fiction", "pleasure"}
# Below these lengths, a name with a letter more or less, or with one changed, is another word.
_LONG_ENOUGH_TO_MISS_A_LETTER, _LONG_ENOUGH_TO_CHANGE_ONE = 5, 7


class Watched:
    """Its settings are its arguments, and the public attributes that its classes declare."""

    # Names whose writes cannot work, each with what to do instead.
    _CANNOT_BE_SET: ClassVar[Mapping[str, str]] = {}

    # Seen by a type checker, this would let any misspelt name pass.
    if not TYPE_CHECKING:

        def __setattr__(self, name: str, value: object) -> None:
            if warning := _warning_for(type(self), name):
                is_first = name not in vars(self)
                if is_first or (name in self._CANNOT_BE_SET and vars(self)[name] is not value):
                    notice(warning)
            super().__setattr__(name, value)


@lru_cache(maxsize=4096)
def _warning_for(kind: type[Watched], name: str) -> str | None:
    if name.startswith("_") or name.endswith("_"):
        return None
    # What a board's own subclass declares is neither a setting nor a slip.
    classes = [base for base in kind.__mro__ if base.__module__.startswith("verletcli.physics.")]
    noun = classes[0].__name__.lower()
    if remedy := kind._CANNOT_BE_SET.get(name):
        return f"setting `{name}` does not change a {noun}; {remedy}"
    settings = {setting for base in classes for setting in _declared_by(base)}
    if name in settings or hasattr(kind, name):
        return None
    written = _bare(name)
    meant = [other for other in _OTHER_NAMES.get(written, ()) if other in settings]
    meant = meant or [other for other in sorted(settings) if _is_typo(written, _bare(other))][:1]
    if not meant:
        return None
    names = " and ".join(f"`{other}`" for other in meant)
    return f"a {noun} has no `{name}`, so setting it does nothing; did you mean {names}?"


def _declared_by(base: type) -> set[str]:
    members = vars(base)
    names = {name for name, member in members.items() if not callable(member)}
    names |= inspect.get_annotations(base).keys()
    if "__init__" in members:
        names |= inspect.signature(members["__init__"]).parameters.keys() - {"self", "fabric"}
    return {name for name in names if not name.startswith("_")}


def _bare(name: str) -> str:
    return name.lower().replace("_", "")


def _is_typo(written: str, real: str) -> bool:
    """Whether one slip of a finger separates them.

    A change at either end mostly makes a name of its own, as in `balls`, `wall` and `angle0`.
    """
    if len(real) < 3 or written in _WORDS:
        return False
    for at in range(len(real)):
        before, letter, after = real[:at], real[at], real[at + 1 :]
        swapped, doubled = before + after[:1] + letter + after[1:], before + 2 * letter + after
        if written in (real, swapped, doubled):
            return True
        if at == 0 or len(real) < _LONG_ENOUGH_TO_MISS_A_LETTER:
            continue
        is_missing = written == before + after and (after != "" or letter != "s")
        has_extra = written[:at] + written[at + 1 :] == real
        is_changed = written[:at] + letter + written[at + 1 :] == real and written.isalpha()
        if is_missing or has_extra or (is_changed and len(real) >= _LONG_ENOUGH_TO_CHANGE_ONE):
            return True
    return False
