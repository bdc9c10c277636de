"""Tells whether what starts by itself goes on past five seconds, as WCAG's 2.2.2 asks."""

from fractions import Fraction

from verletcli.auditing.changes import Change, Spell, Spells

LONGEST = Fraction(5)
# Long enough to count a second's flashes.
A_SECOND_AND_MORE = Fraction(6, 5)
_FRAME = Fraction(1, 10)


class Stint:
    """The changes during a time in which nobody touches anything."""

    def __init__(self, start: Fraction) -> None:
        self.start, self.spells = start, Spells()
        # Slides take turns, so all the changes are judged together.
        self._all: Spell | None = None

    def add(self, change: Change) -> None:
        if change.time > self.start:
            self.spells.add(change)
            counted = change._replace(kind="moves", candidate=None)
            if self._all:
                self._all.add(counted)
            else:
                self._all = Spell(counted)

    def is_going_at(self, time: Fraction) -> bool:
        return bool(self._all and self._all.onset and time - self._all.last.time <= 3 * _FRAME)

    def endless(self, cut_off: Fraction | None) -> list[Spell]:
        """`cut_off` is when the watching stopped, if the source itself had not."""
        if not (whole := self._all):
            return []
        limit = self.start + LONGEST
        if cut_off is not None and self.is_going_at(cut_off):
            limit = min(limit, cut_off - 4 * _FRAME)
        elif not whole.onset and whole.bursts == 1:
            # One cut, however late, is over at once.
            return [*filter(_is_updating, self.spells)]
        return [spell for spell in self.spells if spell.last.time > limit or _is_updating(spell)]


def _is_updating(spell: Spell) -> bool:
    """Content that is replaced more than once. The criterion gives that no five seconds' grace."""
    return spell.first.kind == "replaced" and spell.last.time > spell.first.time


def watching_time(asked: Fraction | None, script_end: Fraction, declared: Fraction) -> Fraction:
    """For a board, or the top of a page. There is always time to see what a script sets off."""
    if asked:
        return max(asked, script_end and script_end + A_SECOND_AND_MORE)
    return max(2 * LONGEST, declared, script_end + LONGEST + 1)
