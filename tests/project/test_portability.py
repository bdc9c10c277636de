"""The same bits on every machine."""

import ast
import re

import pytest
from helpers import ROOT

# The packages and files whose arithmetic reaches a state hash, a pixel or a sample of sound.
PORTABLE = [
    *(f"verletcli/{name}" for name in ("maths", "physics", "pointer", "drawing", "sound")),
    *("verletcli/board", "verletcli/boards", "verletcli/support/hashing.py"),
    *("verletcli/rendering/soundtrack.py", "examples/bridge.py"),
]

EXACT_IN_MATH = {
    "sqrt", "floor", "ceil", "fsum", "frexp", "ldexp", "factorial", "isfinite", "inf", "pi", "tau",
}  # fmt: skip
# The board loader's key for a module, which never leaves the process.
HARMLESS = {"hash((self._folder, file.name))"}
# NumPy functions that call the platform's maths library, fuse operations, or sum in any order.
LOOSE_IN_NUMPY = re.compile(
    r"(arc|a)?(sin|cos|tan)[h2]?|exp(2|m1)?|log(2|10|1p)?|(float_)?pow(er)?|cbrt|hypot|v?dot|inner"
    r"|matmul|einsum|tensordot|cross|linalg|fft|random|average|interp|linspace|convolve|polyval"
)
LOOSE_METHODS = {"dot", "sum", "mean", "std", "var", "prod", "draw_lines", "rotate"}


def faults(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.BinOp | ast.AugAssign) and isinstance(
            node.op, ast.Pow | ast.MatMult
        ):
            whole = isinstance(node, ast.BinOp) and all(
                isinstance(side, ast.Constant) and isinstance(side.value, int)
                for side in (node.left, node.right)
            )
            if not whole:
                yield ast.unparse(node)
        elif isinstance(node, ast.Attribute):
            owner = ast.unparse(node.value)
            if (
                node.attr in LOOSE_METHODS
                or (owner == "np" and LOOSE_IN_NUMPY.fullmatch(node.attr))
                or (owner == "math" and node.attr not in EXACT_IN_MATH)
            ):
                yield ast.unparse(node)
        elif isinstance(node, ast.Call):
            call = ast.unparse(node)
            # Python 3.12 changed how floats are summed; whole numbers are safe.
            if re.match(r"sum\((?!\(int\()|pow\(|hash\(|[\w.]+\.line\(", call):
                yield call
        elif isinstance(node, ast.Import | ast.ImportFrom):
            names = {getattr(node, "module", None) or alias.name for alias in node.names}
            is_exact = {alias.name for alias in node.names} <= EXACT_IN_MATH
            hidden = (
                {"math", "numpy"} if isinstance(node, ast.ImportFrom) and not is_exact else set()
            )
            if names & ({"random", "statistics", "cmath", "time"} | hidden):
                yield ast.unparse(node)


@pytest.mark.parametrize("place", PORTABLE)
def test_simulation_and_drawing_use_only_portable_maths(place):
    files = [ROOT / place] if place.endswith(".py") else sorted((ROOT / place).rglob("*.py"))
    assert files, f"{place} has moved"
    found = {str(file): set(faults(file.read_text("utf-8"))) - HARMLESS for file in files}
    assert {name: uses for name, uses in found.items() if uses} == {}


@pytest.mark.parametrize(
    "code",
    ["math.sin(x)", "from math import sqrt, sin", "np.hypot(a, b)", "x ** 2", "a @ b",
     "a.mean()", "sum(xs)", "import random", "from math import cos", "pen.line(points)"],
)  # fmt: skip
def test_the_guard_sees_each_kind_of_fault(code):
    assert list(faults(code))
