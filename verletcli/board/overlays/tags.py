"""Name tags, which ride beside their bodies and keep clear of each other.

After each step the tags are placed one by one. Each glides towards a goal, which is the nearest
place to the top of its body that hides nothing. It is then pushed by the least amount out of the
captions, the panels and the tags before it. Bodies and arrows only move its goal, since they may
pass too quickly to be dodged smoothly.

Every box here is a row of its centre's x and y, and half its width and height.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from verletcli.board.camera import view_of
from verletcli.board.overlay_base import (
    BoardView,
    Box,
    Overlay,
    Subject,
    body_of,
    checked_subjects,
    place_of,
)
from verletcli.board.overlays.arrows import arrow_points
from verletcli.board.overlays.subjects import lightness, paints_of, scale_of, scene_of
from verletcli.drawing.colours import BLACK, WHITE
from verletcli.drawing.plates import PLATE, type_size
from verletcli.drawing.shapes import Label, Line, Polygon, Shape
from verletcli.drawing.text_layout import text_size
from verletcli.drawing.view import Transform
from verletcli.errors import VerletError
from verletcli.maths.geometry import lengths, pairs, rounded_box, turned
from verletcli.maths.portable import Floats, cos, exp, sin
from verletcli.physics.solid import Solid, is_immovable

# In field units: the room round a tag, the length of its stalk, and the most that a body counts as
# reaching from its centre. A larger body wears its tag.
_GAP, _STALK, _MOST_REACH = 2.0, 8.0, 40.0
# The seconds in which a tag glides most of the way to a new place.
_LAG = 0.1
# A tag looks for room among the corners of this many of the nearest boxes.
_NEIGHBOURS = 8


class Tags(Overlay):
    """Each body's name, riding beside it. Pass it to the board's `add`.

    A tag has its body's colour, and a stalk that points to it. Tags never cover each other, a graph
    or a caption, and one that finds no room is left out. The tag of a body that is out of view
    waits at the edge of the picture.

    Args:
        *bodies: Solids or spots on them, or lists of them. Any that has no `name` gets no tag. By
            default they are the loose solids that the board has at the time.
    """

    _WATCHES_LAST = True

    def __init__(self, *bodies: Subject | Sequence[Subject]) -> None:
        self._subjects = checked_subjects(bodies, "Tags") if bodies else []
        self._is_checked = False
        # A row for each tag that shows: its subject's number, its own box, and its body's.
        self._memory = np.empty((0, 9))

    def _watch(self, board: BoardView) -> None:
        if not self._is_checked:
            self._choose_subjects(board)
        view, size = view_of(board), _type_size(board)
        field = np.array((board.width, board.height), np.float64)
        bodies = {
            index: box
            for index, subject in enumerate(self._subjects)
            if _name_of(subject) and scene_of(subject, board)
            if np.isfinite(box := _body_box(subject, view)).all()
        }
        later = board._overlays[board._overlays.index(self) :]
        others = [each for each in board._overlays if not (each._WATCHES_LAST and each in later)]
        covered = [
            (x + width / 2, y + height / 2, width / 2, height / 2)
            for each in others
            for x, y, width, height in each._boxes(board)
        ]
        taken = np.reshape(covered, (-1, 4))
        shafts = [(x, y, _GAP, _GAP) for x, y in arrow_points(board, view).tolist()]
        shunned = np.reshape([*bodies.values(), *shafts], (-1, 4))
        offsets = {int(row[0]): row[1:3] - row[5:7] for row in self._memory}
        share, rows = 1 - exp(-board.dt / _LAG), []
        for index, body in bodies.items():
            width = text_size(_text_of(self._subjects[index], board), size)[0]
            half = np.array((width / 2 + size / 2, 0.75 * size))
            home = body[:2] - (0, body[3] + _STALK + half[1])
            was = body[:2] + offsets[index] if index in offsets else None
            goal = _free_place(home, was, half, np.vstack((taken, shunned)), field)
            goal = home if goal is None else goal
            glided = goal if was is None else was + (goal - was) * share
            if (at := _free_place(glided, None, half, taken, field)) is not None:
                taken = np.vstack((taken, np.append(at, half)))
                rows.append((index, *at, *half, *body))
        self._memory = np.reshape(rows, (-1, 9))

    def _choose_subjects(self, board: BoardView) -> None:
        solids = (solid for scene in board._added_scenes for solid in scene.solids)
        self._subjects = self._subjects or [s for s in solids if s.name and not is_immovable(s)]
        if not any(map(_name_of, self._subjects)):
            raise VerletError('Tags needs bodies with names, as in Solid(..., name="Ada")')
        self._is_checked = True

    def _boxes(self, board: BoardView) -> Iterator[Box]:
        for x, y, across, down in self._memory[:, 1:5].tolist():
            yield x - across, y - down, 2 * across, 2 * down

    def _in_front(self, board: BoardView, view: Transform) -> Iterator[Shape]:
        rows = [row for row in self._memory if scene_of(self._subjects[int(row[0])], board)]
        subjects = [self._subjects[int(row[0])] for row in rows]
        paints = [
            (*paint[:3], 255) if paint[3] else board.colour["ink"]
            for paint in paints_of(subjects, board)
        ]
        # The stalks come first, so that none crosses a tag. Each ends at the rim of its body.
        for row, paint in zip(rows, paints, strict=True):
            at, centre, reach = row[1:3], row[5:7], row[7:9]
            rim = centre + (at - centre) / max(float(lengths((at - centre) / reach)), 1)
            # A body far outside the picture is pointed at from its edge.
            rim = np.clip(rim, 0, (board.width, board.height))
            yield Line(at, rim, 1.5, paint)
        for row, subject, paint in zip(rows, subjects, paints, strict=True):
            at, (across, down) = row[1:3], row[3:5].tolist()
            for inset, fill in ((0, PLATE), (1, paint)):
                yield Polygon(
                    rounded_box(across - inset, down - inset, down / 2 - inset) + at, fill
                )
            # Black or white, whichever differs more, has a contrast of over 4.5 on any colour.
            ink = BLACK if lightness(paint) > 0.46 else WHITE
            yield Label(_text_of(subject, board), at, _type_size(board), ink, "centre")


def _name_of(subject: Subject) -> str:
    return " ".join(str(getattr(body_of(subject), "name", None) or "").split())


def _type_size(board: BoardView) -> int:
    return max(round(0.7 * type_size((board.width, board.height))), 10)


def _text_of(subject: Subject, board: BoardView) -> str:
    """A subject's name, cut short if it is wider than the picture."""
    text, size = _name_of(subject)[:200], _type_size(board)
    while len(text) > 1 and text_size(text, size)[0] > board.width - size - 2 * _GAP:
        text = text[:-2] + "…"
    return text


def _body_box(subject: Subject, view: Transform) -> Floats:
    scale, reach = scale_of(subject), np.zeros(2)
    if isinstance(subject, Solid):
        shape, angle = subject._geometry, subject.angle
        if shape.is_ball or shape.figures:
            reach += shape.bounding_radius
        else:
            reach = np.abs(turned(shape.outline, cos(angle), sin(angle))).max(axis=0)
    centre = view.points(np.multiply(place_of(subject), scale))
    return np.append(centre, np.clip(reach * scale * view.scale, 1, _MOST_REACH))


def _free_place(
    wanted: Floats, was: Floats | None, half: Floats, taken: Floats, field: Floats
) -> Floats | None:
    """The nearest place to `wanted` where a tag is in the field and on no box, if there is one.

    Places near where it `was` count as nearer, so that it does not flit between two.
    """
    least, most = half + _GAP, field - half - _GAP
    wanted = np.clip(wanted, least, most)
    centres, room = taken[:, :2], taken[:, 2:] + half + _GAP
    apart = np.abs(centres - wanted) - room
    clearances = apart.max(axis=1)
    if (clearances >= 0).all():
        return wanted
    # The nearest free place is level with the wanted one, or else in a corner between two boxes.
    edges = np.stack((centres - room, centres + room), axis=1)
    near = edges[np.argsort(clearances, kind="stable")[:_NEIGHBOURS]].reshape(-1, 2)
    xs, ys = edges[apart[:, 1] < 0, :, 0].ravel(), edges[apart[:, 0] < 0, :, 1].ravel()
    corners = pairs(near[:, :1], near[:, 1]).reshape(-1, 2)
    places = np.clip(np.vstack((pairs(wanted[0], ys), pairs(xs, wanted[1]), corners)), least, most)
    across, down = (
        np.abs(places[:, [axis]] - centres[:, axis]) < room[:, axis] - 1e-6 for axis in (0, 1)
    )
    places = places[~(across & down).any(axis=1)]
    if not len(places):
        return None
    costs = lengths(places - wanted) + (0 if was is None else lengths(places - was) / 2)
    best: Floats = places[costs.argmin()]
    return best
