"""The camera, which chooses the part of the world that the field shows."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from verletcli.board.overlay_base import (
    BoardView,
    Overlay,
    Subject,
    body_of,
    checked_subjects,
    extremes_of,
)
from verletcli.drawing.view import IDENTITY, Transform
from verletcli.errors import quoted
from verletcli.maths.portable import Floats, exp
from verletcli.physics.body import Spot
from verletcli.physics.validation import number, place

# As shares of the field: what a fitted set fills, and the middle part that a subject may not leave.
_FILLED, _KEPT_IN = 0.8, 0.7
_LEAST_ZOOM, _MOST_ZOOM = 1e-9, 1000.0


class Camera(Overlay):
    """Moves the picture smoothly after something. Pass it to the board's `add`.

    Each argument is an attribute too, which can be set at any time. Under reduced motion it stands
    still, and cuts when its subject is about to leave the picture. Places and bounds are in the
    units of the board's first scene, so they are in metres if that has a `metre`.

    It glides to a new subject or zoom, and waits while the pointer holds what it follows. A board's
    bodies, shapes and `pointer` are in the world. Scripts and `--guides` count in the picture, and
    `move @name` finds a body wherever the camera has put it.

    Args:
        follow: A solid, a mesh, a fluid, a spot or an (x, y) to keep in the middle. Given a list of
            those, it zooms out as far as it must to fit them all.
        zoom: How many times as large things look. With a list, it is the most.
        lag: The seconds by which it trails its subject. With 0 it keeps it dead centre. However
            fast the subject goes, it stays in the picture.
        bounds: The left, top, right and bottom of all that it may show. Each may be None.
    """

    _DRAWS = False

    def __init__(
        self,
        follow: Subject | ArrayLike | Sequence[Subject | ArrayLike] | None = None,
        *,
        zoom: float = 1.0,
        lag: float = 0.3,
        bounds: tuple[float | None, float | None, float | None, float | None] | None = None,
    ) -> None:
        self.follow, self.zoom, self.lag, self.bounds = follow, zoom, lag, bounds
        self._followed: list[int] = []
        self._subjects()
        self._settings()

    def _watch(self, board: BoardView) -> None:
        """Moves the view. Its memory is three rows of x, y and zoom: goal, half-way and view."""
        subjects, field = self._subjects(), np.array((board.width, board.height))
        (zoom, lag, bounds), known = self._settings(), self._memory
        scale = place_scale(board)
        extremes = (extremes_of(s) * getattr(body_of(s), "_scale", scale) for s in subjects)
        points, bounds = np.concatenate([np.empty((0, 2)), *extremes]), bounds * scale
        if not len(points):
            points = known[2:, :2] if known.size else field[None] / 2
        low, high = points.min(axis=0), points.max(axis=0)
        if is_fitting := isinstance(self.follow, list | tuple) and len(subjects) > 1:
            zoom = min(zoom, _zoom_to_show(np.maximum(high - low, 1), _FILLED * field))
        goal = _confined(np.append((low + high) / 2, zoom), field, bounds)
        followed, self._followed = self._followed, [id(body_of(each)) for each in subjects]
        if not known.size:
            self._memory = np.array([goal] * 3)
        elif board.reduced_motion:
            is_lost = (np.abs(goal - known[2])[:2] * known[2, 2] > 0.42 * field).any()
            if is_lost or not 0.8 < goal[2] / known[2, 2] < 1.6:
                self._memory = np.array([goal] * 3)
        elif not self._is_subject_held(board):
            # Two lags in a row start and stop gently, where one would jerk.
            share = 1 - exp(-2 * board.dt / lag) if lag else 1.0
            stage = known[1] + (goal - known[1]) * share
            view = known[2] + (stage - known[2]) * share
            if followed == self._followed and isinstance(self.follow, Subject | list):
                # It may not fall farther behind than it already is, once that is near the edge.
                most = np.maximum(_KEPT_IN * field / 2 / view[2], np.abs(known[0] - known[2])[:2])
                view[:2] = np.clip(view[:2], goal[:2] - most, goal[:2] + most)
                if is_fitting:
                    span = 2 * np.maximum(high - view[:2], view[:2] - low)
                    view[2] = min(view[2], _zoom_to_show(np.maximum(span, 1), field))
            self._memory = np.array((goal, stage, _confined(view, field, bounds)))

    def _is_subject_held(self, board: BoardView) -> bool:
        """Whether it must wait, lest the pointer chase its load across the world."""
        held = (scene._held_body() for scene in board._added_scenes)
        return any(body and id(body) in self._followed for body in held)

    def _subjects(self) -> list[Subject]:
        follow: Any = self.follow
        if follow is None or (isinstance(follow, list) and not follow):
            return []
        is_several = (isinstance(follow, list) or type(follow) is tuple) and not _is_place(follow)
        given = follow if is_several else [follow]
        spots = [
            Spot(None, 0, *place(each, "a place")) if _is_place(each) else each for each in given
        ]
        return checked_subjects(spots, "a camera")

    def _settings(self) -> tuple[float, float, Floats]:
        given = self.bounds or (None,) * 4
        if not isinstance(given, list | tuple) or len(given) != 4:
            raise ValueError(f"bounds must be (left, top, right, bottom), not {quoted(given)}")
        bounds = np.array([
            way * math.inf if side is None else number(side, "a bound", -math.inf, math.inf)
            for side, way in zip(given, (-1, -1, 1, 1), strict=True)
        ]).reshape(2, 2)  # fmt: skip
        if not (bounds[0] < bounds[1]).all():
            raise ValueError("bounds are the left, top, right and bottom of a box with room in it")
        return (
            number(self.zoom, "zoom", _LEAST_ZOOM, _MOST_ZOOM),
            number(self.lag, "lag", 0),
            bounds,
        )


def _is_place(value: object) -> bool:
    if not isinstance(value, list | tuple | np.ndarray) or not len(value):
        return False
    return isinstance(value[0], Real)


def _zoom_to_show(span: Floats, room: Floats) -> float:
    return max(float((room / span).min()), _LEAST_ZOOM)


def _confined(view: Floats, field: Floats, bounds: Floats) -> Floats:
    """Moves a view inside the bounds. If it does not fit, the left and the bottom ones hold."""
    low, high = bounds[0] + field / 2 / view[2], bounds[1] - field / 2 / view[2]
    x, y = max(min(view[0], high[0]), low[0]), min(max(view[1], low[1]), high[1])
    return np.array((x, y, view[2]))


def place_scale(board: BoardView) -> float:
    """The pixels in a unit of a place that is on no body. The board's first scene decides it."""
    return next((scene._scale for scene in board._added_scenes), 1.0)


def view_of(board: BoardView) -> Transform:
    """Returns the transform from the world to the field, by the camera that was added last."""
    for camera in reversed(board._overlays):
        if isinstance(camera, Camera) and camera._memory.size:
            x, y, zoom = camera._memory[2].tolist()
            return Transform(zoom, (board.width / 2 - x * zoom, board.height / 2 - y * zoom))
    return IDENTITY


def seen_box(board: BoardView) -> tuple[float, float, float, float]:
    """The left, top, right and bottom of what the field shows of the world."""
    back = view_of(board).inverse()
    return *back.point(0, 0), *back.point(board.width, board.height)
