"""What every source of frames offers."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from fractions import Fraction
from typing import ClassVar

from verletcli.errors import VerletError
from verletcli.pixels import Pixels
from verletcli.sources.options import Options, flag

Frames = Generator[Pixels, None, None]


class Source(ABC):
    """Opening one checks its input and is quick. Each call of `frames` is a run from the start."""

    # For messages: "a board", "a page".
    kind: ClassVar[str]
    # The options that apply, besides --crop and --background, which apply to all.
    accepts: ClassVar[frozenset[str]]

    # When each stored frame appears and when the last one ends, unless the source never ends.
    starts: Sequence[Fraction] | None = None
    length: Fraction | None = None
    # False for stills, whose times count frames.
    timed = True
    # When the user's script ends.
    script_length = Fraction(0)

    def __init__(self, name: str, options: Options) -> None:
        self.name = name
        self.options = options
        for option in sorted(options.given - self.accepts - {"crop", "background"}):
            raise VerletError(f"{flag(option)} does not apply to {name}, which is {self.kind}")

    @abstractmethod
    def frames(self, times: Sequence[Fraction], jobs: int | None = None) -> Frames:
        """The picture at each of `times`, which never go back. The caller crops and flattens."""

    @abstractmethod
    def inputs(self) -> dict[str, object]:
        """JSON values that change when what the user supplied changes. Valid after a run."""

    def tools(self) -> dict[str, str]:
        """The versions of outside programs that the pictures depend on. Valid after a run."""
        return {}
