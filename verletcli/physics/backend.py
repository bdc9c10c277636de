"""Picks the compiled kernels or the interpreted ones, and makes the tables that both work on."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from verletcli.errors import notice
from verletcli.physics import kernels
from verletcli.support.compiled import compiled

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# Interpreted, this many updates of a link, a contact or a particle take about a fifth of a second.
_LARGE_STEP = 100_000


def physics_is_compiled() -> bool:
    """Whether the physics runs compiled. Interpreted, it gives the same bits more slowly."""
    return compiled("physics") is not None


@cache
def kernel(name: str) -> Callable[..., Any]:
    home = compiled("physics") or import_module(f"{kernels.__name__}.{kernels.EXPORTED[name]}")
    function: Callable[..., Any] = getattr(home, name)
    return function


def advise_if_slow(updates: int) -> None:
    if updates > _LARGE_STEP and not compiled("physics"):
        notice(
            "this scene is large, and the physics is running interpreted, about 100 times more "
            "slowly than compiled. Install a C compiler, then install verletcli again"
        )


@cache
def _record_of(kind: str) -> "np.dtype[Any]":
    """A row of that table's packed columns, laid out as the C compiler lays out its struct."""
    import numpy as np

    from verletcli.physics.kernels import tables

    types = {tables.PackedDoubles: np.float64, tables.PackedInts: np.intc}
    fields = getattr(tables, kind).__annotations__.items()
    return np.dtype([(name, types[each]) for name, each in fields if each in types], align=True)


class Table:
    """One of the classes in kernels/tables.py. Its columns read here as NumPy arrays.

    `raw` is the same table as the kernels take it, and holds its single numbers.
    """

    def __init__(self, kind: str, count: int = 0, rows: int | None = None) -> None:
        import numpy as np

        from verletcli.physics.kernels import tables

        self._kind, self.raw = kind, getattr(compiled("physics") or tables, kind)()
        self._views: dict[str, memoryview] = {}
        rows = count if rows is None else rows
        fields = getattr(tables, kind).__annotations__
        loose = {tables.Doubles: np.float64, tables.Ints: np.intc}
        # One more row ends the last run, and keeps an empty table from being no buffer.
        for name, column in fields.items():
            if column in loose:
                self.put(name, np.zeros(rows + 1, loose[column]))
            elif column in (int, float):
                setattr(self.raw, name, {"count": count, "capacity": rows}.get(name, column()))
        self._make_packed_columns(rows + 1)

    def _make_packed_columns(self, rows: int) -> None:
        import numpy as np

        if not (record := _record_of(self._kind)).names:
            return
        records = np.zeros(rows, record)
        for name in record.names:
            self._keep(name, records[name])
        self._point_at("rows", records)

    def __getstate__(self) -> tuple[str, dict[str, Any], dict[str, float]]:
        """Its columns and single numbers. The tables inside it are for their owner to install."""
        from verletcli.physics.kernels import tables

        fields = getattr(tables, self._kind).__annotations__
        singles = {name: getattr(self.raw, name) for name in fields if fields[name] in (int, float)}
        return self._kind, {name: getattr(self, name) for name in self._views}, singles

    def __setstate__(self, state: tuple[str, dict[str, Any], dict[str, float]]) -> None:
        kind, columns, singles = state
        packed = _record_of(kind).names or ()
        Table.__init__(self, kind, rows=len(columns[packed[0]]) - 1 if packed else 0)
        for name, column in columns.items():
            if name in packed:
                getattr(self, name)[:] = column
            else:
                # An unpickled array may name its byte order, and a memoryview cannot index that.
                self.put(name, column.astype(column.dtype.type))
        for name, value in singles.items():
            setattr(self.raw, name, value)

    def put(self, name: str, column: "NDArray[Any]") -> None:
        """Replaces a column that is not packed."""
        self._point_at(name, column)
        self._keep(name, column)

    def _keep(self, name: str, column: "NDArray[Any]") -> None:
        setattr(self, name, column)
        # Indexing a memoryview gives Python's own numbers, which are far quicker than NumPy's.
        self._views[name] = column.data
        setattr(self.raw, name, self._views[name])

    def _point_at(self, name: str, memory: "NDArray[Any]") -> None:
        """Gives compiled kernels a column's address. The views that `raw` keeps hold its memory."""
        if hasattr(self.raw, "point_at"):
            self.raw.point_at(name, memory)

    def column_names(self) -> list[str]:
        return list(self._views)

    def column(self, name: str) -> Any:
        """Returns a column as the kernels take it."""
        return self._views[name]

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> NDArray[Any]: ...
