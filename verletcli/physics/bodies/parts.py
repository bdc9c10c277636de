"""How a body or a joint tells its scene of a change, without knowing what a scene is."""

from collections.abc import Callable
from typing import Any, NamedTuple

from verletcli.physics.bodies.slips import Watched


class Host(NamedTuple):
    """The scene that a part is in, as the calls that the part may make on it."""

    remove: Callable[[Any], None]
    # The board is about to set a solid's place or velocity.
    before_move: Callable[[Any], None]
    # The board is about to set a solid's mass or surface.
    before_material_change: Callable[[Any], None]
    wake: Callable[[Any], None]
    # The board has changed something that the tables are built from, such as a shape.
    lay_out_again: Callable[[Any], None]
    contact_force: Callable[[Any], tuple[float, float]]


class Part(Watched):
    """Anything that can be in a scene."""

    _host: Host | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A copy is in no scene, unless a copy of its scene claims it."""
        return vars(self) | {"_host": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A part that refers to its own scene is claimed before it gets here.
        vars(self).update(state | vars(self))


def host_of(part: object) -> Host | None:
    return part._host if isinstance(part, Part) else None


def set_host(part: Part, host: Host | None) -> None:
    part._host = host
