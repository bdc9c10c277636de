"""The commands of a pointer script as data, which scripts and recordings are both parsed into."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Literal, NamedTuple

from verletcli.errors import VerletError

# Each curve maps the share of a move's time to the share of its distance.
EASINGS: dict[str, Callable[[float], float]] = {
    "linear": lambda t: t,
    "in": lambda t: t * t,
    "out": lambda t: t * (2 - t),
    "in-out": lambda t: t * t * (3 - 2 * t),
}

Position = tuple[float, float]
COORDINATE_LIMIT = 10**9
# The seconds for which a page is shown, or a board that declares no length.
DEFAULT_DURATION = Fraction(4)
# The seconds that a run goes on after its script ends.
_AFTER_SCRIPT = 1


class SourceLine(NamedTuple):
    """Where a command was written."""

    file: str
    number: int
    text: str

    def error(self, problem: str | VerletError) -> VerletError:
        shown = "".join(c if c.isprintable() else " " for c in self.text.strip()[:120])
        return VerletError(f"{self.file}:{self.number}: {problem}\n    {shown}")


class Move(NamedTuple):
    line: SourceLine
    # A position, an offset if `relative`, or the name of a handle.
    target: Position | str
    duration: Fraction = Fraction(0)
    ease: str = "linear"
    relative: bool = False


class Wait(NamedTuple):
    line: SourceLine
    duration: Fraction


class Scroll(NamedTuple):
    line: SourceLine
    duration: Fraction
    ease: str
    # A place in the page, a distance if `relative`, or a selector.
    target: Position | str
    relative: bool


class WaitFor(NamedTuple):
    line: SourceLine
    selector: str


class Action(NamedTuple):
    """A command that takes no time.

    A `set` has a name and a value. The value of a `reset` is the seconds that it rewinds for, if it
    does, and that of a key's action is the key.
    """

    line: SourceLine
    kind: Literal["down", "up", "leave", "reset", "set", "keydown", "keyup"]
    name: str = ""
    value: str = ""


class Repeat(NamedTuple):
    line: SourceLine
    # None is for ever.
    times: int | None
    body: "Script"


Command = Move | Wait | Scroll | WaitFor | Action
Script = tuple[Command | Repeat, ...]


def written(script: Script) -> Iterator[Command]:
    """Each command once, as it stands in the file."""
    for command in script:
        if isinstance(command, Repeat):
            yield from written(command.body)
        else:
            yield command


def played(script: Script) -> Iterator[Command]:
    """The commands in playing order, with repeats unrolled as they are reached."""
    for command in script:
        if isinstance(command, Repeat):
            done = 0
            while done != command.times:
                yield from played(command.body)
                done += 1
        else:
            yield command


def once(script: Script) -> Script:
    """The script with each `repeat forever` cut to one round."""
    return tuple(
        command._replace(times=command.times or 1, body=once(command.body))
        if isinstance(command, Repeat)
        else command
        for command in script
    )


def refuse_page_commands(script: Script, name: str) -> None:
    """Raises if a script for the board `name` has a command that only a page can follow."""
    for command in written(script):
        if isinstance(command, Scroll):
            what = "scrolling"
        elif isinstance(command, WaitFor):
            what = "'wait for'"
        elif isinstance(command, Action) and command.kind in ("keydown", "keyup"):
            what = "the keyboard"
        else:
            continue
        raise command.line.error(f"{what} is for pages, and {name} is a board")


def length(script: Script) -> Fraction:
    """How long the script lasts, counting one round of a `repeat forever`."""
    total = Fraction(0)
    for command in script:
        if isinstance(command, Repeat):
            total += length(command.body) * (command.times or 1)
        elif isinstance(command, Move | Wait | Scroll):
            total += command.duration
    return total


def run_length(duration: Fraction, script_end: Fraction) -> Fraction:
    """A source's own `duration`, or longer if that would cut off its script's effects."""
    return max(duration, script_end + _AFTER_SCRIPT) if script_end > 0 else duration


def meaning(script: Script) -> list[object]:
    """The script without its spelling, comments and line numbers, for telling two apart."""
    return [
        ["repeat", command.times, meaning(command.body)]
        if isinstance(command, Repeat)
        else [str(part) for part in command[1:]]
        for command in script
    ]
