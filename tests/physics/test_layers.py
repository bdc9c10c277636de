"""The order of the engine's modules, which docs/engine.md describes."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import verletcli.physics

PHYSICS = Path(verletcli.physics.__file__).parent
LAYERS = [
    ("kernels", "engine", "checking"),
    ("bodies", "superseded.bumping", "superseded.meshes"),
    ("joints",),
    ("tables",),
    ("stepping",),
    ("scene", "joining", "setting", "hanging", "free_body"),
    ("superseded",),
]
MODULES = {
    ".".join(file.relative_to(PHYSICS).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        file.read_text("utf-8")
    )
    for file in PHYSICS.rglob("*.py")
    if file != PHYSICS / "__init__.py"
}


def imports_of(module):
    """Those in functions and those for type checking count too."""
    for node in ast.walk(MODULES[module]):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("verletcli.physics"):
            home = node.module.removeprefix("verletcli.physics").lstrip(".")
            for alias in node.names:
                submodule = f"{home}.{alias.name}".lstrip(".")
                yield submodule if submodule in MODULES else home


def layer_of(module):
    return next(number for number, names in enumerate(LAYERS) if module.startswith(names))


def test_imports_point_one_way():
    upward = [(a, b) for a in MODULES for b in imports_of(a) if layer_of(b) > layer_of(a)]
    assert upward == []


def test_no_modules_import_each_other_in_a_circle():
    order = TopologicalSorter({module: set(imports_of(module)) for module in MODULES})
    assert set(order.static_order()) == set(MODULES)


def declared_in(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self":
            yield node.attr


def test_no_module_reaches_for_another_modules_private_members():
    reaches = [
        f"{module}: {ast.unparse(node)}"
        for module, tree in MODULES.items()
        for own in [{*declared_in(tree), "_replace"}]
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute)
        and node.attr.startswith("_")
        and not node.attr.endswith("__")
        and node.attr not in own
    ]
    assert reaches == []
