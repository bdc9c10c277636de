"""An editor can show what every public name, member, argument and field is for."""

import ast
import inspect
import re
from importlib import import_module
from itertools import chain, pairwise
from textwrap import dedent
from typing import NamedTuple

import pytest
from released import handed_out, released_members

import verletcli
from verletcli import kit
from verletcli.options.meter import GateOptions, MeterOptions
from verletcli.options.source import SourceOptions

PUBLIC = [(module, name) for module in (verletcli, kit) for name in module.__all__]
SECTION = re.compile(r"^(?:Args|Attributes):\n((?:(?: .*)?\n)*)", re.MULTILINE)
ENTRY = re.compile(r"^    \*{0,2}(\w+):(.*(?:\n {5,}.*)*)", re.MULTILINE)


def own_docstring(value):
    """Neither an inherited one, nor the signature that dataclasses and named tuples fill in."""
    text = vars(value).get("__doc__") if inspect.isclass(value) else value.__doc__
    is_made_up = inspect.isclass(value) and (text or "").startswith(f"{value.__name__}(")
    return "" if is_made_up else inspect.cleandoc(text or "")


def described_in(value):
    """The names with a sentence under `Args:` or `Attributes:`, or else in the summary line."""
    sections = "".join(SECTION.findall(own_docstring(value) + "\n"))
    if not sections:
        return set(re.findall(r"`(\w+)`", own_docstring(value).partition("\n")[0]))
    return {name for name, text in ENTRY.findall(sections) if text.strip().endswith(".")}


def assignments_with_docstrings(owner):
    """The names in a module or a class whose assignment is followed by a string."""
    tree = ast.parse(dedent(inspect.getsource(owner)))
    body = tree.body[0].body if inspect.isclass(owner) else tree.body
    starts = [node.body for node in body if getattr(node, "name", "") == "__init__"]
    return {
        ast.unparse(
            first.targets[0] if isinstance(first, ast.Assign) else first.target
        ).removeprefix("self.")
        for first, second in pairwise(chain(body, *starts))
        if isinstance(first, ast.Assign | ast.AnnAssign)
        and isinstance(second, ast.Expr)
        and isinstance(getattr(second.value, "value", None), str)
    }


def lacks(name, value):
    """What is missing from the docstring of a function or a class."""
    if not own_docstring(value):
        yield f"{name} has no docstring"
    described = described_in(value)
    if inspect.isclass(value):
        # Users call neither: the scene's methods make joints.
        if issubclass(value, Exception | kit.Joint):
            return
        described |= described_in(value.__init__)
    for argument in inspect.signature(value).parameters.keys() - described:
        yield f"{name} does not describe {argument}"


def descriptor_docstring(value):
    """A property's or other descriptor's own docstring, and not that of its class."""
    is_descriptor = isinstance(value, property) or type(value).__module__.startswith("verletcli.")
    return is_descriptor and value.__doc__ != type(value).__doc__ and value.__doc__


def member_lacks(name, instance, member):
    classes = [cls for cls in type(instance).__mro__ if cls.__module__.startswith("verletcli.")]
    declared = next((vars(cls)[member] for cls in classes if member in vars(cls)), None)
    if inspect.isfunction(declared):
        yield from lacks(name, declared.__get__(instance))
    elif not descriptor_docstring(declared) and not any(
        member in described_in(cls) | assignments_with_docstrings(cls) for cls in classes
    ):
        yield f"{name} is not described"


def origin(module, name):
    """The module that a name is imported from, and what it is called there."""
    for node in ast.walk(ast.parse(inspect.getsource(module))):
        for alias in node.names if isinstance(node, ast.ImportFrom) else ():
            if name == (alias.asname or alias.name):
                return import_module(node.module), alias.name
    return module, name


@pytest.mark.parametrize(
    ("module", "name"), PUBLIC, ids=lambda part: getattr(part, "__name__", part)
)
def test_a_public_name_is_documented(module, name):
    value = getattr(module, name)
    if inspect.isclass(value) or inspect.isroutine(value):
        assert sorted(lacks(name, value)) == []
    else:
        home, original = origin(module, name)
        assert original in assignments_with_docstrings(home)


def test_every_promised_member_is_documented():
    missing = [
        lack
        for owner, instance in handed_out().items()
        for member, _ in released_members(owner)
        for lack in member_lacks(f"{owner}.{member}", instance, member)
    ]
    assert not missing, "\n".join(missing)


def test_every_option_is_documented():
    families = (SourceOptions, MeterOptions, GateOptions)
    documented = set().union(*map(assignments_with_docstrings, families))
    assert documented == {name for family in families for name in family.__annotations__}


def test_what_is_missing_is_noticed():
    class Bare(NamedTuple):
        x: int

    def partial(first, second, *rest):
        """Does something with `second`.

        Args:
            first: This one is described,
                over two lines.
            *rest:

        Returns:
            second: This is not an argument.
        """

    assert set(lacks("Bare", Bare)) == {"Bare has no docstring", "Bare does not describe x"}
    assert set(lacks("f", partial)) == {"f does not describe second", "f does not describe rest"}
