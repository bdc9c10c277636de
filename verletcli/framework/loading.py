"""Gets a board from a user's class or file, and reports its faults by their line."""

import inspect
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, NamedTuple

from verletcli.errors import VerletError
from verletcli.framework.board import RESERVED, Board, parameters_of

if TYPE_CHECKING:
    from verletcli.framework.importing import Importer


# The file of the board whose code is running.
_running: ContextVar[Path | None] = ContextVar("running", default=None)


class Found(NamedTuple):
    name: str
    board: type[Board]
    # The user's file, for a board that is not built in.
    file: Path | None = None
    # What ran that file, unless the user's program passed the class itself.
    importer: "Importer | None" = None

    def afresh(self) -> "Found":
        """With its file run again, so that nothing in its modules is left from an earlier run."""
        return from_file(self.importer.file) if self.importer else self

    def files(self) -> set[Path]:
        return self.importer.files if self.importer else set(filter(None, [self.file]))


def from_class(board: type[Board]) -> Found:
    method = getattr(board.build, "__code__", None)
    return _checked(Found(board.__name__.lower(), board, method and Path(method.co_filename)))


def from_file(file: Path) -> Found:
    return _checked(_run_file(file))


def board_folder() -> Path:
    """Where the names of files start from: beside the running board, or else here."""
    return file.parent if (file := _running.get()) else Path()


@contextmanager
def blaming(file: Path | None) -> Iterator[None]:
    """Reports an exception from a user's board by the line of their code that led to it."""
    outer = _running.get()
    _running.set(file)
    try:
        yield
    except (Exception, SystemExit) as error:
        if file is None:
            raise
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        places = [
            (line.filename, line.lineno, line.line)
            for frame, line in zip(frames, traceback.extract_tb(error.__traceback__), strict=False)
            if Path(line.filename) == file or _is_neighbour(frame)
        ]
        problem = str(error)
        if isinstance(error, SyntaxError):
            places.append((error.filename or str(file), error.lineno, error.text))
            problem = error.msg
        if not isinstance(error, VerletError):
            problem = f"{type(error).__name__}: {problem}"
        elif not places or problem.startswith(f"{file}:"):
            raise
        name, number, code = places[-1] if places else (file, None, None)
        where = f"{name}:{number}" if number else name
        raise VerletError(f"{where}: {problem}\n    {(code or '').strip()}".rstrip()) from error
    finally:
        _running.set(outer)


def _is_neighbour(frame: FrameType) -> bool:
    from verletcli.framework.importing import PREFIX

    return str(frame.f_globals.get("__name__")).startswith(PREFIX)


def _run_file(file: Path) -> Found:
    from verletcli.framework.importing import Importer

    importer = Importer(file)
    with blaming(file):
        module = importer.run()
    own = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Board)
        and value.__module__ == module.__name__
    ]  # fmt: skip
    final = [board for board in dict.fromkeys(own) if not set(board.__subclasses__()) & set(own)]
    if len(final) != 1:
        raise VerletError(
            f"{file} must define one class that extends verletcli.kit.Board, and has "
            f"{len(final)}; 'verletcli new NAME' writes an example"
        )
    return Found(file.stem, final[0], file, importer)


def _checked(found: Found) -> Found:
    where = found.file or found.name
    if inspect.isabstract(found.board):
        missing = ", ".join(f"{name}()" for name in sorted(found.board.__abstractmethods__))
        raise VerletError(f"{where}: {found.board.__name__} needs {missing}")
    for name in [*parameters_of(found.board), *found.board.colours]:
        if name != name.lower():
            raise VerletError(f"{where}: write the name '{name}' in lower case")
    if taken := parameters_of(found.board).keys() & RESERVED:
        raise VerletError(
            f"{where}: a parameter cannot be called '{min(taken)}'; every board uses that"
        )
    return found
