"""The class that every board extends, built in or not."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from verletcli import values
from verletcli.board import parameters
from verletcli.board.camera import seen_box, view_of
from verletcli.board.overlay_base import Overlay
from verletcli.board.parameters import Parameter, Real
from verletcli.board.scene_renderer import scene_shapes
from verletcli.board.scene_settings import SceneSetting
from verletcli.drawing.colours import Colour, Paint, Themed
from verletcli.drawing.shapes import Shape
from verletcli.drawing.view import IDENTITY
from verletcli.errors import VerletError, quoted
from verletcli.maths.portable import Floats, total
from verletcli.maths.random_numbers import Generator
from verletcli.physics.body import Body
from verletcli.physics.fluid import Fluid
from verletcli.physics.mesh import Mesh
from verletcli.physics.scene import USUAL_DAMPING, USUAL_GRAVITY, Scene
from verletcli.physics.solid import Solid
from verletcli.physics.water import Water
from verletcli.pointer.commands import DEFAULT_DURATION
from verletcli.pointer.player import Pointer

USUAL_FIELD = (640, 400)

Stats = Mapping[str, float | Sequence[float]]
Handles = Mapping[str, ArrayLike]
B = TypeVar("B", bound=Body | Overlay)


class Board(ABC):
    """The class that every board extends. The first line of its docstring describes the board.

    Write `build`, and add a `Scene` in it. The scene is then stepped, dragged, drawn and traced.
    Write the other methods only to do more than that, or something else.

    A board lasts 4 s, unless it declares its length: `class Machine(Board, duration=17)`.

    That is then the default for `render`, `trace`, `play`'s export and a new golden, and the least
    that `audit` watches. A subclass inherits it.

    Every board has the parameters `gravity` and `damping`. Each starts at its scene's value, and
    setting it replaces that, unless the board's code reads it and so makes its own use of it. One
    that could have no effect is not offered. Declare them again for another range or meaning.
    """

    gravity: Real = SceneSetting(parameters.gravity(USUAL_GRAVITY))
    """A parameter: the downward pull, as an acceleration in the units of its scene."""
    damping: Real = SceneSetting(parameters.damping(USUAL_DAMPING))
    """A parameter: the share of its speed that a body keeps each 1/60 s."""

    colours: ClassVar[Mapping[str, Themed | Paint]] = {}
    """Its own colours by name: each a `Paint`, a CSS colour, or a pair for dark and light."""
    demo = ""
    """A pointer script that plays by default. Set it in `build` if it depends on the layout."""
    demo_under_reduced_motion: ClassVar[bool] = False
    """Whether the demo plays under reduced motion too."""
    reach = 40.0
    """How many pixels from a body a press still takes hold of it."""

    # These are in place before `build` is called.
    width: int
    """The width of the field in pixels. Its origin is at the top left, and y points down."""
    height: int
    """The height of the field in pixels."""
    unit: float
    """The scale at which a scene made for 640x400 fits this field."""
    dt: float
    """The length of a step, in seconds."""
    time: float
    """The seconds since `build` was called. All through `step`, it is when that step began."""
    reduced_motion: bool
    """Whether the viewer prefers reduced motion."""
    pointer: Pointer
    """The pointer during this step."""
    random: Generator
    """Random numbers that follow `--seed`."""
    colour: dict[str, Colour]
    """The (r, g, b, a) of its `colours`, and of `background`, `ground`, `fixture` and `ink`."""
    _bodies: list[Body]
    _overlays: Sequence[Overlay] = ()
    # Whether its first scene has a `metre`, and the settings that replace its scenes' own.
    _counts_in_metres = False
    _imposed: frozenset[str] = frozenset()
    _declared_duration: ClassVar[Fraction] = DEFAULT_DURATION

    def __init_subclass__(cls, *, duration: float | Fraction | None = None) -> None:
        super().__init_subclass__()
        if duration is not None:
            cls._declared_duration = values.seconds(duration, f"the duration of {cls.__name__}")

    @abstractmethod
    def build(self) -> None:
        """Makes the scene, at the start and on every reset."""

    def step(self) -> None:
        """Moves the board on by `self.dt`. By default, it steps each of its scenes."""
        for scene in self._added_scenes:
            scene.step(self.dt)

    def shapes(self) -> Iterable[Shape]:
        """Yields the picture, back to front, and changes nothing. By default, its scenes'."""
        seen = None if view_of(self) == IDENTITY else seen_box(self)
        for scene in self._added_scenes:
            yield from scene_shapes(scene, self.colour, seen)

    def handles(self) -> Handles:
        """The places that a script can name, in pixels, as they are now.

        By default they are each named solid, and the `centre`, `left`, `right`, `hem`,
        `bottom-left` and `bottom-right` of the first grid.
        """
        handles: dict[str, ArrayLike] = {}
        for scene in self._added_scenes:
            for body in scene.bodies:
                if isinstance(body, Solid):
                    if body.name:
                        handles[body.name] = (body.x * scene._scale, body.y * scene._scale)
                elif isinstance(body, Mesh) and body.points.ndim == 3 and "hem" not in handles:
                    handles |= _sheet_handles(body.points * scene._scale)
        return handles

    def stats(self) -> Stats:
        """Numbers, or lists of them, for `trace` and `sweep`. By default, a scene's `energy`."""
        scenes = self._added_scenes
        return {"energy": total([scene.energy() for scene in scenes])} if scenes else {}

    def add(self, body: B) -> B:
        """Puts `body`, usually a `Scene`, on the board and returns it.

        The pointer can then drag it, and traces and goldens see it. A camera or an overlay is
        added in the same way.
        """
        if isinstance(body, Overlay):
            self._overlays = [*self._overlays, body]
            body._join()
            return body
        if isinstance(body, Solid | Mesh | Fluid | Water):
            raise TypeError(
                f"add a {type(body).__name__} to a Scene, and the scene to the board, as in "
                "self.add(Scene()).add(body)"
            )
        if isinstance(body, type) or not hasattr(body, "state"):
            raise TypeError(
                "add() takes a Scene, a Camera or an overlay such as Trail(ball), not "
                f"{quoted(body)}; yield shapes from shapes()"
            )
        if isinstance(body, Scene):
            body._board = self
            if not self._added_scenes:
                self._counts_in_metres = body.metre is not None
            for name in self._imposed:
                setattr(body, name, None)
        self._bodies.append(body)
        return body

    def positions(self) -> ArrayLike:
        """The points of a trace. A board that moves things of its own adds them here."""
        return np.concatenate([np.empty((0, 2)), *(body.positions() for body in self._bodies)])

    def _setting(self, name: str) -> float | None:
        is_undeclared = isinstance(getattr(type(self), name), SceneSetting)
        value: float | None = vars(self).get(name) if is_undeclared else getattr(self, name)
        return value

    @property
    def _added_scenes(self) -> list[Scene]:
        return [body for body in self._bodies if isinstance(body, Scene)]


def finish_building(board: Board) -> None:
    """Readies a board's scenes after `build`, and checks that it can step and draw."""
    for scene in board._added_scenes:
        for name in board._imposed:
            setattr(scene, name, None)
        # So that a fault shows at once, and the first frame has slack ropes already sagging.
        scene._make_ready()
    # Only a scene steps and draws itself, so a misspelt method must not pass for a still board.
    needed = ["step", "shapes"] if not board._added_scenes else []
    if missing := [name for name in needed if getattr(type(board), name) is getattr(Board, name)]:
        methods = " and ".join(f"{name}()" for name in missing)
        raise VerletError(f"{type(board).__name__} needs {methods}, or a Scene added in build()")


def _sheet_handles(grid: Floats) -> dict[str, ArrayLike]:
    row, col = grid.shape[0] // 2, grid.shape[1] // 2
    return {
        "centre": grid[row, col],
        "left": grid[row, 0],
        "right": grid[row, -1],
        "hem": grid[-1, col],
        "bottom-left": grid[-1, 0],
        "bottom-right": grid[-1, -1],
    }


RESERVED = frozenset({*vars(Board), *Board.__annotations__} - {"gravity", "damping"})


def parameters_of(board: type[Board]) -> dict[str, Parameter[Any]]:
    """Returns a board's parameters by name: its own, then those that all boards have."""
    found = {
        name: parameter
        for ancestor in board.__mro__
        for name in vars(ancestor)
        if isinstance(parameter := getattr(board, name, None), Parameter)
    }
    return dict(sorted(found.items(), key=lambda item: item[0] in ("gravity", "damping")))


def summary_of(board: type[Board]) -> str:
    return (board.__doc__ or "").strip().partition("\n")[0]
