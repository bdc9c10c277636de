"""Compiles the kernels of physics, drawing and GIFs. Run it after editing any of them.

Usage: python scripts/compile_kernels.py [PACKAGE ...]. Installing runs it too.

The physics kernels are plain typed Python. They are joined into one module, so that the C compiler
can inline across them, and their annotations are translated into Cython's.
"""

import ast
import os
import runpy
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PHYSICS = ROOT / "verletcli" / "physics"
COMPILED = runpy.run_path(str(ROOT / "verletcli" / "support" / "compiled.py"))
# For testing the kernels themselves: an index that is out of bounds is then reported.
CHECKS_BOUNDS = bool(os.environ.get("VERLETCLI_CHECK_BOUNDS"))
TYPES = {
    "int": "cython.Py_ssize_t",
    "float": "cython.double",
    "bool": "cython.bint",
    "None": "cython.void",
}
# The type of each kind of column's items. `PackColumns` adds a kind for each packed table.
ITEMS = {"Doubles": "cython.double", "Ints": "cython.int"}
PACKED = {f"Packed{column}": item for column, item in ITEMS.items()}
DIRECTIVES = {
    "language_level": 3,
    "infer_types": True,
    "cdivision": True,
    "wraparound": False,
    "initializedcheck": False,
    "auto_pickle": False,
    "boundscheck": CHECKS_BOUNDS,
}
# These come after the user's own flags, and so win. Fused or reordered arithmetic changes bits.
EXACT = ["-O3", "-g0", "-fno-fast-math", "-fno-unsafe-math-optimizations", "-ffp-contract=off"]
# GCC 12 fuses what looks like a complex product, as turning a point does, in spite of those flags.
# So it is denied the instructions, which `-march=native` or a distribution's default would allow.
UNFUSED = {
    "linux-x86_64": ["-mno-fma", "-mno-fma4", "-mno-avx512f"],
    "linux-aarch64": ["-march=armv8-a"],
}
QUICK = ["-fno-math-errno", "-fno-trapping-math", "-fstrict-aliasing"]
EXACT_IN_MSVC = ["/O2", "/fp:strict"]
# Left to itself, a compiler stops inlining in a module of this size, even in the innermost loops.
ALWAYS_INLINE = "-DCYTHON_INLINE=inline __attribute__((always_inline))"
ALWAYS_INLINE_IN_MSVC = "-DCYTHON_INLINE=__forceinline"
# Python's own flags make integers wrap, which hampers indexing. No physics kernel relies on that.
NO_WRAPPING = "-fno-wrapv"
# Linked with one of these, a library makes the whole process round tiny numbers to zero.
UNSAFE = {"-Ofast", "-ffast-math", "-funsafe-math-optimizations", "-fsingle-precision-constant"}


def expression(code):
    return ast.parse(code, mode="eval").body


def fields_of(table):
    """The annotation of each field of a class in kernels/tables.py, by its name."""
    fields = (field for field in table.body if isinstance(field, ast.AnnAssign))
    return {field.target.id: ast.unparse(field.annotation) for field in fields}


class ToCython(ast.NodeTransformer):
    """Puts each constant's value in its place, and Cython's types in place of Python's.

    A column becomes a bare pointer. Cython's memoryviews count their references whenever they are
    passed on, and the code for hundreds of them takes a minute to compile.
    """

    def __init__(self, constants, exported, items):
        self.constants, self.exported, self.items = constants, exported, items

    def annotation_type(self, annotation):
        """The Cython type for an annotation, which may be a tuple of types."""
        if isinstance(annotation, ast.Subscript):
            return f"tuple[{', '.join(map(self.annotation_type, annotation.slice.elts))}]"
        return self.cython_type(ast.unparse(annotation))

    def cython_type(self, kind):
        if item := self.items.get(kind):
            return f"{item}[::1]" if CHECKS_BOUNDS else f"cython.pointer[{item}]"
        return TYPES.get(kind, kind)

    def converters(self):
        """For each kind of column, a function that checks a buffer's type and points into it."""
        for kind, item in self.items.items():
            yield (
                f"@cython.cfunc\ndef as_{kind}(column: {item}[::1]) -> {self.cython_type(kind)}:\n"
                f"    return {'column' if CHECKS_BOUNDS else 'cython.address(column[0])'}"
            )

    def entry_point(self, function):
        """The wrapper that Python calls in place of an exported function."""
        kinds = {each.arg: ast.unparse(each.annotation) for each in function.args.args}
        taken = (
            n if kind in self.items else f"{n}: {self.cython_type(kind)}"
            for n, kind in kinds.items()
        )
        given = (f"as_{kind}({n})" if kind in self.items else n for n, kind in kinds.items())
        start = "" if ast.unparse(function.returns) == "None" else "return "
        call = f"{start}c_{function.name}({', '.join(given)})"
        return f"def {function.name}({', '.join(taken)}):\n    {call}"

    def visit_Name(self, node):
        if node.id in self.constants:
            return expression(repr(self.constants[node.id]))
        return node

    def visit_Call(self, node):
        self.generic_visit(node)
        if (name := ast.unparse(node.func)) in ("int", "float"):
            return expression(f"cython.cast({TYPES[name]}, {ast.unparse(node.args[0])})")
        if name in self.exported:
            node.func = expression(f"c_{name}")
        return node

    def visit_AnnAssign(self, node):
        self.generic_visit(node)
        node.annotation = expression(self.annotation_type(node.annotation))
        return node

    def visit_ClassDef(self, node):
        """Makes a table an extension type.

        Python finds a column in the table's `__dict__`, and `point_at` gives its address to C.
        """
        fields, pointing = (
            ["__dict__: dict"],
            ["def point_at(self, name: str, column):", "    pass"],
        )
        for name, kind in fields_of(node).items():
            visibility = "private" if kind in self.items else "public"
            fields.append(
                f"{name} = cython.declare({self.cython_type(kind)}, visibility='{visibility}')"
            )
            if kind in self.items:
                pointing.append(f"    if name == '{name}': self.{name} = as_{kind}(column)")
        node.body = ast.parse("\n".join(fields + pointing)).body
        node.decorator_list = [expression("cython.final"), expression("cython.cclass")]
        return node

    def visit_FunctionDef(self, node):
        """Makes a kernel a C function, which is inlined unless it has a loop."""
        self.generic_visit(node)
        for argument in node.args.args:
            argument.annotation = expression(self.annotation_type(argument.annotation))
        node.returns = expression(self.annotation_type(node.returns))
        node.name = f"c_{node.name}" if node.name in self.exported else node.name
        has_loop = any(isinstance(part, ast.For | ast.While) for part in ast.walk(node))
        kind = ["cfunc"] if has_loop or CHECKS_BOUNDS else ["cfunc", "inline"]
        names = [*kind, f"exceptval(check={CHECKS_BOUNDS})"]
        node.decorator_list = [expression(f"cython.{name}") for name in names]
        return node


class PackColumns(ast.NodeTransformer):
    """Makes each table's packed columns one array of structs: `t.x[i]` becomes `t.rows[i].x`."""

    def __init__(self, tables):
        self.fields = {table.name: fields_of(table) for table in tables}
        self.items = {f"{table}Rows": f"{table}Row" for table in self.fields if self.packed(table)}
        # The type of each variable in the function being visited, where it is known.
        self.variables = {}

    def packed(self, table):
        fields = self.fields.get(table, {})
        return {name: PACKED[kind] for name, kind in fields.items() if kind in PACKED}

    def structs(self):
        for table in filter(self.packed, self.fields):
            members = ", ".join(f"{name}={kind}" for name, kind in self.packed(table).items())
            yield f"{table}Row = cython.struct({members})"

    def type_of(self, node):
        if isinstance(node, ast.Attribute):
            return self.fields.get(self.type_of(node.value), {}).get(node.attr)
        return self.variables.get(node.id) if isinstance(node, ast.Name) else None

    def visit_ClassDef(self, node):
        if packed := self.packed(node.name):
            fields = (field for field in node.body if isinstance(field, ast.AnnAssign))
            node.body = [field for field in fields if field.target.id not in packed]
            node.body += ast.parse(f"rows: {node.name}Rows").body
        return node

    def visit_FunctionDef(self, node):
        self.variables = {each.arg: ast.unparse(each.annotation) for each in node.args.args}
        return self.generic_visit(node)

    def visit_Assign(self, node):
        for target in node.targets:
            sides = (getattr(side, "elts", [side]) for side in (target, node.value))
            for name, value in zip(*sides, strict=False):
                if isinstance(name, ast.Name):
                    self.variables[name.id] = self.type_of(value)
        return self.generic_visit(node)

    def visit_Subscript(self, node):
        if self.type_of(node.value) not in PACKED:
            return self.generic_visit(node)
        table, row = ast.unparse(node.value.value), ast.unparse(self.visit(node.slice))
        return expression(f"{table}.rows[{row}].{node.value.attr}")

    def visit_Attribute(self, node):
        if self.type_of(node) in PACKED:
            raise ValueError(f"{ast.unparse(node)} is packed, so a kernel can only index it")
        return node


def joined_source():
    """All the physics kernels as one module, in Cython's pure Python syntax."""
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
    pack = PackColumns(node for node in definitions.values() if isinstance(node, ast.ClassDef))
    to_cython = ToCython(constants, about["EXPORTED"], ITEMS | pack.items)
    entry_points = [to_cython.entry_point(definitions[name]) for name in about["EXPORTED"]]
    parts = [ast.unparse(to_cython.visit(pack.visit(node))) for node in definitions.values()]
    header = "import cython\nfrom cython.cimports.libc.math import sqrt"
    return "\n\n".join([header, *pack.structs(), *to_cython.converters(), *parts, *entry_points])


def write_source(package, folder):
    """Writes a package's kernels into one file for Cython, and returns its path."""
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
    """Compiles each package's module into the tree at `root`, and returns their paths from it."""
    from Cython.Build import cythonize
    from setuptools import Distribution, Extension

    for name in ("CC", "CFLAGS", "CPPFLAGS", "LDFLAGS"):
        if name in os.environ:
            os.environ[name] = " ".join(w for w in os.environ[name].split(" ") if w not in UNSAFE)
    is_msvc = sys.platform == "win32"
    flags = EXACT_IN_MSVC if is_msvc else EXACT + QUICK + UNFUSED.get(sysconfig.get_platform(), [])
    in_physics = [ALWAYS_INLINE_IN_MSVC] if is_msvc else [ALWAYS_INLINE, NO_WRAPPING]
    with tempfile.TemporaryDirectory() as scratch:
        modules = [
            Extension(
                f"verletcli.{package}._compiled",
                [str(write_source(package, scratch))],
                extra_compile_args=flags + in_physics,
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
