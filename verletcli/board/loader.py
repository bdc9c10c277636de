"""Gets a board from a user's class or file, and reports its faults by their line.

A board file runs with an `import` of its own, which finds the modules beside it. Python keeps one
table of modules for the whole process, and cached bytecode. Through those, a board could get
another board's `helper`, or its own as it was before an edit.
"""

import builtins
import importlib
import inspect
import linecache
import os
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import machinery, util
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from verletcli.board.board import RESERVED, Board, parameters_of
from verletcli.errors import VerletError
from verletcli.support.text import read_python

if TYPE_CHECKING:
    from verletcli.drawing.artwork import Artwork

_PREFIX = "verletcli_board_"

# The file of the board whose code is running.
_running: ContextVar[Path | None] = ContextVar("running", default=None)
_artworks: "ContextVar[list[Artwork] | None]" = ContextVar("artworks", default=None)


class _FreshLoader(machinery.SourceFileLoader):
    """A loader that compiles the source each time, and uses no cached bytecode."""

    def get_code(self, fullname: str) -> CodeType:
        source = read_python(Path(self.path))
        # Tracebacks quote the text that ran, even if the file has been edited since.
        linecache.cache[self.path] = (len(source), None, source.splitlines(True), self.path)
        return compile(source, self.path, "exec", dont_inherit=True)


_LOADERS = (
    (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
    (_FreshLoader, machinery.SOURCE_SUFFIXES),
)


class _Importer:
    """Runs a board file, and imports its neighbours into a table of its own."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self._folder = os.path.realpath(file.parent)
        self._name = f"{_PREFIX}{abs(hash((self._folder, file.name)))}"
        # By the names that the board imports them as.
        self._modules: dict[str, ModuleType] = {}
        self._is_own = {"verletcli": False, file.stem: False}
        self._builtins = {**vars(builtins), "__import__": self._import}
        self._importlib = ModuleType("importlib")
        vars(self._importlib).update(
            import_module=self._import_module, __getattr__=lambda name: getattr(importlib, name)
        )

    @property
    def files(self) -> set[Path]:
        """The board's file, and the neighbours that it has imported so far."""
        names = (getattr(module, "__file__", None) for module in self._modules.values())
        return {self.file, *map(Path, filter(None, names))}

    def run(self) -> ModuleType:
        loader = _FreshLoader(self._name, str(self.file))
        spec = machinery.ModuleSpec(self._name, loader, origin=loader.path)
        spec.has_location = True
        return self._execute("", spec)

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        if level:
            name = self._absolute("." * level + name, (globals or {}).get("__package__"))
        top = name.partition(".")[0]
        if not self._owns(top):
            module = builtins.__import__(name, globals, locals, fromlist)
            return self._importlib if module is importlib else module
        module = self._load(name)
        for member in fromlist or ():
            for part in getattr(module, "__all__", ()) if member == "*" else [member]:
                if not hasattr(module, part) and self._find(f"{name}.{part}"):
                    setattr(module, part, self._load(f"{name}.{part}"))
        return module if fromlist else self._modules[top]

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        name = self._absolute(name, package)
        is_own = self._owns(name.partition(".")[0])
        return self._load(name) if is_own else importlib.import_module(name)

    def _absolute(self, name: str, package: str | None) -> str:
        return util.resolve_name(name, package).removeprefix(f"{self._name}.")

    def _owns(self, name: str) -> bool:
        if name not in self._is_own:
            spec = None if name in sys.builtin_module_names else self._find(name)
            # As in Python, a folder with no __init__.py gives way to any real module.
            self._is_own[name] = spec is not None and bool(spec.loader or not _is_installed(name))
        return self._is_own[name]

    def _find(self, name: str) -> machinery.ModuleSpec | None:
        parent = name.rpartition(".")[0]
        for folder in getattr(self._load(parent), "__path__", ()) if parent else [self._folder]:
            if spec := machinery.FileFinder(folder, *_LOADERS).find_spec(f"{self._name}.{name}"):
                return spec
        return None

    def _load(self, name: str) -> ModuleType:
        parent, _, child = name.rpartition(".")
        # Loading the parent may load this module too.
        package = self._load(parent) if parent else None
        if name not in self._modules:
            if (spec := self._find(name)) is None:
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            module = self._execute(name, spec)
            if package:
                setattr(package, child, module)
        return self._modules[name]

    def _execute(self, name: str, spec: machinery.ModuleSpec) -> ModuleType:
        module = util.module_from_spec(spec)
        vars(module)["__builtins__"] = self._builtins
        # dataclasses and typing look a class's module up in sys.modules. Imports never do.
        self._modules[name] = sys.modules[spec.name] = module
        try:
            if spec.loader:
                spec.loader.exec_module(module)
        except BaseException:
            del self._modules[name]
            raise
        return module


def _is_installed(name: str) -> bool:
    spec = machinery.PathFinder.find_spec(name)
    return name in sys.stdlib_module_names or bool(spec and spec.origin)


class LoadedBoard(NamedTuple):
    """A board's class, with its name and where it came from."""

    name: str
    board: type[Board]
    # The user's file, for a board that is not built in.
    file: Path | None = None
    # What ran that file, unless the user's program passed the class itself.
    importer: _Importer | None = None

    def afresh(self) -> "LoadedBoard":
        """Runs its file again, so that nothing in its modules is left from an earlier run."""
        return from_file(self.importer.file) if self.importer else self

    def files(self) -> set[Path]:
        return self.importer.files if self.importer else set(filter(None, [self.file]))


def from_class(board: type[Board]) -> LoadedBoard:
    method = getattr(board.build, "__code__", None)
    return _checked(LoadedBoard(board.__name__.lower(), board, method and Path(method.co_filename)))


def from_file(file: Path) -> LoadedBoard:
    return _checked(_run_file(file))


@contextmanager
def listing_artworks(artworks: "list[Artwork]") -> Iterator[None]:
    """Adds to a list the artwork of each `Cutout` that is made inside it."""
    token = _artworks.set(artworks)
    try:
        yield
    finally:
        _artworks.reset(token)


def note_artwork(artwork: "Artwork") -> None:
    if (artworks := _artworks.get()) is not None and artwork not in artworks:
        artworks.append(artwork)


def board_folder() -> Path:
    """Returns the folder that names of files start from: the running board's, or this one."""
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
    return str(frame.f_globals.get("__name__")).startswith(_PREFIX)


def _run_file(file: Path) -> LoadedBoard:
    importer = _Importer(file)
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
    return LoadedBoard(file.stem, final[0], file, importer)


def _checked(found: LoadedBoard) -> LoadedBoard:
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
