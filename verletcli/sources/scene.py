"""A scene with no board as a source: copies of it run on a board that is made for it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from fractions import Fraction

import numpy as np

from verletcli.drawing.transform import IDENTITY, Transform
from verletcli.errors import VerletError, notice
from verletcli.framework import parameters
from verletcli.framework.board import Board
from verletcli.framework.loading import Found
from verletcli.framework.showing.camera import Camera
from verletcli.options.source import Options
from verletcli.physics.checking import number
from verletcli.physics.scene import Scene, gravity_of, make_ready
from verletcli.sources.base import Frames
from verletcli.sources.board import BoardSource
from verletcli.sources.scene_framing import shows_nothing, view_of


class SceneSource(BoardSource):
    def __init__(self, scene: Scene, options: Options) -> None:
        with _blaming_the_scene(), np.errstate(all="ignore"):
            # Copied now, so that a clip is not changed by what the user does to the scene later.
            self._scene = deepcopy(scene)
            make_ready(self._scene)
            is_chosen = "field" in options.given
            self._view = IDENTITY if is_chosen else view_of(self._scene, options.field)
            board = _board_for(self._scene, self._view)
        super().__init__("scene", Found("scene", board), options)

    def raw_frames(self, times: Sequence[Fraction], jobs: int | None) -> Frames:
        if self._view == IDENTITY and shows_nothing(self._scene, self.options.field):
            notice("the scene's bodies start outside the field; leave out `field` to frame them")
        return super().raw_frames(times, jobs)


def _board_for(scene: Scene, view: Transform) -> type[Board]:
    """The scene's gravity and damping become the defaults of the board's, so that `set` works."""
    pull_is_a_pair = np.ndim(scene.gravity) > 0

    class SceneBoard(Board):
        """A scene with no board of its own."""

        gravity = parameters.gravity(gravity_of(scene)[1])
        damping = parameters.damping(number(scene.damping, "damping", 0, 1))

        def build(self) -> None:
            copy = self.add(deepcopy(scene))
            copy.damping = None
            if not pull_is_a_pair:
                copy.gravity = None
            if view != IDENTITY:
                middle = view.inverse().point(self.width / 2, self.height / 2)
                self.add(Camera(middle, zoom=view.scale))

        def step(self) -> None:
            with _blaming_the_scene():
                super().step()

    if pull_is_a_pair:
        # One number cannot stand for it, so it is no parameter.
        SceneBoard.gravity = None  # type: ignore[assignment]
    return SceneBoard


@contextmanager
def _blaming_the_scene() -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as fault:
        raise VerletError(f"cannot run a copy of the scene: {fault}") from fault
