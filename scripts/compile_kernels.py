"""Compiles the kernels of physics, drawing and GIFs. Installing runs it, and so must an edit.

The physics kernels are plain typed Python. They are joined into one module, so that the C compiler
can inline across them, and their annotations are respelled as Cython's.
"""

import ast
import os
import runpy
import shutil
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PHYSICS = ROOT / "verletcli" / "physics"
COMPILED = runpy.run_path(str(ROOT / "verletcli" / "running" / "compiled.py"))
TYPES = {
    "int": "cython.Py_ssize_t",
    "float": "cython.double",
    "bool": "cython.bint",
    "None": "cython.void",
    "Doubles": "cython.double[::1]",
    "Ints": "cython.int[::1]",
}
DIRECTIVES = {
    "language_level": 3,
    "infer_types": True,
    "cdivision": True,
    "wraparound": False,
    "initializedcheck": False,
    "auto_pickle": False,
    # For testing the kernels themselves: a wrong index is then reported.
    "boundscheck": bool(os.environ.get("VERLETCLI_CHECK_BOUNDS")),
}
# These come after the user's own flags, and so win. Fused or reordered arithmetic changes bits.
EXACT = ["-O3", "-g0", "-fno-fast-math", "-fno-unsafe-math-optimizations", "-ffp-contract=off"]
QUICK = ["-fno-math-errno", "-fstrict-aliasing"]
EXACT_IN_MSVC = ["/O2", "/fp:strict"]
# Linked with one of these, a library makes the whole process round tiny numbers to zero.
UNSAFE = {"-Ofast", "-ffast-math", "-funsafe-math-optimizations", "-fsingle-precision-constant"}


def expression(code):
    return ast.parse(code, mode="eval").body


class Respell(ast.NodeTransformer):
    """Puts each constant's value in its place, and Cython's types in place of Python's."""

    def __init__(self, constants, exported):
        self.constants, self.exported = constants, exported

    def visit_Name(self, node):
        return expression(repr(self.constants[node.id])) if node.id in self.constants else node

    def visit_Call(self, node):
        self.generic_visit(node)
        if (name := ast.unparse(node.func)) in ("int", "float"):
            return expression(f"cython.cast({TYPES[name]}, {ast.unparse(node.args[0])})")
        return node

    def visit_AnnAssign(self, node):
        self.generic_visit(node)
        node.annotation = expression(typed(node.annotation))
        return node

    def visit_ClassDef(self, node):
        fields = [
            f"{field.target.id} = cython.declare({typed(field.annotation)}, visibility='public')"
            for field in node.body
            if isinstance(field, ast.AnnAssign)
        ]
        node.body = ast.parse("\n".join(fields)).body
        node.decorator_list = [expression("cython.final"), expression("cython.cclass")]
        return node

    def visit_FunctionDef(self, node):
        self.generic_visit(node)
        for argument in node.args.args:
            argument.annotation = expression(typed(argument.annotation))
        node.returns = expression(typed(node.returns))
        kind = ["ccall"] if node.name in self.exported else ["cfunc", "inline"]
        names = [*kind, f"exceptval(check={DIRECTIVES['boundscheck']})"]
        node.decorator_list = [expression(f"cython.{name}") for name in names]
        return node


def typed(annotation):
    if isinstance(annotation, ast.Subscript):
        return f"tuple[{', '.join(map(typed, annotation.slice.elts))}]"
    return TYPES.get(ast.unparse(annotation), ast.unparse(annotation))


def joined_source():
    about = runpy.run_path(str(PHYSICS / "kernels" / "__init__.py"))
    constants, definitions = {}, {}
    for file in sorted((PHYSICS / "kernels").glob("[!_]*.py"), key=lambda f: f.stem != "tables"):
        for node in ast.parse(file.read_text("utf-8")).body:
            if isinstance(node, ast.ClassDef | ast.FunctionDef):
                found, known = {node.name: node}, definitions
            elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).isupper():
                found, known = {}, constants
                exec(ast.unparse(node), {}, found)
            else:
                continue
            if twice := found.keys() & known.keys():
                raise ValueError(f"{file} defines {min(twice)}, as another kernel does")
            known.update(found)
    respell = Respell(constants, about["EXPORTED"])
    parts = [ast.unparse(respell.visit(node)) for node in definitions.values()]
    header = "import cython\nfrom cython.cimports.libc.math import floor, sqrt"
    return "\n\n".join([header, *parts])


def write_source(package, folder):
    """All that goes into the package's compiled module, as one file for Cython."""
    if package == "physics":
        name, code = "_compiled.py", joined_source()
    else:
        files = [Path(file) for file in COMPILED["sources"](package) if file.endswith(".pyx")]
        name, code = "_compiled.pyx", "\n\n".join(file.read_text("utf-8") for file in files)
    source = Path(folder, package, name)
    source.parent.mkdir(exist_ok=True)
    source.write_text(f"{code}\n\nFINGERPRINT = {COMPILED['fingerprint'](package)}\n", "utf-8")
    return source


def compile_into(root, packages=tuple(COMPILED["SOURCES"])):
    """Returns the modules that it wrote, as paths from `root`."""
    from Cython.Build import cythonize
    from setuptools import Distribution, Extension

    for name in ("CC", "CFLAGS", "CPPFLAGS", "LDFLAGS"):
        if name in os.environ:
            os.environ[name] = " ".join(w for w in os.environ[name].split(" ") if w not in UNSAFE)
    flags = EXACT_IN_MSVC if sys.platform == "win32" else EXACT + QUICK
    with tempfile.TemporaryDirectory() as scratch:
        modules = [
            Extension(
                f"verletcli.{package}._compiled",
                [str(write_source(package, scratch))],
                extra_compile_args=flags,
            )
            for package in packages
        ]
        modules = cythonize(
            modules, include_path=[str(ROOT)], compiler_directives=DIRECTIVES, quiet=True
        )
        build = Distribution({"ext_modules": modules}).get_command_obj("build_ext")
        build.build_lib, build.build_temp, build.parallel = scratch, scratch, True
        build.ensure_finalized()
        build.run()
        built = [Path(build.get_ext_filename(module.name)) for module in modules]
        for path in built:
            Path(root, path).parent.mkdir(parents=True, exist_ok=True)
            # Writing over a library that a running program has loaded would crash that program.
            Path(root, path).unlink(missing_ok=True)
            shutil.copy(Path(scratch, path), Path(root, path))
        return built


if __name__ == "__main__":
    print(*compile_into(ROOT, sys.argv[1:] or COMPILED["SOURCES"]), sep="\n")
