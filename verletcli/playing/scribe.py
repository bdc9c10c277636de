"""Writes what a hand does as the lines of a pointer script.

The live board is driven by these very lines, which is why a saved take plays back exactly.
"""

import math
from collections import deque
from fractions import Fraction
from typing import Literal, NamedTuple

from verletcli.checks import values
from verletcli.errors import VerletError
from verletcli.pointer.commands import Action
from verletcli.pointer.script import parse

# Only a paused board lets this many wait.
_MOST_WAITING = 200


class Gesture(NamedTuple):
    """The pointer's moving to a place, or any other line of a script."""

    line: str
    kind: Literal["move", "leave", "other"] = "other"


LEAVE = Gesture("leave", "leave")


def moving(x: object, y: object) -> Gesture:
    across, down = (round(values.within(at, "a coordinate", -99_999, 99_999)) for at in (x, y))
    return Gesture(f"move {across} {down}", "move")


def _set_line(name: str, value: str) -> str:
    for spelling in (value, f'"{value}"', f"'{value}'") if value else ('""',):
        line = f"set {name} {spelling}"
        if line.isprintable() and not value.isspace():
            commands = parse(line, "the take") if spelling[0] not in " #=" else ()
            if commands and isinstance(commands[0], Action) and commands[0].value == value:
                return line
    raise VerletError(f"a script cannot hold that {name}; set it before you record")


class Scribe:
    def __init__(self, dt: Fraction, step: int) -> None:
        self.dt, self.clock = dt, step
        self._waiting: deque[Gesture] = deque(maxlen=_MOST_WAITING)
        # The values that the next step will set. They are kept apart so that none is ever dropped.
        self.settings: dict[str, str] = {}
        # The last move, or None while the pointer is outside.
        self._place: Gesture | None = None

    def make(self, gesture: Gesture, is_paused: bool) -> None:
        if is_paused and self._waiting and gesture.kind == self._waiting[-1].kind == "move":
            self._waiting.pop()
        self._waiting.append(gesture)

    def set(self, name: str, value: str) -> None:
        # A value that no script can hold is refused now, and not at the step.
        _set_line(name, value)
        self.settings[name] = value

    def lines_for(self, step: int, steps_due: int) -> list[str]:
        """What has been waiting is shared among the steps that are due, to keep a drag smooth."""
        count = math.ceil(len(self._waiting) / steps_due)
        gestures = [self._waiting.popleft() for _ in range(count)]
        lines, self.settings = self._setting_lines(step), {}
        for gesture, following in zip(gestures, [*gestures[1:], LEAVE], strict=False):
            if gesture.kind == following.kind == "move" or gesture == self._place:
                continue
            if gesture.kind == "move" and self._place and self.clock < step:
                lines += [*self.waiting_until(step - 1), f"{gesture.line} over {self._time(1)}"]
                self.clock = step
            else:
                lines += [*self.waiting_until(step), gesture.line]
            if gesture.kind != "other":
                self._place = None if gesture == LEAVE else gesture
        return lines

    def last_lines(self, step: int) -> list[str]:
        """Those that end a take after `step`. A value that is still waiting gets one step more."""
        return self._setting_lines(step + 1) or self.waiting_until(max(step, self.clock, 1))

    def _setting_lines(self, step: int) -> list[str]:
        lines = [_set_line(name, value) for name, value in self.settings.items()]
        return [*self.waiting_until(step), *lines] if lines else []

    def waiting_until(self, step: int) -> list[str]:
        steps, self.clock = step - self.clock, step
        return [f"wait {self._time(steps)}"] if steps else []

    def _time(self, steps: int) -> str:
        """A decimal if a short one is exact, and otherwise a count of steps, such as 7/60."""
        if ((time := steps * self.dt) * 1000).denominator == 1:
            return f"{float(time):.3f}".rstrip("0").rstrip(".") + "s"
        return f"{steps * self.dt.numerator}/{self.dt.denominator}s"
