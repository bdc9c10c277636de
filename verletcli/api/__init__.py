"""The public functions that `import verletcli` offers, in a file for each command."""

from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from collections.abc import Iterable

    from PIL.Image import Image

    from verletcli.board.board import Board
    from verletcli.images.pixels import Pixels
    from verletcli.physics.scene import Scene
    from verletcli.values import PathLike

# These are text, so that a command imports only what its source needs.
BoardLike: TypeAlias = "PathLike | type[Board] | Scene"
SourceOrFrames: TypeAlias = "BoardLike | Iterable[Pixels | Image]"
