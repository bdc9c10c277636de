"""Parts whose numbers live in a row of their scene's tables, so that a step copies nothing."""

from collections.abc import Callable, MutableSequence
from typing import Any, Self, overload

from verletcli.physics.bodies.parts import Part
from verletcli.physics.checking import LARGEST, number

Column = MutableSequence[float]
# The names of a part's columns, and its row.
Seat = tuple[list[str], int]


class Row(Part):
    """Until it is in a scene, it keeps its numbers in columns of its own, one row long."""

    _columns: dict[str, Column]
    _row = 0

    def _before_change(self, name: str) -> None:
        """Called when the board is about to set one of its numbers."""

    def __getstate__(self) -> dict[str, Any]:
        """A copy has numbers of its own."""
        return super().__getstate__() | {"_columns": _own_columns(self), "_row": 0}


def value_in(part: Row, column: str) -> float:
    return part._columns[column][part._row]


def move_into_table(part: Row, column_named: Callable[[str], Column], row: int) -> None:
    columns = {name: column_named(name) for name in part._columns}
    for name, column in columns.items():
        column[row] = part._columns[name][part._row]
    part._columns, part._row = columns, row


def move_out_of_table(part: Row) -> None:
    part._columns, part._row = _own_columns(part), 0


def seat_in_table(part: Row, column_named: Callable[[str], Column]) -> Seat | None:
    """Where its numbers are in that table, or None if they are not in it."""
    is_there = all(column is column_named(name) for name, column in part._columns.items())
    return (list(part._columns), part._row) if is_there else None


def take_seat(part: Row, column_named: Callable[[str], Column], seat: Seat) -> None:
    """Points it at a table that already has its numbers."""
    names, row = seat
    part._columns, part._row = {name: column_named(name) for name in names}, row


def _own_columns(part: Row) -> dict[str, Column]:
    return {name: [column[part._row]] for name, column in part._columns.items()}


class Cell:
    """An attribute of a `Row`, which is checked as it is set."""

    def __init__(self, doc: str, low: float = -LARGEST) -> None:
        self.__doc__, self._low = doc, low

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, row: None, owner: type) -> Self: ...
    @overload
    def __get__(self, row: Row, owner: type) -> float: ...
    def __get__(self, row: Row | None, owner: type) -> Any:
        return self if row is None else row._columns[self._name][row._row]

    def __set__(self, row: Row, value: float) -> None:
        checked = number(value, self._name, self._low)
        if checked != row._columns[self._name][row._row]:
            row._before_change(self._name)
            row._columns[self._name][row._row] = checked
