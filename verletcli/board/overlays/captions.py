"""Timed captions and title cards."""

from collections.abc import Iterator

import numpy as np

from verletcli import limits
from verletcli.board.loader import board_folder
from verletcli.board.overlay_base import BoardView, Box, Overlay
from verletcli.drawing.fonts import FontLike, found_from
from verletcli.drawing.plates import Plate, font_for, plate
from verletcli.drawing.shapes import Shape
from verletcli.drawing.text_layout import typed_lines
from verletcli.drawing.view import Transform
from verletcli.errors import quoted
from verletcli.physics.validation import number

_HEADING_MARK = "# "


class Caption(Overlay):
    """Words at the foot of the picture, or a title card. Pass it to the board's `add`.

    It looks like `--caption` and is wrapped in the same way, but `--caption` is laid over it.
    Captions that show at once are stacked upward, and a reset plays them again.

    Args:
        text: The words. If they start with "# ", they are a title card in the middle of the
            picture, whose first line is large.
        start: The board's time at which it appears, in seconds.
        end: The time at which it goes. By default it stays.
        font: A font's file, a `Font`, or a list of those. By default it is the built-in font, or
            the board's `font` parameter if the words have a character that the built-in one lacks.
    """

    def __init__(
        self, text: str, *, start: float = 0, end: float | None = None, font: FontLike = None
    ) -> None:
        self._font = found_from(board_folder(), font) if font else None
        self._start = number(start, "start", 0)
        self._end = np.inf if end is None else number(end, "end")
        if self._end <= self._start:
            raise ValueError("a Caption's end must come after its start")
        # The time, and then the text's code points, so that a rewind takes both back.
        self._memory = np.zeros(1)
        self.text = text

    @property
    def text(self) -> str:
        """Its words, which can be set at any time. With none, it is hidden."""
        return "".join(chr(int(point)) for point in self._memory[1:].tolist())

    @text.setter
    def text(self, text: str) -> None:
        if not isinstance(text, str):
            raise TypeError(f"a Caption's text must be text, not {quoted(text)}")
        limits.refuse_over(len(text), limits.CAPTION, "characters in a Caption", "shorten it")
        self._memory = np.array([self._memory[0], *map(ord, text)])

    def _watch(self, board: BoardView) -> None:
        self._memory = np.append(board.time, self._memory[1:])

    def _in_front(self, board: BoardView, view: Transform) -> Iterator[Shape]:
        for x, y, own in self._placed(board):
            yield from own.shapes(x, y)

    def _boxes(self, board: BoardView) -> Iterator[Box]:
        for x, y, (_, across, down, _) in self._placed(board):
            yield x - across, y - down, 2 * across, 2 * down

    def _placed(self, board: BoardView) -> Iterator[tuple[float, float, Plate]]:
        """Yields its centre and its plate, if it shows. It goes above those added before it."""
        if not (own := self._plate(board)):
            return
        y = board.height // 2 if self._is_card else board.height - own.margin - own.half_height
        for earlier in board._overlays[: board._overlays.index(self)]:
            if isinstance(earlier, Caption) and (other := earlier._plate(board)):
                is_alike = earlier._is_card == self._is_card
                # A card is placed by its middle, and any other caption by its foot.
                height = other.half_height + (own if self._is_card else other).half_height
                y -= height + other.margin // 2 if is_alike else 0
        yield board.width // 2, y, own

    @property
    def _is_card(self) -> bool:
        return self.text.lstrip().startswith(_HEADING_MARK)

    def _plate(self, board: BoardView) -> Plate | None:
        # Half a step makes a time that is a whole number of steps safe from rounding.
        if not self._start <= self._memory[0] + board.dt / 2 < self._end:
            return None
        lines = tuple(typed_lines(self.text.lstrip().removeprefix(_HEADING_MARK)))
        field = board.width, board.height
        font = self._font or font_for(lines, board)
        return plate(lines, field, "--field", self._is_card, font) if lines else None
