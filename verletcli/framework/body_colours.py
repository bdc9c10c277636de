"""The colours of a scene's bodies and joints."""

from collections.abc import Mapping

from verletcli.drawing import colours
from verletcli.drawing.colours import Colour, rgba
from verletcli.errors import VerletError

HEMP = ("#d4a566", "#b57f36")
CYCLE = (colours.AMBER, colours.TEAL, colours.SKY, colours.VIOLET, colours.CORAL)


class Palette:
    def __init__(self, named: Mapping[str, Colour]) -> None:
        self.named = named
        # Pale ink means the dark theme, whatever the background has been set to.
        self._theme = int(named["ink"][1] < 128)

    def shows(self, wish: object) -> bool:
        return wish is None or self.of(wish)[3] > 0

    def of(self, wish: object, usual: tuple[str, str] | Colour = colours.CLEAR) -> Colour:
        """The colour that a body asks for, or else its kind's."""
        if wish is None:
            wish = usual[self._theme] if len(usual) == 2 else usual
        if isinstance(wish, str) and wish in self.named:
            return self.named[wish]
        try:
            return rgba(wish)  # type: ignore[arg-type]
        except (VerletError, ValueError) as error:
            raise VerletError(f"{error}; the board's own are {', '.join(self.named)}") from None
