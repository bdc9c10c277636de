"""Finds a board by name, or runs a user's file to get one."""

import inspect
import sys
import traceback
import types
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from verletcli.boards.board import RESERVED, Board, parameters_of
from verletcli.boards.registry import BOARDS, built_in, built_in_name
from verletcli.errors import VerletError, unknown
from verletcli.textfiles import read_text


class Found(NamedTuple):
    name: str
    board: type[Board]
    # The user's file, for a board that is not built in.
    file: Path | None = None


def find_board(board: object, folder: Path) -> Found:
    if isinstance(board, type) and issubclass(board, Board):
        method = getattr(board.build, "__code__", None)
        return _checked(Found(board.__name__.lower(), board, method and Path(method.co_filename)))
    text = str(board)
    if name := built_in_name(text):
        return Found(name, built_in(name))
    if text.lower().endswith(".py"):
        return _checked(_run_file(folder / Path(text).expanduser()))
    raise unknown("board", text, BOARDS)


@contextmanager
def blaming(file: Path | None) -> Iterator[None]:
    """Reports an exception from a user's board by the line of their file that led to it."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if file is None:
            raise
        lines = [
            (line.lineno, line.line)
            for line in traceback.extract_tb(error.__traceback__)
            if Path(line.filename) == file
        ]
        problem = str(error)
        if isinstance(error, SyntaxError):
            lines.append((error.lineno, error.text))
            problem = error.msg
        if not isinstance(error, VerletError):
            problem = f"{type(error).__name__}: {problem}"
        elif not lines or problem.startswith(f"{file}:"):
            raise
        where, code = (f":{lines[-1][0]}", (lines[-1][1] or "").strip()) if lines else ("", "")
        raise VerletError(f"{file}{where}: {problem}\n    {code}".rstrip()) from error


def _run_file(file: Path) -> Found:
    import linecache

    source = read_text(file)
    # Tracebacks quote this text, which is right whatever the file's encoding.
    linecache.cache[str(file)] = (len(source), None, source.splitlines(True), str(file))
    module = types.ModuleType(f"verletcli_board_{file.stem}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    # As when Python runs a file, it may import its neighbours.
    beside = str(file.parent.resolve())
    sys.path.insert(0, beside)
    try:
        with blaming(file):
            exec(compile(source, str(file), "exec"), vars(module))
    finally:
        sys.path.remove(beside)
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
    return Found(file.stem, final[0], file)


def _checked(found: Found) -> Found:
    where = found.file or found.name
    if inspect.isabstract(found.board):
        missing = ", ".join(f"{name}()" for name in sorted(found.board.__abstractmethods__))
        raise VerletError(f"{where}: {found.board.__name__} needs {missing}")
    for name in [*parameters_of(found.board), *found.board.colours]:
        if name != name.lower():
            raise VerletError(f"{where}: write the name '{name}' in lower case")
    for name in parameters_of(found.board).keys() & RESERVED:
        raise VerletError(f"{where}: a parameter cannot be called '{name}'; every board uses that")
    return found
