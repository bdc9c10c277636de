"""One run of a board: fixed steps driven by the pointer, its pictures, and rewinding."""

from collections.abc import Callable, Collection, Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from textwrap import dedent
from types import GeneratorType
from typing import TYPE_CHECKING, Any

import numpy as np

from verletcli import values
from verletcli.board.board import USUAL_FIELD, Board, finish_building, parameters_of
from verletcli.board.camera import view_of
from verletcli.board.groups import Pinned
from verletcli.board.loader import LoadedBoard, blaming, listing_artworks
from verletcli.board.overlay_base import Overlay
from verletcli.board.parameters import paths_in
from verletcli.board.scene_renderer import Backdrop
from verletcli.board.scene_settings import SceneSetting
from verletcli.drawing import colours
from verletcli.drawing.fonts import fonts_in, missing_named_once
from verletcli.drawing.guides import guide_shapes, pointer_shapes
from verletcli.drawing.shapes import ImageFragment, Polygon, Shape, kind_of
from verletcli.drawing.view import IDENTITY, DisplayList
from verletcli.errors import VerletError, quoted, unknown
from verletcli.maths.portable import Floats
from verletcli.maths.random_numbers import Generator
from verletcli.options.source import Options
from verletcli.physics.body import Body, Unhashed
from verletcli.physics.scene import Scene
from verletcli.pointer.commands import (
    EASINGS,
    Action,
    Command,
    Move,
    Position,
    Script,
    refuse_page_commands,
    written,
)
from verletcli.pointer.player import Player, Pointer
from verletcli.pointer.script import parse
from verletcli.support.hashing import digest
from verletcli.values import Size

if TYPE_CHECKING:
    from verletcli.drawing.artwork import Artwork
    from verletcli.drawing.raster import Canvas


_MOST_MOMENTS, _MOST_NUMBERS = 600, 20_000_000

_SWITCH = "reduced_motion"


class _History:
    """The states since the board was built, for `reset over TIME`. A long run is thinned out."""

    def __init__(self, bodies: Sequence[Body], overlays: Sequence[Overlay] = ()) -> None:
        self._bodies = bodies
        self._moments: list[list[list[Floats]]] = []
        self._seen, self._every = 0, 1
        # What the camera and the overlays remembered at each of those moments.
        self._memories: list[list[tuple[Overlay, Floats]]] = []
        self.record(overlays)

    def record(self, overlays: Sequence[Overlay] = ()) -> None:
        self._seen += 1
        if (self._seen - 1) % self._every:
            return
        moment = [[np.array(array) for array in body.state()] for body in self._bodies]
        # A pause is left out, so that a rewind starts moving at once.
        if self._moments and _are_alike(moment, self._moments[-1]):
            return
        self._moments.append(moment)
        self._memories.append([(each, each._memory) for each in overlays])
        numbers = sum(int(array.size) for state in moment for array in state)
        if len(self._moments) > min(_MOST_MOMENTS, max(_MOST_NUMBERS // max(numbers, 1), 8)):
            self._moments, self._every = self._moments[::2], self._every * 2
            self._memories = self._memories[::2]

    def rewind(self, share: float) -> list[Overlay]:
        """Puts the bodies that `share` of the way back, and returns the overlays of that time."""
        index = int((1 - EASINGS["in-out"](share)) * (len(self._moments) - 1) + 0.5)
        for body, state in zip(self._bodies, self._moments[index], strict=False):
            body.restore(state)
        for overlay, memory in self._memories[index]:
            overlay._memory = memory
        return [overlay for overlay, _ in self._memories[index]]


def _are_alike(first: list[list[Floats]], second: list[list[Floats]]) -> bool:
    arrays = ([array for state in moment for array in state] for moment in (first, second))
    return all(np.array_equal(a, b) for a, b in zip(*arrays, strict=False))


class Simulation:
    """A board that has been built and is being stepped, with its parameters and its pointer."""

    def __init__(self, found: LoadedBoard, options: Options, script: Script) -> None:
        self.steps = 0
        # From the world to the field. Scripts and the player work in the field, and the board in
        # the world.
        self.transform = self._stepped_under = IDENTITY
        self._found, self.options = found, options
        self._parameters = parameters_of(found.board)
        self._undeclared = {
            n: p for n, p in self._parameters.items() if isinstance(p, SceneSetting)
        }
        # The parameters that have an effect, as they are for the board that was built.
        self.parameters = dict(self._parameters)
        self._set_by_user = set(options.set)
        self._held: Body | None = None
        self._built_at = 0
        # Called whenever the board has been built again.
        self.after_build: Callable[[], None] = lambda: None
        self._ready_made: list[Overlay] = []
        # Kept only if a script will rewind; and the steps at which a rewind starts and ends.
        self._history: _History | None = None
        self._rewind: tuple[int, int] | None = None
        # The files that its parameters, its scripts and its shapes have named.
        self.files: set[Path] = set()
        # The pictures that its first build cut out.
        self.artworks: list[Artwork] = []
        with blaming(found.file):
            self.board = board = found.board()
            board.colour = colours.resolve(board.colours, options.theme, _own_colours(options))
        board.width, board.height = options.field
        across, down = (
            side / usual for side, usual in zip(options.field, USUAL_FIELD, strict=True)
        )
        board.unit = min(across, down)
        board.dt = float(options.dt)
        board.reduced_motion = options.reduced_motion
        stretch = (across / board.unit, down / board.unit)
        self.defaults = {name: p.default_in(stretch) for name, p in self._parameters.items()}
        vars(board).update({n: v for n, v in self.defaults.items() if n not in self._undeclared})
        for name, value in options.set.items():
            setattr(board, name, self.checked(name, value, options.folder))
        self.player = Player(script, options.dt, options.field, self._locate)
        board.pointer = Pointer()
        with listing_artworks(self.artworks):
            self._build()
        for name in options.set:
            self._refuse_if_idle(name)
        self.demo = dedent(board.demo).strip()
        is_played = options.demo and not self._demo_is_banned()
        demo = parse(self.demo, f"the demo of {found.name}") if is_played else ()
        refuse_page_commands(script + demo, found.name)
        if is_played:
            self.player.start_demo(demo)
        if any(map(_rewinds, written(script + demo))):
            self._history = self._new_history()
        self._check_names(script)

    def checked(self, name: str, value: Any, folder: Path) -> Any:
        """Returns a user's value as the parameter of that name takes it, or raises."""
        if name == _SWITCH:
            return values.truth(value, name)
        if name not in self._parameters:
            raise unknown(f"{self._found.name} parameter", name, self._parameters)
        self._refuse_if_idle(name)
        checked = self._parameters[name].check(value, name, folder)
        self.files.update(paths_in(checked))
        return checked

    def _refuse_if_idle(self, name: str) -> None:
        if name in self._undeclared and name not in self.parameters:
            raise VerletError(
                f"setting {name} would do nothing, as {self._found.name} does not use it; to "
                f"offer it, have the board read self.{name}, or give its Scene no {name} of its own"
            )

    def settings(self) -> dict[str, Any]:
        board = self.board
        return {
            name: vars(board).get(name, self.defaults[name])
            if name in self._undeclared
            else getattr(board, name)
            for name in self.parameters
        }

    def run_to(self, step: int) -> None:
        board = self.board
        # A state that overflows is reported below, which says more than NumPy's warnings do.
        with blaming(self._found.file), np.errstate(all="ignore"):
            while self.steps < step:
                self.player.advance(self.act)
                self._map_pointer()
                self._stepped_under = self.transform
                has_stepped = self._step()
                board.time = (self.steps - self._built_at) * board.dt
                self._check_finite()
                if has_stepped:
                    self._watch(board._overlays)
                    if self._history:
                        self._history.record(board._overlays)
                self._aim_camera()

    def show(self, names: Sequence[str]) -> None:
        """Replaces the ready-made overlays, which start with no history."""
        with blaming(self._found.file):
            self._watch(self._add_ready_made(names))
        self.options = self.options.changed(show=tuple(names))

    def recolour(self, options: Options) -> None:
        """Takes the colours of these options. What the board made from the old ones stays."""
        board = self.board
        board.colour |= colours.resolve(board.colours, options.theme, _own_colours(options))
        self.options = self.options.in_colours_of(options)
        vars(self).pop("_theme_backgrounds", None)

    @property
    def file(self) -> Path | None:
        """The board's file, unless it is built in."""
        return self._found.file

    @property
    def is_rewinding(self) -> bool:
        return self._rewind is not None

    def steps_by(self, time: Fraction) -> int:
        return int(time // self.options.dt)

    def points(self) -> Floats:
        with blaming(self._found.file):
            return np.asarray(self.board.positions(), dtype=np.float64).reshape(-1, 2)

    def state_hash(self) -> str:
        # Adding 0 turns -0 into 0, which processors do not agree on.
        return digest(*((array + 0.0).astype("<f8").tobytes() for array in self._state()))

    def stats(self) -> dict[str, float | list[float]]:
        with blaming(self._found.file):
            stats = {str(name): np.asarray(value) for name, value in self.board.stats().items()}
            for name, value in stats.items():
                if value.dtype.kind not in "iufb" or value.ndim > 1 or not np.isfinite(value).all():
                    raise VerletError(
                        f"the stat '{name}' is {quoted(value if value.ndim else value.item())} "
                        f"at step {self.steps}; "
                        "a stat must be a finite number or a list of them"
                    )
            return {name: (value + 0).tolist() for name, value in stats.items()}

    def handles(self) -> dict[str, Position]:
        """Returns where each of the board's handles is in the field."""
        to_field = self.transform.point
        with blaming(self._found.file):
            places = {name: np.asarray(at).tolist() for name, at in self.board.handles().items()}
            return {name.lower(): to_field(float(x), float(y)) for name, (x, y) in places.items()}

    def display_list(self) -> DisplayList:
        board, options = self.board, self.options
        with blaming(self._found.file):
            file = self._found.file
            given = board.shapes()
            shapes: list[Any] = (
                _checked_shapes(given, file.parent, board.colour) if file else list(given)
            )
            behind, overlays = _overlay_shapes(board)
        overlays += [shape.shape for shape in shapes if isinstance(shape, Pinned)]
        backdrop = [Polygon(*shape) for shape in shapes if isinstance(shape, Backdrop)]
        shapes = [*behind, *(shape for shape in shapes if not isinstance(shape, Pinned | Backdrop))]
        for shape in (*shapes, *overlays):
            self._note_files_and_text(shape)
        # Anything else that is drawn first may be a backdrop.
        if scraps := list(takewhile(lambda shape: isinstance(shape, ImageFragment), shapes)):
            from verletcli.drawing.validation import warn_if_hidden

            background = options.background or board.colour["background"]
            warn_if_hidden(scraps, background, self._theme_backgrounds)
        ink, paper, pointer = board.colour["ink"], board.colour["background"], self.player.pointer
        if options.guides:
            overlays += guide_shapes(options.field, self.handles(), ink, paper)
        if options.pointer and pointer.present:
            overlays += pointer_shapes(pointer.x, pointer.y, pointer.pressed, ink, paper)
        return DisplayList([*backdrop, *shapes], self.transform, overlays)

    @cached_property
    def _theme_backgrounds(self) -> dict[str, colours.Colour]:
        own = _own_colours(self.options)
        return {
            theme: colours.resolve(self.board.colours, theme, own)["background"]
            for theme in colours.THEMES
        }

    def _note_files_and_text(self, shape: Shape) -> None:
        kind = kind_of(shape)
        for name in kind.files:
            self.files.update(Path(file) for file, _ in fonts_in(getattr(shape, name)))
        if isinstance(shape, ImageFragment):
            self.files.update(file for file, _ in shape.stencil.artwork.fonts)
        for name in kind.text:
            from verletcli.drawing.text_shaping import warn_of_missing

            warn_of_missing(getattr(shape, name), getattr(shape, "font", None))

    def canvas(self, size: Size | None = None) -> "Canvas":
        from verletcli.drawing.raster import Canvas

        options, colour = self.options, self.board.colour
        background = options.background or colour["background"]
        return Canvas(
            options.field, size or options.size or options.field, background, colour["dots"]
        )

    def _map_pointer(self) -> None:
        """Gives the board the player's pointer, as it lies in the world."""
        played, pointer, back = self.player.pointer, self.board.pointer, self.transform.inverse()
        pointer.x, pointer.y = back.point(played.x, played.y)
        pointer.throw = played.throw[0] * back.scale, played.throw[1] * back.scale
        pointer.present, pointer.pressed = played.present, played.pressed
        pointer.moved = played.moved or (played.present and self.transform != self._stepped_under)

    def _hand_for(self, body: Body) -> Position:
        """The pointer's place, in that body's units."""
        return self.board.pointer.x / _scale_of(body), self.board.pointer.y / _scale_of(body)

    def _step(self) -> bool:
        """Takes a step forward, or a step of a rewind. Returns whether it went forward."""
        if self._rewind and self._history:
            self.steps += 1
            start, end = self._rewind
            if self.steps < end:
                kept = self._history.rewind((self.steps - start) / (end - start)) + self._ready_made
                self.board._overlays = [each for each in self.board._overlays if each in kept]
            else:
                self._build()
            return False
        if self._held:
            self._held.drag(*self._hand_for(self._held))
        self.board.step()
        self.steps += 1
        return True

    def _watch(self, overlays: Sequence[Overlay]) -> None:
        for overlay in sorted(overlays, key=lambda each: each._WATCHES_LAST):
            overlay._watch(self.board)

    def _aim_camera(self) -> None:
        if self.board._overlays:
            self.transform = view_of(self.board)

    def _add_ready_made(self, names: Sequence[str]) -> list[Overlay]:
        board, made = self.board, []
        board._overlays = [each for each in board._overlays if each not in self._ready_made]
        if names:
            from verletcli.board.overlays.ready_made import ready_made

            made = ready_made(names, board)
        board._overlays, self._ready_made = [*board._overlays, *made], made
        return made

    def _state(self) -> list[Floats]:
        with blaming(self._found.file):
            arrays = [array for body in self.board._bodies for array in body.state()]
        return [self.points(), *(array for array in arrays if not isinstance(array, Unhashed))]

    def _check_finite(self) -> None:
        if not all(np.isfinite(array).all() for array in self._state()):
            raise VerletError(
                f"{self._found.name} stopped being finite at step {self.steps} "
                f"({values.show(self.steps * self.options.dt)} s). The likely cause is a division "
                "by zero, or a force too strong for the step; try a smaller --dt or milder values"
            )

    def _build(self) -> None:
        board = self.board
        board._bodies, board.time, board.random = [], 0.0, Generator(self.options.seed)
        self._held, self._built_at = None, self.steps
        if board._overlays:
            board._overlays, self.transform = [], IDENTITY
        with blaming(self._found.file), np.errstate(all="ignore"), missing_named_once():
            board.build()
            if self._settle_settings():
                self._build()
                return
            finish_building(board)
            self._check_finite()
            self._add_ready_made(self.options.show)
            self._watch(board._overlays)
            self._history, self._rewind = self._history and self._new_history(), None
        self._aim_camera()
        self.after_build()

    def _settle_settings(self) -> bool:
        """Finds what gravity and damping do on this build. Returns whether it must be redone."""
        board, must_redo = self.board, False
        for name, setting in self._undeclared.items():
            if name in board._imposed:
                continue
            if offered := setting.offered(board):
                self.parameters[name], self.defaults[name] = offered, offered.default
            else:
                self.parameters.pop(name, None)
            must_redo |= setting.was_misread(board) or self._impose(name)
        return must_redo

    def _impose(self, name: str) -> bool:
        """Makes a setting replace the scenes' own values, if it has no other way to work."""
        board = self.board
        if must := name in self._set_by_user and self._undeclared[name].replaces_own(board):
            board._imposed |= {name}
            for scene in board._added_scenes:
                setattr(scene, name, None)
        return must

    def _new_history(self) -> _History:
        return _History(self.board._bodies, self.board._overlays)

    def act(self, action: Action) -> None:
        self._map_pointer()
        board, pointer = self.board, self.board.pointer
        if action.kind == "down":
            distances = [
                body.distance_to(*self._hand_for(body)) * _scale_of(body) for body in board._bodies
            ]
            if distances and min(distances) * self.transform.scale < board.reach:
                self._held = board._bodies[distances.index(min(distances))]
                self._held.hold(*self._hand_for(self._held))
        elif action.kind == "up" and self._held:
            self._held.drag(*self._hand_for(self._held))
            self._held.let_go(*(speed / _scale_of(self._held) for speed in pointer.throw))
            self._held = None
        elif _rewinds(action):
            self._held = None
            self._rewind = self.steps, self.steps + self.steps_by(Fraction(action.value))
        elif action.kind == "reset":
            self._build()
        elif action.kind == "set":
            setattr(board, action.name, self.checked_in_script(action))
            if action.name in self._undeclared:
                self._set_by_user.add(action.name)
                self._impose(action.name)
            elif action.name != _SWITCH and self._parameters[action.name].rebuilds:
                self._build()
            if self._demo_is_banned():
                self.player.stop_demo()

    def checked_in_script(self, action: Action) -> Any:
        script = self.options.script
        folder = script.file.parent if script and script.file else self.options.folder
        return self.checked(action.name, action.value, folder)

    def _demo_is_banned(self) -> bool:
        return self.board.reduced_motion and not self.board.demo_under_reduced_motion

    def _locate(self, name: str) -> Position:
        self._map_pointer()
        handles = self.handles()
        for spelling in (name.lower(), name.lower().replace("center", "centre").replace("_", "-")):
            if spelling in handles:
                return handles[spelling]
        raise unknown(f"{self._found.name} handle", name, handles)

    def _check_names(self, script: Script) -> None:
        """Finds a misspelt name now, not when the run reaches it."""
        handles_may_change = False
        for command in written(script):
            try:
                if isinstance(command, Action) and command.kind == "set":
                    self.checked_in_script(command)
                    handles_may_change = self._found.file is not None
                handle = command.target if isinstance(command, Move) else None
                if isinstance(handle, str) and not handles_may_change:
                    self._locate(handle)
            except VerletError as problem:
                raise command.line.error(problem) from None


def _overlay_shapes(board: Board) -> tuple[list[Shape], list[Shape]]:
    if not any(overlay._DRAWS for overlay in board._overlays):
        return [], []
    from verletcli.board.overlays.layers import overlay_shapes

    return overlay_shapes(board)


def _scale_of(body: Body) -> float:
    return body._scale if isinstance(body, Scene) else 1.0


def _rewinds(command: Command) -> bool:
    return isinstance(command, Action) and command.kind == "reset" and bool(command.value)


def _checked_shapes(
    given: Iterable[Shape], folder: Path, colour_names: Collection[str]
) -> list[Shape | Pinned]:
    from verletcli.drawing.validation import checked

    shapes: list[Shape | Pinned] = []
    for shape in given:
        try:
            if isinstance(shape, Pinned):
                shapes.append(Pinned(checked(shape.shape, folder, colour_names)))
            else:
                shapes.append(checked(shape, folder, colour_names))
        except Exception as error:
            # Raised from inside the user's generator, it points at the line that yielded the shape.
            if isinstance(given, GeneratorType):
                given.throw(error)
            raise
    return shapes


def _own_colours(options: Options) -> dict[str, colours.Colour]:
    """The user's colours. A transparent background leaves the theme's, for boards to mix with."""
    if options.background and options.background[3]:
        return {**options.colour, "background": options.background}
    return dict(options.colour)
