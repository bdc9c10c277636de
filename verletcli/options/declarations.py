"""How an option is declared, and how what users pass is checked against the declarations.

A family of options is a TypedDict, so that editors can complete and check the library's keywords.
Each key's type is annotated with an `Option`, which holds all else that is known of it.
"""

from collections.abc import Callable, Mapping
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self

from verletcli.errors import unknown
from verletcli.values import joined

# The kinds of source, as messages and records name them.
BOARD, PAGE, FILE, FRAMES = "a board", "a page", "a file", "frames that are already drawn"


class CliFlag(NamedTuple):
    """How an option is typed on the command line, and what `--help` says of it."""

    help: str
    metavar: str | None = None
    # A "switch" takes no value, and an "on/off" is a switch that also has a --no- form. The last
    # three may be repeated, and give a list, one text joined by commas, and a dict of NAME=VALUE.
    kind: Literal["value", "path", "switch", "on/off", "list", "joined", "pairs"] = "value"
    # Another spelling of the flag.
    alias: str | None = None


class Option(NamedTuple):
    """All that is known of an option, apart from its name and its keyword's type."""

    # Takes the user's value and the option's flag. Returns the value to use, or raises.
    check: Callable[[Any, str], object]
    flag: CliFlag
    default: object = None
    # The kinds of source that it applies to.
    sources: tuple[str, ...] = (BOARD, PAGE, FILE, FRAMES)
    # The commands that refuse it, whatever the source.
    refused_by: tuple[Literal["audit", "play"], ...] = ()
    # Its part in a golden. An "input" is recorded, and a change to it fails the case. For
    # "content", the source records what the option stands for. A "setting" is not recorded.
    golden: Literal["input", "content", "setting"] = "input"
    # How a cases file holds it. A "value" that looks like a number is written as one, and a
    # "path" starts from the golden folder.
    form: Literal["value", "text", "path"] = "value"
    # True if it changes only the picture, so that a trace has no use for it.
    draws: bool = False
    # True if a take that `play` saves holds it.
    saved: bool = False


def declarations(family: type) -> dict[str, Option]:
    """The options of a TypedDict by name, in the order in which `--help` lists them."""
    return {name: hint.__metadata__[0] for name, hint in family.__annotations__.items()}


def flag(name: str, value: object = True) -> str:
    """The flag of the option `name`, in its --no- form if `value` is False."""
    return ("--no-" if value is False else "--") + name.replace("_", "-")


def is_given(value: object) -> bool:
    """False for None and for an empty mapping, which both leave an option at its default."""
    return value is not None and not (isinstance(value, Mapping) and not value)


def as_typed(name: str, value: object) -> list[list[str]]:
    """An option as it is written on the command line: its words, for each time that it is given."""
    if not is_given(value):
        return []
    if isinstance(value, bool):
        return [[flag(name, value)]]
    if isinstance(value, Mapping):
        lists = (item if isinstance(item, list | tuple) else [item] for item in value.values())
        texts = (",".join(map(str, items)) for items in lists)
        return [[flag(name), f"{key}={text}"] for key, text in zip(value, texts, strict=True)]
    if not isinstance(value, list | tuple):
        return [[flag(name), str(value)]]
    if all(isinstance(item, int) for item in value):
        return [[flag(name), ("x" if len(value) == 2 else ",").join(map(str, value))]]
    return [words for item in value for words in as_typed(name, item)]


class Checked:
    """One family's options as attributes: checked where they were given, and else the default."""

    declared: ClassVar[Mapping[str, Option]]

    def __init__(self, given: Mapping[str, object], folder: Path = Path()) -> None:
        # The folder that relative paths start from.
        self.folder = folder
        # The names of those that the user gave.
        self.given = frozenset(name for name, value in given.items() if is_given(value))
        vars(self).update({name: option.default for name, option in self.declared.items()})
        for name, value in given.items():
            if name not in self.declared:
                raise unknown("option", name, self.declared)
            if name in self.given:
                option = self.declared[name]
                checked = option.check(value, flag(name))
                if option.form == "path" and isinstance(checked, Path):
                    checked = joined(folder, checked)
                setattr(self, name, checked)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    @classmethod
    def split(cls, given: Mapping[str, object]) -> tuple[Self, dict[str, object]]:
        """This family's options, checked, and the others as they were given."""
        own = {name: value for name, value in given.items() if name in cls.declared}
        return cls(own), {name: value for name, value in given.items() if name not in own}

    def changed(self, **values: object) -> Self:
        """A copy with other values, which are taken as already checked."""
        other = copy(self)
        vars(other).update(values)
        return other

    def first_given(self, test: Callable[[Option], bool]) -> str | None:
        """The flag of an option that the user gave and that passes `test`, if there is one."""
        names = (name for name in sorted(self.given) if test(self.declared[name]))
        return next((flag(name, getattr(self, name)) for name in names), None)

    def recorded(self) -> dict[str, object]:
        """The given options that a golden records as its inputs."""
        names = (name for name in self.given if self.declared[name].golden == "input")
        return {name: getattr(self, name) for name in names}
