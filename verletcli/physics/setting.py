"""What a scene takes from its board."""

from typing import Any, Protocol


class Setting(Protocol):
    @property
    def gravity(self) -> float: ...
    @property
    def damping(self) -> float: ...

    reduced_motion: bool
    height: int


class FrozenSetting:
    """A board's values as they are now. A copy of a scene takes these, and not the whole board."""

    def __init__(self, board: Setting) -> None:
        self.gravity, self.damping = board.gravity, board.damping
        self.reduced_motion, self.height = board.reduced_motion, board.height
        self._board_id = id(board)

    def __deepcopy__(self, copies: dict[int, Any]) -> Any:
        """If the board is being copied too, the scene's copy follows the board's."""
        return copies.get(self._board_id, self)
