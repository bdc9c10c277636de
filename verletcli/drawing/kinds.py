"""What is declared of each kind of shape: how it is drawn and checked, and what its fields are."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, TypeVar

from verletcli.errors import VerletError

Declared = TypeVar("Declared", bound=type)
Names = tuple[str, ...]


class Kind(NamedTuple):
    """Functions are named as "module.function", so that a board loads only those that it uses."""

    # One of these draws it. An outliner adds its discs, bars and polygons to those of the shapes
    # beside it, which are filled together. A painter paints its pixels.
    outliner: str = ""
    painter: str = ""
    # Takes a user's shape, and returns the shape to draw or raises.
    check: str = ""
    # Each field is in one of the rest. To the audit, a change of geometry is motion, a change of
    # colours or light is a fade, and any other change makes it a different thing.
    geometry: Names = ()
    colours: Names = ()
    light: Names = ()
    text: Names = ()
    files: Names = ()
    content: Names = ()


KINDS: dict[type, Kind] = {}


def shape(
    *, outliner: str = "", painter: str = "", check: str = "", **roles: str
) -> Callable[[Declared], Declared]:
    """Declares a NamedTuple as a shape. Each of the `roles` lists fields, with spaces between."""

    def declare(declared: Declared) -> Declared:
        fields = {role: tuple(names.split()) for role, names in roles.items()}
        listed = [name for names in fields.values() for name in names]
        if sorted(listed) != sorted(declared.__annotations__):
            raise TypeError(f"each field of {declared.__name__} must have exactly one role")
        if bool(outliner) == bool(painter):
            raise TypeError(f"{declared.__name__} needs either an outliner or a painter")
        KINDS[declared] = Kind(outliner, painter, check, **fields)
        return declared

    return declare


def kind_of(value: object) -> Kind:
    # A user's subclass of a shape is drawn as that shape.
    for base in type(value).__mro__:
        if base in KINDS:
            return KINDS[base]
    raise VerletError(f"shapes() must give shapes, not {type(value).__name__}")


@cache
def function_named(name: str) -> Callable[..., Any]:
    module, function = name.split(".")
    found: Callable[..., Any] = getattr(import_module(f"verletcli.drawing.{module}"), function)
    return found
