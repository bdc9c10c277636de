"""The overlays that show where bodies have been: trails and strobes."""

from collections.abc import Iterator, Sequence

import numpy as np

from verletcli.board.overlay_base import BoardView, Overlay, Subject, checked_subjects, place_of
from verletcli.board.overlays.subjects import paints_of, scale_of
from verletcli.board.solid_renderer import BodyColours, keyhole
from verletcli.drawing.colours import Colour, fade, mix
from verletcli.drawing.shapes import Circle, Line, Polygon, Shape, Stroke
from verletcli.drawing.view import Transform
from verletcli.maths.geometry import lengths, turned, unit_circle
from verletcli.maths.portable import Floats, cos, sin
from verletcli.physics.solid import Solid
from verletcli.physics.validation import BodyColour, count, number

# A trail fades in this many steps, so that a GIF's palette can hold them all.
_TRAIL_TONES = 8
# In pixels a second. Nothing moves so fast, so the board has put it there.
_TELEPORT_SPEED = 9000.0


class _Tracker(Overlay):
    """An overlay that shows where bodies have been.

    Each row of its memory is a time, and then each subject's x and y in the world, and its angle.
    """

    def __init__(
        self, subjects: tuple[Subject | Sequence[Subject], ...], colour: BodyColour
    ) -> None:
        self._subjects, self.colour = checked_subjects(subjects, f"a {type(self).__name__}"), colour
        self._memory = np.empty((0, 1 + 3 * len(self._subjects)))

    def _note(self, time: float, most: int) -> None:
        poses = [
            (x * scale_of(each), y * scale_of(each), getattr(each, "angle", 0.0))
            for each in self._subjects
            for x, y in [place_of(each)]
        ]
        self._memory = np.vstack((self._memory, np.append(time, poses)))[-most:]

    def _paints(self, board: BoardView) -> list[Colour]:
        palette = BodyColours(board.colour)
        return [palette.of(self.colour, own) for own in paints_of(self._subjects, board)]


class Trail(_Tracker):
    """A line that fades behind each body. Pass it to the board's `add`.

    Args:
        *bodies: Solids, meshes, fluids or spots, or lists of them.
        seconds: How far back it goes, up to 60.
        width: Its width at its head, in field units.
        colour: The name of one of the board's colours, or a CSS colour. By default, the body's.
    """

    def __init__(
        self,
        *bodies: Subject | Sequence[Subject],
        seconds: float = 1.5,
        width: float = 3.0,
        colour: BodyColour = None,
    ) -> None:
        super().__init__(bodies, colour)
        self.seconds, self.width = number(seconds, "seconds", 0, 60), number(width, "width", 0)

    def _watch(self, board: BoardView) -> None:
        self._note(board.time, round(number(self.seconds, "seconds", 0, 60) / board.dt) + 1)

    def _behind(self, board: BoardView, view: Transform) -> Iterator[Shape]:
        if len(self._memory) < 2:
            return
        times, paper = self._memory[:, 0], board.colour["background"]
        age = (times[-1] - times[1:].repeat(2)) / max(self.seconds, board.dt)
        youth = np.clip(1 - age, 0, 0.999)
        widths, tone = (
            self.width / view.scale * (0.25 + 0.75 * youth),
            (youth * _TRAIL_TONES).astype(np.intp),
        )
        for index, paint in enumerate(self._paints(board)):
            path = self._memory[:, 1 + 3 * index : 3 + 3 * index]
            steps = lengths(path[1:] - path[:-1])
            drawn = ((steps > 0) & (steps < _TELEPORT_SPEED * board.dt)).repeat(2)
            tones = np.array(
                [mix(paper, paint, (n + 1) / (_TRAIL_TONES + 1)) for n in range(_TRAIL_TONES)],
                np.uint8,
            )
            path = _with_midpoints(path)
            yield Line(path[:-1][drawn], path[1:][drawn], widths[drawn], tones[tone[drawn]])


def _with_midpoints(path: Floats) -> Floats:
    """Subdivides a path by the four-point rule. A bounce or a jump keeps its corner."""
    steps = path[1:] - path[:-1]
    before, after = np.vstack((steps[:1], steps[:-1])), np.vstack((steps[1:], steps[-1:]))
    is_smooth = np.maximum(lengths(before - steps), lengths(after - steps)) < 0.8 * lengths(steps)
    finer = path.repeat(2, axis=0)[:-1]
    finer[1::2] += steps / 2 + np.where(is_smooth[:, None], (before - after) / 16, 0.0)
    return finer


class Strobe(_Tracker):
    """Ghosts of each body at even times, as a strobe shows them. Pass it to the board's `add`.

    Args:
        *bodies: Solids, meshes, fluids or spots, or lists of them. Any but a solid leaves a dot.
        every: The seconds from one ghost to the next.
        most: How many of the latest it keeps.
        colour: The name of one of the board's colours, or a CSS colour. By default, the body's.
    """

    def __init__(
        self,
        *bodies: Subject | Sequence[Subject],
        every: float = 0.2,
        most: int = 40,
        colour: BodyColour = None,
    ) -> None:
        super().__init__(bodies, colour)
        self.every, self.most = number(every, "every", 1e-4), count(most, "most", 1, 1000)

    def _watch(self, board: BoardView) -> None:
        def flash(time: float) -> float:
            return (time + board.dt / 2) // self.every

        if not len(self._memory) or flash(board.time) > flash(self._memory[-1, 0]):
            self._note(board.time, self.most)

    def _behind(self, board: BoardView, view: Transform) -> Iterator[Shape]:
        for index, paint in enumerate(self._paints(board)):
            subject, poses = self._subjects[index], self._memory[:, 1 + 3 * index : 4 + 3 * index]
            # What lies still would pile its ghosts up.
            poses = poses[np.append(np.diff(poses, axis=0).any(axis=1), True)[: len(poses)]]
            poses = poses[np.isfinite(poses[:, 0])]
            if not isinstance(subject, Solid):
                yield Circle(poses[:, :2], 3 / view.scale, fade(paint, 0.7))
                continue
            shape, scale = subject._geometry, scale_of(subject)
            outline = unit_circle(40) * shape.bounding_radius if shape.is_ball else shape.outline
            for x, y, angle in poses.tolist():
                for figure in [each.rings for each in shape.figures] or [[outline]]:
                    rings = [
                        turned(ring * scale, cos(angle), sin(angle)) + np.array((x, y))
                        for ring in figure
                    ]
                    yield Polygon(keyhole(rings), fade(paint, 0.16))
                    for ring in rings:
                        yield Stroke(ring, 1.25 / view.scale, fade(paint, 0.6), closed=True)
