"""Objects whose numbers live in a row of their scene's tables, so that a step copies nothing."""

from collections.abc import MutableSequence
from typing import Any, Self, overload

from verletcli.physics.checking import LARGEST, number

Columns = dict[str, MutableSequence[float]]


class Row:
    """Until it is in a scene, it keeps its numbers in columns of its own, one row long."""

    _columns: Columns
    _row = 0

    def _move_to(self, columns: Columns, row: int) -> None:
        for name, column in self._columns.items():
            columns[name][row] = column[self._row]
        self._columns, self._row = {name: columns[name] for name in self._columns}, row

    def _own_columns(self) -> Columns:
        return {name: [column[self._row]] for name, column in self._columns.items()}

    def _leave_scene(self) -> None:
        self._columns, self._row = self._own_columns(), 0

    def _before_change(self, name: str) -> None:
        """Called when the board is about to set one of its numbers."""

    def __getstate__(self) -> dict[str, Any]:
        """A copy has numbers of its own, and is in no scene."""
        return vars(self) | {"_columns": self._own_columns(), "_row": 0, "_scene": None}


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
