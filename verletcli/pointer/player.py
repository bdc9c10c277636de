"""Plays a script as one pointer state for each fixed step, taking over from a board's demo."""

import math
from collections import deque
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from typing import Protocol

from verletcli import limits
from verletcli.errors import VerletError
from verletcli.pointer.commands import (
    EASINGS,
    Action,
    Command,
    Move,
    Position,
    Script,
    Scroll,
    SourceLine,
    Wait,
    WaitFor,
    played,
)

# Pixels a second. A faster drag is spread over steps, so that what it holds cannot tunnel.
DRAG_SPEED = 2400.0
# A throw has the pointer's mean velocity over this many seconds before its release.
_THROW_WINDOW = 0.08

_LET_GO = Action(SourceLine("demo", 0, ""), "up")


class Pointer:
    """The state of the scripted pointer during one step. A board reads it as `self.pointer`.

    Attributes:
        x: Its distance from the left of the field, in field units.
        y: Its distance down from the top of the field, in field units.
        present: Whether it is in the scene. It is False before the first move and after `leave`,
            and `x` and `y` should then be ignored.
        pressed: Whether its button is down.
        moved: Whether it is in a different place than in the step before.
        throw: Its velocity when the button was last released, in field units a second.
    """

    def __init__(self) -> None:
        self.x = 0.0
        self.y = 0.0
        self.present = False
        self.pressed = False
        self.moved = False
        self.throw = (0.0, 0.0)


class Page(Protocol):
    """What the player needs of a web page, for the commands that only pages follow."""

    def scroll(self, scroll: Scroll, share: float, begins: bool) -> None:
        """Scrolls that `share` of the command's distance. `begins` is true on its first step."""

    def shows(self, selector: str) -> bool: ...


class _ScriptCursor:
    """A place in one script. Its clock is the time at which `command` is due to start."""

    def __init__(self, script: Script, start: Fraction) -> None:
        self._rest = played(script)
        self._appended: deque[Command] = deque()
        self.clock = start
        self.command: Command | None = next(self._rest, None)
        self.origin: Position | None = None
        self.has_begun = False

    def finish_command(self) -> None:
        if isinstance(self.command, Move | Wait | Scroll):
            self.clock += self.command.duration
        self.command = next(self._rest, None)
        if self.command is None and self._appended:
            self.command = self._appended.popleft()
        self.origin, self.has_begun = None, False

    def append(self, script: Script) -> None:
        self._appended += played(script)
        if self.command is None:
            self.finish_command()


class Player:
    """Drives a `Pointer` by a script. Call `advance` before each step.

    `locate` says where a handle is now. The pointer has one position a step, so a move that follows
    a button change shows in the next step. Scripts keep their own clock, and catch up after any
    such delay.
    """

    def __init__(
        self,
        script: Script,
        dt: Fraction,
        field: tuple[int, int],
        locate: Callable[[str], Position],
        page: Page | None = None,
    ) -> None:
        self.pointer = Pointer()
        self._dt = dt
        self._field = field
        self._locate, self._page = locate, page
        self._now = Fraction(0)
        self._script = _ScriptCursor(script, self._now)
        self._demo: _ScriptCursor | None = None
        self._demo_wanted = True
        self._step_origin: Position = (0.0, 0.0)
        self._position_fixed = False
        self._drag: deque[tuple[float, float, float]] = deque()

    @property
    def script_end(self) -> Fraction | None:
        """When the script ends, once its last command has been reached."""
        return None if self._script.command else self._script.clock

    @property
    def awaited(self) -> str | None:
        """The selector that the script is waiting for, if it is."""
        command = self._script.command
        return command.selector if isinstance(command, WaitFor) and self._script.has_begun else None

    def append(self, script: Script) -> None:
        """Plays `script` as if it had always followed the current one, if none of it is overdue."""
        self._script.append(script)

    def drop_script(self) -> None:
        self._script = _ScriptCursor((), self._now)

    def start_demo(self, demo: Script) -> None:
        """Plays `demo` until the script's first pointer event."""
        self._demo = _ScriptCursor(demo, self._now)

    def stop_demo(self) -> None:
        """Makes the demo release the button and leave in the next step."""
        self._demo_wanted = False

    def wait(self) -> None:
        """Lets a step go by with no input. The script catches up afterwards."""
        self._now += self._dt

    def advance(self, act: Callable[[Action], None]) -> None:
        """Moves the pointer on by a step, and hands `act` the step's actions in order."""
        pointer = self.pointer
        self._now += self._dt
        self._step_origin = (pointer.x, pointer.y)
        self._position_fixed = False
        was_present = pointer.present
        if self._demo and not self._demo_wanted:
            self._end_demo(act)
        self._play(self._script, act)
        if self._demo:
            self._play(self._demo, act)
        jumped = (pointer.x, pointer.y) != self._step_origin
        pointer.moved = pointer.present and (jumped or not was_present)
        if pointer.pressed:
            self._drag.append((float(self._now), pointer.x, pointer.y))
            while len(self._drag) > 2 and self._drag[1][0] < float(self._now) - _THROW_WINDOW:
                self._drag.popleft()

    def _end_demo(self, act: Callable[[Action], None]) -> None:
        self._demo = None
        self._perform(_LET_GO, self._now - self._dt, act)
        if not self._demo_wanted:
            self.pointer.present = False

    def _play(self, track: _ScriptCursor, act: Callable[[Action], None]) -> None:
        count = 0
        while (command := track.command) is not None and track.clock <= self._now:
            if track is self._script and self._demo and _is_pointer_event(command):
                self._end_demo(act)
            try:
                count += 1
                limits.refuse_over(count, limits.COMMANDS_A_STEP, "commands a step", "add waits")
                if isinstance(command, Action):
                    self._perform(command, track.clock, act)
                elif not self._continue(command, track):
                    track.has_begun = True
                    return
            except VerletError as problem:
                raise command.line.error(problem) from None
            track.finish_command()

    def _continue(self, command: Command, track: _ScriptCursor) -> bool:
        """Takes a timed command as far as this step allows. Returns whether it is over."""
        elapsed = self._now - track.clock
        if isinstance(command, Move):
            return self._move(command, track)
        if isinstance(command, Scroll) and self._page:
            due = elapsed >= command.duration
            share = 1.0 if due else EASINGS[command.ease](float(elapsed / command.duration))
            self._page.scroll(command, share, not track.has_begun)
            return due
        if isinstance(command, WaitFor) and self._page:
            if not self._page.shows(command.selector):
                if elapsed > limits.WAIT_SECONDS:
                    raise VerletError(
                        f"'{command.selector}' did not appear in {limits.WAIT_SECONDS} s; "
                        "if it takes longer, put a 'wait' with a time before this"
                    )
                return False
            track.clock = max(track.clock, self._now - self._dt)
        return True

    def _perform(self, action: Action, time: Fraction, act: Callable[[Action], None]) -> None:
        pointer = self.pointer
        if action.kind in ("down", "up"):
            if pointer.pressed == (action.kind == "down") or not pointer.present:
                return
            pointer.pressed = not pointer.pressed
            self._position_fixed = True
            when = float(time if time > self._now - self._dt else self._now)
            if pointer.pressed:
                self._drag = deque([(when, pointer.x, pointer.y)])
            else:
                pointer.throw = self._mean_velocity(when)
        elif action.kind == "leave":
            self._perform(action._replace(kind="up"), time, act)
            pointer.present = False
        act(action)

    def _mean_velocity(self, until: float) -> Position:
        pointer = self.pointer
        since = until - _THROW_WINDOW
        _, x, y = self._drag[0]
        for (t0, x0, y0), (t1, x1, y1) in pairwise([*self._drag, (until, pointer.x, pointer.y)]):
            if t0 <= since < t1:
                x, y = _between((x0, y0), (x1, y1), (since - t0) / (t1 - t0))
        return (pointer.x - x) / _THROW_WINDOW, (pointer.y - y) / _THROW_WINDOW

    def _move(self, move: Move, track: _ScriptCursor) -> bool:
        """Takes the pointer as far along the move as this step allows. True once it is over."""
        elapsed = self._now - track.clock
        if self._position_fixed or (move.duration and not elapsed):
            return False
        pointer = self.pointer
        if isinstance(move.target, str):
            target = self._locate(move.target)
        elif move.relative:
            x, y = track.origin or (pointer.x, pointer.y)
            target = (x + move.target[0], y + move.target[1])
        else:
            target = move.target
        if track.origin is None:
            starts_here = pointer.present or move.relative
            track.origin = (pointer.x, pointer.y) if starts_here else self._nearest_edge(target)
        due = elapsed >= move.duration
        if not due:
            progress = EASINGS[move.ease](float(elapsed / move.duration))
            target = _between(track.origin, target, progress)
        pointer.present = True
        return self._move_towards(target) and due

    def _move_towards(self, target: Position) -> bool:
        pointer = self.pointer
        if pointer.pressed:
            # A drag stays within a field's length of the field, so that it ends soon.
            width, height = self._field
            target = (
                min(max(target[0], -width), 2.0 * width),
                min(max(target[1], -height), 2.0 * height),
            )
            dx, dy = target[0] - self._step_origin[0], target[1] - self._step_origin[1]
            share = DRAG_SPEED * float(self._dt) / (math.sqrt(dx * dx + dy * dy) or 1e-9)
            if share < 1:
                pointer.x, pointer.y = _between(self._step_origin, target, share)
                return False
        pointer.x, pointer.y = float(target[0]), float(target[1])
        return True

    def _nearest_edge(self, target: Position) -> Position:
        (x, y), (width, height) = target, self._field
        edges = [(x, (0.0, y)), (width - x, (width, y)), (y, (x, 0.0)), (height - y, (x, height))]
        return min(edges)[1]


def _is_pointer_event(command: Command) -> bool:
    if isinstance(command, Action):
        return command.kind in ("down", "up", "leave")
    return isinstance(command, Move)


def _between(start: Position, end: Position, share: float) -> Position:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share
