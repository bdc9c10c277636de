"""Plays a script on a page."""

from fractions import Fraction

from verletcli.errors import VerletError
from verletcli.pointer.commands import Action, Position, Script, Scroll
from verletcli.pointer.player import Player
from verletcli.sources.page.tab import Tab


class Playing:
    """The page runs behind, and catches up only when it must be asked or told something."""

    def __init__(self, tab: Tab, script: Script) -> None:
        self.tab, self.steps = tab, 0
        self.player = Player(script, tab.options.dt, tab.size, self._locate, self)
        self.pointer = self.player.pointer
        self._awaits_start_up = bool(script)
        # The selector that the pointer last went to, and where that was, until it is pressed.
        self._aim: tuple[str, Position] | None = None

    @property
    def time(self) -> Fraction:
        time: Fraction = self.steps * self.tab.options.dt
        return time

    def run_to(self, step: int) -> None:
        while self.steps < step:
            if self._is_starting():
                self.player.wait()
            else:
                self.player.advance(self._act)
            if self.pointer.moved:
                self._catch_up()
            self.steps += 1
        self.tab.run_to(self.steps)

    def scroll(self, scroll: Scroll, share: float, begins: bool) -> None:
        self._catch_up()
        self.tab.scroll(scroll.target, scroll.relative, share, begins)

    def shows(self, selector: str) -> bool:
        self._catch_up()
        return bool(self.tab.ask("shows", selector))

    def _locate(self, selector: str) -> Position:
        self.tab.run_to(self.steps)
        self._aim = selector, self.tab.centre_of(selector)
        return self._aim[1]

    def _is_starting(self) -> bool:
        if self._awaits_start_up:
            self.tab.run_to(self.steps)
            self._awaits_start_up = self.tab.ask("isStarting", self.steps == 0)
        return self._awaits_start_up

    def _refuse_covered_press(self) -> None:
        aim, self._aim = self._aim, None
        if not aim or aim[1] != (self.pointer.x, self.pointer.y):
            return
        selector, place = aim
        if cover := self.tab.ask("coverOf", selector, *place):
            raise VerletError(
                f"'{selector}' is covered by '{cover}' in {self.tab.name}, which would get the "
                "press; close that first, or hide it with --style"
            )

    def _catch_up(self) -> None:
        self.tab.run_to(self.steps)
        self.tab.move_mouse((self.pointer.x, self.pointer.y) if self.pointer.present else None)

    def _act(self, action: Action) -> None:
        self._catch_up()
        if action.kind == "down":
            self._refuse_covered_press()
        if action.kind == "down" or action.kind == "up":
            self.tab.button(action.kind)
        elif action.kind == "keydown" or action.kind == "keyup":
            self.tab.key(action.kind, action.value)
