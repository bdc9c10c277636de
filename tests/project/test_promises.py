"""The released signatures, flags and JSON keys still hold. test_docs.py runs the examples."""

import inspect
from typing import get_args

import click
import pytest
from released import INTERFACE, handed_out, released_members

import verletcli
from verletcli import kit
from verletcli.api.measure import MeasureOptions
from verletcli.cli.commands import cli
from verletcli.options.audit import ScopeOptions


def breaks(arguments, function):
    """How a call that was written for the released `arguments` could go wrong today."""
    now = inspect.signature(function).parameters
    places = [name for name, one in now.items() if one.kind <= one.VAR_POSITIONAL]
    released = inspect.signature(eval(f"lambda {arguments}: 0")).parameters
    # A keyword may also be a key of the TypedDict that `**options` unpacks.
    families = get_args(now["options"].annotation) if "options" in now else ()
    keys = {key for family in families for key in family.__annotations__}
    for place, (name, was) in enumerate(released.items()):
        if was.kind == was.KEYWORD_ONLY and name in keys:
            continue
        if name not in now:
            yield f"{name} is gone"
        elif was.kind <= was.VAR_POSITIONAL and places[place : place + 1] != [name]:
            yield f"{name} has moved"
        elif was.default is not was.empty and now[name].default != was.default:
            yield f"{name} has another default"
    for name, one in now.items():
        is_optional = one.default is not one.empty or str(one).startswith("*")
        if name not in released and not is_optional:
            yield f"{name} is new and required"


def test_every_released_name_and_signature_holds():
    owners = handed_out() | {"verletcli": verletcli, "kit": kit}
    found = []
    for owner in INTERFACE["members"]:
        for name, arguments in released_members(owner):
            member = getattr(owners[owner], name)
            if arguments is not None:
                found += [f"{owner}.{name}: {one}" for one in breaks(arguments, member)]
    assert found == []


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda a, b=1, more=0, *, c=2, **rest: 0, []),
        (lambda a, b=1: 0, ["c is gone"]),
        (lambda a, *, b=1, c=2: 0, ["b has moved"]),
        (lambda a, b=1, *, c=3: 0, ["c has another default"]),
        (lambda a, b=1, *, c=2, d: 0, ["d is new and required"]),
    ],
)
def test_each_kind_of_break_is_noticed(function, expected):
    assert list(breaks("a, b=1, *, c=2", function)) == expected


def todays_words():
    yield "measure options", MeasureOptions.__annotations__
    yield "audit options", ScopeOptions.__annotations__
    commands = [("verletcli", cli)]
    for path, command in commands:
        if isinstance(command, click.Group):
            context = click.Context(command)
            names = command.list_commands(context)
            commands += [(f"{path} {name}", command.get_command(context, name)) for name in names]
        yield path, [flag for one in command.params for flag in (*one.opts, *one.secondary_opts)]
    for board in verletcli.list_boards():
        about = verletcli.info(board["name"])
        for part in ("parameters", "handles", "stats", "colours"):
            yield f"{board['name']} {part}", about[part]
    yield "json list", board
    yield "json info", about
    yield "json info parameters", about["parameters"]["gravity"]
    yield "json measure", verletcli.measure("rope", frames=2, size="16x10").to_dict()


def test_every_released_option_flag_and_key_is_there():
    now = dict(todays_words())
    gone = {key: set(words.split()) - set(now[key]) for key, words in INTERFACE["words"].items()}
    assert {key: words for key, words in gone.items() if words} == {}
